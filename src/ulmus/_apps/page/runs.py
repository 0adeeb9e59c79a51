"""Runs: a number of questions of one kind, which take the place of the mixed ones for a while."""

from dataclasses import dataclass, field
from typing import ClassVar, Protocol

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling import Sitting
from ulmus._labeling.evidence import Evidence, Step
from ulmus._labeling.listing import Guesses, Listing
from ulmus._labeling.questions import Question
from ulmus._types import Ints


class Run(Protocol):
    kind: ClassVar[str]

    @property
    def guesses(self) -> Guesses | None:
        """Those to show, if not the model's latest."""

    def questions(self, sitting: Sitting, n: int) -> list[Question]:
        """Return none when it is over."""

    def n_left(self, evidence: Evidence) -> int: ...

    def follow(self, step: Step, *, is_undone: bool) -> None:
        """Hear that a question was answered or skipped, or that this was undone."""


@dataclass
class Checks:
    count: int
    is_aimed: bool  # at the promise. Otherwise they are drawn from all rows, and measure accuracy.
    _met: set[int] = field(default_factory=set)  # steps

    kind: ClassVar[str] = "checks"
    guesses = None

    def questions(self, sitting: Sitting, n: int) -> list[Question]:
        n = min(n, self.n_left(sitting.evidence))
        return sitting.questions(n, checks=True, aimed=self.is_aimed) if n else []

    def n_left(self, evidence: Evidence) -> int:
        return self.count - len(self._met)

    def follow(self, step: Step, *, is_undone: bool) -> None:
        (self._met.discard if is_undone else self._met.add)(step.entries[0].step)


class Rest:
    """The rows that a result leaves blank, each with its guess. The least sure come first, so that
    whoever stops early has done the rows that needed a person most."""

    kind: ClassVar[str] = "rest"

    def __init__(self, listing: Listing) -> None:
        self.guesses, rows = listing.guesses, listing.rows("blank")
        if (own := self.guesses.prediction) is not None and own.confidence is not None:
            rows = rows[np.argsort(own.confidence[rows], kind="stable")]
        self._rows, self._skipped = rows, set[int]()

    def questions(self, sitting: Sitting, n: int) -> list[Question]:
        evidence = sitting.evidence
        return [Question(row, row in evidence.checks) for row in self._open(evidence)[:n].tolist()]

    def n_left(self, evidence: Evidence) -> int:
        return len(self._open(evidence))

    def follow(self, step: Step, *, is_undone: bool) -> None:
        if step.what == "skip":
            (self._skipped.difference_update if is_undone else self._skipped.update)(step.rows)

    def _open(self, evidence: Evidence) -> Ints:
        is_open = evidence.codes == UNLABELED
        is_open[list(self._skipped)] = False
        return self._rows[is_open[self._rows]]
