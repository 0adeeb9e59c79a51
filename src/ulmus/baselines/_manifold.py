"""What SS-ELM, LapRLS and LapSVM share: the penalty fᵀΛf on a function f over a neighbor graph.

That penalty needs no label. Folded into the norm of the weights, it gives a deformed kernel, on
which the labeled rows pose an ordinary supervised problem (Sindhwani, Niyogi and Belkin 2005).
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from sklearn.neighbors import kneighbors_graph

from ulmus._checks import check_count, check_positive
from ulmus._types import Floats, Ints


def penalty_ratio(graph_weight: float, alpha: float) -> float:
    graph_weight = check_positive("graph_weight", graph_weight, or_zero=True)
    return graph_weight / check_positive("alpha", alpha)


def laplacian_times(X: Floats, F: Floats, n_neighbors: int, power: int) -> Floats:
    """Return Λ^power F, where Λ is the normalized Laplacian of X's neighbor graph.

    An edge of length d weighs exp(−d² / 2s²), where s is the mean length.
    """
    n_neighbors = min(check_count("n_neighbors", n_neighbors), len(X) - 1)
    graph = sparse.csr_array(kneighbors_graph(X, n_neighbors, mode="distance"))
    graph.data = np.exp(-((graph.data / (graph.data.mean() or 1.0)) ** 2) / 2)
    laplacian = sparse.csgraph.laplacian(graph.maximum(graph.T), normed=True).tocsr()
    for _ in range(check_count("power", power)):
        F = laplacian @ F
    return F


class Deformation(NamedTuple):
    """The features of all rows, and the LU factors of I + (graph_weight / alpha) × the penalty."""

    features: Floats
    factors: tuple[Floats, Ints]

    @classmethod
    def of(cls, features: Floats, penalty: Floats, ratio: float) -> "Deformation":
        """Factorize in place of ``penalty``."""
        penalty *= ratio
        penalty.flat[:: len(penalty) + 1] += 1
        return cls(features, linalg.lu_factor(penalty.T, overwrite_a=True, check_finite=False))

    def kernel(self, rows: Ints, sources: Floats) -> tuple[Floats, Floats]:
        """Return the deformed kernel on ``rows``, and the map from its coefficients to weights.

        ``sources`` is that map without a graph: a column of weights for each of the rows.
        """
        to_weights = linalg.lu_solve(self.factors, sources, trans=1, check_finite=False)
        kernel = self.features[rows] @ to_weights
        return (kernel + kernel.T) / 2, to_weights
