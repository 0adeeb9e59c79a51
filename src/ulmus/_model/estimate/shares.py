"""The mean label of blank rows: their mean prediction, plus the mean residual of random checks.

The interval is that of the Bayesian bootstrap, with half a check added at either extreme, for the
misses that no check has shown. Without a model that is Jeffreys's interval. Its quantiles come from
three cumulants. docs/shares.md has the reasons.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from ulmus._types import Bools, Floats, Ints

_PRIOR = 0.5
_TRUSTING_CHECKS = 3  # the model starts with so many on its side, or a rare class would void it
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Blank:
    """The rows whose mean is wanted. A weight of 0 leaves a row out of one column."""

    predicted: Floats  # (rows, columns), of all of them or of a random sample
    weights: Floats  # the same shape
    total: Floats  # the weight of all of them, by column

    def mean(self, values: Floats) -> Floats:
        return _mean(values, self.weights)

    def surprises(self) -> Floats:
        """For labels of 0 and 1: the typical residuals of a false alarm and of a miss."""
        p, q = self.predicted, 1 - self.predicted
        return np.array([-_mean(p, self.weights * p), _mean(q, self.weights * q)])


@dataclass(frozen=True, eq=False)
class Residuals:
    values: Floats  # (3, checks, columns): the least that a label can be, the likely, the most
    weights: Floats  # (checks, columns)
    n_lost: float = 0.0  # further checks, of which nothing is known

    def likely(self, blank: Blank) -> Floats:
        return blank.mean(blank.predicted) + _mean(self.values[1], self.weights)

    def limits(self, blank: Blank, surprises: Floats, tails: Floats) -> Floats:
        """Return (2, tails, columns): the low ends and the high ones. Without data, infinite."""
        ends = np.array([self._end(blank, surprises, tails, side) for side in (0, 1)])
        is_known = self.weights.any(axis=0) & blank.weights.any(axis=0)
        return np.where(is_known, ends, np.array([-np.inf, np.inf])[:, None, None])

    def _end(self, blank: Blank, surprises: Floats, tails: Floats, side: int) -> Floats:
        heavy = blank.mean(blank.weights)  # a surprise is likelier to matter in a heavy row
        values = np.vstack([self.values[2 * side], surprises])
        weights = np.vstack([self.weights, heavy, heavy])
        counts = np.vstack([self.weights > 0, np.full(surprises.shape, _PRIOR)])
        counts[side - 2] += self.n_lost
        n, mean = counts.sum(axis=0), _mean(values, counts * weights)
        pulls = (values - mean) * weights / (_mean(weights, counts) + _TINY)
        variance = _mean(pulls**2, counts) / (n + 1)
        third = 2 * _mean(pulls**3, counts) / ((n + 1) * (n + 2))
        # The blank rows' own residuals are a sample too, and so are their predictions if not all.
        one_in = heavy / (blank.total + _TINY)
        variance += one_in * _mean((values - mean) ** 2, counts * weights)
        third += one_in**2 * _mean((values - mean) ** 3, counts * weights)
        center = blank.mean(blank.predicted)
        unsampled = np.maximum(heavy / (blank.weights.sum(axis=0) + _TINY) - one_in, 0)
        variance += unsampled * blank.mean((blank.predicted - center) ** 2)
        levels, skew = (1 - tails if side else tails)[:, None], third / (variance**1.5 + _TINY)
        return center + mean + np.sqrt(variance) * stats.pearson3.ppf(levels, skew)


def tempered(predicted: Floats, checks: Ints, labels: Floats) -> Floats:
    """Pull predictions toward their mean, as far as the checks' labels do not bear them out.

    So a poor model does no harm. One slope serves all columns. An unknown label is NaN.
    """
    center, is_known = predicted.mean(axis=0), ~np.isnan(labels)
    said, seen = (
        is_known * (own - _mean(own, is_known))
        for own in (predicted[checks], np.nan_to_num(labels))
    )
    prior = _TRUSTING_CHECKS * predicted.var(axis=0).sum() + _TINY
    slope = ((said * seen).sum() + prior) / ((said**2).sum() + prior)
    return center + np.clip(slope, 0, 1) * (predicted - center)


def _mean(values: Floats, weights: Floats | Bools) -> Floats:
    return (values * weights).sum(axis=0) / (weights.sum(axis=0) + _TINY)
