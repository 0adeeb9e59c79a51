"""Agreement beyond chance: Krippendorff's alpha and Cohen's kappa.

Both are 1 - observed / expected disagreement, here with the squared distance between answers. An
answer is a row of numbers, with NaN where there is none. With a 0/1 column for each class that
gives the nominal measures, and with one column of amounts the interval alpha and the quadratically
weighted kappa.
"""

from typing import NamedTuple

import numpy as np

from ulmus._types import Floats


class Disagreement(NamedTuple):
    """By column."""

    observed: Floats
    expected: Floats

    def measure(self, columns: int | slice = slice(None)) -> float | None:
        """None if all answers are the same, and so show nothing."""
        expected = float(np.sum(self.expected[columns]))
        return 1 - float(np.sum(self.observed[columns])) / expected if expected > 0 else None


def krippendorff(answers: Floats) -> Disagreement:
    """``answers`` is (sources, rows, columns). A row's only answer plays no part."""
    counts = np.count_nonzero(~np.isnan(answers), axis=0)
    paired = np.where(counts > 1, answers, np.nan)
    n = (counts * (counts > 1)).sum(axis=0)
    within = _variance(paired) * counts**2 / np.maximum(counts - 1, 1)
    overall = _variance(paired.reshape(-1, paired.shape[-1])) * n / np.maximum(n - 1, 1)
    return Disagreement(within.sum(axis=0) / np.maximum(n, 1), overall)


def cohen(one: Floats, other: Floats) -> Disagreement:
    """Each is (rows, columns)."""
    gaps = one - other
    one, other = (np.where(np.isnan(gaps), np.nan, own) for own in (one, other))
    return Disagreement(_mean(gaps**2), _variance(one) + _variance(other) + _mean(gaps) ** 2)


def _mean(values: Floats) -> Floats:
    return np.nansum(values, axis=0) / np.maximum(np.count_nonzero(~np.isnan(values), axis=0), 1)


def _variance(values: Floats) -> Floats:
    values = values - np.fmin.reduce(values, axis=0, initial=np.inf)  # equal ones give exactly 0
    return _mean((values - _mean(values)) ** 2)
