"""A stream whose rows fade: each counts ``forget`` times as much as the row after it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns.targets import row_weights
from ulmus._data.sources import Batch, Source
from ulmus._data.sources.source import Summable
from ulmus._elm.moments import Engine
from ulmus._model.records.setup import CHECK_ROWS, CheckRows, Setup
from ulmus._model.records.stream import Stream
from ulmus._types import Floats, Ints

_FAINTEST = 1e-100  # as good as zero, but the row is still counted, and nothing is denormal
_FAINTEST_CHECK = 0.05  # the rows that judge the model hold all but this share of the weight


def start_fading(setup: Setup, source: Source, forget: float, engine: Engine, seed: int) -> Stream:
    """Learn from a first batch. The reservoir is the latest rows, as those are what counts."""
    faded = _Faded(source, forget)
    latest = _latest(setup, faded, _n_checked(forget))
    return Stream(setup, setup.moments(faded, engine, np.float64), latest, seed)


def extend_fading(stream: Stream, source: Source, forget: float, engine: Engine) -> Stream:
    new = start_fading(stream.setup, source, forget, engine, stream.seed)
    factor = max(forget**source.n_rows, _FAINTEST)
    rows = stream.reservoir.times(factor) + new.reservoir
    latest = rows.take(np.arange(len(rows.Z))[-_n_checked(forget) :])
    moments = stream.total(engine).times(factor) + new.total(engine)
    return replace(stream, moments=moments, reservoir=latest)


def effective_rows(n_rows: int, forget: float) -> int:
    """Return (Σ w)² / Σ w²: so many rows of equal weight would tell as much."""
    if forget == 1:
        return n_rows
    oldest = forget**n_rows
    return round((1 + forget) * (1 - oldest) / (1 - forget) / (1 + oldest))


def _n_checked(forget: float) -> int:
    return min(CHECK_ROWS, math.ceil(math.log(_FAINTEST_CHECK, forget)))


def _latest(setup: Setup, source: Source, count: int) -> CheckRows:
    def counted(batch: Batch) -> list[Ints]:
        weights = row_weights(setup.targets, batch.targets, batch.weights)
        return [batch.start + np.flatnonzero(np.asarray(weights))[-count:]]

    positions = np.concatenate(source.reduce(counted))[-count:]
    return setup.check_rows(source.take(positions if len(positions) else np.arange(1)), None)


@dataclass(frozen=True, eq=False)
class _Faded(Source):
    source: Source
    forget: float

    @property
    def n_rows(self) -> int:
        return self.source.n_rows

    @property
    def has_own_threads(self) -> bool:
        return self.source.has_own_threads

    def take(self, positions: Ints) -> Batch:
        return _aged(self.source.take(positions), self.n_rows - 1 - positions, self.forget)

    def reduce(self, work: Callable[[Batch], Summable]) -> Summable:
        last, forget = self.n_rows - 1, self.forget

        def on_aged(batch: Batch) -> Summable:
            return work(_aged(batch, last - batch.start - np.arange(batch.table.n_rows), forget))

        return self.source.reduce(on_aged)


def _aged(batch: Batch, ages: Ints, forget: float) -> Batch:
    factors: Floats = np.maximum(np.float64(forget) ** ages, _FAINTEST)
    return replace(batch, weights=factors if batch.weights is None else factors * batch.weights)
