"""A promise about the error, as a person reads it."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

from ulmus._labeling.goals.promise import LOOKS
from ulmus._labeling.tasks import Task
from ulmus._phrases import counted, listed


@dataclass(frozen=True)
class Promise:
    """With 90% confidence, at most ``max_error`` of the ``n_filled`` predictions are wrong."""

    max_error: float
    n_filled: int
    n_blank: int  # all rows without a label, filled or not
    n_checks: int  # that judged it
    more_checks: int  # that would fill more rows; 0 if none would
    would_fill: int  # about, after those
    would_fill_low: int  # likely at least
    would_fill_high: int
    is_taught: bool = True  # whether labels that are no checks cover two classes
    at_risk: tuple[str, ...] = ()  # rare classes that could be missed whole, and the promise hold
    unit: str = ""  # when a row is wrong, unless that is plain
    uncovered: tuple[str, ...] = ()  # tags that were first named after many of the checks

    @property
    def error(self) -> str:
        return f"{100 * self.max_error:g}%"

    @property
    def terms(self) -> str:
        said = f"With 90% confidence, at most {self.error} of the filled rows are wrong."
        risk = f" That allows every row of {listed(self.at_risk)} to be missed."
        late = (
            f" A row may also lack {listed(self.uncovered)}, which came after some of the checks."
        )
        return (
            f"{said} {self.unit}".strip() + risk * bool(self.at_risk) + late * bool(self.uncovered)
        )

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
            low, high = self.would_fill_low, self.would_fill_high
            rows = f"{low:,} to {high:,}" if low < high else f"{low:,}"
            return f"{said} {counted(self.more_checks, 'more check')} would likely fill {rows}."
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
