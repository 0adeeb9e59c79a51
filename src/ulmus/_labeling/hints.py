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
    is_clear: bool  # whether the model's summary lists it as wrong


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
        is_blind = evidence.codes[row] == UNLABELED or evidence.awaits(row)
        is_hidden = row in evidence.checks and is_blind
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
        """Return the labels that the other labels make least likely, the worst first.

        Checks are asked again instead, blind, and their first answers go on measuring the model.
        """
        evidence, model = self.evidence, self.outcome.moment.model if self.outcome else None
        if model is None or not isinstance(details := model.fitted.details, SemiDetails):
            return []
        rows, P, classes = model.left_out.rows, model.left_out.probabilities, model.on_pool.classes
        assert rows is not None
        assert P is not None
        codes = [evidence.find(label) for label in classes]
        is_own = np.equal(np.array(codes), evidence.codes[rows][:, None]).astype(bool)
        likelier, is_clear = (
            np.where(is_own, -1, P).argmax(axis=1),
            np.isin(rows, details.label_issues),
        )
        is_open = is_own.any(axis=1) & (P.argmax(axis=1) == likelier)
        is_open &= ~np.isin(rows, [*evidence.checks, *evidence.confirmed, *evidence.disputes])
        worst = np.lexsort(((P * is_own).sum(axis=1), ~is_clear))
        return [
            Doubt(row, evidence.values[evidence.codes[row]], evidence.values[code], share, clear)
            for j in worst[is_open[worst]][:n]
            for row, share, clear in [(int(rows[j]), float(P[j, likelier[j]]), bool(is_clear[j]))]
            if (code := codes[likelier[j]]) is not None
        ]
