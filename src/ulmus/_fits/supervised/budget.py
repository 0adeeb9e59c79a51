"""A sparse fit whose export takes at most so many bytes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ulmus._checks import check_count
from ulmus._data.columns.targets import MultilabelTargets, NumberTargets
from ulmus._data.sources import Batch, Source
from ulmus._data.sources.sampling import sample_rows
from ulmus._data.sources.source import MemorySource
from ulmus._elm.hidden import HiddenLayer, NodeGroup
from ulmus._elm.moments import Engine, Moments
from ulmus._elm.readout.calibration import Calibration
from ulmus._elm.readout.weights import Weights
from ulmus._fits.budget.narrowing import keep_columns, narrowed, with_small_constants
from ulmus._fits.budget.net import L1_RATIO, Net
from ulmus._fits.budget.rows import Rows
from ulmus._fits.budget.search import FOLDS, Search
from ulmus._fits.supervised.assessment import assess
from ulmus._fits.supervised.boxes import loss_of
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._fits.supervised.plan import Plan, set_up_columns
from ulmus._fits.supervised.preparation import prepare
from ulmus._fits.supervised.problem import Problem, Solution
from ulmus._fits.supervised.sparse import ElasticNet
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.formulas.inputs import obstacle
from ulmus._model.formulas.network import describe
from ulmus._model.formulas.size import data_bytes
from ulmus._model.records.details import TunedDetails
from ulmus._model.records.network import Fitted
from ulmus._model.records.setup import CHECK_ROWS, CheckRows, Setup
from ulmus._threads import limit_blas
from ulmus._types import Floats

_STEPS_TO_RANK_COLUMNS = 500
_COLUMNS_KEPT_A_ROUND = 0.6
_LEAST_BYTES_A_COLUMN = 10  # its scaling, and its weight in a few nodes


class _Model(NamedTuple):
    """Nodes and their readout, with the rows that judge it. It reads all of the setup's columns."""

    setup: Setup
    check: CheckRows
    solution: Solution


def fit_within(
    max_bytes: int, plan: Plan, source: Source, engine: Engine, rng: np.random.Generator
) -> tuple[Fitted, LeftOut]:
    """Tune the nodes or, if the user has said anything of them or of the penalties, only prune."""
    check_count("max_bytes", max_bytes)
    drawn = sample_rows(source, rng)
    setup, sample = set_up_columns(plan, source, drawn, engine, rng)
    if reason := obstacle(setup.encoder):
        raise ValueError(f"max_bytes is a budget for the export, and Ulmus {reason}")
    setup = replace(setup, encoder=with_small_constants(setup.encoder))
    if max_bytes < (least := _least_bytes(setup)):
        raise ValueError(
            f"no model of this table fits in {max_bytes:,} bytes. The least is {least}, for one "
            "node on one column. Raise max_bytes."
        )
    rows = setup.check_rows(sample.take(rng.permutation(sample.table.n_rows)), None)
    is_free = plan.method == ElasticNet() and plan.layer == LayerRequest()
    if is_free and setup.encoder.parts and len(rows.Z) >= FOLDS:
        with limit_blas(1):  # the products are too small for threads to pay
            model = _tuned(max_bytes, setup, rows, rng)
        return _assessed(model, source.n_rows, drawn)
    return _pruned(max_bytes, plan, setup, rows, source, drawn, engine, rng)


def _size(setup: Setup, layer: HiddenLayer, weights: Weights) -> int:
    targets, calibration = setup.targets, None
    if not isinstance(targets, NumberTargets):  # its numbers are yet to be found, and may be any
        is_multilabel = isinstance(targets, MultilabelTargets)
        calibration = Calibration(_any(targets.n_outputs if is_multilabel else 1), is_multilabel)
    encoder, layer, _ = narrowed(setup.encoder, layer)
    return sum(data_bytes(describe(encoder, layer, weights, targets, calibration)).values())


def _least_bytes(setup: Setup) -> int:
    k, width = setup.targets.n_outputs, setup.encoder.width
    layer = HiddenLayer((NodeGroup("tanh", np.eye(1, width), _any(1)),))
    return _size(setup, layer, Weights(_any(k)[None], _any(k)))


