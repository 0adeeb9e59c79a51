"""Columns that give the target away: on their own they predict it all but perfectly."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata

from ulmus._data.columns import Table
from ulmus._types import Floats, Ints, Values

_LEAST_PAIRS = 15
_LEAST_ORDERED_ROWS = 50  # fewer rows are often separated by one honest measurement
_AGREEMENT = 0.99


def leaking_columns(table: Table, y: Values, positions: Ints, *, is_numeric: bool) -> Iterator[int]:
    """Sort distinct labeled rows by each column, and see whether neighbors share their target."""
    targets = y if is_numeric else np.unique(y, return_inverse=True)[1]
    if not is_numeric and 2 * (targets.max() + 1) > len(y):
        return  # any order keeps classes of one row together
    shuffled = np.random.default_rng(0).permutation(len(y))
    by_chance = _disagreement(targets[shuffled], is_numeric).mean() if len(y) > 1 else 0.0
    # Agreement means nothing where nearly all rows have one target.
    if by_chance * len(y) < (0 if is_numeric else 5) or by_chance == 0:
        return
    tolerated = (1 - _AGREEMENT) * by_chance
    for position in positions.tolist():
        column = table.column(position)
        is_text = column.values.dtype == object
        keys = column.values.astype(str if is_text else float)
        _, codes = np.unique(keys, return_inverse=True)
        order = shuffled[np.argsort(codes[shuffled], kind="stable")]
        differences = _disagreement(targets[order], is_numeric)
        tied = differences[np.diff(codes[order]) == 0]
        if len(tied) >= max(_LEAST_PAIRS, len(y) / 2):
            leaks = tied.mean() <= tolerated
        elif is_text or not codes.any():  # one value among the labeled rows has no order
            leaks = False
        elif is_numeric:
            leaks = len(y) >= _LEAST_PAIRS and _in_step(codes, targets)
        else:
            surplus = differences.sum() - targets.max()
            leaks = len(y) >= _LEAST_ORDERED_ROWS and surplus <= tolerated * len(y)
        if leaks:
            yield position


def _disagreement(targets: Values, is_numeric: bool) -> Floats:
    steps = np.diff(targets)
    return np.square(steps) if is_numeric else (steps != 0).astype(float)


def _in_step(codes: Ints, targets: Values) -> bool:
    correlation = np.corrcoef(rankdata(codes), rankdata(targets))[0, 1]
    return bool(correlation**2 >= _AGREEMENT)
