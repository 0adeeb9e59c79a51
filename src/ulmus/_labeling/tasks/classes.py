"""The task of giving each row one class."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.targets import ClassTargets
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, doubt_of_guesses, pick_next
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.request import NothingToLearn, Request
from ulmus._fits.reference.assessment import tested_share
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import objects, spelling
from ulmus._labeling.tasks.class_lesson import ClassLesson
from ulmus._labeling.tasks.records import Checked, Doubt, Measure, Prediction
from ulmus._labeling.tasks.task import Task, some_labeled
from ulmus._model.estimate.checked import Judged, finds_of, of_classes, unseen_share
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.kinds import lowered
from ulmus._model.records.network import Fitted
from ulmus._phrases import quoted
from ulmus._types import Floats, Ints, Values

NO_CLASS = UNLABELED - 1  # the code of a class that the evidence no longer has


class Classes(Task):
    name, estimator = "classification", "SemiSupervisedELMClassifier"
    noun, has_classes = "classes", True

    def check(self, label: Label) -> None:
        if isinstance(label, tuple):
            raise ValueError(f'{quoted(spelling(label))} is a list of tags. Use the task "tags".')

    def can_start(self, evidence: Evidence) -> bool:
        return bool(evidence.classes) and len(evidence.class_codes) > 1

    def spell(self, evidence: Evidence, codes: Ints) -> Values:
        """Labels must be of one type: text, unless all are whole numbers or booleans."""
        used, places = np.unique(codes, return_inverse=True)
        names = evidence.decode(used)
        kinds = set(map(type, names))
        if kinds == {bool}:
            return names.astype(bool)[places]
        if kinds <= {int, float} and all(float(x).is_integer() and abs(x) < 2**53 for x in names):
            return names.astype(np.int64)[places]
        return objects(map(spelling, names))[places]

    def lesson(self, evidence: Evidence, rows: Ints, codes: Ints) -> ClassLesson:
        """A class that only other rows have is left out, so that no frozen model hears of them."""
        used = np.union1d(codes, np.array(list(evidence.classes), np.intp))
        names = self.spell(evidence, used)
        used, names = used[order := np.argsort(names)], names[order]
        places = np.full(len(evidence.values) + 1, UNLABELED, np.int32)
        places[used] = np.arange(len(used))
        return ClassLesson(
            rows,
            names[places[codes]],
            names,
            tuple(evidence.classes.get(code, "") for code in used.tolist()),
            np.isin(used, list(evidence.classes)),
            None if evidence.guessed is None else places[evidence.guessed.codes],
        )

    def narrowed(self, pool: Pool, labels: Labels) -> ClassLesson:
        assert isinstance(labels, ClassLesson)
        return labels.heard(pool)

    def glance(self, pool: Pool, evidence: Evidence, rows: Ints) -> Prediction:
        own = self.lesson(evidence, rows, evidence.codes[rows]).heard(pool).glance(pool)
        names = evidence.decode(_codes(own.classes, evidence))
        return replace(own, classes=names.tolist())

    def pick(
        self, pool: Pool, evidence: Evidence, codes: Ints, taken: Ints, count: int, closed: Ints
    ) -> Ints:
        """Beside guesses, the rows on which those are likely wrong come first."""
        doubt = None
        if evidence.guesses is not None and self.can_start(evidence):
            rows = some_labeled(codes)
            with suppress(NothingToLearn):
                lesson = self.lesson(evidence, rows, codes[rows]).heard(pool)
                P = lesson.glance(pool).probabilities
                assert P is not None
                assert lesson.guesses is not None
                doubt = doubt_of_guesses(P, lesson.guesses[pool.positions])
        return pick_next(pool, taken, count, codes=codes[taken], exclude=closed, doubt=doubt)

    def fit(self, pool: Pool, labels: Labels, request: Request) -> tuple[Fitted, LeftOut]:
        assert isinstance(labels, ClassLesson)
        return labels.fit(pool, request)

    def predict(
        self, fitted: Fitted, labels: Labels, rows: Ints, table: Table, engine: Engine
    ) -> Prediction:
        assert isinstance(labels, ClassLesson)
        guesses = None if labels.guesses is None else labels.guesses[rows]
        assert isinstance(fitted.targets, ClassTargets)
        P, unknown = fitted.among_classes(table, engine, guesses)
        own = Prediction.of_classes(lowered(P, unknown), fitted.targets.classes.values.tolist())
        return replace(own, unknown=unknown)

    def labels(self, prediction: Prediction, evidence: Evidence) -> Values:
        return evidence.decode(self.codes(prediction, evidence).clip(UNLABELED))

    def codes(self, prediction: Prediction, evidence: Evidence) -> Ints:
        return _codes(prediction.classes, evidence)[prediction.best]

    def transduction(self, fitted: Fitted, labels: Labels, prediction: Prediction) -> Values:
        assert isinstance(fitted.targets, ClassTargets)
        classes = fitted.targets.classes
        codes = Labels(labels.positions, classes.codes(labels.values))
        return (
            super().transduction(fitted, codes, prediction).astype(np.min_scalar_type(len(classes)))
        )

    def numbers(self, evidence: Evidence, codes: Ints) -> Floats:
        return np.where(codes[:, None] == UNLABELED, np.nan, codes[:, None] == evidence.class_codes)

    def measure(
        self,
        evidence: Evidence,
        fitted: Fitted,
        left_out: LeftOut,
        checked: Checked,
        blank: Prediction,
    ) -> Measure:
        assert blank.probabilities is not None
        assert left_out.rows is not None
        assert left_out.probabilities is not None
        column_of = np.full(len(evidence.values), -1)
        column_of[_codes(blank.classes, evidence)] = np.arange(len(blank.classes))
        truth, P = column_of[evidence.first_codes], left_out.probabilities
        own = truth[left_out.rows]
        others = Judged(own, P, P.argmax(axis=1) == own).take(~np.isin(left_out.rows, checked.rows))
        checks, sizes = _judge(checked, left_out, truth, evidence), evidence.sizes.copy()
        sizes[list(evidence.classes)] *= 2  # one label of a named class tells of no further ones
        assert blank.unknown is not None
        unknown = float(blank.unknown.mean())  # by which the probabilities are lower already
        unseen = max(unseen_share(sizes) - unknown, 0.0)
        wrong = left_out.rows[P.argmax(axis=1) != own]
        is_started = fitted.guesses is not None or int(np.count_nonzero(sizes)) < len(blank.classes)
        estimate = of_classes(
            checks,
            blank.probabilities,
            unseen=unseen,
            unknown=unknown,
            n_unknown=checked.checks.n_unknown,
            aside=checked.checks.aside(wrong),
            is_modest=is_started and tested_share(evidence.codes[evidence.rows]) < 1,
        )
        opinion = (1 - unseen) * float(blank.probabilities.max(axis=1).mean())
        error = 1 - (opinion if estimate is None else estimate.estimate)
        finds = finds_of(checks, others, blank.probabilities, evidence.n_blank, error)
        return Measure(estimate, error, len(blank.classes), finds)

    def doubts(self, evidence: Evidence, fitted: Fitted, left_out: LeftOut, n: int) -> list[Doubt]:
        assert isinstance(fitted.targets, ClassTargets)
        rows, P = left_out.rows, left_out.probabilities
        assert rows is not None
        assert P is not None
        codes = [evidence.find(label) for label in fitted.targets.classes.values.tolist()]
        is_own = np.equal(np.array(codes), evidence.codes[rows][:, None]).astype(bool)
        likelier = np.where(is_own, -1, P).argmax(axis=1)
        is_clear = np.isin(rows, fitted.details.label_issues)
        is_open = is_own.any(axis=1) & (P.argmax(axis=1) == likelier)
        is_open &= ~np.isin(rows, [*evidence.checks, *evidence.confirmed, *evidence.disputes])
        worst = np.lexsort(((P * is_own).sum(axis=1), ~is_clear))
        return [
            Doubt(row, evidence.values[evidence.codes[row]], evidence.values[code], share, clear)
            for j in worst[is_open[worst]][:n]
            for row, share, clear in [(int(rows[j]), float(P[j, likelier[j]]), bool(is_clear[j]))]
            if (code := codes[likelier[j]]) is not None
        ]


CLASSES = Classes()


def _codes(classes: list[Label], evidence: Evidence) -> Ints:
    codes = map(evidence.find, classes)
    return np.array([NO_CLASS if code is None else code for code in codes], np.intp)


def _judge(checked: Checked, left_out: LeftOut, truth: Ints, evidence: Evidence) -> Judged:
    """A check is right if the model gets it without its label, and the model as it is too."""
    assert checked.prediction.probabilities is not None
    assert left_out.rows is not None
    assert left_out.probabilities is not None
    P, own = checked.prediction.probabilities.astype(np.float64), truth[checked.rows]
    _, here, there = np.intersect1d(checked.rows, left_out.rows, return_indices=True)
    is_twin = np.isin(here, list(checked.twins))
    P[here[~is_twin]] = left_out.probabilities[there[~is_twin]]
    # Without a class's only label, the class would be unknown, unless the fit has judged that.
    alone = np.setdiff1d(np.flatnonzero(evidence.sizes[evidence.codes[checked.rows]] == 1), here)
    P[alone] += 1e-12
    P[alone, own[alone]] = 0
    P /= P.sum(axis=1, keepdims=True)
    said = P.argmax(axis=1)
    for k, twins in checked.twins.items():
        said[k] = np.bincount(truth[twins]).argmax()
    return Judged(own, P, (said == own) & (checked.prediction.best == own))
