"""Which rows have a numeric target, and values that stand for a blank."""

import warnings
from typing import Any

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.columns.labels import spellings
from ulmus._data.columns.values import as_numbers, find_blanks
from ulmus._types import Bools, Floats, Values


def has_target(y: Values) -> Bools:
    """Find the rows that are not blank. A row that is partly blank is refused."""
    known = ~np.isnan(as_numbers(y))
    complete = np.asarray(known.all(axis=1))
    if (known.any(axis=1) != complete).any():
        raise ValueError(
            "some rows of y have a target for only some outputs. Fill in or blank the whole "
            "row, or fit one model for each output."
        )
    return complete


def without_marker(y: Values, unlabeled: Any) -> Values:
    """Return y with None wherever it holds the marker that the user named, if there is one."""
    if unlabeled is None or is_auto(unlabeled):
        return y
    cells = np.where(find_blanks(y), np.array(None), y.astype(object))
    for marker in spellings(unlabeled):
        cells[cells == marker] = None
    return cells


def warn_of_minus_one(Y: Floats) -> None:
    """Warn if targets without a blank look marked in the way of scikit-learn's classifiers."""
    is_marked = (Y == -1).all(axis=1)
    if is_marked.mean() > 0.5 and len(np.unique(Y[~is_marked])) > 2:
        warnings.warn(
            "Most targets are -1, which a regressor takes as a number. If it marks the rows "
            "without a target, replace it by NaN.",
            stacklevel=3,
        )
