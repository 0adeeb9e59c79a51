"""What a sitting asks of its goal."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Protocol

from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.goals.moment import Moment
from ulmus._labeling.learner import Learner, Model
from ulmus._labeling.tasks import Prediction, Task
from ulmus._model.estimate.review import Review


class Goal(Protocol):
    """Methods that take no learner and no moment must be quick: a person waits for them."""

    # The figures of a page may be so many answers behind, until the person pauses.
    most_stale_answers: ClassVar[int]

    @property
    def max_error(self) -> float | None:
        """The share of wrong rows that a result may have, if that is limited."""

    def suits(self, task: Task) -> None:
        """Raise ValueError if the task cannot have this goal."""

    def prepare(self, learner: Learner, task: Task) -> None:
        """Do the slow work that needs no label, unless it is done."""

    def turns(self, sample: Sample, evidence: Evidence, asked: Sequence[int]) -> Iterator[bool]:
        """Say of each question after the open ones that were ``asked`` whether it is a check."""

    def pick(self, moment: Moment, pending: Sequence[int], count: int) -> list[int]:
        """Return the best rows to ask about, beside the ``pending`` ones."""

    def checks(self, sample: Sample, evidence: Evidence, count: int, taken: set[int]) -> list[int]:
        """Return the next rows to draw at random, between picks."""

    def run(self, sample: Sample, evidence: Evidence, count: int) -> list[int]:
        """Return the same for a run of nothing else."""

    def again(self, sample: Sample, evidence: Evidence) -> list[int]:
        """Return the skipped rows that must be answered after all."""

    def glance(self, moment: Moment) -> Prediction | None:
        """Return the quick guesses for the pool's rows, if a person is to see any."""

    def review(self, moment: Moment, model: Model) -> Review:
        """Return the review that the whole fit is written with."""
