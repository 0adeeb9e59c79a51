"""Kernels on the single columns that part the labeled rows' classes best.

In a table one column often decides, and every other kernel drowns it in the rest.
"""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._fits.reference.known import Known
from ulmus._fits.structure.kernels import GaussianKernel
from ulmus._fits.structure.views import View
from ulmus._types import Bools, Floats

_COLUMNS = 3
# Among more columns than this, one would part fewer labels by chance.
_NARROW, _ENOUGH_LABELS = 128, 16
_MOST_CLASSES = 12  # one column does not part more
_LANDMARKS = 64
_EMPHASIS = 0.4


@dataclass(frozen=True, eq=False)
class ColumnKernel(GaussianKernel):
    column: int
    needs: Bools  # the labels without which another column would have been picked


def column_kernels(view: View, known: Known) -> list[ColumnKernel]:
    """Return a kernel on each of the columns whose variance lies most between the classes."""
    n_rows, n_columns = view.points.shape
    is_chance = n_columns > _NARROW and len(known.rows) < _ENOUGH_LABELS
    if n_columns == 1 or is_chance or len(known.shares) > _MOST_CLASSES:
        return []
    own, codes = view.points[known.rows] - view.points[known.rows].mean(axis=0), known.codes
    sizes, squares = np.bincount(codes)[:, None], own**2
    sums = (codes == np.arange(len(sizes))[:, None]).astype(own.dtype) @ own
    by_class, total = sums**2 / np.maximum(sizes, 1), squares.sum(axis=0) + 1e-6
    best = np.argsort(-by_class.sum(axis=0) / total, kind="stable")[:_COLUMNS]
    # The same shares of variance, with each label left out in turn.
    shift = squares / max(len(own) - 1, 1)
    rest = (sums[codes] - own) ** 2 / np.maximum(sizes[codes] - 1, 1) - by_class[codes] - shift
    merits = (by_class.sum(axis=0) + rest) / np.maximum(total - squares - shift, 1e-6)
    landmarks = np.arange(0, n_rows, n_rows // _LANDMARKS + 1)
    columns = {int(j): view.points[:, [j]] / (2 * view.points[:, j].std() or 1) for j in best}
    return [
        ColumnKernel("plain", "column", view.name, points, landmarks, j, _is_outdone(merits, j))
        for j, points in columns.items()
    ]


def _is_outdone(merits: Floats, column: int) -> Bools:
    return np.asarray((merits > merits[:, [column]]).sum(axis=1) >= _COLUMNS)


def emphasize(view: View, base: View, kernels: list[ColumnKernel], shares: Floats) -> View:
    """Stretch the columns of ``base``'s kernels as far as they are trusted.

    Nodes that hardly see a column cannot carry to new rows what was learned from it.
    """
    squares = (1 - _EMPHASIS * shares.sum()) * view.scale**2
    for kernel, share in zip(kernels, shares, strict=True):
        j = kernel.column
        squares[j] += _EMPHASIS * share * base.scale[j] ** 2 / (base.points[:, j].var() or np.inf)
    return replace(view, scale=np.sqrt(squares))
