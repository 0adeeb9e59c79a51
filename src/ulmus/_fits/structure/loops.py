"""The compiled inner loops of neighbors, diffusion and k-means. Import this late."""

import numpy as np

from ulmus._compiling import compiled
from ulmus._types import Floats, Ints

TERMS = 4  # of a sparse row, that are added in one sweep
_RUN = 32  # distances that are looked over at once


@compiled(inner=True)
def _insert(squared: Floats, found: Ints, value: float, position: int) -> float:
    """Put a point into a sorted list of the nearest, ties by position. Return the farthest."""
    place = len(squared)
    while place and (
        value < squared[place - 1] or (value == squared[place - 1] and position < found[place - 1])
    ):
        place -= 1
        if place + 1 < len(squared):
            squared[place + 1], found[place + 1] = squared[place], found[place]
    if place < len(squared):
        squared[place], found[place] = value, position
    return squared[-1]


@compiled()
def keep_nearest(
    tile: Floats,
    top: int,
    left: int,
    positions: Ints,
    squared: Floats,
    found: Ints,
    limits: Floats,
    theirs: Floats,
) -> None:
    """Offer a tile of squared distances to its rows' lists, and to its columns' too.

    The lists hold the points' ``positions``. No row wants a point beyond its place in ``limits``.
    ``theirs`` are the limits of the tile's columns, or minus infinity where those want nothing.
    """
    for i in range(len(tile)):
        row, limit = tile[i], limits[top + i]
        for start in range(0, len(row), _RUN):
            run, others, hits = row[start : start + _RUN], theirs[start : start + _RUN], False
            for j in range(len(run)):
                hits |= (run[j] <= limit) | (run[j] <= others[j])
            for j in range(len(run) if hits else 0):
                other = left + start + j
                if run[j] <= limit:
                    farthest = _insert(squared[top + i], found[top + i], run[j], positions[other])
                    limit = min(limit, farthest)
                if run[j] <= others[j]:
                    farthest = _insert(squared[other], found[other], run[j], positions[top + i])
                    others[j] = min(others[j], farthest)
        limits[top + i] = limit


@compiled()
def chebyshev_step(
    starts: Ints,
    columns: Ints,
    entries: Floats,
    weight: np.float32,
    rhs: Floats,
    current: Floats,
    previous: Floats,
) -> None:
    """Move ``previous`` by ``weight`` toward rhs + S · current. S's rows hold whole ``TERMS``."""
    for i in range(len(rhs)):
        out, given = previous[i], rhs[i]
        for j in range(len(out)):
            out[j] += weight * (given[j] - out[j])
        for at in range(starts[i], starts[i + 1], TERMS):
            w, where = entries[at : at + TERMS], columns[at : at + TERMS]
            w0, w1, w2, w3 = weight * w[0], weight * w[1], weight * w[2], weight * w[3]
            a, b, c, d = current[where[0]], current[where[1]], current[where[2]], current[where[3]]
            for j in range(len(out)):
                out[j] += w0 * a[j] + w1 * b[j] + w2 * c[j] + w3 * d[j]


@compiled()
def assign(products: Floats, halves: Floats, best: Floats, cluster_of: Ints) -> None:
    """Find each point's nearest center, from (centers, points) products and half squared norms."""
    for center in range(len(products)):
        row, half, number = products[center], halves[center], np.int32(center)
        for i in range(len(row)):
            is_nearer = row[i] - half > best[i]
            best[i] = row[i] - half if is_nearer else best[i]
            cluster_of[i] = number if is_nearer else cluster_of[i]


@compiled()
def add_by_cluster(points: Floats, cluster_of: Ints, sums: Floats) -> None:
    for i in range(len(points)):
        point, total = points[i], sums[cluster_of[i]]
        for j in range(len(point)):
            total[j] += point[j]
