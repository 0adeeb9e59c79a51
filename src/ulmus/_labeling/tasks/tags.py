"""The task of giving each row any number of tags. A label is a tuple of them, perhaps empty."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.tag_targets import TagTargets, tag_sets
from ulmus._elm.moments import Engine
from ulmus._elm.readout.calibration import Calibration
from ulmus._fits.few_labels import Pool, pick_next
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.request import NothingToLearn, Request
from ulmus._fits.tags import TagLabels, basis_of, fit_tags, glance_at_tags
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import as_tags, identity, objects
from ulmus._labeling.evidence.tags import members, sampled_tags, tag_matrix
from ulmus._labeling.evidence.voices import Said
from ulmus._labeling.tasks.records import Checked, Doubt, Measure, Prediction
from ulmus._labeling.tasks.tag_arguments import given_tags, told_tags
from ulmus._labeling.tasks.tag_guesses import guess_matrix
from ulmus._labeling.tasks.task import Task, some_labeled
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.estimate.tags import Tagged, finds_of_tags, label_chances, of_tags
from ulmus._model.records.network import Fitted
from ulmus._model.records.tag_details import tagged_by
from ulmus._phrases import quoted
from ulmus._types import Bools, Floats, Ints, Values

_MOST_UNASKED = 0.1  # of the checks, for a tag that a promise covers


class TagPrediction(Prediction):
    """``best`` is (rows, tags), and ``confidence`` the probability that all of a row are right."""

    @classmethod
    def of(cls, own: Tagged, tags: Sequence[Label]) -> "TagPrediction":
        return cls(own.has, list(tags), own.confidence, own.probabilities)

    def gives(self, k: int) -> Bools:
        return self.best[:, k]

    def chances(self, k: int) -> Floats:
        return super().chances(k) if self.probabilities is None else self.probabilities[:, k]

    def counts(self) -> Ints:
        return self.best.sum(axis=0)

    def label(self, place: int) -> Label:
        return as_tags(self.classes[k] for k in np.flatnonzero(self.best[place]))


@dataclass(frozen=True)
class Tags(Task):
    form: TagTargets = TagTargets.named((), are_lists=True)  # noqa: RUF009  in which a model answers

    name, estimator = "tags", "SemiSupervisedELMClassifier"
    has_classes = True
    noun, unit = "sets of tags", "A row is wrong if any of its tags is."

    def given(self, y: Any, n_rows: int, names: Sequence[Label]) -> tuple[Task, Evidence]:
        form, evidence = given_tags(y, n_rows, names, None if self == TAGS else self.form)
        return (self if self != TAGS or form is None else Tags(form)), evidence

    def told(self, labels: Any, count: int, evidence: Evidence) -> list[Label | None]:
        return told_tags(labels, count, self.columns(evidence))

    def check(self, label: Label) -> None:
        if not isinstance(label, tuple):
            raise ValueError(f"{quoted(label)} is one class, and these labels are lists of tags.")

    def can_start(self, evidence: Evidence) -> bool:
        return bool(evidence.classes)

    def prepare(self, pool: Pool) -> None:
        basis_of(pool)

    def matrix(self, evidence: Evidence, rows: Ints, tags: Sequence[Label]) -> Floats:
        """Return these rows' labels as (rows, tags) of 0 and 1, with NaN for what is unknown."""
        codes = [evidence.find_former(tag) for tag in tags]
        known = [k for k, code in enumerate(codes) if code is not None]
        Y = np.full((len(rows), len(tags)), np.nan, np.float32)
        own = rows[is_labeled := evidence.codes[rows] != UNLABELED]
        columns = [code for code in codes if code is not None]
        Y[np.ix_(is_labeled, known)] = tag_matrix(evidence, own, evidence.first_codes[own], columns)
        return Y

    def lesson(self, evidence: Evidence, rows: Ints, codes: Ints) -> TagLabels:
        """A tag that only other rows have is left out, so that it tells no frozen model of them."""
        used = {tag for code in np.unique(codes).tolist() for tag in evidence.members(code)}
        tags = sorted(used | evidence.classes.keys())
        names = [evidence.values[tag] for tag in tags]
        words = tuple(evidence.classes.get(tag, "") for tag in tags)
        Y = tag_matrix(evidence, rows, codes, tags)
        return TagLabels(rows, Y, self.form.renamed(names), words, guess_matrix(evidence, tags))

    def glance(self, pool: Pool, evidence: Evidence, rows: Ints) -> Prediction:
        labels = self.lesson(evidence, rows, evidence.codes[rows])
        return TagPrediction.of(glance_at_tags(pool, labels), labels.targets.names)

    def pick(
        self, pool: Pool, evidence: Evidence, codes: Ints, taken: Ints, count: int, closed: Ints
    ) -> Ints:
        rows, doubt = some_labeled(codes), None
        with suppress(NothingToLearn):
            P = glance_at_tags(pool, self.lesson(evidence, rows, codes[rows])).probabilities
            doubt = (P * (1 - P)).sum(axis=1)
        return pick_next(pool, taken, count, exclude=closed, doubt=doubt)

    def fit(self, pool: Pool, labels: Labels, request: Request) -> tuple[Fitted, LeftOut]:
        assert isinstance(labels, TagLabels)
        return fit_tags(pool, labels, request)

    def predict(
        self, fitted: Fitted, labels: Labels, rows: Ints, table: Table, engine: Engine
    ) -> Prediction:
        assert isinstance(labels, TagLabels)
        guesses = None if labels.guesses is None else labels.guesses[rows]
        assert isinstance(fitted.targets, TagTargets)
        own = tagged_by(fitted, fitted.network.outputs(table, engine), guesses)
        return TagPrediction.of(own, fitted.targets.names)

    def labels(self, prediction: Prediction, evidence: Evidence) -> Values:
        sets, places = self._sets(prediction, evidence)
        return objects(sets)[places]

    def codes(self, prediction: Prediction, evidence: Evidence) -> Ints:
        """A set that no row has gets a negative code of its own."""
        sets, places = self._sets(prediction, evidence)
        codes = [(evidence.find(own), -2 - abs(hash(identity(own))) // 2) for own in sets]
        each = np.array([spare if code is None else code for code, spare in codes], np.int64)
        return each[places]

    def shown(self, labels: Values) -> Values:
        return objects(None if own is None else list(own) for own in labels)

    def transduction(self, fitted: Fitted, labels: Labels, prediction: Prediction) -> Values:
        has = prediction.best.copy()
        has[labels.positions] = np.where(
            np.isnan(labels.values), has[labels.positions], labels.values
        )
        return has

    def numbers(self, evidence: Evidence, codes: Ints) -> Floats:
        """Codes do not tell which tags are unknown for a row. See `matrix` for that."""
        Y, is_labeled = np.full((len(codes), len(evidence.class_codes)), np.nan), codes != UNLABELED
        Y[is_labeled] = members(evidence, codes[is_labeled], evidence.class_codes)
        return Y

    def answers(self, evidence: Evidence, said: Sequence[Said]) -> Floats:
        Y = super().answers(evidence, said)
        return np.where(evidence.unasked(said, evidence.class_codes) & (Y == 0), np.nan, Y)

    def omitted(self, evidence: Evidence, rows: Ints) -> Bools:
        return np.isnan(tag_matrix(evidence, rows, evidence.codes[rows], evidence.class_codes))

    def speak_for(self, evidence: Evidence, checks: Ints) -> Bools:
        return sampled_tags(evidence, checks, evidence.class_codes)

    def measure(
        self,
        evidence: Evidence,
        fitted: Fitted,
        left_out: LeftOut,
        checked: Checked,
        blank: Prediction,
    ) -> Measure:
        assert left_out.rows is not None
        assert left_out.probabilities is not None
        P, has, calibration = left_out.probabilities, left_out.predicted, fitted.uncertainty
        assert isinstance(calibration, Calibration)
        truth = self.matrix(evidence, left_out.rows, blank.classes)
        labeled = Tagged(has, P, calibration.confidence(P, has), truth)
        checks = _tagged(checked.prediction, self.matrix(evidence, checked.rows, blank.classes))
        _, here, there = np.intersect1d(checked.rows, left_out.rows, return_indices=True)
        # Without its own label, a row with an equal twin would leave the model as it is.
        codes = evidence.codes
        is_alone = ~np.isin(
            here, [k for k, own in checked.twins.items() if codes[checked.rows[k]] in codes[own]]
        )
        checks.put(here[is_alone], labeled.take(there[is_alone]))
        rest, others = _tagged(blank), labeled.take(~np.isin(left_out.rows, checked.rows))
        aside = checked.checks.aside(left_out.rows[~labeled.is_right])
        estimate = of_tags(checks, rest, n_unknown=checked.checks.n_unknown, aside=aside)
        error = 1 - (float(rest.confidence.mean()) if estimate is None else estimate.estimate)
        finds = finds_of_tags(checks, others, rest, evidence.n_blank)
        return Measure(estimate, error, len(blank.classes), finds)

    def uncovered(self, evidence: Evidence, checks: Ints) -> list[Label]:
        tags = self.columns(evidence)
        answered = checks[evidence.codes[checks] != UNLABELED]
        n_unasked = np.isnan(self.matrix(evidence, answered, tags)).sum(axis=0)
        return [
            tag for tag, n in zip(tags, n_unasked, strict=True) if n > _MOST_UNASKED * len(answered)
        ]

    def doubts(self, evidence: Evidence, fitted: Fitted, left_out: LeftOut, n: int) -> list[Doubt]:
        """First come the rows that likely have a tag which was added after they were answered."""
        rows, P, targets = left_out.rows, left_out.probabilities, fitted.targets
        assert rows is not None
        assert P is not None
        assert isinstance(targets, TagTargets)
        Y, has = self.matrix(evidence, rows, targets.names), left_out.predicted
        is_gone = np.array([evidence.find(tag) is None for tag in targets.names])
        late = np.where(np.isnan(Y) & has & ~is_gone, P, 0)
        chances = label_chances(Tagged(has, P, P[:, 0], np.where(is_gone, np.nan, Y)))
        chances[np.isin(rows, [*evidence.checks, *evidence.confirmed, *evidence.disputes])] = 1
        urgency = np.where(late.any(axis=1), -late.max(axis=1), chances.min(axis=1))
        urgency[evidence.codes[rows] == UNLABELED] = 1

        def doubt(j: int) -> Doubt:
            row, is_late = int(rows[j]), bool(late[j].any())
            k = int(late[j].argmax() if is_late else chances[j].argmin())
            own, code = evidence.members(evidence.codes[row]), evidence.find(targets.names[k])
            likelier = as_tags(evidence.values[tag] for tag in {*own} ^ {code or 0})
            share = P[j, k] if has[j, k] else 1 - P[j, k]
            is_clear = row in fitted.details.label_issues
            label = evidence.values[evidence.codes[row]]
            return Doubt(row, label, likelier, float(share), is_clear, targets.names[k], is_late)

        return [doubt(j) for j in np.argsort(urgency, kind="stable")[:n] if urgency[j] < 0.5]

    def _sets(self, prediction: Prediction, evidence: Evidence) -> tuple[list[Label], Ints]:
        """Return the distinct sets, in the tags' present names, and each row's place."""
        sets, places = tag_sets(
            prediction.best, list(map(evidence.find_former, prediction.classes))
        )
        names = evidence.values
        return [as_tags(names[tag] for tag in own if tag is not None) for own in sets], places


TAGS = Tags()


def _tagged(own: Prediction, truth: Floats | None = None) -> Tagged:
    assert own.probabilities is not None
    assert own.confidence is not None
    return Tagged(own.best.copy(), own.probabilities.copy(), own.confidence.copy(), truth)
