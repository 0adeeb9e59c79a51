"""What the evidence of one moment comes to: the model, its figures, and the filled column."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._data.tables.label_sources import CONFLICT
from ulmus._estimators.access import estimator_of
from ulmus._labeling.evidence import Evidence, Point
from ulmus._labeling.evidence.labels import objects
from ulmus._labeling.goals import Fill, Goal, Moment, Promise
from ulmus._labeling.learner import Model
from ulmus._labeling.status import Figures
from ulmus._labeling.tasks import Prediction
from ulmus._model.estimate.review import Review
from ulmus._model.records.network import Fitted
from ulmus._model.records.semi_details import SemiDetails
from ulmus._model.records.tag_details import TagDetails
from ulmus._types import Bools, Ints, Values

_SILENT = "The classes' names say nothing about these rows. Label a few, or give guesses."


@dataclass(frozen=True, eq=False)
class Result:
    """Every row's label, or None, and where it is from, as ``tables/sources.py`` spells that."""

    labels: Values
    source: Values
    prediction: Prediction | None  # the model's for all rows, filled or not
    promise: Promise | None
    is_unread: Bools | None = None  # the rows for which the prediction means nothing

    @property
    def n_filled(self) -> int:
        return int(np.count_nonzero(self.source == "predicted"))


@dataclass(frozen=True, eq=False)
class Outcome:
    """Everything that is shown or written is read from here, so all of it agrees."""

    moment: Moment
    goal: Goal

    @cached_property
    def fitted(self) -> Fitted | None:
        """The model, with the goal's review."""
        if (model := self.moment.model) is None:
            return None
        fitted = replace(model.fitted, review=self.goal.review(self.moment, model))
        return _without_doubts(fitted, self.moment.evidence)

    @cached_property
    def figures(self) -> Figures:
        evidence, model = self.moment.evidence, self.moment.model
        if not evidence.n_blank:
            return Figures(evidence.revision, "finish", "Every row has a label.")
        if model is None or self.fitted is None:
            return starting_figures(evidence, self.moment.task.noun)
        facts, review = self._facts(self.fitted), self.fitted.review
        assert review is not None
        assert review.progress is not None
        return Figures(
            evidence.revision,
            facts["next"],
            facts["advice"],
            review.checked,
            review.progress.gain,
            model.on_pool.classes,
            self._n_predicted(model),
            review.progress.finds,
        )

    @property
    def guesses(self) -> Prediction | None:
        """For the pool's rows."""
        return self.moment.model.on_pool if self.moment.model else None

    @property
    def doubtful_checks(self) -> list[int]:
        model = self.moment.model
        if model is None or not isinstance(
            details := model.fitted.details, SemiDetails | TagDetails
        ):
            return []
        return [row for row in details.label_issues.tolist() if row in self.moment.evidence.checks]

    @property
    def point(self) -> Point | None:
        """What the store keeps of these figures, for the curve and to steady later advice."""
        own, needs_labels = self.figures.estimate, self.figures.next in ("start", "label")
        review = self.review
        if self.fitted and review and review.progress and review.progress.is_unsettled:
            alone = replace(review, progress=replace(review.progress, is_unsettled=False))
            needs_labels = self._facts(replace(self.fitted, review=alone))["next"] == "label"
        point = Point(len(self.moment.evidence.answered), advice=self.figures.next)
        point = point._replace(needs_labels=needs_labels)
        return point._replace(accuracy=own.estimate, low=own.low, high=own.high) if own else point

    @property
    def can_prepare_finish(self) -> bool:
        """Whether to make a promise's fits in a pause. A long table's would hold up the guesses."""
        moment = self.moment
        is_short = len(moment.learner.positions) == len(moment.evidence.codes)
        is_promising = isinstance(self.goal, Fill) and moment.task.has_classes and is_short
        return is_promising and moment.evidence.n_blank > 0 and moment.model is not None

    def promise(self, goal: Fill) -> Promise | None:
        return self._filled(goal)[1]

    def result(self, goal: Fill) -> Result:
        evidence, model = self.moment.evidence, self.moment.model
        rows, promise = self._filled(goal)
        labels, prediction = evidence.decode(evidence.codes), None
        if model is not None:
            prediction = model.on_all
            labels[rows] = self.moment.task.labels(prediction.take(rows), evidence)
        elif len(evidence.rows):  # all that one can go by
            labels[rows] = objects([evidence.label(evidence.rows[0])])
        source = np.where(evidence.codes != UNLABELED, np.array("given", object), np.array(None))
        source[list(evidence.answered)], source[rows] = "answered", "predicted"
        labels[list(evidence.disputes)], source[list(evidence.disputes)] = None, CONFLICT
        return Result(labels, source, prediction, promise, model.is_unread if model else None)

    def estimator(self) -> Any:
        """Return the model as a scikit-learn estimator, with every row's label."""
        if (model := self.moment.model) is None or self.fitted is None:
            noun = self.moment.task.noun
            is_named = self.moment.task.can_start(self.moment.evidence)
            cure = _SILENT if is_named else "Answer more questions."
            raise ValueError(f"a model needs labels for two {noun}. {cure}")
        filled = self.moment.task.transduction(model.fitted, model.labels, model.on_all)
        return self._estimator(replace(self.fitted, transduction=filled))

    @property
    def review(self) -> Review | None:
        return self.fitted.review if self.fitted else None

    def _filled(self, goal: Fill) -> tuple[Ints, Promise | None]:
        goal.suits(self.moment.task)
        rows, promise = goal.filled(self.moment, self.review)
        if not len(self.moment.evidence.rows) and self.moment.model is None:
            rows = rows[:0]
        return rows, promise and replace(promise, n_filled=len(rows))

    def _estimator(self, fitted: Fitted) -> Any:
        moment = self.moment
        assert moment.model is not None
        options = moment.learner.options
        return estimator_of(moment.task.estimator, options, fitted, moment.model.left_out)

    def _facts(self, fitted: Fitted) -> dict[str, Any]:
        return self._estimator(fitted).summary().to_dict()

    def _n_predicted(self, model: Model) -> list[int]:
        evidence, learner = self.moment.evidence, self.moment.learner
        if not model.on_pool.classes:
            return []
        is_blank = evidence.codes[learner.pool.positions] == UNLABELED
        counts = model.on_pool.take(is_blank & ~learner.is_unread).counts()
        return (
            (counts * evidence.n_blank / max(int(is_blank.sum()), 1)).round().astype(int).tolist()
        )


def starting_figures(evidence: Evidence, noun: str) -> Figures:
    advice = f"Label more rows first: there is nothing to learn from until two {noun} are known."
    return Figures(evidence.revision, "start", advice)


def _without_doubts(fitted: Fitted, evidence: Evidence) -> Fitted:
    """To reconsider only the checks that the model missed would flatter it."""
    if not isinstance(details := fitted.details, SemiDetails | TagDetails):
        return fitted
    is_kept = ~np.isin(details.label_issues, list(evidence.checks.keys() | evidence.confirmed))
    if isinstance(details, SemiDetails):
        details = replace(details, likelier_codes=details.likelier_codes[is_kept])
    return replace(fitted, details=replace(details, label_issues=details.label_issues[is_kept]))
