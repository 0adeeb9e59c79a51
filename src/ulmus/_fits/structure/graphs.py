"""Graphs over the rows, and diffusion along them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ulmus._fits.structure.kept_columns import KeptColumns
from ulmus._fits.structure.neighbors import Neighbors
from ulmus._types import Floats, Ints

_RESIDUAL = 0.1  # the most that any eigenvalue of a kernel is off by, as a share
_BLOCK_COLUMNS = 64
_MOST_ITERATED_REACH = 0.999
_THIN_GROWTH = 3.2


@dataclass(frozen=True, eq=False)
class Graph:
    """Symmetric weights W with degrees D, held as S = D^-½ W D^-½ and the diagonal of D^-½."""

    normalized: sparse.csr_array
    scale: Floats  # (n, 1)

    @classmethod
    def of(cls, weights: sparse.csr_array) -> "Graph":
        """Average ``weights`` with their transpose."""
        W = sparse.csr_array((weights + weights.T) / 2)
        degrees = W.sum(axis=1, dtype=np.float64)
        # A row with no edge, or only faint ones, counts as ordinary rather than infinitely special.
        typical = degrees.mean() or 1.0
        scale = np.where(degrees > 1e-6 * typical, degrees, typical) ** -0.5
        entries = W.data * np.repeat(scale, np.diff(W.indptr)) * scale[W.indices]
        S = sparse.csr_array((entries.astype(np.float32), W.indices, W.indptr), shape=W.shape)
        return cls(S, (scale * np.sqrt(typical)).astype(np.float32)[:, None])

    def walk(self) -> sparse.csr_array:
        """Return D⁻¹W, which averages over each row's neighbors."""
        scale = self.scale[:, 0]
        return sparse.diags_array(scale) @ self.normalized @ sparse.diags_array(1 / scale)


@dataclass(frozen=True, eq=False)
class Diffusion:
    """D^-½ (I − reach · S)^-power D^-½, up to a constant factor."""

    graph: Graph
    reach: float
    power: int
    _columns: KeptColumns = field(default_factory=lambda: KeptColumns(_BLOCK_COLUMNS))

    @cached_property
    def _order(self) -> Ints:
        """An order that keeps neighbors near each other in memory: it halves the time."""
        return sparse.csgraph.reverse_cuthill_mckee(self.graph.normalized, symmetric_mode=True)

    @cached_property
    def _solve(self) -> Callable[[Floats], Floats]:
        step = self.graph.normalized[self._order][:, self._order] * np.float32(self.reach)
        is_short = self.reach <= _MOST_ITERATED_REACH
        return _chebyshev(step, self.reach) if is_short else _factor(step)

    def apply(self, values: Floats) -> Floats:
        block = np.ascontiguousarray((values * self.graph.scale)[self._order], np.float32)
        for _ in range(self.power):
            block = self._solve(block)
        return block[np.argsort(self._order)] * self.graph.scale

    def spread(self, sources: sparse.csr_array) -> Floats:
        """Diffuse each row of ``sources``, less its mean. This is slow, so results are kept."""
        spans = map(slice, sources.indptr[:-1], sources.indptr[1:])
        keys = [sources.indices[s].astype(int).tobytes() + sources.data[s].tobytes() for s in spans]

        def diffuse(some: list[int]) -> Floats:
            values = sources[some].toarray()
            return self.apply((values - values.mean(axis=1, keepdims=True)).T).T

        return self._columns.get(keys, diffuse)


def _factor(step: sparse.csr_array) -> Callable[[Floats], Floats]:
    """Factorize I − step. This is quick only on thin graphs: on others the factors fill in."""
    system = sparse.csc_array(sparse.eye_array(step.shape[0]) - step)
    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return lambda rhs: factors.solve(rhs.astype(np.float64)).astype(np.float32)


