"""The bounded sample on which the columns and the hidden layer are decided."""

import numpy as np

from ulmus._data.sources.source import Batch, Source
from ulmus._types import Ints

SAMPLE_ROWS = 20_000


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
    return sample_with_positions(source, rng)[0]


def sample_with_positions(source: Source, rng: np.random.Generator) -> tuple[Batch, Ints]:
    positions = draw_positions(source.n_rows, SAMPLE_ROWS, rng)
    sample = source.take(positions)
    if sample.weights is None or sample.weights.all():
        return sample, positions
    if 2 * len(kept := np.flatnonzero(sample.weights)) >= len(positions):
        return sample.take(kept), positions[kept]

    def counted(batch: Batch) -> list[Ints]:
        assert batch.weights is not None
        return [batch.start + np.flatnonzero(batch.weights)]

    positions = np.concatenate(source.reduce(counted))
    if not len(positions):
        raise ValueError("every sample weight is zero. Give some rows a weight above zero.")
    positions = positions[draw_positions(len(positions), SAMPLE_ROWS, rng)]
    return source.take(positions), positions
