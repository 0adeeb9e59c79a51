"""The promise: at most a stated share of the filled rows is wrong, with 90% confidence.

A frozen model ranks the rows, and has learned from no check that judges it. Its surest rows form
nested sets. Within any set, the first rows of the random order are a fair sample, so their misses
test whether too many of the set's blank rows are wrong. The sets are tested from a smaller one
upward, and the first failure ends it. Such a fixed sequence takes the risk of a single test.

The checks are judged only at the counts of ``LOOKS``, each with its own risk. However often a
person looks, the chance that one of them passes a set that it should not is at most 10%.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from ulmus._data.columns.labels import UNLABELED
from ulmus._types import Bools, Floats, Ints

# Numbers of checks, and the risk taken at each: most of it on what a person does in one sitting.
# The looks share their checks, so together they risk less than the sum, as a test works out.
LOOKS = {
    60: 0.012,
    120: 0.015,
    180: 0.018,
    240: 0.065,
    360: 0.018,
    500: 0.01,
    1000: 0.005,
    2000: 0.003,
}
_SMALLEST_SET, _GROWTH = 30, 1.08
# The first set to be tested is this share of the rows that checks were drawn from, or larger if
# its sample would not show so many misses even if the promise were only just kept.
START, _ENOUGH_MISSES = 0.5, 6.0
# If that set is too wrong, all would be lost. So part of the risk starts at a smaller one.
_EARLY_SHARE, _EARLY_MISSES = 0.25, 4.5
_GAP_COST = 15  # a row that was never asked counts as a miss, so so many checks must follow it


@dataclass(frozen=True, eq=False)
class Ranked:
    """A model's class for every row, and its probability."""

    codes: Ints
    confidence: Floats


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows that a frozen model has not learned from, the surest first."""

    rows: Ints
    lots: Ints  # their places in the random order
    doubts: Floats  # the model's own chance of being wrong
    is_wrong: Bools  # by a label, or for all that is known
    is_blank: Bools
    is_fillable: Bools

    @classmethod
    def of(cls, order: Ints, frozen: Ranked, codes: Ints, offered: Ints) -> "Ranking":
        """``codes`` are the labels now. A blank row is filled only with its code in ``offered``."""
        lots = np.lexsort((order, -frozen.confidence[order]))  # ties must not follow the order
        rows = order[lots]
        own, is_blank = frozen.codes[rows], codes[rows] == UNLABELED
        is_fillable = is_blank & (offered[rows] == own)
        return cls(
            rows, lots, 1 - frozen.confidence[rows], own != codes[rows], is_blank, is_fillable
        )

    @cached_property
    def sizes(self) -> Ints:
        """Of the nested sets."""
        n = len(self.rows)
        count = int(np.log(max(n / _SMALLEST_SET, 1)) / np.log(_GROWTH)) + 1
        return np.unique(np.round(n / _GROWTH ** np.arange(count)).astype(np.intp))

    def within(self, values: Bools | Floats) -> Ints:
        """Add up values over each set."""
        return np.append(0, np.cumsum(values))[self.sizes]

    def tally(self, checks: Collection[int], n_lost: int = 0) -> "Tally":
        """Count each set's sample. A lost check is a miss in all of them."""
        is_check = np.isin(self.rows, list(checks))
        ranks = np.argsort(self.lots)[: self.lots[is_check].max(initial=-1) + 1]
        is_in = ranks < self.sizes[:, None]  # (sets, the start of the order)
        worth = np.where(is_check, 1, -_GAP_COST * self.is_blank)[ranks]
        ends = np.cumsum(np.pad(is_in * worth, ((0, 0), (1, 0))), axis=1).argmax(axis=1)
        is_in &= np.arange(len(ranks)) < ends[:, None]
        n, misses = is_in.sum(axis=1), (is_in & self.is_wrong[ranks]).sum(axis=1)
        # The sample's blank rows count as wrong, and stay blank.
        unknown = is_in & self.is_blank[ranks]
        known = self.within(self.is_wrong & ~self.is_blank) + unknown.sum(axis=1)
        n_fillable = self.within(self.is_fillable) - (unknown & self.is_fillable[ranks]).sum(axis=1)
        return Tally(
            self, n + n_lost, misses + n_lost, known + n_lost, n_fillable, ranks, unknown, n_lost
        )


@dataclass(frozen=True, eq=False)
class Tally:
    """For each set of a ranking, what its sample shows."""

    ranking: Ranking
    n: Ints
    misses: Ints
    n_known_wrong: Ints  # in the sample or not
    n_fillable: Ints
    ranks: Ints  # of the rows at the start of the order
    is_unknown: Bools  # (sets, those rows)
    n_lost: int

    def vouch(self, max_error: float, risk: float, n_left: int = 0) -> tuple[Ints, int]:
        """Return the rows to fill, and how many others there is room for even if all are wrong.

        ``n_left`` rows have left the table since the checks were drawn.
        """
        sizes, top = self.ranking.sizes, len(self.n) - 1 - int(self.n[::-1].argmax())
        allowed = np.floor(max_error * self.n_fillable + 1e-9).astype(np.intp)

        def chance(j: int, n_wrong: int) -> float:
            n_rows = int(sizes[j]) + self.n_lost + n_left
            return mid_p(self.misses[j], self.n[j], self.n_known_wrong[j] + n_wrong, n_rows)

        best, level, passed = -1, 0.0, 0.0
        for j, share in enumerate(starts(sizes, self.n, top, max_error)):
            if not (level := level + share * risk):
                continue
            if chance(j, allowed[j] + 1) <= level:
                best, passed = j, level
            else:
                level = 0.0
        if best < 0:
            return np.arange(0), 0
        is_kept = self.ranking.is_fillable.copy()
        is_kept[self.ranks[self.is_unknown[best]]] = is_kept[sizes[best] :] = False
        low, high = 0, int(allowed[best])
        while best == top and low < high:  # the fewest wrong rows that the test still vouches for
            middle = (low + high) // 2
            low, high = (low, middle) if chance(best, middle + 1) <= passed else (middle + 1, high)
        room = (max_error * self.n_fillable[best] - high) / (1 - max_error)
        return self.ranking.rows[is_kept], int(room + 1e-9)


def starts(sizes: Ints, n: Ints | Floats, top: int, max_error: float) -> Floats:
    """Return the share of the risk that enters at each set, up to the one that was drawn from."""

    def first_with(n_misses: float) -> int:
        return min(int(np.argmax(np.append(max_error * n >= n_misses, True))), top)

    main = max(int(np.searchsorted(sizes, START * sizes[top])), first_with(_ENOUGH_MISSES))
    shares, early = np.zeros(top + 1), first_with(_EARLY_MISSES)
    shares[early] = _EARLY_SHARE
    shares[main] += 1 - shares[early]
    return shares


def mid_p(misses: int, n: int, n_wrong: int, n_rows: int) -> float:
    """Return the chance of fewer misses among n of the rows, plus half the chance of as many."""
    if n_wrong > n_rows:
        return 0.0

    def log_choices(total: int, some: Ints | int) -> Floats:
        return gammaln(total + 1) - gammaln(some + 1) - gammaln(np.maximum(total - some + 1, 0))

    k = np.arange(misses + 1)
    chances = np.exp(
        log_choices(n_wrong, k) + log_choices(n_rows - n_wrong, n - k) - log_choices(n_rows, n)
    )
    return float(chances.sum() - chances[-1] / 2)
