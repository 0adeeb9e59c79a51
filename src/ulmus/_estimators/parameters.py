"""Checking the parameters that users set."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

from ulmus._hidden import KINDS

MOST_NODES = 100_000


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if isinstance(value, str) and value in choices:
        return
    listed = ", ".join(f'"{choice}"' for choice in choices)
    close = get_close_matches(str(value), choices, n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    raise ValueError(f"{name} must be one of {listed}, not {value!r}.{hint}")


def check_number(name: str, value: Any, *, positive: bool = False) -> None:
    """Accept ``"auto"``, or a finite number that is not negative (or, if so asked, above zero)."""
    if is_auto(value):
        return
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and np.isfinite(value) and (value > 0 if positive else value >= 0)):
        bound = "above 0" if positive else "of 0 or more"
        raise ValueError(f'{name} must be "auto" or a finite number {bound}, not {value!r}.')


def is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def check_shared(estimator: Any) -> None:
    """Check the parameters that every estimator has."""
    n_nodes, nodes, n_jobs = estimator.n_nodes, estimator.nodes, estimator.n_jobs
    if not (is_auto(n_nodes) or (is_integer(n_nodes) and 1 <= n_nodes <= MOST_NODES)):
        raise ValueError(
            f'n_nodes must be "auto" or a whole number from 1 to {MOST_NODES:,}, not {n_nodes!r}.'
        )
    if isinstance(nodes, list | tuple) and nodes:
        for kind in nodes:
            check_choice("each of nodes", kind, KINDS)
    else:
        check_choice("nodes", nodes, ["auto", *KINDS])
    check_number("width", estimator.width, positive=True)
    if not (n_jobs is None or (is_integer(n_jobs) and n_jobs != 0)):
        raise ValueError(f"n_jobs must be None, a number of cores or -1 for all, not {n_jobs!r}.")
    if not (is_auto(estimator.verbose) or isinstance(estimator.verbose, Integral)):
        raise ValueError(f'verbose must be "auto", True or False, not {estimator.verbose!r}.')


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