def _chebyshev(step: sparse.csr_array, reach: float) -> Callable[[Floats], Floats]:
    """Return what solves (I − step) x = rhs by Chebyshev iteration.

    Unlike conjugate gradients it applies one fixed, positive polynomial to every column, so a
    coarse solution is still a symmetric and positive definite kernel.
    """
    from ulmus._fits.structure.loops import TERMS, chebyshev_step

    lacking = -np.diff(step.indptr) % TERMS
    ends = np.repeat(step.indptr[1:], lacking)
    starts = step.indptr + np.cumsum(np.append(0, lacking))
    columns = np.insert(step.indices, ends, np.repeat(np.arange(len(lacking)), lacking))
    padded = starts, columns.astype(np.uint32), np.insert(step.data, ends, 0)
    rate = (1 - np.sqrt(1 - reach**2)) / reach

    def solve(rhs: Floats) -> Floats:
        previous, current, weight = np.zeros_like(rhs), rhs.copy(), 2.0
        for _ in range(int(np.log(_RESIDUAL / 2) / np.log(rate))):
            weight = 1 / (1 - reach**2 * weight / 4)
            chebyshev_step(*padded, np.float32(weight), rhs, current, previous)
            previous, current = current, previous
        return current

    return solve


def neighbor_weights(neighbors: Neighbors, count: int, n_columns: int) -> sparse.csr_array:
    """Join each row to its ``count`` nearest, with weights exp(−4d² / the farthest one's d²)."""
    positions = neighbors.positions[:, :count].astype(np.int32)
    squared = neighbors.squared_distances[:, :count]
    weights = np.exp(-4 * squared / np.maximum(squared[:, -1:], np.float32(1e-30)))
    n_rows, count = positions.shape
    starts = np.arange(n_rows + 1, dtype=np.int32) * count
    return sparse.csr_array((weights.ravel(), positions.ravel(), starts), (n_rows, n_columns))


def neighbor_graph(neighbors: Neighbors, count: int) -> Graph:
    return Graph.of(neighbor_weights(neighbors, count, len(neighbors.positions)))


def is_thin(neighbors: Neighbors) -> bool:
    """Say whether the rows lie along curves or sheets: there, two hops reach few more than one."""
    positions = neighbors.positions
    first = positions[:: len(positions) // 500 + 1]
    reached = np.sort(positions[first].reshape(len(first), -1), axis=1)
    return bool(np.count_nonzero(np.diff(reached)) < _THIN_GROWTH * first.size)


def check_graph(graph: Any, n_rows: int) -> sparse.csr_array:
    """Return a user's graph as weights without loops, the largest of them one."""
    try:
        weights = sparse.csr_array(graph if sparse.issparse(graph) else np.asarray(graph))
        if weights.dtype.kind not in "biuf":
            raise TypeError
    except (TypeError, ValueError):
        raise TypeError(
            f"graph must be a dense or sparse matrix of real weights, not {type(graph).__name__}."
        ) from None
    if weights.shape != (n_rows, n_rows):
        raise ValueError(
            f"graph has shape {weights.shape}, and X has {n_rows} rows. "
            "Give it a row and a column for each row of X."
        )
    weights = weights.astype(np.float64)
    if not np.isfinite(weights.data).all():
        raise ValueError("graph holds NaN or infinity. Give 0 where two rows are not joined.")
    if (weights.data < 0).any():
        raise ValueError(
            "graph has negative weights. Give similarities: 0 for no edge, more for closer rows."
        )
    weights = sparse.csr_array(weights - sparse.diags_array(weights.diagonal()))
    weights.eliminate_zeros()
    if not weights.nnz:
        raise ValueError("graph joins no two rows. Give it edges, or leave it out.")
    return weights / weights.data.max()


def restrict_graph(
    weights: sparse.csr_array, rows: Ints
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Merge each row into the nearest in hops of a sample of ``rows``.

    Return the graph on the sample, and (all rows, sample) indicators of where each row went.
    """
    *_, nearest = sparse.csgraph.dijkstra(
        weights, False, rows, return_predecessors=True, unweighted=True, min_only=True
    )
    reached = np.flatnonzero(nearest >= 0)
    cells = sparse.csr_array(
        (np.ones(len(reached)), (reached, np.searchsorted(rows, nearest[reached]))),
        shape=(weights.shape[0], len(rows)),
    )
    merged = cells.T @ weights @ cells
    return sparse.csr_array(merged - sparse.diags_array(merged.diagonal())), cells
