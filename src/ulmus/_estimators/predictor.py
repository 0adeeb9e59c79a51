"""What every fitted predictor has."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ulmus._data.columns import Encoder
from ulmus._data.columns.targets import Targets
from ulmus._data.sources import Batch, Source, open_source
from ulmus._elm.moments import Engine
from ulmus._estimators.base import BaseELM
from ulmus._estimators.features import ELMFeatures, features_of
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.verdict.summary import Summary, summarize
from ulmus._types import Floats, Values


class Predictor(BaseELM):
    """An estimator with a readout. ``fit`` ends by setting ``_state`` to a ``Fitted``."""

    _left_out: LeftOut  # for the report; it is not saved

    @property
    def _fitted(self) -> Fitted:
        return super()._fitted

    @property
    def _encoder(self) -> Encoder:
        return self._fitted.network.encoder

    @property
    def _targets(self) -> Targets:
        return self._fitted.targets

    def _open(self, X: Any, y: Any, sample_weight: Any = None) -> Source:
        """Return the rows to learn from, or to score on."""
        return open_source(X, y, sample_weight)

    def _outputs(self, X: Any, finish: Callable[[Floats], Values]) -> Any:
        network = self._fitted.network

        def outputs(batch: Batch, engine: Engine) -> Values:
            return network.outputs(batch.table, engine, finish)

        return self._map_rows(X, outputs, finish(np.empty((0, len(network.weights.intercept)))))

    @property
    def features_(self) -> ELMFeatures:
        """The hidden layer. The outputs are ``features_.transform(X) @ coef_.T + intercept_``."""
        return features_of(self, self._encoder, self._fitted.network.layer)

    @property
    def n_nodes_(self) -> int:
        """The number of hidden nodes in the fitted model."""
        return self._fitted.network.layer.n_nodes

    @property
    def coef_(self) -> Floats:
        """The readout's weights, outputs × nodes. Two classes share one output."""
        # scikit-learn's selectors take any coef_ to be by column. Without one, they turn to
        # feature_importances_, and they offer no other way to say so.
        if sys._getframe(1).f_globals.get("__name__", "").startswith("sklearn.feature_selection"):
            raise AttributeError("coef_ is by node. To select columns, use feature_importances_.")
        return self._fitted.network.weights.coef.T

    @property
    def intercept_(self) -> Floats:
        """The readout's constant for each output."""
        return self._fitted.network.weights.intercept

    @property
    def feature_importances_(self) -> Floats:
        """Each original column's share of the change in the outputs when it alone is shuffled."""
        return self._fitted.network.importances

    def _describe(self) -> tuple[list[str], dict[str, Any]]:
        """Return the family's lines for the summary's details, and its facts as plain data."""
        raise NotImplementedError

    def summary(self) -> Summary:
        """Say whether to use the model, how good it is, and what was done with each column.

        The result is a string. Its ``to_dict()`` gives the same facts as plain data.
        """
        return summarize(type(self).__name__, self._fitted, *self._describe())
