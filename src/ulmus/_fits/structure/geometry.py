"""What a sample of rows shows without labels, and the kernels that are built from it.

A `Geometry` is built once, each part when it is first needed, and holds all that is slow. From it
a `Structure` is quickly put together for the labels at hand. That also takes in *guests*: labeled
rows from outside the sample. A guest has its own coordinates, and in graphs and clusters it
stands for a mean of its nearest sampled rows.
"""

import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from ulmus._elm.moments import Engine
from ulmus._fits.structure.clusters import k_means, memberships
from ulmus._fits.structure.duplicates import Distinct
from ulmus._fits.structure.graphs import Diffusion, Graph, is_thin, neighbor_graph, neighbor_weights
from ulmus._fits.structure.kernels import FeatureKernel, GaussianKernel, GraphKernel, Kernel
from ulmus._fits.structure.neighbors import Neighbors, nearest_neighbors
from ulmus._fits.structure.views import View, make_views
from ulmus._progress import task
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

STRUCTURES = ("auto", "graph", "clusters", "none")

_COMPONENTS = 50  # distances on more principal components are slower, and noisier
_NEIGHBORS = 10
_LANDMARKS = 128
_LINKS = 800
_MANY_GROUPS = 50
_EXACT_GROUPS = 30  # beyond so many, one more class does not call for new clusters

Part = TypeVar("Part")


@dataclass(frozen=True, eq=False)
class Structure:
    """Views and kernels over the distinct rows: the sample's, and then the guests."""

    distinct: Distinct
    views: list[View]
    kernels: list[Kernel]
    neighbors: Callable[[str], Neighbors]  # by the view's name; all are rows of the sample
    links: Ints  # (2, m): a sample of pairs of neighbors; empty without graphs


