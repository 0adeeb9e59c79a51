"""What a task does: it reads labels, fits and predicts them, and scores the predictions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from ulmus._data.columns import Table
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.request import Request
from ulmus._labeling.evidence import Evidence, Label
from ulmus._model.estimate.estimate import Estimate, Finds
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._types import Floats, Ints, Values


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model says of some rows. What a task has no use for is None."""

    best: Values  # places in ``classes``, or amounts
    classes: list[Label] = field(default_factory=list)
    confidence: Floats | None = None
    probabilities: Floats | None = None  # (rows, classes), unless that is too many to keep
    low: Floats | None = None  # of an amount's 90% interval
    high: Floats | None = None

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

    def take(self, rows: Any) -> "Prediction":
        own: dict[str, Any] = vars(self)
        return replace(self, **{k: v[rows] for k, v in own.items() if isinstance(v, np.ndarray)})


@dataclass(frozen=True, eq=False)
class Checked:
    """The random checks that measure a model."""

    rows: Ints  # those that have an answer
    n_unknown: int  # skipped, passed over, taken back or lost
    among: Ints  # other labeled rows within their sample
    beyond: Ints  # and outside it
    n_outside: int
    prediction: Prediction  # of the model, which has seen them
    # By place in ``rows``: the other labeled rows that the model cannot tell from it. A fit leaves
    # equal rows out together, but a blank row with a labeled twin has it easy.
    twins: dict[int, Ints]


@dataclass(frozen=True, eq=False)
class Measure:
    estimate: Estimate | None  # None without checks
    error: float  # one less the estimate, or else less the model's own opinion
    n_kinds: int  # how many things there are to learn
    finds: Finds | None = None


class Task(ABC):
    name: ClassVar[str]  # as the parameter ``task`` has it
    estimator: ClassVar[str]
    noun: ClassVar[str]  # for labels that differ
    has_classes: ClassVar[bool]

    @abstractmethod
    def check(self, label: Label) -> None:
        """Raise ValueError for a label that this task cannot take."""

    @abstractmethod
    def can_learn(self, codes: Ints) -> bool:
        """Whether labels with these codes are enough for a model."""

    @abstractmethod
    def spell(self, evidence: Evidence, codes: Ints) -> Values:
        """Return labels as a fit takes them, and as a model's file keeps them."""

    @abstractmethod
    def glance(self, pool: Pool, evidence: Evidence, rows: Ints) -> Prediction:
        """Predict the pool's rows from these labeled ones, without what needs folds or a search."""

    @abstractmethod
    def fit(self, pool: Pool, labels: Labels, request: Request) -> tuple[Fitted, LeftOut]: ...

    @abstractmethod
    def predict(self, fitted: Fitted, table: Table, engine: Engine) -> Prediction: ...

    @abstractmethod
    def labels(self, prediction: Prediction, evidence: Evidence) -> Values:
        """Return predictions as labels like the evidence's own."""

    @abstractmethod
    def columns(self, evidence: Evidence) -> list[Label]:
        """Return the names of the things that have a share, or a mean."""

    @abstractmethod
    def numbers(self, evidence: Evidence, codes: Ints) -> Floats:
        """Return labels as (labels, columns): 0 or 1, or the amount. What is unknown is NaN."""

    @abstractmethod
    def measure(
        self, evidence: Evidence, left_out: LeftOut, checked: Checked, blank: Prediction
    ) -> Measure:
        """Say how good a model is on the blank rows. ``blank`` is its word on a sample of them."""
