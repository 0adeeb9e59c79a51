"""Clusters of the rows: many quick k-means runs, and the classes that clusters stand for."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from ulmus._types import Floats, Ints

_FITTING_ROWS = 2000
_ROUNDS = 20
_BLOCK_ROWS = 500


def memberships(cluster_of: Ints) -> sparse.csr_array:
    """Return (rows, clusters) indicators. A negative number means that a row is in no cluster."""
    rows = np.flatnonzero(cluster_of >= 0)
    shape = (len(cluster_of), max(1, int(cluster_of.max()) + 1))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, cluster_of[rows])), shape)


def k_means(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Return each row's cluster, from the better of two starts on a sample.

    scikit-learn's spends longer on set-up than this does on a whole run, and limits BLAS's
    threads globally, so that runs cannot share the cores.
    """
    sample = points[rng.permutation(len(points))[: max(_FITTING_ROWS, 8 * count)]]
    runs = [_lloyd(sample, _spread_centers(sample, count, rng)) for _ in range(2)]
    return _ranks(points, min(runs, key=lambda run: run[1])[0]).argmin(axis=1)


def settle(points: Floats, centers: Floats) -> Floats:
    """Move each center to the mean of the points that are nearest to it: one round of k-means."""
    blocks = np.array_split(points, len(points) // _BLOCK_ROWS + 1)
    cluster_of = np.concatenate([_ranks(block, centers).argmin(axis=1) for block in blocks])
    return _cell_means(points, cluster_of, centers)


def _cell_means(points: Floats, cluster_of: Ints, centers: Floats) -> Floats:
    """Return each cluster's mean; an empty one keeps its center."""
    ones, starts = np.ones(len(points), points.dtype), np.arange(len(points) + 1)
    sums = sparse.csc_array((ones, cluster_of, starts), (len(centers), len(points))) @ points
    sizes = np.bincount(cluster_of, minlength=len(centers)).astype(points.dtype)[:, None]
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), centers)


def _ranks(points: Floats, centers: Floats) -> Floats:
    """Return squared distances, less each point's squared norm."""
    ranks = points @ (-2 * centers.T)
    ranks += np.einsum("ij,ij->i", centers, centers)
    return ranks


def _spread_centers(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++."""
    norms = np.einsum("ij,ij->i", points, points)
    chosen, nearest = [], np.full(len(points), 4 * norms.max())
    for draws in rng.random((count, 3)):
        totals = np.cumsum(nearest)
        tried = np.searchsorted(totals, draws * totals[-1]).clip(max=len(points) - 1)
        squared = (-2 * points[tried]) @ points.T + norms + norms[tried, None]
        np.minimum(np.maximum(squared, 0, out=squared), nearest, out=squared)
        best = squared.sum(axis=1).argmin()
        chosen.append(tried[best])
        nearest = squared[best]
    return points[chosen]


def _lloyd(points: Floats, centers: Floats) -> tuple[Floats, float]:
    before = np.full(len(points), -1)
    for _ in range(_ROUNDS):
        ranks = _ranks(points, centers)
        cluster_of = ranks.argmin(axis=1)
        if np.count_nonzero(cluster_of != before) <= len(points) // 500:
            break
        before = cluster_of
        centers = _cell_means(points, cluster_of, centers)
    return centers, float(ranks[np.arange(len(points)), cluster_of].sum())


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
