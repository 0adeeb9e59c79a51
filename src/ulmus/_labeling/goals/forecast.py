"""What further checks would let a promise fill, and from which rows to draw them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ulmus._labeling.goals.promise import LOOKS, Ranking, starts
from ulmus._types import Floats, Ints

_DRAWS = 200
# A model's doubt is off by an unknown factor, about which it tells as much as this many misses.
DOUBT_WORTH = 3.0
_LEAST_DOUBT = 0.01  # people slip too
_AIMS = (0.25, 0.45, 0.65, 0.9)  # the errors of the sets to try, as shares of the accepted one
_QUANTILES = (_DRAWS * np.array([0.1, 0.5, 0.9])).astype(int)
_CAUTION = 0.85  # benchmarks/labeling.py shows how often the low end is then reached


class Outlook(NamedTuple):
    """After ``more_checks`` from the surest ``n_rows``, a promise fills so many."""

    more_checks: int
    n_rows: int
    low: int
    likely: int
    high: int
    worth: float
    probable: int  # in three runs of four


@dataclass(frozen=True, eq=False)
class Forecast:
    """``n`` and ``misses`` are each set's sample so far. ``factor`` corrects the model's doubt."""

    ranking: Ranking
    n: Ints
    misses: Ints
    factor: float
    n_done: int  # checks so far
    n_spare: int = 0  # of those, the ones that count only if the further ones are from all rows
    _kept: dict[tuple[float, int], Outlook | None] = field(default_factory=dict)

    def best(self, max_error: float, look: int) -> Outlook | None:
        """Return None if the table has too few rows left for this look."""
        if (max_error, look) not in self._kept:
            tops = np.flatnonzero(self._n_blank >= look - self.n_done)
            # The checks so far have a say in which rows are sure enough.
            errors = (
                self._expected
                * (DOUBT_WORTH + self.misses)
                / (DOUBT_WORTH + self.n * self._expected)
            )
            tried = {
                tops[errors[tops] <= aim * max_error].max(initial=tops[0])
                for aim in _AIMS
                if len(tops)
            }
            outlooks = (self._outlook(max_error, look, top) for top in sorted(tried, reverse=True))
            self._kept[max_error, look] = max(
                outlooks, key=lambda own: (own.probable > 0, own.worth), default=None
            )
        return self._kept[max_error, look]

    @cached_property
    def _expected(self) -> Floats:
        """Each set's share of wrong rows."""
        return (
            self.factor
            * self.ranking.within(self.ranking.doubts + _LEAST_DOUBT)
            / self.ranking.sizes
        )

    @cached_property
    def _n_blank(self) -> Ints:
        return self.ranking.within(self.ranking.is_blank)

    @cached_property
    def _n_fillable(self) -> Ints:
        return self.ranking.within(self.ranking.is_fillable)

    def _outlook(self, max_error: float, look: int, top: int) -> Outlook:
        sizes, more = self.ranking.sizes[: top + 1], look - self.n_done
        old, rng = self.n[: top + 1], np.random.default_rng(0)
        is_whole = top == len(self.ranking.sizes) - 1
        n = np.maximum(old, (old[top] + more + self.n_spare * is_whole) * sizes / sizes[top])
        n = np.minimum(n, sizes)
        expected = self._expected[: top + 1]
        shape, rate = DOUBT_WORTH + self.misses[top], DOUBT_WORTH + old[top] * expected[top]
        steps = np.diff(np.maximum.accumulate((n - old) * expected), prepend=0)
        factors = rng.gamma(shape, 1 / rate, (_DRAWS, 1))
        misses = self.misses[: top + 1] + rng.poisson(factors * steps).cumsum(axis=1)

        rest = 1 - n / sizes
        share = max_error * rest + misses / sizes  # of the set, if too many blank rows are wrong
        spread = np.sqrt(n * share * np.abs(1 - share) * rest) + 1e-9
        scores = (misses - n * share) / spread
        n_fillable = np.maximum(self._n_fillable[: top + 1] - more * sizes / sizes[top], 0)
        level, filled = np.zeros((2, _DRAWS))
        shares = starts(self.ranking.sizes, n, top, max_error)
        for j in range(int(np.argmax(shares > 0)), top + 1):
            level += shares[j] * LOOKS[look]
            level *= scores[:, j] <= ndtri(level)
            filled[level > 0] = n_fillable[j]
        low, likely, high = (np.sort(filled)[_QUANTILES] * [_CAUTION, 1, 1]).astype(int).tolist()
        worth = float(filled.mean() + low / 2)
        return Outlook(
            more, int(sizes[top]), low, likely, high, worth, int(np.quantile(filled, 0.25))
        )
