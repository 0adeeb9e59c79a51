"""Fitting to all rows at once."""

import numpy as np

from ulmus._data.sources import Source
from ulmus._data.sources.source import MemorySource
from ulmus._elm.moments import Engine, Moments
from ulmus._fits.supervised.assessment import assess
from ulmus._fits.supervised.plan import Plan
from ulmus._fits.supervised.preparation import prepare
from ulmus._fits.supervised.problem import Problem
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.stream import Stream
from ulmus._types import Precision


def fit_supervised(
    plan: Plan, source: Source, engine: Engine, rng: np.random.Generator
) -> tuple[Fitted, LeftOut, Stream | None]:
    """Return the model, its left-out predictions, and what later batches could go on from."""
    n_rows, moments = source.n_rows, None
    setup, choice, source, drawn, check, is_whole = prepare(plan, source, engine, rng)

    def one_pass(dtype: Precision) -> Moments:
        nonlocal moments
        moments = setup.moments(source, engine, dtype)
        return moments

    in_memory = source.batch if isinstance(source, MemorySource) else None
    problem = Problem(
        setup, check, is_whole, one_pass, choice.alpha, choice.needs_float64, in_memory
    )
    solution = plan.method.solve(problem, plan.layer, engine)
    fitted, left_out = assess(problem, solution, n_rows, drawn)
    can_go_on, seed = moments is not None or is_whole, int(rng.integers(2**62))
    return fitted, left_out, Stream(setup, moments, check, seed) if can_go_on else None
