"""What the ridge and sparse estimators share: fitting at once, or batch by batch."""

from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from ulmus._data.columns import Encoder
from ulmus._data.columns.targets import Targets
from ulmus._data.columns.values import as_values
from ulmus._data.sources import Source
from ulmus._elm.moments import Engine
from ulmus._estimators.predictor import Predictor
from ulmus._estimators.tasks import Classifier, Regressor
from ulmus._fits.supervised.batches import extend_stream, solve_stream, start_stream
from ulmus._fits.supervised.fit import fit_supervised
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._fits.supervised.plan import Plan
from ulmus._fits.supervised.problem import Method
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.stream import Stream

Result: TypeAlias = tuple[Fitted, LeftOut, Stream | None]


class SupervisedELM(Predictor):
    """A family gives ``_method``."""

    _stream: Stream  # after partial_fit
    _stream_of_fit: Stream | None  # should partial_fit follow; too large for a pickle

    def _method(self) -> Method:
        raise NotImplementedError

    def _takes_batches(self) -> bool:
        """scikit-learn asks whether there is a ``partial_fit``. An AttributeError says why not."""
        return True

    def _plan(self, classes: Any = None) -> Plan:
        layer = LayerRequest(self.nodes, self.n_nodes, self.width)
        class_weight = getattr(self, "class_weight", None)
        is_classifier = isinstance(self, Classifier)
        return Plan(
            self._method(), layer, is_classifier, class_weight, classes, self.columns, self.encoder
        )

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, sparse matrix, or pandas, polars, Arrow or Dask table
            Columns may hold numbers, categories, dates or text, with gaps.
        y : array or series
            One target a row, or one column for each output or label.
        sample_weight : array, optional
            How many times each row counts.
        """
        with self._fitting() as (engine, rng):
            result = self._fit(self._open(X, y, sample_weight), engine, rng)
        self._state, self._left_out, self._stream_of_fit = result
        self.__dict__.pop("_stream", None)
        return self

    def _fit(self, source: Source, engine: Engine, rng: np.random.Generator) -> Result:
        return fit_supervised(self._plan(), source, engine, rng)

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Self:
        with self._fitting() as (engine, rng):
            plan, source = self._plan(classes), self._open(X, y, sample_weight)
            if (stream := self._stream_so_far()) is not None:
                self._stream = extend_stream(plan, stream, source, engine)
            elif "_state" in vars(self):
                raise ValueError(
                    "this model has no moments to go on from: it was stored without them, or its "
                    "fit was large enough to be quicker without. Use partial_fit from the first "
                    "batch on, and save(path, moments=True)."
                )
            else:
                self._stream = start_stream(plan, source, engine, rng)
        for outdated in ("_state", "_left_out", "_stream_of_fit"):
            self.__dict__.pop(outdated, None)
        return self

    def _stream_so_far(self) -> Stream | None:
        return vars(self).get("_stream") or vars(self).get("_stream_of_fit")

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {key: value for key, value in state.items() if key != "_stream_of_fit"}

    def __sklearn_is_fitted__(self) -> bool:
        return "_stream" in vars(self) or super().__sklearn_is_fitted__()

    @property
    def _fitted(self) -> Fitted:
        if "_stream" in vars(self) and "_state" not in vars(self):
            with self._fitting() as (engine, _):
                self._state, self._left_out = solve_stream(self._plan(), self._stream, engine)
        return super()._fitted

    @property
    def _encoder(self) -> Encoder:
        return self._stream.setup.encoder if "_stream" in vars(self) else super()._encoder

    @property
    def _targets(self) -> Targets:
        return self._stream.setup.targets if "_stream" in vars(self) else super()._targets


class SupervisedClassifier(Classifier, SupervisedELM):
    class_weight: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    @available_if(lambda model: model._takes_batches())
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one more batch. The readout is solved when a prediction next needs it.

        The first batch fixes the treatment and scaling of the columns and the hidden layer, so it
        should be typical of the rest. ``classes`` names every class, if that batch lacks some.
        """
        if isinstance(self.class_weight, str):
            raise ValueError('partial_fit cannot count the classes for "balanced". Pass a dict.')
        if classes is not None and self.__sklearn_is_fitted__():
            named = np.unique(as_values(classes))
            if not np.array_equal(named, self.classes_):
                raise ValueError(
                    f"classes={named.tolist()} is not the same as in the first call, "
                    f"{self.classes_.tolist()}. Name every class there."
                )
        return self._partial_fit(X, y, sample_weight, classes)


class SupervisedRegressor(Regressor, SupervisedELM):
    @available_if(lambda model: model._takes_batches())
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from one more batch. The readout is solved when a prediction next needs it.

        The first batch fixes the treatment and scaling of the columns and the hidden layer, so it
        should be typical of the rest.
        """
        return self._partial_fit(X, y, sample_weight, None)
