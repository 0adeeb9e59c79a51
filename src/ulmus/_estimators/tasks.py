"""Predicting and scoring, for classifiers and for regressors of any family."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags

from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._data.columns.targets import ClassTargets
from ulmus._data.columns.values import as_numbers
from ulmus._data.columns.written_targets import read_targets
from ulmus._data.sources import Batch, Source
from ulmus._data.sources.source import is_dask
from ulmus._elm.moments import Engine
from ulmus._elm.readout.intervals import Intervals
from ulmus._estimators.predictor import Predictor
from ulmus._types import Bools, Floats, Ints, Values


def _labeled_outputs(
    model: Predictor, X: Any, y: Any, sample_weight: Any, is_labeled: Callable[[Values], Bools]
) -> tuple[Values, Floats, Floats | None]:
    """Return the targets, the outputs and the weights of the rows that have a target."""
    network, source = model._fitted.network, model._open(X, y, sample_weight)

    def labeled(batch: Batch, engine: Engine) -> list[tuple[Any, Floats, Any]]:
        known = is_labeled(batch.targets)
        if not known.any():
            return []
        own = batch if known.all() else batch.take(np.flatnonzero(known))
        return [(own.y, network.outputs(own.table, engine), own.weights)]

    parts = source.reduce(model._predicting(X, source, labeled))
    if not parts:
        raise ValueError(
            "none of these rows has a label to score against. For cross-validation, use the "
            "splitter in ulmus.model_selection, which tests on labeled rows only."
        )
    targets, outputs, weights = zip(*parts, strict=True)
    joined = None if weights[0] is None else np.concatenate(weights)
    if joined is not None and not joined.any():
        raise ValueError("every labeled row has a weight of zero. Give some a weight above zero.")
    return np.concatenate(targets), np.concatenate(outputs), joined


class Classifier(ClassifierMixin, Predictor):
    """Outputs are scores for the classes, or one score that is positive for the second of two."""

    @property
    def classes_(self) -> Values:
        """The classes, sorted, in the labels' own type; or the tags, or their columns' numbers."""
        targets = self._targets
        if isinstance(targets, ClassTargets):
            return targets.classes.values
        if isinstance(targets, TagTargets):
            is_text = any(isinstance(name, str) for name in targets.names)
            return np.array(targets.names, object if is_text else None)
        return np.arange(targets.n_outputs)

    def predict(self, X: Any) -> Values:
        """Return each row's class."""
        return self._outputs(X, self._fitted.targets.decode)

    def decision_function(self, X: Any) -> Floats:
        """Return the outputs: rows × classes, or for two classes one number a row."""
        return self._outputs(X, lambda outputs: outputs[:, 0] if outputs.shape[1] == 1 else outputs)

    def predict_proba(self, X: Any) -> Floats:
        """Return calibrated probabilities, rows × classes."""
        return self._probabilities(X)

    def _probabilities(self, X: Any, guesses: Ints | None = None) -> Floats:
        fitted = self._fitted

        def of_batch(batch: Batch, engine: Engine) -> Floats:
            return fitted.probabilities(batch.table, engine, batch.own(guesses))

        return self._map_rows(X, of_batch, np.empty((0, len(self.classes_))))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the rows that have a label."""
        targets = self._fitted.targets
        if isinstance(targets, ClassTargets):
            classes = targets.classes

            def codes(labels: Values) -> Values:
                return classes.codes(labels, unseen=len(classes))

            truth, outputs, weights = _labeled_outputs(
                self, X, y, sample_weight, lambda labels: codes(labels) != UNLABELED
            )
            right = codes(truth) == codes(targets.decode(outputs))
        elif isinstance(targets, TagTargets):
            truth, outputs, weights = _labeled_outputs(
                self, X, y, sample_weight, lambda labels: np.any(targets.encode(labels), axis=1)
            )
            right = (targets.encode(truth) * outputs >= 0).all(axis=1)
        else:
            truth, outputs, weights = _labeled_outputs(self, X, y, sample_weight, _has_numbers)
            right = (targets.encode(truth) * outputs > 0).all(axis=1)
        return float(np.average(right, weights=weights))


def _has_numbers(y: Values) -> Bools:
    return np.asarray(~np.isnan(as_numbers(y)).any(axis=1))


class Regressor(RegressorMixin, Predictor):
    """Outputs are the predictions, in the targets' own units."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _open(self, X: Any, y: Any, sample_weight: Any = None) -> Source:
        return super()._open(X, y if y is None or is_dask(y) else read_targets(y), sample_weight)

    def predict(self, X: Any) -> Floats:
        """Return the predictions, with as many dimensions as y had."""
        return self._outputs(X, self._fitted.targets.decode)

    def predict_interval(self, X: Any, *, coverage: float = 0.9) -> tuple[Floats, Floats]:
        """Return ``(low, high)``, each shaped like `predict`'s result.

        The interval holds the true value for about this share of rows that are like the training
        rows. Its width comes from left-out errors, and grows for rows that lie beyond those. If
        the labels are too few to show the coverage, a warning says so. If no labeled amount was
        negative, no end is.
        """
        ranges = self._ranges(X, coverage)
        return self._targets.decode(ranges[:, 0]), self._targets.decode(ranges[:, 2])

    def _ranges(self, X: Any, coverage: float) -> Floats:
        fitted = self._fitted
        assert isinstance(fitted.uncertainty, Intervals)
        fitted.uncertainty.warn_if_few(coverage, stacklevel=4)

        def ranges(batch: Batch, engine: Engine) -> Floats:
            return fitted.ranges(batch.table, engine, coverage)

        return self._map_rows(X, ranges, np.empty((0, 3, fitted.targets.n_outputs)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R² on the rows that have a target."""
        truth, outputs, weights = _labeled_outputs(self, X, y, sample_weight, _has_numbers)
        return float(r2_score(self._targets.encode(truth), outputs, sample_weight=weights))
