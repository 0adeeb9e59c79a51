"""What a task is given and returns: predictions, checks, measures and doubts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ulmus._labeling.evidence import Label
from ulmus._labeling.evidence.checks import Checks
from ulmus._model.estimate.estimate import Estimate, Finds
from ulmus._types import Bools, Floats, Ints, Values


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model says of some rows. What a task has no use for is None."""

    best: Values  # places in ``classes``, or amounts
    classes: list[Label] = field(default_factory=list)
    confidence: Floats | None = None
    probabilities: Floats | None = None  # (rows, classes), unless that is too many to keep
    low: Floats | None = None  # of an amount's 90% interval
    high: Floats | None = None
    unknown: Floats | None = None  # the chance of no known class, which is spread over the classes

    @classmethod
    def of_classes(cls, P: Floats, classes: Sequence[Label]) -> "Prediction":
        return cls(P.argmax(axis=1), list(classes), P.max(axis=1), P)

    @classmethod
    def joined(cls, parts: Sequence["Prediction"]) -> "Prediction":
        arrays = [name for name, own in vars(parts[0]).items() if isinstance(own, np.ndarray)]
        whole: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in arrays
        }
        return replace(parts[0], **whole)

    def gives(self, k: int) -> Bools:
        """Mark the rows that get the class at this place."""
        return np.asarray(self.best == k)

    def chances(self, k: int) -> Floats:
        """Return that class's probability, in the rows that get it."""
        assert self.confidence is not None
        return self.confidence

    def counts(self) -> Ints:
        """Return how many rows get each class."""
        return np.bincount(self.best, minlength=len(self.classes))

    def label(self, place: int) -> Label:
        return self.classes[self.best[place]] if self.classes else float(self.best[place])

    def take(self, rows: Any) -> "Prediction":
        own: dict[str, Any] = vars(self)
        return replace(self, **{k: v[rows] for k, v in own.items() if isinstance(v, np.ndarray)})


@dataclass(frozen=True, eq=False)
class Checked:
    """A model's word on the random checks that measure it."""

    checks: Checks
    prediction: Prediction  # of the model, which has seen them
    # By place in ``rows``: the other labeled rows that the model cannot tell from it. A fit leaves
    # equal rows out together, but a blank row with a labeled twin has it easy.
    twins: dict[int, Ints]

    @property
    def rows(self) -> Ints:
        return self.checks.rows


@dataclass(frozen=True, eq=False)
class Measure:
    estimate: Estimate | None  # None without checks
    error: float  # one less the estimate, or else less the model's own opinion
    n_kinds: int  # how many things there are to learn
    finds: Finds | None = None


class Doubt(NamedTuple):
    row: int
    label: Label
    likelier: Label
    probability: float
    is_clear: bool  # whether the model's summary lists it as wrong
    tag: Label | None = None  # that ``likelier`` adds or drops. The probability is then of that.
    is_late: bool = False  # whether the row was labeled before that tag was named
