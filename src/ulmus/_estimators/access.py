"""The one door to an estimator's private state, for the packages that show or export it."""

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.sources import Source
from ulmus._estimators.base import BaseELM
from ulmus._estimators.predictor import Predictor
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._types import Bools


def fitted_of(model: object) -> Fitted:
    if not isinstance(model, Predictor):
        raise TypeError(f"{type(model).__name__} is not one of Ulmus's classifiers or regressors.")
    return model._fitted


def source_of(model: Predictor, X: object, y: object) -> Source:
    """Return the rows with their targets, read as the model's own fit reads them."""
    return model._open(X, y)


def left_out_of(model: object) -> LeftOut | None:
    """Return the fit's left-out predictions. A model that was loaded has none."""
    return vars(model).get("_left_out")


def picture_faults(model: BaseELM, table: Table) -> dict[int, str]:
    """Say, by row, what is wrong with each file that cannot be read."""
    with model._encoding():
        return model._encoder.picture_faults(table)


def empty_rows(model: BaseELM, table: Table, kinds: tuple[str, ...]) -> Bools:
    """Mark the gaps of the model's only column, if it has just one, and of these kinds."""
    encoder = model._encoder
    position, *others = np.unique(encoder.origins).tolist()
    if others or encoder.notes()[position].kind not in kinds:
        return np.zeros(table.n_rows, bool)
    return encoder.align(table).column(position).gaps()
