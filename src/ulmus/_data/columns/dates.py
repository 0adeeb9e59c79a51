"""Dates and times of day, as a trend and the cycles that the training rows cover."""

from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.numbers import Extent, scaler_for, sorted_sample
from ulmus._data.columns.scaling import Scaler
from ulmus._data.columns.table import Table
from ulmus._types import Floats, Ints, Precision

_DAY = 86_400.0
PERIODS = {"time of day": _DAY, "weekday": 7 * _DAY, "season": 365.2425 * _DAY}


@dataclass(frozen=True, eq=False)
class Dates:
    """The column at ``position``, of ``kind`` date or time."""

    position: int
    kind: str
    cycles: tuple[str, ...]
    previous: int | None  # an earlier column of this kind: the time between them often matters
    scaler: Scaler

    @property
    def origins(self) -> Ints:
        return np.full(len(self.scaler.sources) + 2 * len(self.cycles), self.position)

    @property
    def units(self) -> Floats:
        return np.ones(len(self.origins))

    def encode(self, table: Table, dtype: Precision) -> Floats:
        spans = _spans(table, self.position, self.previous)
        angles = 2 * np.pi * spans[:, :1] / np.array([PERIODS[name] for name in self.cycles])
        waves = np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)]))
        return np.hstack([self.scaler.apply(spans, dtype), waves], dtype=dtype)

    def actions(self) -> dict[int, str]:
        since = [] if self.previous is None else [f"time since the previous {self.kind} column"]
        action = ", ".join(["trend", *self.cycles, *since])
        gaps = "; gaps filled and flagged" if 0 in self.scaler.gapped else ""
        return {self.position: action + gaps}


def learn_dates(
    table: Table, position: int, kind: str, previous: int | None, rng: np.random.Generator
) -> Dates | None:
    """Fit the encoding, or return None if the column is constant."""
    spans = _spans(table, position, previous)
    extent = Extent.of(spans)
    if not extent.varies[0]:
        return None
    if not extent.varies[-1]:
        return learn_dates(table, position, kind, None, rng)
    seconds = spans[~np.isnan(spans[:, 0]), 0]
    cycles = ["time of day"] if kind == "time" else _cycles_covered(seconds)
    scaler = scaler_for(sorted_sample(spans, rng), extent)
    return Dates(position, kind, tuple(cycles), previous, scaler)


def _cycles_covered(seconds: Floats) -> list[str]:
    steps = np.diff(np.unique(seconds))
    return [
        name
        for name, period in PERIODS.items()
        if steps.sum() >= 1.5 * period and steps.min() < period / 2
    ]


def _spans(table: Table, position: int, previous: int | None) -> Floats:
    seconds = table.column(position).values.astype(np.float64)
    if previous is None:
        return seconds[:, None]
    return np.column_stack([seconds, seconds - table.column(previous).values])
