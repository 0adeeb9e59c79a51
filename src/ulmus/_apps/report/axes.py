"""Axes with round ticks, and numbers as people write them."""

import math
from dataclasses import dataclass

import numpy as np

from ulmus._types import Floats

_MARGIN = 0.04
_MOST_STEPS = 5


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, *values: Floats) -> "Axis":
        low, high = min(part.min() for part in values), max(part.max() for part in values)
        margin = max(_MARGIN * (high - low), 1e-9 * abs(high)) if high > low else abs(high) / 10
        return cls(float(low - (margin or 1)), float(high + (margin or 1)))

    def place(self, values: Floats) -> list[float]:
        """Return how far along the axis the values lie, from 0 to 1."""
        return ((values - self.low) / (self.high - self.low)).tolist()

    def ticks(self, *, whole: bool = False) -> list[tuple[float, str]]:
        """Return each tick's place and label."""
        least = max((self.high - self.low) / _MOST_STEPS, whole)
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
        values = step * np.arange(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return list(zip(self.place(values), _labels(values, step), strict=True))


def _labels(values: Floats, step: float) -> list[str]:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if max(size, 5_000) <= step < 1e15:
            return [f"{rounded(v / size, step / size, 1)}{suffix}" if v else "0" for v in values]
    return [rounded(value, step, 1) for value in values]


def rounded(value: float, scale: float | None = None, digits: int = 3) -> str:
    """Write a value as finely as ``digits`` significant digits of ``scale``, or of itself."""
    scale = abs(scale or value) or 1.0
    decimals = digits - 1 - math.floor(math.log10(scale) + 1e-9)
    if abs(value) >= 1e15 or decimals > 8:
        shown = decimals + math.floor(math.log10(abs(value) or scale)) + 1
        text = f"{value:.{min(max(shown, 1), 15)}g}"
    else:
        text = f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}"
    return text.replace("-", "−")
