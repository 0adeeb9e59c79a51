"""The promise: at least a stated share of a class has been found, with 90% confidence.

Say that F rows are found, and that m hidden ones would break the promise. Each random draw from
the unread rows was more or less likely if the class has F rows than if it has F + m. The promise
is made once the product of those ratios has reached 10.

For the class's true size R, that product against the largest F that breaks the promise is a
martingale, whichever rows are read between the draws. So it ever reaches 10 with a chance of at
most 10% (Ville). The likelihood is log-concave in R, so if F + m is ruled out, all larger R are.
"""

import math
from dataclasses import dataclass

import numpy as np

from ulmus._types import Bools, Floats, Ints

RISK = 0.1
ENOUGH = -math.log(RISK)


def breaking_count(n_found: int, min_recall: float) -> int:
    """Return the fewest hidden rows with which the recall is below ``min_recall``."""
    return math.floor(n_found * (1 - min_recall) / min_recall + 1e-9) + 1


@dataclass(frozen=True, eq=False)
class Draws:
    """Rows drawn at random from the unread ones, in order."""

    n_unread: Ints  # before each
    n_later: Ints  # the rows that were found from then on, this one included
    is_hit: Bools
    n_lost: int = 0  # further ones whose answers are lost. They are taken for the worst hits.

    def log_ratios(self, n_hidden: int) -> Floats:
        """Return the log of the odds of none against ``n_hidden`` hidden rows, after each draw."""
        misses = self.n_unread - self.n_later
        with np.errstate(divide="ignore"):  # too few rows are left for so many to be hidden
            ratios = np.where(
                self.is_hit,
                self.n_later / (self.n_later + n_hidden),
                np.maximum(misses, 1) / np.maximum(misses - n_hidden, 0),
            )
        lost = math.log(math.comb(n_hidden + self.n_lost, n_hidden))
        return np.cumsum(np.log(np.append(1.0, ratios))) - lost


def draws_needed(n_unread: int, n_hidden: int, log_ratio: float) -> int:
    """Return how many further draws make the promise, if none of them is a hit."""
    left = np.arange(n_unread, n_hidden, -1)
    sums = log_ratio + np.cumsum(np.log(np.append(1.0, left / (left - n_hidden))))
    return int(np.searchsorted(sums, ENOUGH)) if n_unread >= n_hidden else 0
