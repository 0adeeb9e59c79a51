"""The bounded sample on which the columns and the hidden layer are decided."""

from typing import Any

import numpy as np

from ulmus._columns import Encoder
from ulmus._estimators.parameters import is_auto
from ulmus._moments import Batch, Engine, Source
from ulmus._search import Choice, search_layer
from ulmus._types import Floats, Ints

SAMPLE_ROWS = 20_000
_ROWS_FOR_DRAWING = 2_000


def draw_positions(n_rows: int, most: int, rng: np.random.Generator) -> Ints:
    """Return all positions, or ``most`` of them at random, in increasing order."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(rng.choice(n_rows, most, replace=False, shuffle=False))


def thin(batch: Batch, most: int, rng: np.random.Generator) -> Batch:
    n_rows = batch.table.n_rows
    return batch if n_rows <= most else batch.take(draw_positions(n_rows, most, rng))


def sample_rows(source: Source, rng: np.random.Generator) -> Batch:
    """Sample evenly from all rows of positive weight."""
    sample = source.take(draw_positions(source.n_rows, SAMPLE_ROWS, rng))
    if sample.weights is None or sample.weights.all():
        return sample
    if 2 * np.count_nonzero(sample.weights) >= len(sample.weights):
        return sample.take(np.flatnonzero(sample.weights))

    def counted(batch: Batch) -> list[Ints]:
        assert batch.weights is not None
        return [batch.start + np.flatnonzero(batch.weights)]

    positions = np.concatenate(source.reduce(counted))
    if not len(positions):
        raise ValueError("every sample weight is zero. Give some rows a weight above zero.")
    return source.take(positions[draw_positions(len(positions), SAMPLE_ROWS, rng)])


def rows_for_layer(estimator: Any, sample: Batch, rng: np.random.Generator) -> Batch:
    """Return the whole sample for a search, and just enough of it for drawing named nodes."""
    if is_auto(estimator.nodes):
        return sample
    asked = 0 if is_auto(estimator.n_nodes) else estimator.n_nodes
    return thin(sample, max(asked, _ROWS_FOR_DRAWING), rng)


def choose_layer(
    estimator: Any,
    encoder: Encoder,
    sample: Batch,
    T: Floats,
    *,
    classification: bool,
    n_rows: int,
    n_nodes: int | str,
    rng: np.random.Generator,
    engine: Engine,
) -> Choice:
    """Search what the estimator's ``nodes`` and ``width``, and ``n_nodes``, leave open."""
    spreads = T.std(axis=0)
    scaled = (T + 1) / 2 if classification else (T - T.mean(axis=0)) / np.where(spreads, spreads, 1)
    return search_layer(
        encoder.encode(sample.table, np.float32),
        scaled,
        sample.weights,
        units=encoder.units,
        trust_distances=encoder.keeps_distances,
        classification=classification,
        n_rows=n_rows,
        nodes=estimator.nodes,
        n_nodes=n_nodes,
        width=estimator.width,
        rng=rng,
        engine=engine,
    )
