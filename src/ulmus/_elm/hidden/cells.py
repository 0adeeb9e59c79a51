"""Parting the rows into small cells of neighbors, so that no row has to speak for itself."""

import numpy as np
from scipy.spatial.distance import pdist

from ulmus._types import Floats, Ints

LEAST_ROWS = 8  # of a cell
_ROWS_FOR_MEDIAN = 160
# Rows are nearly equal within this share of a short distance. That is far less than the median
# one where there are few columns, or tight groups.
_NEARLY_EQUAL, _SHORT = 0.06, 0.1
_PROJECTIONS = 8
_GRIDS = 4  # the lines of one alone would often part two such rows
_POWER_STEPS = 2


def median_distance(U: Floats) -> float:
    """Estimate the median distance between distinct rows; 1 if all are the same."""
    return _distance(U, 0.5)


def _distance(U: Floats, quantile: float) -> float:
    spread = np.linspace(0, len(U) - 1, min(len(U), _ROWS_FOR_MEDIAN)).astype(int)
    distances = pdist(U[spread])
    distances = distances[distances > 0]
    return float(np.quantile(distances, quantile)) if len(distances) else 1.0


def distinct_rows(U: Floats) -> tuple[Ints, Ints]:
    """Return the first row of each set of nearly equal ones, and each row's place among those."""
    rng, step = np.random.default_rng(0), _NEARLY_EQUAL * _distance(U, _SHORT)
    shadows = U @ (rng.standard_normal((U.shape[1], _PROJECTIONS)) / step).astype(U.dtype)
    leaders = np.arange(len(U))
    for shifts in rng.random((_GRIDS, _PROJECTIONS)):
        boxes = np.floor(shadows[leaders] + shifts).astype(np.int64)
        keys = boxes @ rng.integers(2**62, size=_PROJECTIONS)
        _, first, place = np.unique(keys, return_index=True, return_inverse=True)
        leaders = leaders[first][place]
    return np.unique(leaders, return_inverse=True)


def part_into_cells(U: Floats, groups: Ints) -> list[Ints]:
    """Return each cell's rows: ``LEAST_ROWS`` or more, if U has them, and under twice that.

    A cell stays within one of the ``groups``, but small groups are pooled.
    """
    sizes = np.bincount(groups)
    is_pooled = sizes < LEAST_ROWS
    if 0 < sizes[is_pooled].sum() < LEAST_ROWS:
        is_pooled[np.where(is_pooled, np.inf, sizes).argmin()] = True
    groups = np.where(is_pooled[groups], -1, groups)
    waiting, cells = [np.flatnonzero(groups == own) for own in np.unique(groups)], list[Ints]()
    while waiting:
        if len(rows := waiting.pop()) < 2 * LEAST_ROWS:
            cells.append(rows)
        else:
            order, cut = _best_cut(U[rows])
            waiting += [rows[order[:cut]], rows[order[cut:]]]
    return cells


def _best_cut(points: Floats) -> tuple[Ints, int]:
    """Order the points along their longest direction, and cut where least variance is left."""
    n = len(points)
    points -= np.ones(n, points.dtype) @ points / n
    scores = points @ (points[0] - points[-1])
    for _ in range(_POWER_STEPS):
        scores = points @ (scores / (np.abs(scores).max() or 1) @ points)
    order = scores.argsort()
    least = max(LEAST_ROWS, n // 16)  # or far rows would be peeled off a few at a time
    counts = np.arange(least, n - least + 1)
    sums = np.abs(scores[order].cumsum()[counts - 1])
    return order, int(counts[(sums / np.sqrt(counts * (n - counts))).argmax()])
