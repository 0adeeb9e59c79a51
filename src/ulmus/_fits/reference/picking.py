"""Which rows to label: those whose labels would remove the most doubt about all the others.

The targets are taken as a Gaussian process. A label at row j lowers row i's variance by
cov(i, j)² / (var(j) + noise), whatever it turns out to be, so a whole batch can be picked before
any of it is labeled. The kernel needs no label, and is charted once; picking then fits nothing
larger than a ridge regression on that chart.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from ulmus._fits.structure.clusters import k_means
from ulmus._fits.structure.graphs import Graph, neighbor_weights
from ulmus._fits.structure.neighbors import Neighbors
from ulmus._fits.structure.remoteness import islands
from ulmus._fits.structure.views import View
from ulmus._types import Floats, Ints

_NOISE = 0.1  # beside a mean prior variance of one
_OFFSET = 2.0  # the prior deviation of a constant that all rows share
_CELLS = 400  # about as many labels as a sitting gives
_COMPONENTS = 100
_WIDTH_ROWS = 1000  # enough for a median
_NEAR = 8  # the narrow kernel reaches about so many cells
_MOST_RARITY = 3  # below _LEAST_ISLAND, so that no lone row outweighs a small cluster
_LEAST_ISLAND = 5  # fewer rows are outliers
# Labels a class, between which picks turn from covering the rows to sharpening the borders.
# benchmarks/labeling.py and suggest.py judge these, and the least doubt at either end.
_TURN = (4, 8)
_LEAST_DOUBT = (0.25, 0.05)  # a region that looks settled may hide a new class


@dataclass(frozen=True, eq=False)
class Chart:
    """What picking needs to know of some distinct rows."""

    features: Floats  # their inner products are the kernel
    typical: Ints  # the most central row of each of many small clusters
    island: Ints  # rows that a clear gap parts, in any view, have different numbers
    copies: Ints
    rarity: Floats  # from 1. A rare class has few rows, which lie far from their last neighbors.

    @classmethod
    def of(
        cls,
        views: Sequence[View],
        neighbors: Sequence[Neighbors],
        copies: Ints,
        rng: np.random.Generator,
    ) -> "Chart":
        points = np.hstack([view.components[:, :_COMPONENTS] for view in views])
        smooth = _smoothed(points, neighbors)
        cells = k_means(smooth, _CELLS, rng, 1) if len(points) > _CELLS else np.arange(len(points))
        typical = _most_central(points, cells)
        by_view = np.column_stack([islands(own) for own in neighbors])
        reach = np.sqrt(sum(own.squared_distances[:, -1] for own in neighbors))
        rarity = np.clip(reach / (np.median(reach) or 1.0), 1, _MOST_RARITY)
        island = np.unique(by_view, axis=0, return_inverse=True)[1].ravel()
        features = _features(_kernel(smooth, typical), typical)
        return cls(features, typical, island, copies, rarity)


def pick_rows(
    chart: Chart,
    labeled: Ints,
    codes: Ints,
    barred: Ints,
    count: int,
    rng: np.random.Generator,
    doubt: Floats | None = None,
) -> Ints:
    """Return up to ``count`` rows that are not ``barred``, the most useful first.

    ``codes`` are the classes of ``labeled``: negative for an amount, or a label that is to come.
    A given ``doubt`` stands for the labels' own, and is followed from the first pick.
    """
    F, sizes = chart.features, np.bincount(chart.island, chart.copies)
    free = np.setdiff1d(np.arange(len(F)), barred)
    if len(usual := free[sizes[chart.island[free]] >= _LEAST_ISLAND]) >= count:
        free = usual
    if doubt is None:
        doubt, turn = _doubt(F, labeled[codes >= 0], codes[codes >= 0])
    else:
        doubt, turn = (doubt / (doubt.max() or 1)) ** 2, 1.0
    least = np.interp(turn, (0, 1), _LEAST_DOUBT)
    stakes = (least + (1 - least) * doubt).astype(np.float32)

    # The largest islands with no label get a pick each, before anything else does.
    sizes[chart.island[labeled]] = 0
    largest = np.argsort(-sizes, kind="stable")[: min(count, np.sum(sizes >= _LEAST_ISLAND))]
    urgent = np.where(np.isin(chart.island, largest), 1 + chart.island, 0)

    doubtful = free[np.argsort(-doubt[free] * np.sqrt(rng.random(len(free))))]
    offered = np.intersect1d(chart.typical, free)
    n_more = max(round(turn * _CELLS), max(2 * count, _CELLS // 2) - len(offered))
    one_of_each = doubtful[np.unique(urgent[doubtful], return_index=True)[1]]
    candidates = np.union1d(offered, [*doubtful[:n_more], *one_of_each[urgent[one_of_each] > 0]])
    candidates = candidates.astype(np.intp)

    weights = (stakes * chart.copies * chart.rarity).astype(np.float32)
    weights[labeled] = 0
    spread, covariance = F.T @ (weights[:, None] * F), _covariance(F[labeled])
    worth = stakes[candidates] ** turn  # a label that can be foreseen teaches little
    return candidates[_greedy(F[candidates], covariance, spread, worth, urgent[candidates], count)]


def _smoothed(points: Floats, neighbors: Sequence[Neighbors]) -> Floats:
    """Average each row with its neighbors and theirs, which draws a cluster's rows together."""
    first, *rest = (neighbor_weights(own, own.positions.shape[1], len(points)) for own in neighbors)
    walk = Graph.of(sum(rest, first)).walk()
    once = walk @ points
    return (points + once + walk @ once) / 3


