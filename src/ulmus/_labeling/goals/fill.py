"""The goal of filling a column: all of it, or as much as a promise about the error reaches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, cycle
from typing import ClassVar

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._data.sources.sampling import draw_positions
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.checks import Checks
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.goals.filling import Filling, Plan
from ulmus._labeling.goals.lots import ONE_IN, common_checks, outside_lot, run_of_checks
from ulmus._labeling.goals.moment import Moment
from ulmus._labeling.goals.promise import LOOKS, Ranked
from ulmus._labeling.goals.terms import Promise, check_max_error
from ulmus._labeling.learner import Learner, Model
from ulmus._labeling.tasks import Checked, Measure, Prediction, Task
from ulmus._labeling.tasks.classes import NO_CLASS
from ulmus._model.estimate.estimate import Progress
from ulmus._model.estimate.review import Review
from ulmus._types import Ints

# Twice the labels remove this share of the error at first, and half of it once each class has so
# many. benchmarks/labeling.py refits both.
GAIN_AT_FIRST, LABELS_TO_HALVE = 0.4, 10
_UNSEEN_ERRORS = 2  # so many may not have shown among few labels
_SETTLING = 10  # answers for which no fit must have wanted labels, before the advice moves on
_PICKS_A_CHECK = ONE_IN - 1
_FRESH_ROWS = 8_000
_SMALL = 0.01  # an error below this is no measure of another


@dataclass(frozen=True)
class Fill:
    max_error: float | None = None  # None fills every row
    plan: Plan | None = None  # for a run of checks alone

    most_stale_answers: ClassVar[int] = 10  # the whole fit keeps the guesses waiting

    def suits(self, task: Task) -> None:
        if self.max_error is not None:
            check_max_error(self.max_error, task)

    def prepare(self, learner: Learner, task: Task) -> None:
        learner.prepare(task)

    def turns(self, sample: Sample, evidence: Evidence, asked: Sequence[int]) -> Iterator[bool]:
        since = evidence.since_check
        for row in asked:
            since = 0 if row in evidence.checks else since + 1
        usual = [False] * _PICKS_A_CHECK + [True]
        return chain(usual[min(since, _PICKS_A_CHECK) :], cycle(usual))

    def again(self, sample: Sample, evidence: Evidence) -> list[int]:
        return []

    def glance(self, moment: Moment) -> Prediction | None:
        return moment.learner.glance(moment.task, moment.evidence)

    def pick(self, moment: Moment, pending: Sequence[int], count: int) -> list[int]:
        """Return the rows that would teach most, as if the ``pending`` ones were labeled.

        The checks' labels play no part. If they did, picks would keep away from the checks, which
        would then be harder than the other rows for any model that leaves them out.
        """
        evidence, lessons = moment.evidence, moment.evidence.lessons()
        taken = np.union1d(np.flatnonzero(lessons != UNLABELED), np.array(pending, np.intp))
        closed = np.array(sorted(evidence.skipped | evidence.checks.keys()), np.intp)
        pool = moment.learner.pool
        if (name := evidence.person) is not None:
            others = outside_lot(pool, moment.sample, name, np.union1d(taken, closed), count)
            closed = np.append(closed, others)
        with moment.learner.working():
            return moment.task.pick(pool, evidence, lessons, taken, count, closed).tolist()

    def checks(self, sample: Sample, evidence: Evidence, count: int, taken: set[int]) -> list[int]:
        return common_checks(sample, evidence, count, taken)

    def run(self, sample: Sample, evidence: Evidence, count: int) -> list[int]:
        return run_of_checks(sample, evidence, count)

    def review(self, moment: Moment, model: Model) -> Review:
        """Return the model's review, with what the checks say and how far the labeling is."""
        evidence, review = moment.evidence, model.fitted.review
        assert review is not None
        if not evidence.n_blank:
            return review
        checks = Checks.of(moment.sample, evidence)
        measure = _measure(moment, model, checks)
        n_answers, n_labels = len(evidence.answered), max(len(evidence.rows), 1)
        earlier = [point for point in moment.history if point.n_answers < n_answers]
        share = GAIN_AT_FIRST / (1 + n_labels / (LABELS_TO_HALVE * measure.n_kinds))
        progress = Progress(
            evidence.n_blank,
            len(checks.rows),
            (measure.error + _UNSEEN_ERRORS / n_labels)
            * share
            * float(np.log2(1 + min(evidence.n_blank / n_labels, 1))),
            measure.finds,
            _checks_for_promise(moment),
            moment.n_void,
            earlier_advice=earlier[-1].advice if earlier else None,
            is_unsettled=any(
                p.needs_labels for p in earlier if n_answers - p.n_answers < _SETTLING
            ),
        )
        own = measure.estimate
        baseline = review.baseline if own is None or own.baseline is None else own.baseline
        return replace(review, checked=own, baseline=baseline, progress=progress)

    def filled(self, moment: Moment, review: Review | None) -> tuple[Ints, Promise | None]:
        """Return the blank rows that take the model's prediction, and what is promised of them."""
        if self.max_error is None:
            rows = np.flatnonzero(moment.evidence.codes == UNLABELED)
            return rows[~np.isin(rows, _unread(moment))], None
        filling = _filling(moment, review)
        promise = filling.promise(self.max_error)
        at_risk = _classes_at_risk(moment, review, self.max_error * promise.n_filled)
        task, checks = moment.task, np.array(list(moment.evidence.checks), np.intp)
        late = tuple(map(str, task.uncovered(moment.evidence, checks)))
        promise = replace(promise, at_risk=at_risk, unit=task.unit, uncovered=late)
        return filling.rows(self.max_error), promise

    def needs_plan(self, sample: Sample, evidence: Evidence) -> bool:
        if self.max_error is None or self.plan is None:
            return self.max_error is not None
        n_met = sum(map(bool, evidence.checks.values()))
        is_stale = self.plan.n_lessons != evidence.n_lessons
        is_stale |= len(self.plan.order) != len(sample.order)
        return is_stale or max(LOOKS) > n_met >= self.plan.look

    def planned(self, moment: Moment, review: Review | None, count: int) -> "Fill":
        """Return the goal with a plan for ``count`` further checks, or more."""
        assert self.max_error is not None
        return replace(self, plan=_filling(moment, review).plan(self.max_error, count))


