"""k-means on rows that were first averaged along their neighbor graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.metrics import silhouette_score

from ulmus._data.columns.blocks import blocks_of
from ulmus._fits.few_labels.meanings import pool_space
from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.reference.space import unit
from ulmus._fits.structure.clusters import k_means, memberships
from ulmus._fits.structure.graphs import neighbor_graph
from ulmus._types import Floats, Ints

_HOPS, _STARTS, _NEIGHBORS = 3, 8, 10
_COUNTS = (2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 45)  # to choose from; more would not be looked through
_ROWS_A_GROUP = 10
_CLEAR = 0.6  # a silhouette from which groups lie plainly apart
_NEARLY = 0.98  # of the best modularity
_SILHOUETTE_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Terrain:
    """Distinct rows, smoothed, and the random walk among their neighbors."""

    points: Floats
    walk: sparse.csr_array

    @classmethod
    def of(cls, pool: Pool) -> "Terrain":
        """Where there are texts or pictures, they alone count."""
        if is_meant := bool(blocks_of(pool.encoder)):
            space = pool_space(pool)
            points, walk = unit(space.view.components), space.walk
        else:
            structure = pool.with_labels(np.arange(0)).structure("none", 0)
            view = structure.views[0]
            points = view.components
            walk = neighbor_graph(structure.neighbors(view.name), _NEIGHBORS).walk()
        steps = [walk @ points]
        while len(steps) < _HOPS:
            steps.append(walk @ steps[-1])
        smooth = np.array(steps, np.float32).sum(axis=0)
        return cls(unit(smooth) if is_meant else smooth, walk)

    def take(self, rows: Ints) -> "Terrain":
        return Terrain(self.points[rows], self.walk[rows][:, rows])

    def groups(self, count: int | None, rng: np.random.Generator) -> Ints:
        """Return each row's group."""
        count = min(count or self._natural_count(rng), len(self.points))
        return k_means(self.points, count, rng, _STARTS)

    def _natural_count(self, rng: np.random.Generator) -> int:
        """Groups that lie plainly apart; or else the fewest that keep neighbors together well."""
        counts = [count for count in _COUNTS if count * _ROWS_A_GROUP <= len(self.points)]
        if not counts:
            return 1
        tries = [k_means(self.points, count, rng) for count in counts]
        some = rng.permutation(len(self.points))[:_SILHOUETTE_ROWS]
        silhouettes = [
            silhouette_score(self.points[some], own[some]) if np.ptp(own[some]) else 0
            for own in tries
        ]
        if max(silhouettes) >= _CLEAR:
            return counts[int(np.argmax(silhouettes))]
        modularities = np.array([self._modularity(own) for own in tries])
        return counts[int(np.argmax(modularities >= _NEARLY * modularities.max()))]

    def _modularity(self, group_of: Ints) -> float:
        """The share of steps that stay in their group, less what chance would give."""
        members = memberships(group_of)
        steps = (members.T @ self.walk @ members).toarray()
        steps /= steps.sum() or 1
        return float(np.trace(steps) - steps.sum(axis=0) @ steps.sum(axis=1))
