"""Rows that no label speaks for: far from every labeled row, and cut off from them by a gap."""

import numpy as np
from scipy import sparse

from ulmus._elm.hidden import median_distance
from ulmus._fits.structure.geometry import Structure
from ulmus._fits.structure.neighbors import Neighbors
from ulmus._fits.structure.views import View
from ulmus._types import Bools, Ints

_GAP = 4.0  # an edge this many times longer than those around its end spans a gap
_CHUNK = 256


def remote_rows(structure: Structure, view: View, labeled: Ints) -> Bools:
    """Mark such rows among the distinct ones."""
    points = view.components
    norms = np.einsum("ij,ij->i", points, points)
    reach = (0.75 * median_distance(points[labeled])) ** 2
    far = np.setdiff1d(np.arange(len(points)), labeled)
    for start in range(0, len(labeled), _CHUNK):
        own = labeled[start : start + _CHUNK]
        nearest = (norms[own] - 2 * points[far] @ points[own].T).min(axis=1) + norms[far]
        far = far[nearest > reach]
    is_far = np.isin(np.arange(len(points)), far)
    if not len(far):
        return is_far

    island = islands(structure.neighbors(view.name))
    return is_far & ~np.isin(island, island[labeled])


def islands(neighbors: Neighbors) -> Ints:
    """Return each row's island: rows that neighbors join without spanning a gap share one."""
    lengths = neighbors.squared_distances
    usual = np.maximum(lengths[:, -1], np.median(lengths[:, -1]))
    rows, ranks = np.nonzero(lengths <= _GAP**2 * usual[neighbors.positions])
    ends = (rows, neighbors.positions[rows, ranks])
    edges = sparse.coo_array((np.ones(len(rows)), ends), shape=(len(lengths),) * 2)
    return sparse.csgraph.connected_components(edges, directed=False)[1]
