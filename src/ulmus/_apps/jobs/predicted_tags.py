"""A model's tags for some rows, as cells."""

from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._data.columns import Table
from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.tag_columns import TagsInCells
from ulmus._data.columns.tag_targets import TagTargets, tag_sets
from ulmus._estimators.access import fitted_of, tagged_rows
from ulmus._labeling.tasks import Prediction
from ulmus._labeling.tasks.tags import TagPrediction
from ulmus._types import Bools, Floats, Values


def tags_of_model(model: Any) -> TagTargets | None:
    targets = fitted_of(model).targets
    return targets if isinstance(targets, TagTargets) else None


def predict_tags(model: Any, table: Table | None) -> Prediction:
    return TagPrediction.of(tagged_rows(model, table), model.classes_.tolist())


def tag_texts(model: Any, own: Prediction, is_blank: Bools) -> pa.Array:
    targets = tags_of_model(model)
    assert targets is not None
    sets, places = tag_sets(own.best, list(map(cell_text, own.classes)))
    texts = pa.array(map(TagsInCells(targets).cells.join, sets), pa.string())
    return texts.take(pa.array(places, mask=is_blank))


def tag_chances(model: Any, own: Prediction, y: Values | None) -> Floats:
    """Return (rows, tags), with what the labels y say in place of the model's probability."""
    targets = tags_of_model(model)
    assert targets is not None
    assert own.probabilities is not None
    P = own.probabilities.astype(float)
    return P if y is None else np.where(np.isnan(Y := targets.matrix(y)), P, Y)
