"""Checks of plain arguments, so that every function refuses them in the same words."""

import math
from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np


def check_count(name: str, value: Any, *, least: int = 1, most: int | None = None) -> int:
    """Return ``value`` if it is a whole number within the limits."""
    if not (is_integer(value) and value >= least and (most is None or value <= most)):
        limits = f"of {least} or more" if most is None else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {limits}, not {value!r}.")
    return int(value)


def check_positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    """Return ``value`` if it is a finite number above zero."""
    if wanted := _unmet_bound(value, or_zero=or_zero):
        raise ValueError(f"{name} must be {wanted}, not {value!r}.")
    return float(value)


def check_number(name: str, value: Any, *, positive: bool = False) -> None:
    """Accept ``"auto"``, or a finite number that is not negative (or, if so asked, above zero)."""
    if not is_auto(value) and (wanted := _unmet_bound(value, or_zero=not positive)):
        raise ValueError(f'{name} must be "auto" or {wanted}, not {value!r}.')


def _unmet_bound(value: Any, *, or_zero: bool) -> str | None:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if 0 < number < math.inf or (or_zero and number == 0):
        return None
    return "a finite number of 0 or more" if or_zero else "a finite number above 0"


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if isinstance(value, str) and value in choices:
        return
    listed = ", ".join(f'"{choice}"' for choice in choices)
    close = get_close_matches(str(value), choices, n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    raise ValueError(f"{name} must be one of {listed}, not {value!r}.{hint}")


def is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be a whole number of 0 or more, a generator or None, "
            f"not {random_state!r}."
        ) from None
