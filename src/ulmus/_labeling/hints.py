"""What a page shows beside the rows: guesses, similar rows, and labels that look wrong."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import identity
from ulmus._labeling.learner import Learner
from ulmus._labeling.result import Outcome
from ulmus._labeling.tasks import Prediction
from ulmus._model.records.semi_details import SemiDetails

_GUESSES, _SIMILAR = 9, 3


class Guess(NamedTuple):
    labels: list[tuple[Label, float]]  # with their probabilities, the likeliest first
    amount: float | None
    similar: list[tuple[int, Label]]  # labeled rows, of the likeliest class


class Doubt(NamedTuple):
    row: int
    label: Label
    likelier: Label
    probability: float


@dataclass(frozen=True, eq=False)
class Hints:
    """The latest prediction for the pool's rows, beside the evidence as it is now.

    Nothing here fits or waits. An open check gets no hint, so as not to sway its answer.
    """

    learner: Learner
    evidence: Evidence
    revision: int  # of the evidence that the prediction is from
    prediction: Prediction | None
    outcome: Outcome | None

    @property
    def is_current(self) -> bool:
        return self.revision == self.evidence.revision

    def guess(self, row: int) -> Guess | None:
        evidence, pool, own = self.evidence, self.learner.pool, self.prediction
        (place,) = pool.places(np.array([row]))
        is_hidden = row in evidence.checks and evidence.codes[row] == UNLABELED
        if own is None or place < 0 or is_hidden or self.learner.is_unread[place]:
            return None
        ranked, others = [], evidence.codes[pool.positions]
        if own.probabilities is not None:
            P = own.probabilities[place]
            ranked = [
                (evidence.values[code], float(P[j]))
                for j in np.argsort(-P, kind="stable")[:_GUESSES]
                if (code := evidence.find(own.classes[j])) is not None  # unless renamed since
            ]
            if not ranked:
                return None
        is_like = others == evidence.find(ranked[0][0]) if ranked else others >= 0
        is_like[place] = False
        near = self.learner.nearest(place, np.flatnonzero(is_like), _SIMILAR)
        similar = [(other, evidence.values[evidence.codes[other]]) for other in near.tolist()]
        return Guess(ranked, None if ranked else float(own.best[place]), similar)

    def predicted_as(
        self, label: Label, n: int = 24, *, surest: bool = True
    ) -> list[tuple[int, float]]:
        """Return blank rows that are predicted as a class, with its probability."""
        own, positions = self.prediction, self.learner.pool.positions
        names = [] if own is None else list(map(identity, own.classes))
        if own is None or own.confidence is None or identity(label) not in names:
            return []
        is_shown = (self.evidence.codes[positions] == UNLABELED) & ~self.learner.is_unread
        is_shown &= own.best == names.index(identity(label))
        places = np.flatnonzero(is_shown & ~np.isin(positions, list(self.evidence.checks)))
        chances = own.confidence[places]
        shown = np.argsort(-chances if surest else chances, kind="stable")[:n]
        return list(zip(positions[places[shown]].tolist(), chances[shown].tolist(), strict=True))

    def doubts(self, n: int = 20) -> list[Doubt]:
        """Return the labels that the model's summary lists as wrong, the worst first."""
        fitted, evidence = self.outcome and self.outcome.fitted, self.evidence
        model = self.outcome and self.outcome.moment.model
        if not (fitted and model and isinstance(details := fitted.details, SemiDetails)):
            return []
        left_out, doubts = model.left_out, []
        assert left_out.rows is not None
        assert left_out.probabilities is not None
        for row, k in zip(details.label_issues.tolist(), details.likelier_codes, strict=True):
            label, code = evidence.label(row), evidence.find(model.on_pool.classes[k])
            if label is None or code in (None, evidence.codes[row]) or row in evidence.confirmed:
                continue
            probability = float(left_out.probabilities[left_out.rows == row, k].max(initial=0))
            doubts.append(Doubt(row, label, evidence.values[code or 0], probability))
        return doubts[:n]
