"""The trees' inputs as small integers: columns by their quantiles, levels by their targets."""

from dataclasses import dataclass

import numpy as np

from ulmus._types import Floats, Ints, Values

BEYOND = 1e30  # a threshold that no input reaches
_EDGES = 255
_LEAST_GAP = 1e-4  # between closer values, rounding could put a row on either side
# Not halfway, where a new value often lies, and would fall to either side by rounding.
_PLACE_IN_GAP = 0.4763
_PRIOR_ROWS = 10.0
_INNER_FOLDS = 8
_ROWS_FOR_TRENDS, _MOST_TRENDS = 5_000, 24


@dataclass(frozen=True, eq=False)
class Bins:
    """A value's bin is the number of its column's edges that lie below it."""

    edges: Floats  # (columns, 255), filled up with BEYOND

    @classmethod
    def of(cls, U: Floats, most: int, T: Floats | None = None) -> "Bins":
        """Cut each row of U into bins of about equal counts; a common value takes only one.

        Given the targets, (rows, k), each edge moves within its bin to where they change most.
        """
        edges, n = np.full((len(U), _EDGES), BEYOND, np.float32), U.shape[1]
        for own, values, unsorted in zip(edges, np.sort(U, axis=1), U, strict=True):
            ends = np.flatnonzero(values[1:] - values[:-1] > _LEAST_GAP)
            if len(ends) >= most:
                mass = np.minimum(np.diff(ends, prepend=-1), n / most).cumsum()
                kept = np.unique(np.searchsorted(mass, np.arange(1, most) * mass[-1] / most))
                if T is not None:
                    jumps = _jumps(T[np.argsort(unsorted)], ends, 2 * n // most)
                    runs = np.searchsorted(kept[:-1], np.arange(len(ends)))
                    kept = np.lexsort([-jumps, runs])[np.r_[0, kept[:-1] + 1]]
                ends = ends[kept]
            own[: len(ends)] = values[ends] + _PLACE_IN_GAP * (values[ends + 1] - values[ends])
        return cls(edges)

    @property
    def counts(self) -> Ints:
        return 1 + (self.edges < BEYOND / 2).sum(axis=1)

    def find(self, U: Floats) -> Values:
        from ulmus._elm.boosting.steps import find_bins

        bins = np.empty(U.shape, np.uint8)
        find_bins(np.ascontiguousarray(U, np.float32), self.edges, bins)
        return bins


def _jumps(T: Floats, ends: Ints, reach: int) -> Floats:
    """Return the squared difference between the sums of T just after each end and just before."""
    sums = np.pad(np.cumsum(T - T.mean(axis=0), axis=0), [(reach, reach), (0, 0)], mode="edge")
    return np.square(sums[ends + 2 * reach] - 2 * sums[ends + reach] + sums[ends]).sum(axis=1)


def less_trends(bins: Values, T: Floats, weights: Floats) -> Floats:
    """Return T, (k, rows), less its linear fit to the binned columns that say most of it.

    A level of few rows would otherwise be scored by what else those rows happen to hold.
    """
    X, own = bins[:, :_ROWS_FOR_TRENDS].astype(np.float32), slice(_ROWS_FOR_TRENDS)
    X -= np.average(X, axis=1, weights=weights[own], keepdims=True)
    weighted = X * weights[own]
    cross, squares = weighted @ T[:, own].T, np.vecdot(weighted, X) + 1e-3
    n_trends = min(_MOST_TRENDS, X.shape[1] // 20)
    best = np.argsort(-np.square(cross).sum(axis=1) / squares)[:n_trends]
    gram = weighted[best] @ X[best].T + np.diag(0.01 * squares[best])
    return T - np.linalg.solve(gram, cross[best]).T @ bins[best]


def level_scores(
    codes: Ints, n_codes: int, T: Floats, weights: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return each level's shrunk mean deviation of T, (codes, k), and each row's, (k, rows).

    A row's own score leaves out a part of the rows, itself among them. With its own target in it,
    the score of a rare level would seem to tell everything.
    """
    parts = rng.integers(_INNER_FOLDS, size=len(codes))
    cells, deviations = codes * _INNER_FOLDS + parts, T - (T @ weights / weights.sum())[:, None]
    sums = np.array(
        [
            np.bincount(cells, weights * values, n_codes * _INNER_FOLDS).reshape(n_codes, -1)
            for values in (1, *deviations)
        ]
    )
    whole = sums.sum(axis=2, keepdims=True)
    others = whole - sums
    table = whole[1:, :, 0] / (whole[0, :, 0] + _PRIOR_ROWS)
    apart = (others[1:] / (others[0] + _PRIOR_ROWS)).astype(np.float32)
    return table.T.astype(np.float32), apart.reshape(len(apart), -1)[:, cells]