def _most_central(points: Floats, cells: Ints) -> Ints:
    groups = (np.flatnonzero(cells == cell) for cell in np.unique(cells))
    return np.array(
        [own[np.square(points[own] - points[own].mean(0)).sum(1).argmin()] for own in groups]
    )


def _kernel(points: Floats, landmarks: Ints) -> Floats:
    """Return the landmarks' columns of a wide and a narrow Gaussian kernel, plus a linear one.

    The last gives rows more variance the farther they lie from all labels, as a new class would.
    """
    squared = euclidean_distances(points, points[landmarks], squared=True)
    rank = min(_NEAR, len(landmarks) - 1)
    some = squared[:: len(points) // _WIDTH_ROWS + 1]
    widths = np.median(some) / 2, np.median(np.partition(some, rank, axis=1)[:, rank])
    linear = points @ points[landmarks].T / (np.square(points).sum(axis=1).mean() or 1.0)
    return sum((np.exp(np.maximum(-squared / (width or 1.0), -40)) for width in widths), linear)


def _features(columns: Floats, landmarks: Ints) -> Floats:
    """Return Nyström's features for a kernel's columns: centered, scaled, and with a constant."""
    values, vectors = np.linalg.eigh(columns[landmarks].astype(np.float64))
    kept = values > 1e-5 * values[-1]
    F = columns @ (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    F -= F.mean(axis=0)
    F /= np.sqrt(np.square(F).sum(axis=1).mean()) or 1.0
    # Under a centered kernel alone, labels on all the small clusters would settle the largest.
    return np.pad(F, ((0, 0), (0, 1)), constant_values=_OFFSET).astype(np.float32)


def _covariance(seen: Floats) -> Floats:
    """Return the covariance of the features' weights, once these rows have been labeled."""
    seen = seen.astype(np.float64)
    return np.linalg.inv(np.eye(seen.shape[1]) + seen.T @ seen / _NOISE)


def _doubt(F: Floats, labeled: Ints, codes: Ints) -> tuple[Floats, float]:
    """Return how close each row's two best classes are, and how far picks have turned, 0 to 1."""
    used, codes = np.unique(codes, return_inverse=True)
    if not 1 < len(used) <= _CELLS:  # more classes than features cannot be told apart
        return np.ones(len(F)), 0.0
    T = (codes[:, None] == np.arange(len(used))) - 1 / len(used)
    coef = _covariance(F[labeled]) @ (F[labeled].T @ T) / _NOISE
    margins = np.diff(np.partition(F @ coef.astype(np.float32), -2, axis=1)[:, -2:], axis=1)[:, 0]
    turn = float(np.interp(len(codes) / len(used), _TURN, (0, 1)))
    return np.exp(-(1 + turn) * margins / (np.median(margins) or 1.0)), turn


def _greedy(
    features: Floats, covariance: Floats, spread: Floats, worth: Floats, island: Ints, count: int
) -> Ints:
    """Pick candidates one at a time, each as if the earlier ones had been labeled.

    With g = features · covariance, a candidate lowers the weighted sum of all rows' variances by
    g · spread · gᵀ / (its own variance + noise). That is multiplied by its ``worth``.
    """
    G = features @ covariance
    weighted = G @ spread
    is_open, is_urgent, picks = np.ones(len(G), bool), island > 0, []
    for _ in range(min(count, len(G))):
        variances = np.einsum("ij,ij->i", G, features) + _NOISE
        gains = worth * np.einsum("ij,ij->i", G, weighted) / variances
        pick = int(np.where(is_urgent if is_urgent.any() else is_open, gains, -np.inf).argmax())
        picks.append(pick)
        is_open[pick] = False
        is_urgent &= island != island[pick]
        shares = G @ features[pick] / variances[pick]
        G -= np.outer(shares, G[pick])
        weighted -= np.outer(shares, weighted[pick])
    return np.array(picks, np.intp)
