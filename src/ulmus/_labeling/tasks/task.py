"""What a task does: it reads labels, fits and predicts them, and scores the predictions.

The methods that are not abstract suit one class a row.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.labels import UNLABELED, Tally, markers_of, spelled_blanks
from ulmus._data.columns.markers import without_marker
from ulmus._data.columns.values import as_values, find_blanks
from ulmus._data.sources.source import check_lengths
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, pick_next, prepare
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.request import Request
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import ONE_LABEL, as_label, identity
from ulmus._labeling.evidence.voices import Said
from ulmus._labeling.tasks.records import Checked, Doubt, Measure, Prediction
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._types import Bools, Floats, Ints, Values

_MOST_LESSONS = 1500  # behind a pick


class Task(ABC):
    name: ClassVar[str]  # as the parameter ``task`` has it
    estimator: ClassVar[str]
    noun: ClassVar[str]  # for labels that differ
    has_classes: ClassVar[bool]  # or tags: labels that have names, and are right or wrong
    unit: ClassVar[str] = ""  # a sentence on when a row is wrong, unless that is plain

    def given(self, y: Any, n_rows: int, names: Sequence[Label]) -> tuple["Task", Evidence]:
        """Read a caller's y. Also return the task, which may have taken on y's form."""
        values = None if y is None else self._values(y, names)
        if values is not None:
            check_lengths(n_rows, len(values))
            if values.size > len(values):
                raise ValueError(f"y has several columns. Label one at a time. {ONE_LABEL}")
        return self, Evidence.of(None if values is None else values.ravel(), n_rows)

    def told(self, labels: Any, count: int, evidence: Evidence) -> list[Label | None]:
        """Read a caller's answers for ``count`` rows, or one for all of them."""
        is_one = isinstance(labels, str | bytes) or not np.iterable(labels)
        cells: Iterable[Any] = [labels] * count if is_one else labels
        if len(values := list(map(as_label, cells))) != count:
            raise ValueError(f"got {len(values)} labels for {count} rows. Give one for each row.")
        for value in values:
            if value is not None:
                self.check(value)
        return values

    def shown(self, labels: Values) -> Values:
        """Return labels, and None for blanks, as a caller gets them."""
        return labels

    @abstractmethod
    def check(self, label: Label) -> None:
        """Raise ValueError for a label that this task cannot take."""

    def can_learn(self, codes: Ints) -> bool:
        """Whether labels with these codes are enough for a model."""
        return len(np.unique(codes)) > 1

    def can_start(self, evidence: Evidence) -> bool:
        """Whether names or guesses may be enough. If not, fits raise `NothingToLearn` after all."""
        return False

    def prepare(self, pool: Pool) -> None:
        """Do the slow work that needs no label."""
        prepare(pool)

    @abstractmethod
    def lesson(self, evidence: Evidence, rows: Ints, codes: Ints) -> Labels:
        """Return these rows' labels as a fit takes them, and as a model's file keeps them."""

    def narrowed(self, pool: Pool, labels: Labels) -> Labels:
        """Return what a fit to this pool can use of a lesson."""
        return labels

    @abstractmethod
    def glance(self, pool: Pool, evidence: Evidence, rows: Ints) -> Prediction:
        """Predict the pool's rows from these labeled ones, without what needs folds or a search."""

    def pick(
        self, pool: Pool, evidence: Evidence, codes: Ints, taken: Ints, count: int, closed: Ints
    ) -> Ints:
        """Return the rows that would teach most, given each row's code and those ``taken``."""
        return pick_next(pool, taken, count, exclude=closed)

    @abstractmethod
    def fit(self, pool: Pool, labels: Labels, request: Request) -> tuple[Fitted, LeftOut]: ...

    @abstractmethod
    def predict(
        self, fitted: Fitted, labels: Labels, rows: Ints, table: Table, engine: Engine
    ) -> Prediction:
        """Predict the sitting's own ``rows``, in ``table``. The lesson may have their guesses."""

    @abstractmethod
    def labels(self, prediction: Prediction, evidence: Evidence) -> Values:
        """Return predictions as labels like the evidence's own."""

    def codes(self, prediction: Prediction, evidence: Evidence) -> Ints:
        """Return predictions as numbers that equal the evidence's codes where they are right."""
        raise NotImplementedError

    def transduction(self, fitted: Fitted, labels: Labels, prediction: Prediction) -> Values:
        """Return each row's label, or else its prediction, as a model's file keeps them."""
        filled = prediction.best.copy()
        filled[labels.positions] = labels.values
        return filled

    def columns(self, evidence: Evidence) -> list[Label]:
        """Return the names of the things that have a share, or a mean."""
        return [evidence.values[code] for code in evidence.class_codes]

    @abstractmethod
    def numbers(self, evidence: Evidence, codes: Ints) -> Floats:
        """Return labels as (labels, columns): 0 or 1, or the amount. What is unknown is NaN."""

    def answers(self, evidence: Evidence, said: Sequence[Said]) -> Floats:
        """Return single answers in that form."""
        return self.numbers(evidence, np.array([own.code for own in said], np.intp))

    def omitted(self, evidence: Evidence, rows: Ints) -> Bools:
        """Mark, in that form, what these labeled rows were not asked about."""
        return np.zeros((len(rows), len(self.columns(evidence))), bool)

    def speak_for(self, evidence: Evidence, checks: Ints) -> Bools:
        """Mark, in that form, where these checks are a random sample."""
        return ~self.omitted(evidence, checks)

    def expected(self, prediction: Prediction, evidence: Evidence) -> Floats:
        """Return a prediction in that form. A class that it does not know has no chance."""
        assert prediction.probabilities is not None
        places = {identity(name): k for k, name in enumerate(prediction.classes)}
        columns = [places.get(identity(name), -1) for name in self.columns(evidence)]
        return np.pad(prediction.probabilities, ((0, 0), (0, 1)))[:, columns].astype(np.float64)

    @abstractmethod
    def measure(
        self,
        evidence: Evidence,
        fitted: Fitted,
        left_out: LeftOut,
        checked: Checked,
        blank: Prediction,
    ) -> Measure:
        """Say how good a model is on the blank rows. ``blank`` is its word on a sample of them."""

    def doubts(self, evidence: Evidence, fitted: Fitted, left_out: LeftOut, n: int) -> list[Doubt]:
        """Return the labels that the other labels make least likely, the worst first."""
        return []

    def uncovered(self, evidence: Evidence, checks: Ints) -> list[Label]:
        """Return the classes that these checks were not asked about."""
        return []

    def _values(self, y: Any, names: Sequence[Label]) -> Values:
        values = as_values(y)
        if values.dtype.kind in "if" and not find_blanks(values).any() and not (values % 1).any():
            is_mark = -1 in markers_of(Tally.of(values.ravel()), "auto", names)
            return np.where(is_mark & (values == -1), np.array(None), values)
        if values.dtype.kind in "OU":
            for blank in spelled_blanks(
                {own for own in values.flat if isinstance(own, str)}, names
            ):
                values = without_marker(values, blank)
        return values


def some_labeled(codes: Ints) -> Ints:
    """Return labeled rows, few enough for a pick not to wait."""
    rows = np.flatnonzero(codes != UNLABELED)
    return rows[:: len(rows) // _MOST_LESSONS + 1]
