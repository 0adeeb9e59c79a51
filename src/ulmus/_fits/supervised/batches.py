"""Fitting batch by batch."""

import warnings

import numpy as np

from ulmus._data.sources import Batch, Source
from ulmus._elm.moments import Engine
from ulmus._fits.supervised.assessment import assess
from ulmus._fits.supervised.plan import Plan
from ulmus._fits.supervised.preparation import prepare
from ulmus._fits.supervised.problem import Problem
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.setup import Setup
from ulmus._model.records.stream import Stream

_LEAST_FIRST_ROWS = 20


def start_stream(plan: Plan, source: Source, engine: Engine, rng: np.random.Generator) -> Stream:
    """Fix the columns and the layer on a first batch, and learn from it."""
    ready = prepare(plan, source, engine, rng, is_first=True)
    _check_first_batch(ready.setup, ready.sample)
    return Stream.of(ready.setup, ready.source, engine, int(rng.integers(2**62)), ready.check)


def solve_stream(plan: Plan, stream: Stream, engine: Engine) -> tuple[Fitted, LeftOut]:
    """Return the model of all batches so far, and its left-out predictions."""
    is_whole = len(stream.reservoir.Z) == stream.n_rows
    problem = Problem(stream.setup, stream.reservoir, is_whole, lambda dtype: stream.total(engine))
    return assess(problem, plan.method.solve(problem, plan.layer, engine), stream.n_rows)


def _check_first_batch(setup: Setup, sample: Batch) -> None:
    """Speak up if the batch that fixes the columns and the layer cannot stand for the rest."""
    n_rows, y = sample.table.n_rows, np.asarray(sample.y)
    if not setup.encoder.parts:
        raise ValueError(
            f"no column varies in the first batch, of {n_rows:,} row(s), so the model could never "
            "learn from one. Start partial_fit with a larger batch; later ones may be of any size."
        )
    if n_rows < _LEAST_FIRST_ROWS or (y == y[0]).all():
        flaw = f"only {n_rows} rows" if n_rows < _LEAST_FIRST_ROWS else "the same y in every row"
        warnings.warn(
            f"The first batch fixes the columns' scaling and the hidden layer, and has {flaw}. "
            "Start partial_fit with a large batch that is typical of the rest.",
            stacklevel=5,
        )
