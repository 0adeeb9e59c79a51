"""The one door to an estimator's private state, for the packages that show or export it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ulmus._data.columns import Schema, Table
from ulmus._data.sources import Source
from ulmus._elm.moments import Engine
from ulmus._estimators.base import BaseELM
from ulmus._estimators.loading import ESTIMATORS
from ulmus._estimators.parameters import check_shared as check_shared
from ulmus._estimators.predictor import Predictor
from ulmus._estimators.semi_base import SemiSupervisedELM
from ulmus._estimators.tasks import Regressor
from ulmus._fits.few_labels.new_kinds import Growth, growth_of_unknown
from ulmus._model.estimate.estimate import LEVEL
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.estimate.review import Review
from ulmus._model.estimate.tags import Tagged
from ulmus._model.records.network import Fitted
from ulmus._model.records.tag_details import tagged_by
from ulmus._types import Bools, Floats


def fitted_of(model: object) -> Fitted:
    if not isinstance(model, Predictor):
        raise TypeError(f"{type(model).__name__} is not one of Ulmus's classifiers or regressors.")
    return model._fitted


def estimator_of(name: str, parameters: dict[str, Any], fitted: Fitted, left_out: LeftOut) -> Any:
    """Return a fit that was made by plain functions, as the estimator of this name."""
    model = ESTIMATORS[name](**parameters)
    if "unlabeled" in model.get_params():
        model.set_params(unlabeled=None)  # its blanks were true blanks, so -1 may be a class
    model._state, model._left_out = fitted, left_out
    return model


def fit_source(model: SemiSupervisedELM, source: Source, **given: Any) -> None:
    """Fit to a file's rows. The caller predicts them itself, so there is no ``transduction_``."""
    model._fit(source, None, None, transducing=False, **given)


def schema_of(model: BaseELM) -> Schema:
    """The columns that a fitted model needs of a new table, with their types."""
    return model._encoder.used_schema


def set_review(model: Predictor, review: Review) -> None:
    model._state = replace(model._fitted, review=review)


def ranges_of(model: Regressor, table: Table) -> Floats:
    """Return the low ends, the predictions within them, and the high ends: (3, rows, outputs)."""
    return model._ranges(table, LEVEL).transpose(1, 0, 2).astype(np.float64)


def tagged_rows(model: Predictor, table: Table | None) -> Tagged:
    """Return what a model of tags says of these rows, or of none."""
    fitted = model._fitted
    none = np.empty((0, fitted.targets.n_outputs))
    return tagged_by(fitted, none if table is None else model._outputs(table, np.asarray))


def source_of(model: Predictor, X: object, y: object) -> Source:
    """Return the rows with their targets, read as the model's own fit reads them."""
    return model._open(X, y)


def left_out_of(model: object) -> LeftOut | None:
    """Return the fit's left-out predictions. A model that was loaded has none."""
    return vars(model).get("_left_out")


def growth_of_new_kinds(model: Predictor, table: Table) -> Growth | None:
    """Rows without a text or a picture are of no kind, and are left out."""
    with model._encoding():
        rows = np.flatnonzero(~model._encoder.unread_rows(table))
        growth = growth_of_unknown(model._fitted, table.take(rows), Engine.create(model.n_jobs))
    return growth and replace(growth, examples=rows[growth.examples])


def picture_faults(model: BaseELM, table: Table) -> dict[int, str]:
    """Say, by row, what is wrong with each file that cannot be read."""
    with model._encoding():
        return model._encoder.picture_faults(table)


def empty_rows(model: BaseELM, table: Table) -> Bools:
    return model._encoder.empty_rows(table)
