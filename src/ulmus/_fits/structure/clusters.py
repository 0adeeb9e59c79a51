"""Clusters of the rows: many quick k-means runs, and the classes that clusters stand for."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from ulmus._types import Floats, Ints

_FITTING_ROWS = 2000
_ROUNDS = 20
_MANY_CENTERS, _MOST_PAIRED = 100, 4000


def memberships(cluster_of: Ints) -> sparse.csr_array:
    """Return (rows, clusters) indicators. A negative number means that a row is in no cluster."""
    rows = np.flatnonzero(cluster_of >= 0)
    shape = (len(cluster_of), max(1, int(cluster_of.max()) + 1))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, cluster_of[rows])), shape)


def k_means(points: Floats, count: int, rng: np.random.Generator, starts: int = 2) -> Ints:
    """Return each row's cluster, from the best of some starts on a sample.

    scikit-learn's spends longer on set-up than this does on a whole run, and limits BLAS's
    threads globally, so that runs cannot share the cores.
    """
    sample = points[rng.permutation(len(points))[: max(_FITTING_ROWS, 8 * count)]]
    runs = [_lloyd(sample, _spread_centers(sample, count, rng)) for _ in range(starts)]
    return _nearest(points, min(runs, key=lambda run: run[1])[0])[0]


def _cell_means(points: Floats, cluster_of: Ints, centers: Floats) -> Floats:
    """Return each cluster's mean; an empty one keeps its center."""
    from ulmus._fits.structure.loops import add_by_cluster

    sums = np.zeros(centers.shape, points.dtype)
    add_by_cluster(np.ascontiguousarray(points), cluster_of, sums)
    sizes = np.bincount(cluster_of, minlength=len(centers)).astype(points.dtype)[:, None]
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), centers)


def _nearest(points: Floats, centers: Floats) -> tuple[Ints, float]:
    """Return each point's nearest center, and the squared distances' sum, up to a constant."""
    from ulmus._fits.structure.loops import assign

    products, halves = centers @ points.T, np.einsum("ij,ij->i", centers, centers) / 2
    best, cluster_of = np.full(len(points), -np.inf, products.dtype), np.zeros(len(points), "i4")
    assign(products, halves, best, cluster_of)
    return cluster_of, -2 * float(best.sum())


def _spread_centers(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++."""
    norms = np.einsum("ij,ij->i", points, points)
    keys = np.vstack([-2 * points.T, norms, np.ones_like(norms)])
    queries = np.column_stack([points, np.ones_like(norms), norms])
    # One large product is quicker than hundreds of thin ones.
    among = queries @ keys if count > _MANY_CENTERS and len(points) <= _MOST_PAIRED else None
    chosen, nearest = [], np.full(len(points), 4 * norms.max())
    for draws in rng.random((count, 3)):
        totals = nearest.cumsum()
        tried = np.minimum(totals.searchsorted(np.float32(draws) * totals[-1]), len(points) - 1)
        squared = np.minimum(queries[tried] @ keys if among is None else among[tried], nearest)
        best = squared.sum(axis=1).argmin()
        chosen.append(tried[best])
        nearest = np.maximum(squared[best], 0)
    return points[chosen]


def _lloyd(points: Floats, centers: Floats) -> tuple[Floats, float]:
    before = np.full(len(points), -1)
    for _ in range(_ROUNDS):
        cluster_of, cost = _nearest(points, centers)
        if np.count_nonzero(cluster_of != before) <= len(points) // 500:
            break
        before = cluster_of
        centers = _cell_means(points, cluster_of, centers)
    return centers, cost


def name_clusters(votes: Floats) -> Floats:
    """Return each cluster's class as a one-hot row, given its (clusters, classes) votes.

    As many clusters as classes are matched one to one. Otherwise each takes its majority, with
    ties shared. A cluster without a vote abstains: its row is even.
    """
    n_clusters, n_classes = votes.shape
    named = (votes == votes.max(axis=1, keepdims=True)).astype(float)
    if n_clusters == n_classes:
        matched = np.eye(n_classes)[linear_sum_assignment(votes, maximize=True)[1]]
        named = np.where(votes.any(axis=1, keepdims=True), matched, named)
    return named / named.sum(axis=1, keepdims=True)
