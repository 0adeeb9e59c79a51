"""The transductive SVM, by local search over the missing labels."""

from typing import Any

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from ulmus._checks import check_positive
from ulmus._types import Floats, Ints
from ulmus.baselines._kernel import (
    fit_svm,
    kernel_gamma,
    one_against_the_rest,
    require_square_matrices,
)
from ulmus.baselines._semi_base import SemiSupervisedRival

_COST_STEPS = 3.0 ** np.arange(-5, 1)
# A swap must gain more than the SVM solver's own error, or the search might cycle.
_LEAST_GAIN = 0.01


class TSVM(SemiSupervisedRival):
    """The transductive support vector machine of Joachims (1999), with a Gaussian kernel.

    It labels the unlabeled rows in the proportion of the labeled ones. Then it swaps pairs of
    those labels while the SVM's objective falls, and raises their cost step by step. It holds an
    n × n matrix, and refuses an n for which that would not fit.

    Parameters
    ----------
    gamma : float or "scale", default="scale"
        The kernel is exp(−gamma ‖x − z‖²). "scale" is one over the columns' total variance.
    C : float, default=10.0
        The cost of a labeled row's hinge loss.
    unlabeled_weight : float, default=0.1
        An unlabeled row's final cost, relative to C. At 0 this is an ordinary SVM.
    unlabeled : object, default="auto"
        What marks an unlabeled row besides a blank, as in ``SemiSupervisedELMClassifier``.
    """

    def __init__(
        self,
        *,
        gamma: float | str = "scale",
        C: float = 10.0,
        unlabeled_weight: float = 0.1,
        unlabeled: Any = "auto",
    ) -> None:
        self.gamma = gamma
        self.C = C
        self.unlabeled_weight = unlabeled_weight
        self.unlabeled = unlabeled

    def _prepare(self, X: Floats) -> Floats:
        check_positive("C", self.C)
        check_positive("unlabeled_weight", self.unlabeled_weight, or_zero=True)
        require_square_matrices(self, len(X), 2)
        self._rows, self._gamma = X.copy(), kernel_gamma(self.gamma, X)
        return self._features(X)

    def _solve(self, prepared: Floats, rows: Ints, signs: Floats) -> tuple[Floats, Floats]:
        return one_against_the_rest(lambda given: self._search(prepared, rows, given), signs)

    def _search(self, K: Floats, rows: Ints, given: Floats) -> tuple[Floats, float]:
        dual: Floats = np.zeros(len(K))
        dual[rows], intercept = fit_svm(K[np.ix_(rows, rows)], given, self.C)
        free = np.setdiff1d(np.arange(len(K)), rows)
        if not len(free) or not self.unlabeled_weight:
            return dual, intercept

        signs, weights = np.full(len(K), -1.0), np.ones(len(K))
        signs[rows] = given
        n_positive = round(len(free) * np.mean(given > 0))
        signs[free[np.argsort(-(K @ dual)[free])[:n_positive]]] = 1
        for step in _COST_STEPS:
            weights[free] = step * self.unlabeled_weight
            while True:
                dual, intercept = fit_svm(K, signs, self.C, weights)
                swapped = _swaps((K @ dual)[free] + intercept, signs[free])
                if not len(swapped):
                    break
                signs[free[swapped]] *= -1
        return dual, intercept

    def _features(self, X: Floats) -> Floats:
        return rbf_kernel(X, self._rows, gamma=self._gamma)


def _swaps(outputs: Floats, signs: Floats) -> Ints:
    """Return all the pairs of opposite labels whose exchange lowers the hinge loss."""
    margins = signs * outputs
    gains = np.maximum(1 - margins, 0) - np.maximum(1 + margins, 0)
    order = np.argsort(-gains)
    positive, negative = order[signs[order] > 0], order[signs[order] < 0]
    count = min(len(positive), len(negative))
    pairs = np.array([positive[:count], negative[:count]])
    return pairs[:, gains[pairs].sum(axis=0) > _LEAST_GAIN].ravel()
