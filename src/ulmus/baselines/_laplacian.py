"""LapRLS and LapSVM: kernel machines with a graph penalty (Belkin, Niyogi and Sindhwani 2006)."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from ulmus._types import Floats, Ints
from ulmus.baselines._kernel import (
    fit_svm,
    kernel_gamma,
    one_against_the_rest,
    require_square_matrices,
)
from ulmus.baselines._manifold import Deformation, laplacian_times, penalty_ratio
from ulmus.baselines._semi_base import SemiSupervisedRival


class _LaplacianMachine(SemiSupervisedRival):
    def __init__(
        self,
        *,
        gamma: float | str = "scale",
        alpha: float = 1e-4,
        graph_weight: float = 0.1,
        n_neighbors: int = 10,
        power: int = 2,
        unlabeled: Any = "auto",
    ) -> None:
        self.gamma = gamma
        self.alpha = alpha
        self.graph_weight = graph_weight
        self.n_neighbors = n_neighbors
        self.power = power
        self.unlabeled = unlabeled

    @abstractmethod
    def _fit_kernel(self, kernel: Floats, signs: Floats) -> tuple[Floats, Floats]:
        """Return the dual coefficients and intercepts of a supervised fit."""

    def _prepare(self, X: Floats) -> Deformation:
        ratio = penalty_ratio(self.graph_weight, self.alpha)
        require_square_matrices(self, len(X), 4)
        self._rows, self._gamma = X.copy(), kernel_gamma(self.gamma, X)
        K = self._features(X)
        return Deformation.of(K, laplacian_times(X, K, self.n_neighbors, self.power), ratio)

    def _solve(self, prepared: Deformation, rows: Ints, signs: Floats) -> tuple[Floats, Floats]:
        selector = np.zeros((len(prepared.features), len(rows)))
        selector[rows, np.arange(len(rows))] = 1
        kernel, to_weights = prepared.kernel(rows, selector)
        dual, intercept = self._fit_kernel(kernel, signs)
        return to_weights @ dual, intercept

    def _features(self, X: Floats) -> Floats:
        return rbf_kernel(X, self._rows, gamma=self._gamma)


class LapRLS(_LaplacianMachine):
    """Laplacian regularized least squares, with a Gaussian kernel and no intercept.

    It minimizes Σ (tᵢ − f(xᵢ))² + alpha ‖f‖² + graph_weight · fᵀΛf, the sum being over the
    labeled rows. It holds n × n matrices, and refuses an n for which they would not fit.

    Parameters
    ----------
    gamma : float or "scale", default="scale"
        The kernel is exp(−gamma ‖x − z‖²). "scale" is one over the columns' total variance.
    alpha : float, default=1e-4
        The penalty on the kernel's norm: γ_A l in the paper.
    graph_weight : float, default=0.1
        The penalty on the graph: γ_I l / n² in the paper. At 0 this is kernel ridge regression.
    n_neighbors : int, default=10
        Each row's neighbors in the graph.
    power : int, default=2
        Λ is the graph's normalized Laplacian to this power.
    unlabeled : object, default="auto"
        What marks an unlabeled row besides a blank, as in ``SemiSupervisedELMClassifier``.
    """

    def _fit_kernel(self, kernel: Floats, signs: Floats) -> tuple[Floats, Floats]:
        dual = np.linalg.solve(kernel + self.alpha * np.eye(len(kernel)), signs)
        return dual, np.zeros(signs.shape[1])


class LapSVM(_LaplacianMachine):
    """The Laplacian support vector machine, with a Gaussian kernel.

    It minimizes Σ max(0, 1 − tᵢ (f(xᵢ) + b)) + alpha ‖f‖² + graph_weight · fᵀΛf. The parameters
    and the limit on n are those of ``LapRLS``. With ``graph_weight=0`` it is an SVM with
    C = 1 / (2 alpha).
    """

    def _fit_kernel(self, kernel: Floats, signs: Floats) -> tuple[Floats, Floats]:
        return one_against_the_rest(lambda given: fit_svm(kernel, given, 0.5 / self.alpha), signs)