class Geometry:
    """The views, neighbors, graphs and clusters of encoded rows Z.

    ``scales`` are the views to take, by name. A ``graph`` of checked weights replaces the
    neighbor graphs. No part depends on which others were asked for before it.
    """

    def __init__(
        self,
        Z: Floats,
        scales: dict[str, Floats],
        *,
        seed: int,
        engine: Engine,
        graph: sparse.csr_array | None = None,
    ) -> None:
        self._seed, self._engine, self._graph = seed, engine, graph
        self._parts: dict[Hashable, Any] = {}
        self.distinct = self._distinct(Z)
        rows = Z if len(self.distinct.first) == len(Z) else Z[self.distinct.first]
        self.views = make_views(rows, scales, engine, self.rng("views"))

    @property
    def has_given_graph(self) -> bool:
        return self._graph is not None

    def rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self._seed, zlib.crc32(purpose.encode())])

    def kept(self, key: Hashable, build: Callable[[], Part]) -> Part:
        """Return ``build()``, which is called only the first time for each key."""
        if key not in self._parts:
            self._parts[key] = build()
        return self._parts[key]

    def latest(self, key: Hashable, version: object, build: Callable[[], Part]) -> Part:
        """Like ``kept``, but of each key only the last version stays."""
        if key not in self._parts or self._parts[key][0] != version:
            self._parts.pop(key, None)
            self._parts[key] = version, build()
        return self._parts[key][1]

    @limit_blas(1)  # Once woken, BLAS's threads would spin beside the engine's.
    def structure(
        self,
        Z: Floats,
        kind: str,
        n_groups: int,
        hosts: sparse.csr_array | None = None,
        leader: str | None = None,
    ) -> Structure:
        """Return the kernels of one of ``STRUCTURES``. Z is the sample, followed by any guests.

        ``n_groups`` is about how many clusters to expect. With a given graph, ``hosts`` holds the
        sampled rows that each guest stands for. Every view has its plain kernels. If one is the
        ``leader``, only that has others.
        """
        distinct, n_own = self.distinct_among(Z), len(self.distinct.first)
        views = [view.with_rows(Z[distinct.first[n_own:]]) for view in self.views]
        found: dict[str, Neighbors] = {}

        def neighbors(name: str) -> Neighbors:
            if name not in found:
                place = [view.name for view in views].index(name)
                found[name] = self._neighbors_with_guests(self.views[place], views[place])
            return found[name]

        has_graphs = self._graph is not None or n_own > 2
        has_graphs &= kind in ("auto", "graph")
        has_clusters = kind in ("auto", "clusters") and n_own > 2
        kernels: list[Kernel] = []
        built = [view for view in self.views if leader in (None, view.name)]
        with task("Finding structure", len(views)) as advance:
            for own, view in zip(self.views, views, strict=True):
                kernels += _plain_kernels(view, self.rng("landmarks").permutation(n_own))
                if own not in built:
                    advance(1)
                    continue
                if has_graphs or has_clusters:
                    guests = hosts if hosts is not None else _hosts(neighbors(view.name), n_own)
                    stands_for = sparse.vstack([sparse.eye_array(n_own), guests], "csr", np.float32)
                if has_graphs:
                    kernels += [
                        GraphKernel("graph", name, view.name, diffusion, stands_for)
                        for name, diffusion in self._diffusions(own)
                    ]
                if has_clusters:
                    shared = stands_for @ self._clusters(own, n_groups)
                    leading = view.components[:, :n_groups]
                    kernels.append(FeatureKernel("clusters", "k-means", view.name, shared))
                    kernels.append(FeatureKernel("components", "leading", view.name, leading))
                advance(1)
        links: Ints = np.empty((2, 0), int)
        if has_graphs:
            links = self.kept(("links", leader), partial(self._links, built))
        return Structure(distinct, views, kernels, neighbors, links)

    def distinct_among(self, Z: Floats) -> Distinct:
        """Z is the sample, followed by any guests."""
        if not len(guests := Z[len(self.distinct.place) :]):
            return self.distinct
        return self.latest("distinct", guests.tobytes(), partial(self._distinct, Z))

    def _distinct(self, Z: Floats) -> Distinct:
        # Equal rows may be different nodes of a given graph.
        return Distinct.of(Z) if self._graph is None else Distinct(*[np.arange(len(Z))] * 2)

    def _neighbors(self, view: View) -> Neighbors:
        count = min(_NEIGHBORS, len(view.points) - 1)
        search = partial(nearest_neighbors, view.components[:, :_COMPONENTS], count, self._engine)
        return self.kept(("neighbors", view.name), search)

    def _neighbors_with_guests(self, own: View, view: View) -> Neighbors:
        found, points = self._neighbors(own), view.components[:, :_COMPONENTS]
        own_points, guests = np.split(points, [len(own.points)])
        if not len(guests):
            return found
        return found + nearest_neighbors(own_points, found.positions.shape[1], self._engine, guests)

    def _diffusions(self, view: View) -> list[tuple[str, Diffusion]]:
        def along_given(graph: Graph) -> list[tuple[str, Diffusion]]:
            return [("given", Diffusion(graph, 0.9, 1)), ("given", Diffusion(graph, 0.99, 2))]

        def along_neighbors() -> list[tuple[str, Diffusion]]:
            by_distance, directions = self._neighbors(view), view.whitened(_COMPONENTS, 0.5)
            directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-12)
            by_angle = nearest_neighbors(directions, by_distance.positions.shape[1], self._engine)
            found = [
                ("3 neighbors", Diffusion(neighbor_graph(by_distance, 3), 0.999, 1)),
                ("angles", Diffusion(neighbor_graph(by_angle, 10), 0.99, 2)),
            ]
            if is_thin(by_distance):
                found.append(("long range", Diffusion(neighbor_graph(by_distance, 10), 0.9999, 2)))
            return found

        if (given := self._graph) is not None:
            return self.kept("graphs", lambda: along_given(Graph.of(given)))
        return self.kept(("graphs", view.name), along_neighbors)

    def _clusters(self, view: View, n_groups: int) -> sparse.csr_array:
        """Return the rows' memberships in several k-means runs, side by side."""
        if n_groups > _EXACT_GROUPS:
            n_groups = round(2 ** (np.ceil(2 * np.log2(n_groups)) / 2))

        def build() -> sparse.csr_array:
            points = view.components[:, : min(max(4, 2 * n_groups), _COMPONENTS)].copy()
            sizes = [1, 2, 4] * 3 if n_groups <= _MANY_GROUPS else [1]

            def run(number: int) -> sparse.csr_array:
                count = min(sizes[number] * n_groups, len(points))
                return memberships(k_means(points, count, self.rng(f"k-means {number}")))

            return sparse.hstack(self._engine.map(run, range(len(sizes))), format="csr")

        return self.kept(("clusters", view.name, n_groups), build)

    def _links(self, views: list[View]) -> Ints:
        if self._graph is not None:
            links = np.array(self._graph.nonzero())
        else:
            ends = np.hstack([self._neighbors(view).positions for view in views])
            links = np.stack([np.indices(ends.shape)[0].ravel(), ends.ravel()])
        count = links.shape[1]
        return links[:, self.rng("links").choice(count, min(count, _LINKS), replace=False)]


def _hosts(neighbors: Neighbors, n_own: int) -> sparse.csr_array:
    """Return, for each guest, weights on the sampled rows that add up to one."""
    guests = Neighbors(neighbors.positions[n_own:], neighbors.squared_distances[n_own:])
    weights = neighbor_weights(guests, _NEIGHBORS, n_own)
    return sparse.diags_array(1 / weights.sum(axis=1)) @ weights if weights.nnz else weights


def _plain_kernels(view: View, shuffled: Ints) -> list[Kernel]:
    return [
        GaussianKernel("plain", "distance", view.name, view.points, shuffled[:_LANDMARKS]),
        FeatureKernel("plain", "linear", view.name, view.whitened(_COMPONENTS, 0.75)),
        FeatureKernel("plain", "whitened", view.name, view.whitened(len(view.deviations), 1)),
    ]
