"""How the labeling stands: the counts, the estimate and the advice."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import identity
from ulmus._labeling.goals import Promise, Search
from ulmus._labeling.tasks import Task
from ulmus._model.estimate.estimate import Estimate, Finds
from ulmus._model.verdict.quality import UNMEASURED, describe_score


@dataclass(frozen=True)
class ClassStatus:
    """Of the class's blank rows the model gets about ``found`` right, and ``missed`` wrong."""

    name: Label
    description: str
    n_labeled: int
    n_predicted: int = 0  # blank rows, rightly or not. In a long table this is from a sample.
    found: int | None = None
    found_low: int | None = None  # of the 90% range
    found_high: int | None = None
    missed: int | None = None
    missed_low: int | None = None
    missed_high: int | None = None
    precision: float | None = None  # the share of the rows that get it which have it
    precision_low: float | None = None
    precision_high: float | None = None
    recall: float | None = None  # the share of the rows that have it which get it
    recall_low: float | None = None
    recall_high: float | None = None


@dataclass(frozen=True, eq=False)
class Figures:
    """What one fit comes to."""

    revision: int
    next: str
    advice: str
    estimate: Estimate | None = None
    gain: float | None = None
    classes: list[Label] = field(default_factory=list)
    n_predicted: list[int] = field(default_factory=list)
    finds: Finds | None = None
    search: Search | None = None


@dataclass(frozen=True, repr=False)
class Status:
    """It prints as a few sentences. Accuracy is R² for amounts, and by whole rows for tags."""

    n_rows: int
    n_given: int
    n_answers: int
    n_checks: int  # of the answers
    n_skipped: int
    n_classes: int
    accuracy: float | None  # on the blank rows; None until there are checks
    low: float | None  # of the 90% interval
    high: float | None
    baseline: float | None  # the accuracy of always giving the commonest class
    error: float | None  # of amounts: the mean absolute one
    gain: float | None  # likely, from doubling the labels
    next: str  # "start", "label", "check" or "finish"
    advice: str
    classes: tuple[ClassStatus, ...] = ()  # in the order of their first mention
    conflicts: tuple[int, ...] = ()  # rows on which people differ, or an answer and the table
    is_learning: bool = False
    promise: Promise | None = None
    search: Search | None = None  # if the goal is to find one class
    task: str = "classification"
    precision: float | None = None  # of all tags together
    recall: float | None = None

    @classmethod
    def of(cls, task: Task, evidence: Evidence, figures: Figures) -> "Status":
        """The counts are the evidence's, even if the figures are of an earlier moment."""
        own = figures.estimate
        return cls(
            len(evidence.codes),
            len(evidence.rows) - len(evidence.answered),
            len(evidence.answered),
            len(evidence.answered.keys() & evidence.checks.keys()),
            len(evidence.skipped),
            int(np.count_nonzero(evidence.class_sizes)) * task.has_classes,
            own.estimate if own else None,
            own.low if own else None,
            own.high if own else None,
            own.baseline if own else None,
            own.error if own else None,
            figures.gain,
            figures.next,
            figures.advice,
            _classes(evidence, figures) if task.has_classes else (),
            tuple(sorted([*evidence.conflicts, *evidence.disputes])),
            search=figures.search,
            task=task.name,
            precision=own.precision if own else None,
            recall=own.recall if own else None,
        )

    @property
    def n_blank(self) -> int:
        return self.n_rows - self.n_given - self.n_answers

    def to_dict(self) -> dict[str, Any]:
        """Return the same facts as plain data, ready for JSON."""
        facts = asdict(self)
        del facts["is_learning"]  # only the page learns in the background
        if self.promise is not None:
            del facts["promise"]["is_taught"], facts["promise"]["unit"]  # they word the sentence
        return facts

    def __repr__(self) -> str:
        if self.search is not None:
            return f"{self.search.counts}\n{self.advice}"
        counts = f"{self.n_answers:,} answered, {self.n_checks:,} of them as checks"
        given = f"{self.n_given:,} given and " * bool(self.n_given)
        measured = [UNMEASURED] * bool(self.n_blank)
        if self.accuracy is not None and self.low is not None and self.high is not None:
            own = Estimate(
                self.accuracy, self.low, self.high, None, self.error, self.precision, self.recall
            )
            measured = [describe_score(own, self.baseline or 0, self.task)]
        promised = [] if self.promise is None else [self.promise.sentence]
        return "\n".join(
            [f"Of {self.n_rows:,} rows, {given}{counts}.", *measured, self.advice, *promised]
        )


def _classes(evidence: Evidence, figures: Figures) -> tuple[ClassStatus, ...]:
    columns = {identity(label): k for k, label in enumerate(figures.classes)}

    def status(code: int) -> ClassStatus:
        name, description = evidence.values[code], evidence.classes.get(code, "")
        own = ClassStatus(name, description, int(evidence.class_sizes[code]))
        if (k := columns.get(identity(name))) is None:
            return own
        own = replace(own, n_predicted=figures.n_predicted[k])
        if (finds := figures.finds) is None:
            return own
        counts = np.r_[finds.found[:, k], finds.missed[:, k]].round().astype(int).tolist()
        assert finds.precision is not None
        shares = np.r_[finds.precision[:, k], finds.recall[:, k]].tolist()
        return ClassStatus(name, description, own.n_labeled, own.n_predicted, *counts, *shares)

    return tuple(map(status, evidence.class_codes))
