"""What the semi-supervised rivals share: blank labels, and one class against the rest.

They take numeric columns as they are, so put a scaler in front where units differ.
"""

from abc import ABCMeta, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from ulmus._data.columns.labels import UNLABELED, Tally, learn_classes
from ulmus._data.columns.targets import ClassTargets
from ulmus._data.columns.values import as_values, as_weights
from ulmus._types import Floats, Ints, Values

_BLOCK_BYTES = 2**26


class SemiSupervisedRival(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """A model φ(x) · coef + intercept, fitted in two stages.

    ``_prepare`` sees the rows and no label; ``_solve`` brings the labels to what it returned.
    """

    unlabeled: Any
    _coef: Floats
    _intercept: Floats

    @abstractmethod
    def _prepare(self, X: Floats) -> Any:
        """Fix the features φ, and return whatever else needs no label."""

    @abstractmethod
    def _solve(self, prepared: Any, rows: Ints, signs: Floats) -> tuple[Floats, Floats]:
        """Return coef and intercept. ``signs`` holds −1 and +1 for the labeled ``rows``."""

    @abstractmethod
    def _features(self, X: Floats) -> Floats:
        """Return φ(X)."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to all rows of X. ``y`` is blank where the label is unknown."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        inputs, labels = validate_data(self, X, dtype=np.float64), as_values(y)
        check_consistent_length(inputs, labels)
        self._targets = ClassTargets(learn_classes(Tally.of(labels), self.unlabeled))
        self.classes_ = self._targets.classes.values
        rows = np.flatnonzero(self._targets.classes.codes(labels) != UNLABELED)
        signs = self._targets.encode(labels[rows])
        self._coef, self._intercept = self._solve(self._prepare(inputs), rows, signs)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return a score for each class; for two classes, that of the second."""
        check_is_fitted(self, "_coef")
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        blocks = gen_batches(len(rows), max(1, _BLOCK_BYTES // (8 * len(self._coef))))
        scores = np.vstack([self._features(rows[block]) @ self._coef for block in blocks])
        scores += self._intercept
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: ArrayLike) -> Values:
        """Return the class with the highest score."""
        scores = self.decision_function(X)
        return self._targets.decode(scores.reshape(len(scores), -1))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the rows that have a label."""
        predicted, labels = self.predict(X), as_values(y)
        check_consistent_length(predicted, labels, sample_weight)
        classes = self._targets.classes
        codes = classes.codes(labels, unseen=len(classes))
        given = codes != UNLABELED
        if not given.any():
            raise ValueError("no row has a label, so there is nothing to score.")
        weights = None if sample_weight is None else as_weights(sample_weight, len(codes))[given]
        return float(np.average((classes.codes(predicted) == codes)[given], weights=weights))
