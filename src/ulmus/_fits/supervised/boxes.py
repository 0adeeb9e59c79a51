"""Box nodes in a fit: growing them beside the smooth layer, and joining them to its readout."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from ulmus._data.columns import Encoder
from ulmus._data.columns.categories import Categories
from ulmus._data.columns.targets import ClassTargets, MultilabelTargets, NumberTargets, Targets
from ulmus._data.sources import Batch, Source
from ulmus._data.sources.sampling import draw_positions
from ulmus._elm.boosting import BinnedRows, Binner, Loss, grow_boxes
from ulmus._elm.hidden import HiddenLayer, LevelReader
from ulmus._elm.moments import Engine
from ulmus._elm.moments.blocks import MOST_CHUNK_ROWS
from ulmus._elm.readout.blend import blend_classes, blend_labels, blend_numbers
from ulmus._elm.readout.weights import Weights
from ulmus._model.records.setup import BoxNodes, CheckRows, Setup
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

_LEAST_ROWS = 20
_MOST_OUTPUTS = 32  # each leaf holds a number for each
_MOST_ROWS, _MOST_CELLS = 500_000, 30_000_000
_LONG = 4  # samples' worth of rows, from which the sample's noise hardly reaches the trees
_LEAST_SHARE = 0.1  # below it the trees are not worth their bytes
_FEWEST_SCORED_LEVELS = 4  # of fewer, every division has one level on a side
_BLENDS = {
    ClassTargets: blend_classes,
    MultilabelTargets: blend_labels,
    NumberTargets: blend_numbers,
}


ToBins = Callable[[Floats, Floats, Floats | None], BinnedRows]


@limit_blas(1)
def learn_boxes(
    encoder: Encoder,
    targets: Targets,
    Z: Floats,
    T: Floats,
    weights: Floats | None,
    engine: Engine,
    rng: np.random.Generator,
    more: Callable[[ToBins, int], list[BinnedRows]] = lambda to_bins, most: [],
    is_long: bool = False,
) -> tuple[BoxNodes, Floats] | None:
    """Return box nodes, and their prediction for each row by the trees that did not see it.

    The rows are encoded, no copies of each other, and of positive weight. ``more`` may bring
    others, up to a total; ``is_long`` says that it has far more. The result is None where trees
    could not help.
    """
    if len(Z) < _LEAST_ROWS or T.shape[1] > _MOST_OUTPUTS or not encoder.keeps_distances:
        return None
    loss, unit = loss_of(targets), 1.0 if weights is None else weights.mean()
    center, spread = np.zeros(T.shape[1]), np.ones(T.shape[1])  # log odds stay as they are
    if loss is Loss.SQUARED:
        center, spread = T.mean(axis=0), np.where(T.std(axis=0), T.std(axis=0), 1.0)
    aims = (T - center) / spread if is_long else None
    binner = Binner.of(Z.astype(np.float32, copy=False), _level_readers(encoder), aims)
    if not len(binner.columns):
        return None

    def to_bins(Z: Floats, T: Floats, weights: Floats | None) -> BinnedRows:
        scaled = (T - center) / spread if loss is Loss.SQUARED else (T + 1) / 2
        own = binner.rows(Z, scaled, None if weights is None else weights / unit)
        return own if weights is None else own.take(np.flatnonzero(weights))

    most = min(_MOST_ROWS, _MOST_CELLS // (len(binner.columns) + T.shape[1]))
    rows = BinnedRows.join([to_bins(Z, T, weights), *more(to_bins, most)])
    grown = grow_boxes(binner, rows, len(Z), loss, engine, rng)
    return BoxNodes(grown.group, center, spread), center + spread * grown.held_out


def add_boxes(
    setup: Setup,
    sample: Batch,
    drawn_from: tuple[Source, Ints] | None,
    engine: Engine,
    rng: np.random.Generator,
) -> tuple[Setup, Floats | None]:
    """Return the setup with box nodes, and their held-out predictions for the sample.

    If the sample is not all of the rows, ``drawn_from`` is their source and its positions there.
    """

    def encoded(batch: Batch) -> tuple[Floats, Floats, Floats | None]:
        Z, T, weights = setup.rows(batch, np.float32)
        return Z[0 : len(Z)], T[0 : len(T)], weights

    def more(to_bins: ToBins, most: int) -> list[BinnedRows]:
        if drawn_from is None or most <= sample.table.n_rows:
            return []
        source, sampled = drawn_from
        others = np.setdiff1d(draw_positions(source.n_rows, most, rng), sampled, assume_unique=True)
        workers = engine.for_batches_of(source)

        def of_batch(batch: Batch) -> list[BinnedRows]:
            own = batch.places_of(others)
            chunks = [own[i : i + MOST_CHUNK_ROWS] for i in range(0, len(own), MOST_CHUNK_ROWS)]
            return workers.map(lambda chunk: to_bins(*encoded(batch.take(chunk))), chunks)

        return source.reduce(of_batch)

    Z, T, weights = encoded(sample)
    counted = slice(None) if weights is None else weights > 0
    own = Z[counted], T[counted], None if weights is None else weights[counted]
    is_long = drawn_from is not None and drawn_from[0].n_rows >= _LONG * len(drawn_from[1])
    learned = learn_boxes(setup.encoder, setup.targets, *own, engine, rng, more, is_long)
    if learned is None:
        return setup, None
    held_out = np.zeros(T.shape)
    boxes, held_out[counted] = learned
    return replace(setup, boxes=boxes), held_out


class Joined(NamedTuple):
    layer: HiddenLayer
    weights: Weights
    left_out: Floats
    note: str


@limit_blas(1)
def join_boxes(
    setup: Setup, check: CheckRows, layer: HiddenLayer, weights: Weights, left_out: Floats
) -> Joined | None:
    """Blend the boxes into the smooth nodes' layer, readout and left-out outputs, if they help."""
    if setup.boxes is None or check.boxes is None:
        return None
    shares = (
        np.ones(len(check.T)) if check.weights is None else check.weights / check.weights.mean()
    )
    blend = _BLENDS[type(setup.targets)](left_out, check.boxes, check.T, shares)
    if blend.boxes.max() < _LEAST_SHARE:
        return None
    coef = np.vstack([weights.coef * blend.smooth, np.diag(blend.boxes * setup.boxes.spread)])
    n_trees = setup.boxes.group.leaves.shape[1]
    return Joined(
        HiddenLayer((*layer.groups, setup.boxes.group)),
        Weights(coef, blend.outputs(weights.intercept, setup.boxes.center)),
        blend.outputs(left_out, check.boxes),
        f"The boxes, of {n_trees:,} trees, have a share of {blend.boxes.mean():.0%}.",
    )


def expected_targets(targets: Targets, predictions: Floats) -> Floats:
    """Turn log odds into the means of ±1 targets. Numbers stay as they are."""
    if (loss := loss_of(targets)) is Loss.SQUARED:
        return predictions
    return 2 * (softmax(predictions, axis=1) if loss is Loss.SOFTMAX else expit(predictions)) - 1


def loss_of(targets: Targets) -> Loss:
    if isinstance(targets, NumberTargets):
        return Loss.SQUARED
    has_rivals = isinstance(targets, ClassTargets) and targets.n_outputs > 1
    return Loss.SOFTMAX if has_rivals else Loss.LOGISTIC


def _level_readers(encoder: Encoder) -> list[LevelReader]:
    starts = np.cumsum([0, *(len(part.origins) for part in encoder.parts)]).tolist()
    return [
        LevelReader(start, *part.decoding)
        for start, part in zip(starts, encoder.parts, strict=False)
        if isinstance(part, Categories) and len(part.levels) >= _FEWEST_SCORED_LEVELS
    ]
