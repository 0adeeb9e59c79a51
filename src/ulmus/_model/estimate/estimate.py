"""The one record of how good a model is. Pages, commands, reports and the library only show it."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._types import Bools, Floats

LEVEL = 0.9  # of every interval
TAILS = np.array([1 - LEVEL, 1 + LEVEL]) / 2
_RARE = 0.25  # of the commonest class's rows


@dataclass(frozen=True, eq=False)
class Finds:
    """For each class, how many of its rows the model finds and misses.

    Each has the shape (3, classes): the estimate, and the low and high ends of its range.
    """

    found: Floats
    missed: Floats
    recall: Floats
    precision: Floats | None = None

    @property
    def sizes(self) -> Floats:
        return self.found[0] + self.missed[0]

    @property
    def is_rare(self) -> Bools:
        return self.sizes < _RARE * self.sizes.max(initial=0)


@dataclass(frozen=True, eq=False)
class Estimate:
    """The accuracy, or for amounts R², on rows without a label, with its interval."""

    estimate: float
    low: float
    high: float
    baseline: float | None = None  # of always giving the commonest class, or the mean
    error: float | None = None  # of amounts: the mean absolute one
    # Of tags, whose accuracy is the share of rows with none wrong: over all tags together.
    precision: float | None = None
    recall: float | None = None

    def allowing(self, loss: float) -> "Estimate":
        """Widen the interval by a ``loss`` on sampled rows, which may be double on the others."""
        return replace(self, low=max(self.low - 2 * loss, 0.0))

    def lowered(self, loss: float) -> "Estimate":
        """Allow for an accuracy that is likely ``loss`` lower, and may be no lower at all."""
        return replace(self, estimate=max(self.estimate - loss, 0.0), low=max(self.low - loss, 0.0))

    def to_dict(self) -> dict[str, float]:
        names = ("estimate", "low", "high", "precision", "recall")
        return {name: own for name in names if (own := getattr(self, name)) is not None}


@dataclass(frozen=True, eq=False)
class Progress:
    """How the labeling stood that a model comes from."""

    n_blank: int
    n_checks: int  # that measure it
    gain: float  # what twice the labels would likely add to the estimate
    finds: Finds | None = None  # among the blank rows
    checks_for_promise: int = 0  # still missing for a first one
    n_void: int = 0  # checks that a change of the table has voided, if there are no new ones
    earlier_advice: str | None = None  # as `Status.next`
    is_unsettled: bool = False  # whether a fit of the last few answers still wanted labels

    @property
    def was_finished(self) -> bool:
        return self.earlier_advice == "finish"
