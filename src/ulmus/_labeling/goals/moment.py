"""All that is known at one moment."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ulmus._labeling.evidence import Evidence, Point
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.learner import Learner, Model
from ulmus._labeling.tasks import Task


@dataclass(frozen=True, eq=False)
class Moment:
    """Answers that come later do not change it. It uses the learner, so one thread at a time."""

    learner: Learner
    task: Task
    evidence: Evidence
    sample: Sample
    history: list[Point]
    n_void: int
    kept: dict[str, Any] = field(default_factory=dict)  # what goals have worked out from it

    @cached_property
    def model(self) -> Model | None:
        """The one fit to all labels, if they are enough."""
        return self.learner.model(self.task, self.evidence, self.evidence.codes)
