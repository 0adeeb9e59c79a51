"""Texts and pictures as rows of unit length, with their neighbors and their kernel."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import matrix_power

from ulmus._elm.moments import Engine
from ulmus._fits.structure.kept_columns import KeptColumns
from ulmus._fits.structure.neighbors import Neighbors, nearest_neighbors
from ulmus._fits.structure.views import View
from ulmus._types import Floats, Ints

NOISE = 0.2  # of a ridge fit, beside a kernel whose diagonal is 1
LEAST_ROWS = 3  # distinct ones, or no row would have neighbors
_CURVATURE = 2.0  # of the kernel exp(c · (cosine − 1))
_CURVED_SHARE, _LINEAR_SHARE, _SMOOTH_SHARE = 0.25, 0.2, 0.55
_NEIGHBORS = 10
_ROWS_A_NEIGHBOR = 5  # in a short table, ten neighbors would reach into other classes
_BLOCK_COLUMNS = 256


@dataclass(frozen=True, eq=False)
class Space:
    """Weighted rows of unit length, and the random walk among their neighbors."""

    view: View
    points: Floats
    neighbors: Neighbors
    walk: sparse.csr_array
    hops: int
    _columns: KeptColumns = field(default_factory=lambda: KeptColumns(_BLOCK_COLUMNS))

    @classmethod
    def of(
        cls, view: View, engine: Engine, hops: int = 1, earlier: "Space | None" = None
    ) -> "Space":
        """``earlier`` is the space of the view's first rows; the others then link to those."""
        points, ends = unit(view.points), unit(view.components)
        n_own = len(points if earlier is None else earlier.points)
        count = int(np.clip(n_own // _ROWS_A_NEIGHBOR, 1, _NEIGHBORS))
        if earlier is None:
            neighbors = nearest_neighbors(ends, count, engine)
        else:
            neighbors = earlier.neighbors + nearest_neighbors(
                ends[:n_own], count, engine, ends[n_own:]
            )
        likeness = np.maximum(1 - neighbors.squared_distances / 2, 0.01) ** 3
        starts = np.arange(len(points) + 1) * count
        links = sparse.csr_array(
            (likeness.ravel(), neighbors.positions.ravel(), starts), (len(points),) * 2
        )
        links = links + links.T
        walk = sparse.diags_array(1 / links.sum(axis=1)) @ links
        walk = sparse.csr_array(matrix_power(walk, hops), dtype=np.float32)
        return cls(view, points, neighbors, walk, hops)

    def with_rows(self, Z: Floats, engine: Engine) -> "Space":
        """Return the space with more encoded rows at its end."""
        return Space.of(self.view.with_rows(Z), engine, self.hops, self) if len(Z) else self

    @cached_property
    def _smooth(self) -> Floats:
        """The means of the rows' neighbors, scaled to their share of the kernel."""
        means = self.walk @ self.points
        return means * np.float32(_SMOOTH_SHARE * len(means) / (np.vdot(means, means) or 1)) ** 0.5

    def kernel_columns(self, rows: Ints) -> Floats:
        """Return (n, len(rows)). The kernel's diagonal is about one."""

        def compute(some: list[int]) -> Floats:
            cosines = self.points[rows[some]] @ self.points.T
            smooth = self._smooth[rows[some]] @ self._smooth.T
            return smooth + _LINEAR_SHARE * cosines + _CURVED_SHARE * _curved(cosines)

        return self._columns.get(rows.tolist(), compute).T


def plain_kernel(cosines: Floats) -> Floats:
    """Return the kernel without the neighbors' part, for which no unlabeled row is needed."""
    return (cosines + _curved(cosines)) / 2


def _curved(cosines: Floats) -> Floats:
    """The part of exp(c · cosine) that the constant and the linear kernel lack; at most 1."""
    top = math.expm1(_CURVATURE) - _CURVATURE
    return (np.exp(_CURVATURE * cosines) - 1 - _CURVATURE * cosines) / top


def spread_of(points: Floats) -> np.float32:
    """Return the root of the rows' mean squared distance from their center, or one."""
    return np.float32(np.sqrt(points.var(axis=0).sum()) or 1)


def unit(points: Floats) -> Floats:
    """Rows near the center, such as gaps, stay short: they have no direction to speak of."""
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), np.float32(0.3))