def _any(count: int) -> Floats:
    """Return numbers that cannot be stored in less than a float each."""
    return np.pi + np.arange(count)


def _tuned(max_bytes: int, setup: Setup, sample: CheckRows, rng: np.random.Generator) -> _Model:
    rows = Rows.of(sample.Z, sample.T, sample.weights, loss_of(setup.targets))
    found = Search(rows, max_bytes, lambda mix: _size(setup, *mix.network(rows)), rng).run()
    layer, weights = found.mix.network(rows)
    held = found.held[:CHECK_ROWS]
    left_out = rows.center + rows.units * found.held_out[:CHECK_ROWS]
    shares = None if sample.weights is None else sample.weights[held]
    penalties = np.full(len(rows.units), found.penalty)
    note = f"Tuned and pruned to {max_bytes:,} bytes, on {len(rows):,} rows."
    return _Model(
        replace(setup, layer=layer, layer_note=note),
        CheckRows(sample.Z[held], sample.T[held], shares, optimism=1.0),
        Solution(weights, left_out, TunedDetails(L1_RATIO * penalties, penalties, found.n_drawn)),
    )


def _pruned(
    max_bytes: int,
    plan: Plan,
    setup: Setup,
    sample: CheckRows,
    source: Source,
    drawn: Batch,
    engine: Engine,
    rng: np.random.Generator,
) -> tuple[Fitted, LeftOut]:
    """Fit on ever fewer columns, which leaves room for more nodes, for as long as that gains."""
    rows = Rows.of(sample.Z, sample.T, sample.weights, loss_of(setup.targets))
    with limit_blas(1):
        net = Net.drawn(rows, 64, rng).tuned(rows, 1.0, _STEPS_TO_RANK_COLUMNS, rng)
    ranks = np.argsort(-net.worth(rows)[0]).argsort()
    count, best, most = min(len(ranks), max(1, max_bytes // _LEAST_BYTES_A_COLUMN)), None, -np.inf
    while count:
        encoding, _ = keep_columns(setup.encoder, ranks < count)
        model = _with_few_nodes(max_bytes, replace(plan, encoding=encoding), source, engine, rng)
        count = int(_COLUMNS_KEPT_A_ROUND * count)
        if model is None:
            continue
        fitted, left_out = _assessed(model, source.n_rows, drawn)
        if (score := fitted.left_out_score or 0.0) <= most:
            break
        best, most = (fitted, left_out), score
        if not fitted.details.is_cut_by_budget:
            break
    if best is None:
        raise ValueError(
            f"no such node fits in {max_bytes:,} bytes. Raise max_bytes, or leave the other "
            f"settings at their defaults: then the least is {_least_bytes(setup)}, given {FOLDS} "
            "rows or more."
        )
    return best


def _with_few_nodes(
    max_bytes: int, plan: Plan, source: Source, engine: Engine, rng: np.random.Generator
) -> _Model | None:
    """Return the model with as many nodes as fit, or None if not even one does."""
    ready, method = prepare(plan, source, engine, rng), plan.method
    assert isinstance(method, ElasticNet)
    setup = ready.setup
    moments: Callable[..., Moments] = cache(
        lambda dtype: setup.moments(ready.source, engine, dtype)
    )
    problem = Problem(setup, ready.check, ready.is_whole, moments)
    while True:
        solution = method.solve(problem, plan.layer, engine)
        assert solution.kept_nodes is not None
        layer = setup.layer.take(solution.kept_nodes)
        if (size := _size(setup, layer, solution.weights)) <= max_bytes:
            solution = replace(solution, kept_nodes=None)
            return _Model(replace(setup, layer=layer), ready.check, solution)
        if layer.n_nodes == 1:
            return None
        method = replace(method, max_nodes=max(1, layer.n_nodes * max_bytes // size))


def _assessed(model: _Model, n_rows: int, drawn: Batch) -> tuple[Fitted, LeftOut]:
    encoder, layer, kept = narrowed(model.setup.encoder, model.setup.layer)
    setup = replace(model.setup, encoder=encoder, layer=layer)
    check = replace(model.check, Z=model.check.Z[:, kept])
    problem = Problem(setup, check, False, partial(setup.moments, MemorySource(drawn), Engine()))
    return assess(problem, model.solution, n_rows, drawn)
