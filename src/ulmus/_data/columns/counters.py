"""Columns that merely count the rows. One is used only where the others cannot do the job.

In a table that is sorted by its target, a count gives every target away and says nothing of new
rows. Yet in a series, the count is the time. Only the targets can tell the two apart.
"""

from typing import Any

import numpy as np

from ulmus._data.columns.labels import find_labels
from ulmus._data.columns.values import find_blanks
from ulmus._types import Bools, Floats, Ints, Values

_LEAST_LABELS, _MOST_LABELS = 6, 1000
_MOST_CODES = 10  # whole numbers that are taken for classes
_MOST_CLASSES = 100
# Skill is the share of the targets' variance that left-out predictions explain.
_SOME_SKILL, _ENOUGH_FOR_CLASSES = 0.1, 0.7
_ERROR_WORTH_IT = 0.9  # with the count, as a share of that without


def is_counter(values: Values) -> bool:
    """Distinct whole numbers that leave few out, or that rise from near zero as a sample does."""
    steps = np.diff(ordered := np.sort(values.astype(np.float64)))
    if not ((steps >= 1).all() and (ordered == np.rint(ordered)).all()):
        return False
    is_sampled = (ordered == values).all() and 0 <= ordered[0] <= 8 * steps.mean()
    return bool(steps.mean() <= 2 or (is_sampled and steps.std() > 0 and _is_even(ordered)))


def numbers_the_rows(values: Values) -> bool:
    return bool(0 <= values[0] <= 8 * np.diff(values).mean() and (np.diff(values) > 0).all())


def labeled_rows(y: Values, unlabeled: Any, rng: np.random.Generator) -> Ints:
    """Some rows that have a target, in their order; no rows unless there are enough to judge by."""
    cells = y.reshape(len(y), -1)
    is_labeled = find_labels(cells[:, 0], unlabeled) & ~find_blanks(cells).any(axis=1)
    rows = np.sort(rng.permutation(np.flatnonzero(is_labeled))[:_MOST_LABELS])
    return rows if len(rows) >= _LEAST_LABELS else rows[:0]


def is_needed(Z: Floats, is_count: Bools, y: Values) -> bool:
    """Whether a model of y needs the columns of Z that ``is_count`` marks."""
    T, are_classes = _coded(y)
    if not T.var(axis=0).sum():
        return True
    without = _skill(Z[:, ~is_count], T)
    if without < max(_SOME_SKILL, 1.5 / np.sqrt(len(T))):  # which chance gives to a few rows
        return True
    if any(_is_sorted(T[np.argsort(count)], are_classes) for count in Z[:, is_count].T):
        return False
    if are_classes and without >= _ENOUGH_FOR_CLASSES:
        return False
    return 1 - _skill(Z, T) < _ERROR_WORTH_IT * (1 - without)


def _is_even(ordered: Floats) -> bool:
    line = np.linspace(ordered[0], ordered[-1], len(ordered))
    return bool(np.abs(ordered - line).max() <= 2 * np.ptp(line) / np.sqrt(len(line)))


def _coded(y: Values) -> tuple[Floats, bool]:
    """Return amounts standardized or classes as columns of 0 and 1, and which they are."""
    names, codes = np.unique(np.vectorize(str)(y), return_inverse=True)
    try:
        T = y.astype(np.float64).reshape(len(y), -1)
        if T.shape[1] > 1 or (T % 1).any() or len(names) > min(_MOST_CODES, len(y) / 2):
            return (T - T.mean(axis=0)) / (T.std(axis=0) + 1e-300), False
    except (TypeError, ValueError):
        codes = codes.reshape(len(y), -1)[:, 0]
    common = np.argsort(-np.bincount(codes.ravel()), kind="stable")[:_MOST_CLASSES]
    return np.equal.outer(codes.ravel(), common).astype(np.float64), True


def _is_sorted(T: Floats, are_classes: bool) -> bool:
    steps = np.diff(T, axis=0)
    if not are_classes:
        return bool(min((steps[:, 0] > 0).mean(), (steps[:, 0] < 0).mean()) <= 0.02)
    by_chance = len(T) * T.var(axis=0).sum()
    return bool(steps.any(axis=1).sum() <= max(T.shape[1] - 1, by_chance / 4))


def _skill(Z: Floats, T: Floats) -> float:
    """That of a linear model or of a small forest, whichever is better."""
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.linear_model import RidgeCV

    linear = RidgeCV(np.logspace(-2, 3, 6)).fit(Z, T)
    share = min(1.0, 20 / Z.shape[1])
    forest = ExtraTreesRegressor(
        40, max_features=share, bootstrap=True, oob_score=True, random_state=0
    )
    left_out = forest.fit(Z, T[:, 0] if T.shape[1] == 1 else T).oob_prediction_
    error = min(-linear.best_score_, np.square(left_out.reshape(T.shape) - T).mean())
    return float(1 - error / T.var(axis=0).mean())