def _filling(moment: Moment, review: Review | None) -> Filling:
    if "filling" not in moment.kept:
        factor, model, evidence = 1.0, moment.model, moment.evidence
        if review and review.checked and model and model.on_all.confidence is not None:
            doubt = 1 - model.on_all.confidence[evidence.codes == UNLABELED].mean()
            factor = float((1 - review.checked.estimate + _SMALL) / (doubt + _SMALL))
        rank = partial(_rank, moment)
        moment.kept["filling"] = Filling(moment.sample, evidence, rank, factor, _unread(moment))
    return moment.kept["filling"]


def _unread(moment: Moment) -> Ints:
    return np.arange(0) if moment.model is None else np.flatnonzero(moment.model.is_unread)


def _measure(moment: Moment, model: Model, checks: Checks) -> Measure:
    """A shortcut cannot leave a label out, so checks could count its misses but not its hits.

    They judge the rest of the model. Its loss comes in through the blank rows' confidence.
    """
    evidence, learner = moment.evidence, moment.learner
    twins = learner.twins(checks.rows, evidence.rows)
    checked = Checked(checks, model.without_shortcut().on(checks.rows), twins)
    sample = learner.pool.positions
    if model.shortcut is not None:  # which is surer of the rows that it was fitted to
        sample = draw_positions(
            len(evidence.codes), _FRESH_ROWS, learner.pool.geometry.rng("fresh")
        )
    rows = sample[evidence.codes[sample] == UNLABELED]
    # A long table may have so few blank rows that the sample has none.
    blank = model.on(rows if len(rows) else np.flatnonzero(evidence.codes == UNLABELED))
    measure = moment.task.measure(evidence, model.fitted, model.left_out, checked, blank)
    if model.shortcut is None or measure.estimate is None:
        return measure
    return replace(measure, estimate=measure.estimate.allowing(model.shortcut.loss))


def _checks_for_promise(moment: Moment) -> int:
    if len(moment.sample.order) <= min(LOOKS) or not moment.task.has_classes:
        return 0
    return max(min(LOOKS) - sum(map(bool, moment.evidence.checks.values())), 0)


def _rank(moment: Moment, codes: Ints) -> Ranked:
    """Fit to each row's code, and return every row's class."""
    if (model := moment.learner.model(moment.task, moment.evidence, codes)) is None:
        used = codes[codes != UNLABELED][:1]
        only = used[0] if len(used) else NO_CLASS
        return Ranked(np.full(len(codes), only), np.full(len(codes), len(used) / 2))
    assert model.on_all.confidence is not None
    return Ranked(moment.task.codes(model.on_all, moment.evidence), model.on_all.confidence)


def _classes_at_risk(moment: Moment, review: Review | None, n_wrong: float) -> tuple[str, ...]:
    """Name the rare classes that have no more rows than a promise lets be wrong."""
    finds = review and review.progress and review.progress.finds
    if not finds or moment.model is None or not n_wrong:
        return ()
    names = moment.model.on_pool.classes
    rare = np.flatnonzero(finds.is_rare & (finds.sizes <= n_wrong))
    return tuple(str(names[k]) for k in rare[np.argsort(-finds.sizes[rare])])
