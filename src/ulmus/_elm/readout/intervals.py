"""Prediction intervals from the sizes of left-out residuals, as in split conformal prediction.

A row's half-width is √((q · s)² + (z · drift)²):

- q is the conformal quantile of the left-out errors, each divided by its own s.
- s follows the errors' mean size along the predictions, as large amounts are often less certain.
- drift is how far the target may have moved where no labeled row was seen (see ``Reach``), and z
  the normal quantile of the coverage. Among the labeled rows it is about zero.

Where no labeled amount was negative, no end is.
"""

import math
import warnings
from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy.special import chdtri, ndtri

from ulmus._elm.hidden import distinct_rows
from ulmus._types import Floats

_ROWS_A_BAND = 100  # a mean error is then known to a tenth
_MOST_BANDS = 5
_ROWS_FOR_TWO_BANDS = 30  # with skewed amounts, so few already show that the errors differ
_ROWS_FOR_SIGN = 10
_FALSE_ALARMS = 0.05  # of targets whose errors are equally large everywhere
_MOST_TRUST = 0.8  # so that no band is taken for exact
_LEAST_RANGE = 2.0  # the step of an encoded column that has two values
_HIDDEN_ENDS = 2  # values at each end of a column
_SPACED, _MOST_GUESSED = 4, 1.0  # the next values' range stands for theirs, up to a deviation


@dataclass(frozen=True, eq=False)
class Reach:
    """Where labeled rows lie in each encoded column: two spans, either side of the widest gap.

    Outside, the target may go on changing as fast as it did inside: by its whole range, for each
    range of a column that decides it.
    """

    edges: Floats  # (4, width), increasing
    rates: Floats  # (width,): each column's share of the influence, over its range squared
    target_range: Floats  # (outputs,)

    @classmethod
    def of(cls, Z: Floats, T: Floats, influence: Floats) -> "Reach":
        edges = _edges(Z[distinct_rows(Z)[0]])
        # A column without influence still moves a row away from every radial node.
        shares = np.maximum(influence, 1 / Z.shape[1])
        rates = shares / np.maximum(edges[3] - edges[0], _LEAST_RANGE) ** 2
        return cls(edges.astype(np.float32), rates.astype(np.float32), np.ptp(T, axis=0))

    def distances(self, Z: Floats) -> Floats:
        """Return how far outside each row lies, as a share of the target's range."""
        low, gap_low, gap_high, high = self.edges
        outside = np.minimum(Z - gap_low, gap_high - Z)
        for past in (low - Z, Z - high, 0):
            np.maximum(outside, past, out=outside)
        return np.sqrt(np.einsum("ij,ij,j->i", outside, outside, self.rates))


def _edges(Z: Floats) -> Floats:
    """Guess each column's ends from the values inside them: the true ends may spell out a row."""
    ordered, columns = np.sort(Z, axis=0), np.arange(Z.shape[1])
    if len(Z) < 2 * _HIDDEN_ENDS + _SPACED:
        middle = Z.mean(axis=0).round()
        return middle + np.array([-1, 0, 0, 1])[:, None] * _LEAST_RANGE
    inner = ordered[_HIDDEN_ENDS:-_HIDDEN_ENDS]
    low = inner[0] - np.minimum(inner[_SPACED - 1] - inner[0], _MOST_GUESSED)
    high = inner[-1] + np.minimum(inner[-1] - inner[-_SPACED], _MOST_GUESSED)
    is_flag = ((ordered == ordered[0]) | (ordered == ordered[-1])).all(axis=0)
    is_flag &= np.ptp(ordered, axis=0) <= 1.01 * _LEAST_RANGE  # the scaling tells both its values
    gap = np.diff(inner, axis=0).argmax(axis=0)
    edges = [low, inner[gap, columns], inner[gap + 1, columns], high]
    return np.where(is_flag, ordered[[0, 0, -1, -1]], edges)


