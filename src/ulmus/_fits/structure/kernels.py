"""Kernels: ideas of which rows are alike, formed without any label.

Each is centered over all rows on both sides, so that a fit needs no intercept: a free one ruins
graph kernels. No kernel is ever formed whole; callers ask for the columns of a few rows.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from ulmus._fits.structure.graphs import Diffusion
from ulmus._types import Floats, Ints

Family = Literal["graph", "clusters", "components", "plain"]

_BLOCK_ROWS = 512  # their values stay in the cache


@dataclass(frozen=True, eq=False)
class Kernel(ABC):
    """``view`` names the scaling that it was built on. Plain kernels ignore where rows gather."""

    family: Family
    name: str
    view: str

    def columns(self, rows: Ints) -> Floats:
        """Return these rows' columns, (n, len(rows)), in float32 and on an arbitrary scale."""
        columns = self._less_row_means(rows)
        columns -= np.full(len(columns), 1 / len(columns), np.float32) @ columns
        return columns

    def unit_columns(self, rows: Ints) -> Floats:
        """Return these rows' columns at a mean diagonal of one, or zeros if there is none."""
        columns = self.columns(rows)
        size = float(columns[rows, np.arange(len(rows))].mean())
        columns *= np.float32(1 / size if size > 1e-20 else 0)
        return columns

    @abstractmethod
    def _less_row_means(self, rows: Ints) -> Floats: ...


@dataclass(frozen=True, eq=False)
class GraphKernel(Kernel):
    """Diffusion between rows that each stand for a mean of the graph's nodes."""

    diffusion: Diffusion
    stands_for: sparse.csr_array  # (rows, nodes); the first rows are the nodes themselves

    def _less_row_means(self, rows: Ints) -> Floats:
        columns = self.diffusion.spread(self.stands_for[rows]).T
        guests = self.stands_for[len(columns) :]
        return np.vstack([columns, guests @ columns]) if guests.shape[0] else columns

    def columns(self, rows: Ints) -> Floats:
        columns = self._less_row_means(rows)
        columns -= columns[: self.stands_for.shape[1]].mean(axis=0)
        return columns

    def walk(self) -> sparse.csr_array:
        """Return what averages over each row's neighbors. Guests are nobody's neighbors."""
        walk = self.stands_for @ self.diffusion.graph.walk()
        walk.resize((walk.shape[0],) * 2)
        return walk


@dataclass(frozen=True, eq=False)
class FeatureKernel(Kernel):
    """The inner product of features: of cluster indicators, it counts shared clusters."""

    features: Floats | sparse.csr_array

    def _less_row_means(self, rows: Ints) -> Floats:
        own = self.features[rows]
        own = own.toarray() if isinstance(own, sparse.csr_array) else own
        return self.features @ (own - self.features.mean(axis=0)).T.astype(np.float32)


@dataclass(frozen=True, eq=False)
class GaussianKernel(Kernel):
    """exp(−d²). Its row means are estimated on the ``landmarks``."""

    points: Floats
    landmarks: Ints

    def _less_row_means(self, rows: Ints) -> Floats:
        norms = np.einsum("ij,ij->i", self.points, self.points)
        others = np.concatenate([rows, self.landmarks])
        keys, columns = 2 * self.points[others].T, np.empty((len(norms), len(rows)), np.float32)
        for start in range(0, len(norms), _BLOCK_ROWS):
            own = slice(start, start + _BLOCK_ROWS)
            values = self.points[own] @ keys
            values -= norms[others]
            values -= norms[own, None]
            np.exp(np.clip(values, -60, 0, out=values), out=values)
            at_rows, at_landmarks = np.hsplit(values, [len(rows)])
            np.subtract(at_rows, at_landmarks.mean(axis=1, keepdims=True), out=columns[own])
        # The same weights center the other side, or the kernel would not be symmetric.
        columns -= columns[self.landmarks].mean(axis=0)
        return columns

    def columns(self, rows: Ints) -> Floats:
        return self._less_row_means(rows)
