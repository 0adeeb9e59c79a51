"""Made-up points that lie as the rows do. Nodes are placed on these, so a model holds no row.

A model's file names its seed, so noise that was added to a row could be taken off again. What hides
the rows is that the points are drawn from summaries which leave most of the rows' numbers out: for
each cell of eight or more distinct rows, its mean, its size, and a third of its directions.
"""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ulmus._elm.hidden.cells import LEAST_ROWS, distinct_rows, part_into_cells
from ulmus._types import Floats, Ints

_ROWS_A_DIRECTION = 3
_MOST_DIRECTIONS = (2 * LEAST_ROWS - 1) // _ROWS_A_DIRECTION
_FAR = 3.0  # times a cell's median radius: a row beyond that leaves no trace
_ROUNDS = 4
_LARGEST_SHARE_OF_A_ROW = 0.6  # of a direction's variance; at that, the direction is dropped
_FADE = 0.2
_BLUR = 0.7  # of the spread that the directions miss, given back evenly in all columns
_STRETCH = 1.5  # of a flat cell's directions, so that its points reach those of the next cell
_ROWS_FOR_VALUES = 1000


@dataclass(frozen=True, eq=False)
class StandIns:
    """The summaries. Only ``cell_of`` says anything of one row, and no node keeps it."""

    cell_of: Ints  # (rows,)
    means: Floats  # (cells, d)
    directions: Floats  # (cells, directions, d), each as long as the points reach along it
    blur: Floats  # (cells,)

    @classmethod
    def of(cls, U: Floats, groups: Ints | None = None) -> "StandIns":
        """Summarize the rows U. Cells keep within ``groups``, such as classes, where they can."""
        first, place = distinct_rows(U)
        points = U[first]
        groups = np.zeros(len(first), np.intp) if groups is None else groups[first]
        cells = sorted(part_into_cells(points, groups), key=len)
        cell_of = np.empty(len(points), np.intp)
        cell_of[np.concatenate(cells)] = np.repeat(range(len(cells)), list(map(len, cells)))
        summaries = (_summarize(points[np.array(list(alike))]) for _, alike in groupby(cells, len))
        return cls(cell_of[place], *map(np.concatenate, zip(*summaries, strict=True)))

    def draw(self, rows: Ints, rng: np.random.Generator) -> Floats:
        """Return a new point from the cell of each of these rows."""
        cells, (_, n_directions, d) = self.cell_of[rows], self.directions.shape
        along = rng.uniform(-1, 1, (len(cells), n_directions)).astype(np.float32)
        points = rng.standard_normal((len(cells), d), dtype=np.float32) * self.blur[cells, None]
        return points + self.means[cells] + np.einsum("nk,nkd->nd", along, self.directions[cells])


def _summarize(cells: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the means, directions and blur of cells of one size: (cells, rows, d)."""
    n_cells, size, d = cells.shape
    directions = np.zeros((n_cells, _MOST_DIRECTIONS, d), cells.dtype)
    if size < LEAST_ROWS:  # So few rows tell only how far they lie from the middle of the table.
        return directions[:, 0], directions, np.median(np.linalg.norm(cells, axis=2), 1) / d**0.5
    means = cells.mean(axis=1, keepdims=True)
    for _ in range(_ROUNDS):
        radii = np.linalg.norm(cells - means, axis=2) + 1e-20
        radii /= np.median(radii, axis=1, keepdims=True)
        # No row pulls harder than the median one does.
        pulls = (np.clip(_FAR - radii, 0, 1) / np.maximum(radii, 1))[:, None]
        means = pulls @ cells / pulls.sum(axis=2, keepdims=True)
    offsets = (cells - means) * pulls.swapaxes(1, 2) / size**0.5
    count = size // _ROWS_A_DIRECTION
    mixes = np.linalg.eigh(offsets @ offsets.swapaxes(1, 2))[1][..., -count:].swapaxes(1, 2)
    largest = np.take_along_axis(mixes, np.abs(mixes).argmax(axis=2)[..., None], axis=2)
    kept = np.clip((_LARGEST_SHARE_OF_A_ROW - largest**2) / _FADE, 0, 1)
    directions[:, :count] = kept * np.sign(largest) * mixes @ offsets
    spread = np.square(offsets).sum(axis=(1, 2)) + 1e-30
    shown = np.minimum(np.square(directions).sum(axis=(1, 2)) / spread, 1)
    directions *= (1 + _STRETCH * shown**4)[:, None, None]
    return means[:, 0], directions, _BLUR * np.sqrt(spread * (1 - shown) / d)


def column_values(Z: Floats, columns: Ints, count: int, rng: np.random.Generator) -> Floats:
    """Draw (count, columns) values of these columns: by rank, not by row, and never an extreme."""
    ordered = np.sort(Z[:_ROWS_FOR_VALUES, columns], axis=0)
    margin = min(2, (len(ordered) - 1) // 2)
    ranks = rng.integers(margin, len(ordered) - margin, size=(count, len(columns)))
    return np.take_along_axis(ordered, ranks, axis=0).astype(np.float64)


def unordered(axes: Floats) -> Floats:
    """Return orthonormal columns that depend only on the span of these: one may be an odd row."""
    fixed = np.random.default_rng(0).standard_normal(axes.shape, dtype=np.float32)
    turn, triangle = np.linalg.qr(axes.T @ fixed)
    return axes @ (turn * np.copysign(1, triangle.diagonal()))
