"""Which kernels are built, for each kind of structure."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from ulmus._moments import Engine
from ulmus._progress import task
from ulmus._structure.clusters import k_means, memberships
from ulmus._structure.duplicates import Distinct
from ulmus._structure.graphs import Graph, is_thin, neighbor_graph
from ulmus._structure.kernels import FeatureKernel, GaussianKernel, GraphKernel, Kernel
from ulmus._structure.neighbors import Neighbors, nearest_neighbors
from ulmus._structure.views import View, make_views
from ulmus._types import Floats, Ints

STRUCTURES = ("auto", "graph", "clusters", "none")

_COMPONENTS = 50
_NEIGHBORS = 10
_LANDMARKS = 256
_LINKS = 800
_MANY_GROUPS = 50


@dataclass(frozen=True, eq=False)
class Structure:
    """What the rows show without labels. Views and kernels are over the distinct rows."""

    distinct: Distinct
    views: list[View]
    kernels: list[Kernel]
    neighbors: dict[str, Neighbors]  # by view, where they were needed
    links: Ints  # (2, m): a sample of pairs of neighbors; empty without graphs


def learn_structure(
    Z: Floats,
    units: Floats,
    *,
    kind: str,
    n_groups: int,
    engine: Engine,
    rng: np.random.Generator,
    graph: sparse.csr_array | None = None,
) -> Structure:
    """Build the kernels of one of ``STRUCTURES`` on encoded rows.

    ``n_groups`` is about how many clusters to expect. A ``graph`` of checked weights replaces
    the neighbor graphs. The plain kernels are always there: they are the labels alone.
    """
    # Equal rows may be different nodes of a given graph.
    distinct = Distinct.of(Z) if graph is None else Distinct(*[np.arange(len(Z))] * 2)
    rows = Z if len(distinct.first) == len(Z) else Z[distinct.first]
    views = make_views(rows, units, engine, rng)
    kernels: list[Kernel] = []
    neighbors = {}
    with task("Finding structure", len(views)) as advance:
        given = None if graph is None else Graph.of(graph)
        for view in views:
            kernels += _plain_kernels(view, rng)
            if given is not None:
                kernels += [
                    GraphKernel("graph", "the given graph", view.name, given, reach, power)
                    for reach, power in ((0.9, 1), (0.99, 2))
                ]
            elif kind in ("auto", "graph") and len(rows) > 2:
                neighbors[view.name] = view_neighbors(view, engine)
                kernels += _graph_kernels(view, neighbors[view.name], engine)
            if kind in ("auto", "clusters") and len(rows) > 2:
                kernels += _cluster_kernels(view, n_groups, engine, rng)
            advance(1)
    return Structure(distinct, views, kernels, neighbors, _sample_links(neighbors, graph, rng))


def _sample_links(
    neighbors: dict[str, Neighbors], graph: sparse.csr_array | None, rng: np.random.Generator
) -> Ints:
    pairs = [np.empty((2, 0), int) if graph is None else np.array(graph.nonzero())]
    for found in neighbors.values():
        rows = np.indices(found.positions.shape)[0]
        pairs.append(np.stack([rows.ravel(), found.positions.ravel()]))
    links = np.hstack(pairs)
    return links[:, rng.choice(links.shape[1], min(links.shape[1], _LINKS), replace=False)]


def view_neighbors(view: View, engine: Engine) -> Neighbors:
    count = min(_NEIGHBORS, len(view.points) - 1)
    return nearest_neighbors(view.components[:, :_COMPONENTS], count, engine)


def _plain_kernels(view: View, rng: np.random.Generator) -> list[Kernel]:
    landmarks = rng.permutation(len(view.points))[:_LANDMARKS]
    return [
        GaussianKernel("plain", "distance", view.name, view.points, landmarks),
        FeatureKernel("plain", "linear", view.name, view.whitened(_COMPONENTS, 0.75)),
        FeatureKernel("plain", "whitened", view.name, view.whitened(len(view.deviations), 1)),
    ]


def _graph_kernels(view: View, by_distance: Neighbors, engine: Engine) -> list[Kernel]:
    directions = view.whitened(_COMPONENTS, 0.5)
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-12)
    by_angle = nearest_neighbors(directions, by_distance.positions.shape[1], engine)
    kernels: list[Kernel] = [
        GraphKernel("graph", "3 neighbors", view.name, neighbor_graph(by_distance, 3), 0.999, 1),
        GraphKernel("graph", "angles", view.name, neighbor_graph(by_angle, 10), 0.99, 2),
    ]
    if is_thin(by_distance):
        graph = neighbor_graph(by_distance, 10)
        kernels.append(GraphKernel("graph", "long range", view.name, graph, 0.9999, 2))
    return kernels


def _cluster_kernels(
    view: View, n_groups: int, engine: Engine, rng: np.random.Generator
) -> list[Kernel]:
    points = np.ascontiguousarray(view.components[:, : min(max(4, 2 * n_groups), _COMPONENTS)])
    sizes = [1, 2, 4] * 3 if n_groups <= _MANY_GROUPS else [1]
    counts = [min(times * n_groups, len(points)) for times in sizes]
    runs = [
        partial(k_means, points, count, np.random.default_rng(seed))
        for count, seed in zip(counts, rng.integers(2**32, size=len(counts)), strict=True)
    ]
    shared = sparse.hstack(engine.map(lambda run: memberships(run()), runs), format="csr")
    return [
        FeatureKernel("clusters", "k-means", view.name, shared),
        FeatureKernel("components", "leading", view.name, view.components[:, :n_groups]),
    ]
