"""Which rows a promise fills, and what further checks would add."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.goals.checks import sample_size
from ulmus._labeling.goals.promise import LOOKS, Bound, Ranked, Ranking
from ulmus._labeling.tasks import Task
from ulmus._phrases import listed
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
    at_risk: tuple[str, ...] = ()  # rare classes that could be missed whole, and the promise hold

    @property
    def error(self) -> str:
        return f"{100 * self.max_error:g}%"

    @property
    def terms(self) -> str:
        said = f"With 90% confidence, at most {self.error} of the filled rows are wrong."
        risk = f" That allows every row of {listed(self.at_risk)} to be missed."
        return said + risk * bool(self.at_risk)

    @property
    def sentence(self) -> str:
        if not self.n_blank:
            return "Every row has a label."
        blank = f"the {self.n_blank:,} blank rows"
        said = (
            f"{self.n_filled:,} of {blank} can be filled. {self.terms}"
            if self.n_filled
            else f"The checks cannot yet promise at most {self.error} wrong for any of {blank}."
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


def check_max_error(max_error: Any, task: Task) -> None:
    if not task.has_classes:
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

    def __init__(
        self, sample: Sample, evidence: Evidence, predict: Callable[[Ints], Ranked]
    ) -> None:
        self._sample, self._order = sample, sample.order
        self.evidence, self._predict = evidence, predict
        self._done = sample_size(sample.order, evidence)
        self._blank = np.flatnonzero(evidence.codes == UNLABELED)
        self._forecasts: dict[int, Bound] = {}

    def rows(self, max_error: float) -> Ints:
        """Return the blank rows that can take the present model's prediction."""
        return self._best(max_error)[0]

    def promise(self, max_error: float) -> Promise:
        rows, size = self._best(max_error)
        n_checks = sum(row in self.evidence.checks for row in self._order[:size].tolist())
        is_taught = np.count_nonzero(np.bincount(self.evidence.lessons() + 1)[1:]) > 1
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
        needs = {
            size: sum(map(self.evidence.is_open, self._order[:size].tolist())) for size in later
        }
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
            steps = (self.evidence.checks.get(row) for row in self._order[:size].tolist())
            lessons = self.evidence.lessons(until=max(filter(None, steps), default=0))
            if ranking is None or not np.array_equal(lessons, frozen):
                if len(bounds) >= 2:
                    break
                ranking, frozen = self._rank(lessons), lessons
            bounds.insert(0, ranking.judge(self._sample, size))
        return bounds

    @cached_property
    def _next(self) -> Ranking:
        return self._rank(self.evidence.lessons())

    @cached_property
    def present(self) -> Ranked:
        return self._predict(self.evidence.codes)

    def _rank(self, lessons: Ints) -> Ranking:
        rows = self._order[lessons[self._order] == UNLABELED]
        return Ranking.of(rows, self._predict(lessons), self.evidence.codes, self.present.codes)
