"""The promise: at most a stated share of the filled rows is wrong, with 90% confidence.

Freeze a model that has learned from no check, and go through its wrong rows from the surest to
the least sure. Each lies in the random sample or not, as if drawn from an urn. So the misses that
the sample shows up to any point bound the wrong rows that it does not show, and since the bound
comes from a martingale, it holds at all points at once, and so for every stated share.

The sample is judged only at the sizes of ``LOOKS``, whose risks add up to 10%. Whenever a person
stops, and however often they looked, that is the chance that any promise was ever broken.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import gammaln, logsumexp

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence.samples import Sample
from ulmus._types import Bools, Floats, Ints

# Sample sizes, and the risk spent on each: most of it on what a person does in one sitting.
LOOKS = {
    60: 0.016,
    120: 0.02,
    180: 0.015,
    240: 0.02,
    360: 0.011,
    500: 0.008,
    1000: 0.005,
    2000: 0.003,
    5000: 0.002,
}
# The martingale bets that wrong rows turn up in the sample at one of these multiples of the fair
# rate. Any bets are valid. The low ones pay with few misses, and the high ones with many.
_RATES = np.array([0.0, 0.2, 0.4, 0.6, 0.8])
_STAKES = np.array([0.3, 0.3, 0.22, 0.13, 0.05])


@lru_cache(maxsize=32)
def most_unseen(n_rows: int, size: int, risk: float) -> Ints:
    """Return, for k = 0 to ``size`` misses in a sample, the most wrong rows outside it.

    That is the largest v at which Σ stake · P(k in, v out | sample of rate · size) /
    P(k in, v out | sample of size) is below 1 / risk. By Ville's inequality the true counts ever
    pass it with a chance of at most ``risk``.
    """
    k, sizes = np.arange(size + 1)[:, None], np.round(_RATES * size)

    def log_falling(n: Floats | int, count: Ints) -> Floats:
        return gammaln(n + 1) - gammaln(np.maximum(n - count + 1, 0))

    inside = np.log(_STAKES) + log_falling(sizes, k) - log_falling(size, k)
    low, high = np.zeros_like(k), np.full_like(k, n_rows - size)
    while (low < high).any():
        v = (low + high + 1) // 2
        outside = log_falling(n_rows - sizes, v) - log_falling(n_rows - size, v)
        is_possible = logsumexp(inside + outside, axis=1, keepdims=True) < -np.log(risk)
        low, high = (
            np.where(is_possible, v, low),
            np.where(is_possible, high, np.maximum(v - 1, low)),
        )
    return low[:, 0]


@dataclass(frozen=True, eq=False)
class Ranked:
    """A model's class for every row, and its probability."""

    codes: Ints
    confidence: Floats


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows that a frozen model has not learned from, the surest first."""

    rows: Ints
    doubts: Floats  # the model's own chance of being wrong
    is_wrong: Bools  # by a label, or for all that is known
    is_blank: Bools
    is_fillable: Bools

    @classmethod
    def of(cls, rows: Ints, frozen: Ranked, codes: Ints, offered: Ints) -> "Ranking":
        """``codes`` are the labels now. A blank row is filled only with its code in ``offered``."""
        rows = rows[np.lexsort((rows, -frozen.confidence[rows]))]  # ties must not follow the sample
        own, is_blank = frozen.codes[rows], codes[rows] == UNLABELED
        is_fillable = is_blank & (offered[rows] == own)
        return cls(rows, 1 - frozen.confidence[rows], own != codes[rows], is_blank, is_fillable)

    def judge(self, sample: Sample, size: int) -> "Bound":
        """Bound the wrong rows by the first ``size`` of its order, one of the ``LOOKS``.

        A lost check counts as a miss of the surest row, and rows that left as still there.
        """
        in_sample = np.isin(self.rows, sample.order[:size])
        n_rows, n_drawn = len(sample.order) + sample.n_lost + sample.n_left, size + sample.n_lost
        misses = np.cumsum(self.is_wrong & in_sample) + sample.n_lost
        unseen = most_unseen(n_rows, n_drawn, LOOKS[size])[misses]
        corrected = np.cumsum(self.is_wrong & ~self.is_blank & ~in_sample)
        kept = self.is_fillable & ~in_sample
        return Bound(self.rows[kept], np.maximum(unseen - corrected, 0)[kept], size)

    def forecast(self, order: Ints, done: int, size: int) -> "Bound":
        """Return the bound to expect at a later look, once the sample has grown from ``done``."""
        seen = np.cumsum(self.is_wrong & np.isin(self.rows, order[:done]))
        claimed = np.cumsum(self.doubts, dtype=np.float64) / len(order)
        # The model's own doubt counts for as much as one miss.
        misses = seen + (size - done) * claimed * (seen + 1) / (done * claimed + 1)
        unseen = np.interp(misses, np.arange(size + 1), most_unseen(len(order), size, LOOKS[size]))
        kept = self.is_fillable & ~np.isin(self.rows, order[:size])
        return Bound(self.rows[kept], unseen[kept], size)


@dataclass(frozen=True, eq=False)
class Bound:
    """At most ``most_wrong[j]`` of ``rows[: j + 1]`` are wrong."""

    rows: Ints
    most_wrong: Floats | Ints
    size: int  # of the sample that says so

    def reach(self, max_error: float) -> tuple[int, int]:
        """Return how many of ``rows`` to fill, and how many others, even if those are all wrong."""
        counts = np.arange(1, len(self.rows) + 1)
        spare = np.floor((max_error * counts - self.most_wrong) / (1 - max_error) + 1e-9)
        if not (spare >= 0).any():
            return 0, 0
        best = int(np.where(spare >= 0, counts + spare, 0).argmax())
        return best + 1, int(spare[best])
