"""Which rows a promise fills, and what further checks would add."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.checks import sample_size
from ulmus._labeling.labels import Labels
from ulmus._labeling.promise import LOOKS, Bound, Prediction, Ranking
from ulmus._types import Ints

_WORTH_CHECKING = 0.05  # of the blank rows: a smaller gain is within the forecast's noise


@dataclass(frozen=True)
class Promise:
    """With 90% confidence, at most ``max_error`` of the ``n_filled`` predictions are wrong."""

    max_error: float
    n_filled: int
    n_blank: int  # all rows without a label, filled or not
    n_checks: int  # that judged it
    more_checks: int  # that would fill more rows; 0 if none would
    would_fill: int  # about, after those
    is_taught: bool = True  # whether labels that are no checks cover two classes

    @property
    def sentence(self) -> str:
        error, blank = f"{100 * self.max_error:g}%", f"{self.n_blank:,}"
        if not self.n_blank:
            return "Every row has a label."
        said = (
            f"{self.n_filled:,} of the {blank} blank rows can be filled. With 90% confidence, "
            f"at most {error} of those are wrong."
            if self.n_filled
            else f"The checks cannot yet promise at most {error} wrong for any of the {blank} "
            "blank rows."
        )
        if not self.is_taught and not self.n_filled:
            return f"{said} They judge a model that only other answers teach: label picks first."
        if self.more_checks:
            checks = f"{self.more_checks:,} more check{'s' * (self.more_checks > 1)}"
            gain = f"fill about {self.would_fill:,}" if self.would_fill else "give it a first test"
            return f"{said} {checks} would {gain}."
        if not self.n_checks and self.n_blank < min(LOOKS):
            return f"{said} They are too few for a promise: label them all."
        if self.n_filled < self.n_blank:
            return f"{said} To fill more, label more rows (not checks) or accept more error."
        return said


def check_max_error(max_error: Any, *, is_amounts: bool) -> None:
    if is_amounts:
        raise ValueError(
            "a promise about error is for classes. Amounts are all filled, with intervals."
        )
    if isinstance(max_error, bool) or not (
        isinstance(max_error, Real) and 0 < float(max_error) < 1
    ):
        raise ValueError(
            f"the error to accept must be a share between 0 and 1, such as 0.05, not {max_error!r}."
        )


class Filling:
    """The promises that these labels allow. ``predict`` fits a model to each row's code."""

    def __init__(self, order: Ints, labels: Labels, predict: Callable[[Ints], Prediction]) -> None:
        self._order, self.labels, self._predict = order, labels, predict
        self._done = sample_size(order, labels)
        self._blank = np.flatnonzero(labels.codes == UNLABELED)
        self._forecasts: dict[int, Bound] = {}

    def rows(self, max_error: float) -> Ints:
        """Return the blank rows that can take the present model's prediction."""
        return self._best(max_error)[0]

    def promise(self, max_error: float) -> Promise:
        rows, size = self._best(max_error)
        n_checks = sum(row in self.labels.checks for row in self._order[:size].tolist())
        is_taught = np.count_nonzero(np.bincount(self.labels.lessons() + 1)[1:]) > 1
        outlook = self._outlook(max_error, len(rows)) if is_taught else (0, len(rows))
        return Promise(max_error, len(rows), len(self._blank), n_checks, *outlook, bool(is_taught))

    def _best(self, max_error: float) -> tuple[Ints, int]:
        """Return the rows, and the look that vouches for them. All looks hold at once."""
        if not self._bounds:
            return np.arange(0), 0
        best = max(reversed(self._bounds), key=lambda bound: sum(bound.reach(max_error)))
        n_vouched, n_spare = best.reach(max_error)
        others = np.setdiff1d(self._blank, best.rows[:n_vouched])
        surest = np.argsort(-self.present.confidence[others], kind="stable")[:n_spare]
        return np.append(best.rows[:n_vouched], others[surest]), best.size

    def _outlook(self, max_error: float, n_filled: int) -> tuple[int, int]:
        """Return the fewest further checks that would fill clearly more rows, and how many."""
        n_blank = len(self._blank)
        later = [size for size in LOOKS if self._done < size <= len(self._order)]
        needs = {size: sum(map(self.labels.is_open, self._order[:size].tolist())) for size in later}
        for size, more in needs.items() if n_filled < n_blank else ():
            if size not in self._forecasts:
                self._forecasts[size] = self._next.forecast(self._order, self._done, size)
            filled = min(sum(self._forecasts[size].reach(max_error)), n_blank - more)
            if filled > n_filled + _WORTH_CHECKING * n_blank or n_filled < filled == n_blank - more:
                return more, filled
        # Before the first look the forecast is little more than the model's opinion of itself.
        return needs.get(min(LOOKS), 0), n_filled

    @cached_property
    def _bounds(self) -> list[Bound]:
        """Judge the last two looks, and the earlier ones that need no further model."""
        bounds: list[Bound] = []
        ranking = None
        frozen: Ints = np.arange(0)
        for size in reversed([size for size in LOOKS if size <= self._done]):
            steps = (self.labels.checks.get(row) for row in self._order[:size].tolist())
            lessons = self.labels.lessons(until=max(filter(None, steps), default=0))
            if ranking is None or not np.array_equal(lessons, frozen):
                if len(bounds) >= 2:
                    break
                ranking, frozen = self._rank(lessons), lessons
            bounds.insert(0, ranking.judge(self._order, size))
        return bounds

    @cached_property
    def _next(self) -> Ranking:
        return self._rank(self.labels.lessons())

    @cached_property
    def present(self) -> Prediction:
        return self._predict(self.labels.codes)

    def _rank(self, lessons: Ints) -> Ranking:
        rows = self._order[lessons[self._order] == UNLABELED]
        return Ranking.of(rows, self._predict(lessons), self.labels.codes, self.present.codes)