@dataclass(frozen=True, eq=False)
class Intervals:
    errors: Floats  # (rows, outputs): absolute left-out residuals over s, each column sorted
    bands: Floats | None = None  # (2, bands, outputs): predictions, and s there; None for s = 1
    reach: Reach | None = None
    floors: Floats | None = None  # (outputs,): zero or minus infinity

    @classmethod
    def of(
        cls, left_out: Floats, T: Floats, weights: Floats | None = None, reach: Reach | None = None
    ) -> "Intervals":
        errors = np.abs(T - left_out)
        bands = _bands(left_out, errors)
        errors /= _scales(bands, left_out)
        is_signed = (T < 0).any(axis=0) | (len(T) < _ROWS_FOR_SIGN)
        floors = None if is_signed.all() else np.where(is_signed, -np.inf, 0)
        if weights is None:
            return cls(np.sort(errors, axis=0), bands, reach, floors)
        levels = (np.arange(len(errors)) + 0.5) / len(errors)
        errors = np.quantile(errors, levels, axis=0, weights=weights, method="inverted_cdf")
        return cls(errors, bands, reach, floors)

    def half_widths(self, coverage: float) -> Floats:
        """Return, for each output, the error that a typical row stays within at this rate."""
        rank = math.ceil(_checked(coverage) * (len(self.errors) + 1))
        return self.errors[min(rank, len(self.errors)) - 1]

    def warn_if_few(self, coverage: float, *, stacklevel: int) -> None:
        if (n_errors := len(self.errors)) < (needed := rows_needed(coverage)):
            warnings.warn(
                f"A coverage of {100 * coverage:g}% needs the errors of {needed:,} labeled rows, "
                f"and this model keeps {n_errors:,}. These intervals hold about "
                f"{n_errors / (n_errors + 1):.1%} of the true values.",
                stacklevel=stacklevel,
            )

    def around(self, outputs: Floats, distances: Floats, coverage: float) -> Floats:
        """Return the half-width for each of these outputs, given ``reach.distances``."""
        usual = self.half_widths(coverage) * _scales(self.bands, outputs)
        if self.reach is None:
            return usual
        drift = np.outer(distances, self.reach.target_range)
        return np.hypot(usual, ndtri((1 + coverage) / 2) * drift)


def rows_needed(coverage: float) -> int:
    """Return the fewest errors whose largest one a new error stays within at this rate."""
    return math.ceil(_checked(coverage) / (1 - coverage) - 1e-9)


def _checked(coverage: float) -> float:
    if not (isinstance(coverage, Real) and 0 < coverage < 1):
        raise ValueError(f"coverage must lie between 0 and 1, such as 0.9, not {coverage!r}.")
    return coverage


def _bands(left_out: Floats, errors: Floats) -> Floats | None:
    n_bands, usual = np.clip(len(errors) // _ROWS_A_BAND, 2, _MOST_BANDS), errors.mean(axis=0)
    if len(errors) < _ROWS_FOR_TWO_BANDS or not usual.all():
        return None
    order, errors = np.argsort(left_out, axis=0), errors / usual
    middles, sizes = (
        np.array([band.mean(axis=0) for band in np.array_split(ordered, n_bands)])
        for ordered in np.take_along_axis(np.array([left_out, errors]), order[None], axis=1)
    )
    # As James and Stein would, keep only what the bands differ by beyond chance.
    by_chance = chdtri(n_bands - 1, _FALSE_ALARMS) * errors.var(axis=0) * n_bands / len(errors)
    seen = np.maximum(np.square(sizes - 1).sum(axis=0), 1e-12)
    trust = np.clip(1 - by_chance / seen, 0, _MOST_TRUST)
    return np.array([middles, 1 + trust * (sizes - 1)]) if trust.any() else None


def _scales(bands: Floats | None, outputs: Floats) -> Floats:
    if bands is None:
        return np.ones(outputs.shape)
    return np.column_stack([np.interp(own, *bands[:, :, k]) for k, own in enumerate(outputs.T)])
