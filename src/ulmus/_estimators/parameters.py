"""Checking the parameters that users set."""

from numbers import Integral
from typing import Any

from ulmus._checks import check_choice, check_number, is_auto, is_integer
from ulmus._elm.hidden import KINDS
from ulmus._elm.hidden.kinds import ALIASES
from ulmus._elm.hidden.own import check_own

MOST_NODES = 100_000
_HOMES = {"kernel": "a ridge fit to labeled rows", "rules": "a sparse fit"}


def check_shared(estimator: Any) -> None:
    """Check the parameters that every estimator has."""
    n_nodes, nodes, n_jobs = estimator.n_nodes, estimator.nodes, estimator.n_jobs
    if not (is_auto(n_nodes) or (is_integer(n_nodes) and 1 <= n_nodes <= MOST_NODES)):
        raise ValueError(
            f'n_nodes must be "auto" or a whole number from 1 to {MOST_NODES:,}, not {n_nodes!r}.'
        )
    if isinstance(nodes, list | tuple) and nodes:
        for kind in nodes:
            _check_kind("each of nodes", kind, (), estimator.device)
    else:
        _check_kind("nodes", nodes, ("auto", *estimator._whole_layers), estimator.device)
    check_number("width", estimator.width, positive=True)
    if not (n_jobs is None or (is_integer(n_jobs) and n_jobs != 0)):
        raise ValueError(f"n_jobs must be None, a number of cores or -1 for all, not {n_jobs!r}.")
    if not (is_auto(estimator.verbose) or isinstance(estimator.verbose, Integral)):
        raise ValueError(f'verbose must be "auto", True or False, not {estimator.verbose!r}.')


def _check_kind(name: str, kind: Any, others: tuple[str, ...], device: Any) -> None:
    if isinstance(kind, str) and kind in _HOMES and kind not in others:
        raise ValueError(f'nodes takes "{kind}" only by itself, and only in {_HOMES[kind]}.')
    if not callable(kind):
        check_choice(name, kind, [*others, *KINDS, *ALIASES])
    elif device != "cpu":
        raise ValueError('nodes with a function of your own run in NumPy. Use device="cpu".')
    else:
        check_own(kind)
