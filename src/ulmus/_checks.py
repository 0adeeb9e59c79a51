"""Checks of plain numeric arguments, so that every function refuses them in the same words."""

import math
from numbers import Integral, Real
from typing import Any


def check_count(name: str, value: Any, *, least: int = 1, most: int | None = None) -> int:
    """Return ``value`` if it is a whole number within the limits."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and value >= least and (most is None or value <= most)):
        limits = f"of {least} or more" if most is None else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {limits}, not {value!r}.")
    return int(value)


def check_positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    """Return ``value`` if it is a finite number above zero."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (0 < number < math.inf or (or_zero and number == 0)):
        limit = "of 0 or more" if or_zero else "above 0"
        raise ValueError(f"{name} must be a finite number {limit}, not {value!r}.")
    return number
