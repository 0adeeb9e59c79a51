"""Exact nearest neighbors by blocked float32 brute force."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ulmus._elm.moments import Engine
from ulmus._types import Floats, Ints

_TILE = 512  # so many distances, squared, stay in the cache
_POWER_STEPS = 4  # toward the widest direction, which need not be exact


@dataclass(frozen=True)
class Neighbors:
    """Each row's nearest other rows, the nearest first."""

    positions: Ints  # (n, m)
    squared_distances: Floats  # (n, m)

    def __add__(self, other: "Neighbors") -> "Neighbors":
        return Neighbors(
            np.vstack([self.positions, other.positions]),
            np.vstack([self.squared_distances, other.squared_distances]),
        )


def nearest_neighbors(
    points: Floats, count: int, engine: Engine, others: Floats | None = None
) -> Neighbors:
    """Find the ``count`` nearest points of each of the ``others``, or else of each other."""
    points = np.ascontiguousarray(points, dtype=np.float32)
    if engine.device is not None and others is None:
        from ulmus._elm.moments import gpu

        return Neighbors(*gpu.nearest(points, count, engine.device))
    asked = points if others is None else others.astype(np.float32)
    if others is None:
        order = _near_together(points)
        found = _search(points[order], order, None, count, engine)[np.argsort(order)]
    else:
        found = _search(points, np.arange(len(points)), asked, count, engine)

    def measure(start: int) -> Floats:
        """The search's products cancel badly between close rows."""
        gaps = points[found[start : start + _TILE]]
        gaps -= asked[start : start + _TILE, None]
        return np.einsum("ijk,ijk->ij", gaps, gaps)

    squared = np.concatenate(engine.map(measure, range(0, len(asked), _TILE)))
    order = np.argsort(squared, axis=1)
    return Neighbors(np.take_along_axis(found, order, 1), np.take_along_axis(squared, order, 1))


def _near_together(points: Floats) -> Ints:
    """Order the points so that a tile holds near ones: halve them along their widest direction."""
    if len(points) <= _TILE:
        return np.arange(len(points))
    sample = points[:: len(points) // _TILE]
    sample = sample - sample.mean(axis=0)
    along = sample[np.einsum("ij,ij->i", sample, sample).argmax()]
    for _ in range(_POWER_STEPS):
        along = sample.T @ (sample @ along)
        along /= max(np.abs(along).max(), 1e-30)
    halves = np.split(np.argsort(points @ along), [_TILE * -(-len(points) // (2 * _TILE))])
    return np.concatenate([half[_near_together(points[half])] for half in halves])


def _search(
    points: Floats, positions: Ints, others: Floats | None, count: int, engine: Engine
) -> Ints:
    """Each thread keeps lists of its own. Among the points, a tile serves both of its sides.

    Updating the lists is dearer than the distances. So the tiles on the diagonal come first, and
    their nearest set limits that few other points pass.
    """
    from ulmus._fits.structure.loops import keep_nearest

    def norms(rows: Floats) -> Floats:
        return np.einsum("ij,ij->i", rows, rows)

    is_mutual, asked = others is None, points if others is None else others
    # ||q - p||² is [q, 1, ||q||²] · [-2p, ||p||², 1].
    queries = np.column_stack([asked, np.ones(len(asked), np.float32), norms(asked)])
    keys = np.column_stack([-2 * points, norms(points), np.ones(len(points), np.float32)])
    nothing = np.full(_TILE, -np.inf, np.float32)
    first_limits = np.full(len(asked), np.inf, np.float32)

    def scan(tiles: list[tuple[int, int]], limits: Floats) -> tuple[Floats, Ints]:
        squared = np.full((len(asked), count), np.inf, np.float32)
        found = np.full(squared.shape, -1)
        for top, left in tiles:
            tile = queries[top : top + _TILE] @ keys[left : left + _TILE].T
            if is_mutual and top == left:
                np.fill_diagonal(tile, np.inf)
                if len(tile) > count:
                    limits[top : top + _TILE] = np.partition(tile, count - 1)[:, count - 1]
            theirs = limits[left:] if is_mutual and top < left else nothing
            keep_nearest(tile, top, left, positions, squared, found, limits, theirs)
        return squared, found

    def shares(tiles: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
        return [tiles[part :: engine.n_threads] for part in range(engine.n_threads)][: len(tiles)]

    corners = list(product(range(0, len(asked), _TILE), range(0, len(points), _TILE)))
    diagonal = [(top, left) for top, left in corners if is_mutual and top == left]
    rest = [(top, left) for top, left in corners if top < left or not is_mutual]
    rest.sort(key=lambda corner: corner[1] - corner[0])
    lists = engine.map(lambda tiles: scan(tiles, first_limits), shares(diagonal))
    lists += engine.map(lambda tiles: scan(tiles, first_limits.copy()), shares(rest))
    squared, found = map(np.hstack, zip(*lists, strict=True))
    return np.take_along_axis(found, np.lexsort((found, squared))[:, :count], 1)
