"""What the semi-supervised classifier does differently when a row has any number of tags."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.tag_targets import (
    TagTargets,
    find_tags,
    is_collection,
    tag_values,
    tags_note,
)
from ulmus._data.columns.values import find_blanks
from ulmus._data.sources import Batch, Source
from ulmus._data.sources.opening import in_memory
from ulmus._data.sources.source import is_dask
from ulmus._estimators.predictor import Predictor
from ulmus._estimators.starts import described_classes
from ulmus._fits.few_labels import Pool
from ulmus._fits.few_labels.request import Request
from ulmus._fits.tags import TagLabels, fit_tags, guessed_tags
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.estimate.tags import Tagged
from ulmus._model.records.network import Fitted
from ulmus._model.records.tag_details import tagged_by
from ulmus._types import Bools, Floats, Ints


def tags_of(X: Any, y: Any, names: list[Any], guesses: Any) -> TagTargets | None:
    """Return None if y has one class a row. Ulmus's own tables have been read for that before."""
    if isinstance(X, Table | Source):
        return None
    if is_dask(y):
        if y.ndim != 2 or y.shape[1] == 1:
            return None
        y = y.head(0) if hasattr(y, "head") else np.zeros((0, y.shape[1]), y.dtype)
    targets = None if y is None else find_tags(y, names)
    if targets is None and _is_column(guesses) and (y is None or find_blanks(tag_values(y)).all()):
        if (targets := find_tags(guesses, names)) is not None and names:
            targets = targets.renamed(names)  # the guesses' other words are misspellings
    elif targets is not None and targets.cells is not None:
        cure = "To keep each cell whole, list them all in classes."
        logging.getLogger("ulmus").warning("%s %s", tags_note(targets), cure)
    return targets


def learn_tags(
    pool: Pool, targets: TagTargets, classes: Any, guesses: Any, request: Request
) -> tuple[TagLabels, Fitted, LeftOut]:
    def labeled(batch: Batch) -> list[tuple[Ints, Floats]]:
        y = np.empty(0, object) if batch.y is None else batch.y
        rows = np.flatnonzero(~np.isnan(Y := targets.matrix(y)).all(axis=1))
        return [(batch.start + rows, Y[rows])]

    positions, Y = map(np.concatenate, zip(*pool.source.reduce(labeled), strict=True))
    described = described_classes(classes)
    descriptions = tuple(described.get(name, "") for name in targets.names)
    if guesses is not None:
        guesses = guessed_tags(in_memory(guesses, "guesses"), targets.names, pool.source.n_rows)
    labels = TagLabels(positions, Y, targets, descriptions, guesses)
    return labels, *fit_tags(pool, labels, request)


def guessed_outputs(model: Predictor, X: Any, guesses: Any) -> Tagged:
    fitted = model._fitted
    assert isinstance(fitted.targets, TagTargets)
    if fitted.details.guessed is None:
        raise ValueError("the model was fitted without guesses. Pass none, or fit it with them.")
    outputs = np.asarray(model._outputs(X, np.asarray))
    G = guessed_tags(in_memory(guesses, "guesses"), fitted.targets.names, len(outputs))
    return tagged_by(fitted, outputs, G)


def transduce_tags(fitted: Fitted, pool: Pool, labels: TagLabels) -> tuple[Fitted, Any]:
    """Like ``transduce``. A labeled row's unknown tags are predicted too."""
    source, targets = pool.source, labels.targets
    engine = pool.engine.for_batches_of(source)

    def fill(batch: Batch) -> Bools:
        outputs = fitted.network.outputs(batch.table, engine)
        has = tagged_by(fitted, outputs, batch.own(labels.guesses)).has
        rows, given = labels.within(batch)
        has[rows] = np.where(np.isnan(given), has[rows], given)
        return has

    filled = source.map(fill, np.empty((0, targets.n_outputs), bool))
    if isinstance(filled, np.ndarray):
        return replace(fitted, transduction=filled), None
    return fitted, filled.astype(targets.indicators.dtype)


def _is_column(guesses: Any) -> bool:
    """Several columns are those of several guessers, unless y says that they are tags."""
    if isinstance(guesses, list):
        return not any(map(is_collection, guesses))
    return len(getattr(guesses, "shape", ())) == 1 and not is_dask(guesses)
