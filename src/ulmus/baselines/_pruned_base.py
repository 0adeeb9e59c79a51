"""What the pruning rivals share: draw a layer, rank its nodes, and refit on the best prefix."""

from abc import ABCMeta, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ulmus._checks import check_count, generator
from ulmus._data.columns.labels import Tally, learn_classes
from ulmus._data.columns.targets import ClassTargets, NumberTargets, refuse_blanks
from ulmus._data.columns.values import as_values, find_blanks
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Moments, require_memory
from ulmus._elm.readout.ridge import solve_pseudoinverse
from ulmus._types import Floats, Ints, Values

# A unit-norm node whose squared distance from the earlier ones is below this adds nothing.
LEAST_SPREAD = 1e-10


class PrunedRival(BaseEstimator, metaclass=ABCMeta):
    """Takes finite numeric columns, and standardizes them."""

    n_nodes: int
    random_state: Any

    @abstractmethod
    def _draw(self, Z: Floats, rng: np.random.Generator) -> HiddenLayer: ...

    @abstractmethod
    def _rank(self, H: Floats, T: Floats) -> Ints:
        """Order linearly independent nodes, best first. H and T are centered, H of unit norm."""

    @abstractmethod
    def _score(self, residuals: Floats, leverages: Floats, n_kept: int) -> float:
        """Judge a prefix's least-squares fit. Lower is better."""

    def _learn_targets(self, X: ArrayLike, y: Any) -> tuple[Floats, Floats]:
        X, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
        self._targets: NumberTargets | ClassTargets = NumberTargets.like(y)
        return np.asarray(X), self._targets.encode(y)

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Fit the model. ``n_nodes_`` is then the number of nodes kept."""
        n_nodes = check_count("n_nodes", self.n_nodes)
        rows, T = self._learn_targets(X, y)
        size = n_nodes + rows.shape[1]
        require_memory(32 * size * (len(T) + size), "the hidden outputs", "Lower n_nodes.")
        self._scaler = StandardScaler().set_output(transform="default").fit(rows)
        Z = self._scaler.transform(rows)
        layer = self._draw(Z, generator(self.random_state))
        H = layer.activate(Z)

        varying = np.flatnonzero(H.var(axis=0) > LEAST_SPREAD)
        scaled = (H - H.mean(axis=0))[:, varying] / (H.std(axis=0)[varying] * len(H) ** 0.5)
        centered = T - T.mean(axis=0)
        order = self._rank(scaled, centered)[: max(len(H) - 3, 0)]
        scores = [self._score(*fit) for fit in _prefix_fits(scaled[:, order], centered)]
        kept = np.sort(varying[order[: np.argmin(scores)]])

        self._layer, self.n_nodes_ = layer.take(kept), len(kept)
        self._weights = solve_pseudoinverse(Moments.of(H[:, kept], T)).weights
        return self

    def _outputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "n_nodes_")
        Z = self._scaler.transform(validate_data(self, X, dtype=np.float64, reset=False))
        return self._weights.outputs(self._layer.activate(Z))

    def predict(self, X: ArrayLike) -> Values:
        """Return each row's prediction."""
        outputs = self._outputs(X)
        return self._targets.decode(outputs)


class PrunedClassifier(ClassifierMixin, PrunedRival):
    def _learn_targets(self, X: ArrayLike, y: Any) -> tuple[Floats, Floats]:
        refuse_blanks(y is not None and find_blanks(as_values(y)).any(), "Classifier")
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        classes = learn_classes(Tally.of(y))
        self._targets, self.classes_ = ClassTargets(classes), classes.values
        return np.asarray(X), self._targets.encode(y)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the outputs: rows × classes, or for two classes one number a row."""
        outputs = self._outputs(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs


def _prefix_fits(H: Floats, T: Floats) -> Iterator[tuple[Floats, Floats, int]]:
    """Yield the residuals and leverages of least squares on H's first 0, 1, 2, ... columns."""
    residuals, leverages = T, np.full(len(T), 1 / len(T))
    yield residuals, leverages, 0
    for count, direction in enumerate(linalg.qr(H, mode="economic")[0].T, start=1):
        residuals = residuals - np.outer(direction, direction @ residuals)
        leverages = leverages + direction**2
        yield residuals, leverages, count
