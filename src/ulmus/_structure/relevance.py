"""Kernels on the single columns that part the labeled rows' classes best.

In a table one column often decides, and every other kernel drowns it in the rest.
"""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._structure.kernels import GaussianKernel
from ulmus._structure.views import View
from ulmus._types import Floats, Ints

_COLUMNS = 3
# Among more columns than this, one would part fewer labels by chance.
_NARROW, _ENOUGH_LABELS = 128, 16
_LANDMARKS = 256
_EMPHASIS = 0.4


@dataclass(frozen=True, eq=False)
class ColumnKernel(GaussianKernel):
    column: int


def column_kernels(view: View, labeled: Ints, votes: Floats) -> list[ColumnKernel]:
    """Return a kernel on each of the columns whose variance lies most between the classes."""
    n_rows, n_columns = view.points.shape
    if n_columns == 1 or (n_columns > _NARROW and len(labeled) < _ENOUGH_LABELS):
        return []
    own = view.points[labeled] - view.points[labeled].mean(axis=0)
    between = ((votes.T @ own) ** 2 / np.maximum(votes.sum(axis=0), 1e-9)[:, None]).sum(axis=0)
    best = np.argsort(-between / ((own**2).sum(axis=0) + 1e-12), kind="stable")[:_COLUMNS]
    landmarks = np.arange(0, n_rows, n_rows // _LANDMARKS + 1)
    columns = {int(j): view.points[:, [j]] / (2 * view.points[:, j].std() or 1) for j in best}
    return [
        ColumnKernel("plain", "column", view.name, points, landmarks, j)
        for j, points in columns.items()
    ]


def emphasize(view: View, base: View, kernels: list[ColumnKernel], shares: Floats) -> View:
    """Stretch the columns of ``base``'s kernels as far as they are trusted.

    Nodes that hardly see a column cannot carry to new rows what was learned from it.
    """
    squares = (1 - _EMPHASIS * shares.sum()) * view.scale**2
    for kernel, share in zip(kernels, shares, strict=True):
        j = kernel.column
        squares[j] += _EMPHASIS * share * base.scale[j] ** 2 / (base.points[:, j].var() or np.inf)
    return replace(view, scale=np.sqrt(squares))
