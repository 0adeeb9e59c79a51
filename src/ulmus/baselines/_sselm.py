"""SS-ELM: the ridge ELM with a graph penalty."""

from typing import Any

import numpy as np

from ulmus._checks import check_choice, check_count, check_positive, generator
from ulmus._elm.hidden import KINDS, draw_layer
from ulmus._elm.hidden.kinds import ALIASES
from ulmus._types import Floats, Ints
from ulmus.baselines._manifold import Deformation, laplacian_times, penalty_ratio
from ulmus.baselines._semi_base import SemiSupervisedRival


class SSELM(SemiSupervisedRival):
    """The semi-supervised ELM of Huang, Song, Gupta and Wu (2014).

    It minimizes Σ cᵢ ‖tᵢ − hᵢW‖² + alpha ‖W‖² + graph_weight · trace(WᵀHᵀΛHW). The sum is over
    the labeled rows, whose weights c are inverse to the size of their class and average 1.

    Parameters
    ----------
    n_nodes : int, default=1000
        The size of the hidden layer.
    nodes : str, default="sigmoid"
        The activation's name.
    width : float, default=1.0
        Larger values give smoother nodes.
    alpha : float, default=0.01
        The penalty on the weights.
    graph_weight : float, default=0.1
        The penalty on the graph. At 0 this is the ridge ELM, without an intercept.
    n_neighbors : int, default=10
        Each row's neighbors in the graph.
    power : int, default=2
        Λ is the graph's normalized Laplacian to this power.
    unlabeled : object, default="auto"
        What marks an unlabeled row besides a blank, as in ``SemiSupervisedELMClassifier``.
    random_state : int, generator or None, default=0
        Seeds the hidden layer.
    """

    def __init__(
        self,
        *,
        n_nodes: int = 1000,
        nodes: str = "sigmoid",
        width: float = 1.0,
        alpha: float = 0.01,
        graph_weight: float = 0.1,
        n_neighbors: int = 10,
        power: int = 2,
        unlabeled: Any = "auto",
        random_state: Any = 0,
    ) -> None:
        self.n_nodes = n_nodes
        self.nodes = nodes
        self.width = width
        self.alpha = alpha
        self.graph_weight = graph_weight
        self.n_neighbors = n_neighbors
        self.power = power
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _prepare(self, X: Floats) -> Deformation:
        ratio = penalty_ratio(self.graph_weight, self.alpha)
        check_choice("nodes", self.nodes, [*KINDS, *ALIASES])
        # One scale for all columns, so that the layer and the graph see the same distances.
        self._mean, self._scale = X.mean(axis=0), float(np.sqrt(X.var(axis=0).mean()) or 1.0)
        self._layer = draw_layer(
            (X - self._mean) / self._scale,
            self.nodes,
            check_count("n_nodes", self.n_nodes),
            check_positive("width", self.width),
            generator(self.random_state),
        )
        H = self._features(X)
        return Deformation.of(H, H.T @ laplacian_times(X, H, self.n_neighbors, self.power), ratio)

    def _solve(self, prepared: Deformation, rows: Ints, signs: Floats) -> tuple[Floats, Floats]:
        kernel, to_weights = prepared.kernel(rows, prepared.features[rows].T)
        _, classes, sizes = np.unique(signs, axis=0, return_inverse=True, return_counts=True)
        kernel += np.diag(self.alpha * sizes[classes.ravel()] / sizes.mean())
        return to_weights @ np.linalg.solve(kernel, signs), np.zeros(signs.shape[1])

    def _features(self, X: Floats) -> Floats:
        return self._layer.activate((X - self._mean) / self._scale)
