"""Fitting batch by batch."""

import warnings
from dataclasses import replace

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.sources import Batch, Source
from ulmus._elm.moments import Engine, Moments
from ulmus._fits.supervised.assessment import assess
from ulmus._fits.supervised.forgetting import effective_rows, extend_fading, start_fading
from ulmus._fits.supervised.plan import Plan
from ulmus._fits.supervised.preparation import prepare
from ulmus._fits.supervised.problem import Problem
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.setup import Setup
from ulmus._model.records.stream import Stream
from ulmus._types import Precision

_LEAST_FIRST_ROWS = 20
# A searched layer would be fitted to a target that is yet to change, and trees never forget.
# These nodes reach beyond the first rows, and are few enough to solve after every batch.
_KIND_FOR_DRIFT, _NODES_FOR_DRIFT = "relu", 300


def start_stream(plan: Plan, source: Source, engine: Engine, rng: np.random.Generator) -> Stream:
    """Fix the columns and the layer on a first batch, and learn from it."""
    stream, sample = _begin(plan, source, engine, rng)
    _check_first_batch(stream.setup, sample)
    return stream


def fit_fading(
    plan: Plan, source: Source, engine: Engine, rng: np.random.Generator
) -> tuple[Fitted, LeftOut, Stream]:
    """Fit to rows that fade, as a stream of one batch."""
    stream, _ = _begin(plan, source, engine, rng)
    return *solve_stream(plan, stream, engine), stream


def _begin(
    plan: Plan, source: Source, engine: Engine, rng: np.random.Generator
) -> tuple[Stream, Batch]:
    if plan.forget < 1 and is_auto(plan.layer.nodes):
        count = _NODES_FOR_DRIFT if is_auto(plan.layer.n_nodes) else plan.layer.n_nodes
        plan = replace(plan, layer=replace(plan.layer, nodes=_KIND_FOR_DRIFT, n_nodes=count))
    ready, seed = prepare(plan, source, engine, rng, is_first=True), int(rng.integers(2**62))
    if plan.forget < 1:
        return start_fading(ready.setup, source, plan.forget, engine, seed), ready.sample
    return Stream.of(ready.setup, ready.source, engine, seed, ready.check), ready.sample


def extend_stream(plan: Plan, stream: Stream, source: Source, engine: Engine) -> Stream:
    stream.setup.encoder.align(source.take(np.arange(1)).table)
    if plan.forget < 1:
        return extend_fading(stream, source, plan.forget, engine)
    return stream.extended(source, engine)


def solve_stream(plan: Plan, stream: Stream, engine: Engine) -> tuple[Fitted, LeftOut]:
    """Return the model of all batches so far, and its left-out predictions."""
    is_whole = len(stream.reservoir.Z) == stream.n_rows

    def moments(dtype: Precision) -> Moments:
        return replace(stream.total(engine), n_rows=effective_rows(stream.n_rows, plan.forget))

    problem = Problem(stream.setup, stream.reservoir, is_whole, moments)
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
