"""What a page shows beside the rows: guesses, similar rows, and labels that look wrong."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import identity
from ulmus._labeling.learner import Learner
from ulmus._labeling.result import Outcome
from ulmus._labeling.tasks import Doubt, Prediction

_GUESSES, _SIMILAR = 9, 3


class Guess(NamedTuple):
    labels: list[tuple[Label, float]]  # with their probabilities, the likeliest first
    amount: float | None
    similar: list[tuple[int, Label]]  # labeled rows, of the likeliest class
    label: Label | None = None  # the prediction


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
        is_like = np.isin(others, evidence.holding(ranked[0][0])) if ranked else others >= 0
        is_like[place] = False
        near = self.learner.nearest(place, np.flatnonzero(is_like), _SIMILAR)
        similar = [(other, evidence.values[evidence.codes[other]]) for other in near.tolist()]
        return Guess(ranked, None if ranked else float(own.best[place]), similar, own.label(place))

    def predicted_as(
        self, label: Label, n: int = 24, *, surest: bool = True
    ) -> list[tuple[int, float]]:
        """Return blank rows that are predicted as a class, with its probability."""
        own, positions = self.prediction, self.learner.pool.positions
        names = [] if own is None else list(map(identity, own.classes))
        if own is None or own.confidence is None or identity(label) not in names:
            return []
        is_shown = (self.evidence.codes[positions] == UNLABELED) & ~self.learner.is_unread
        is_shown &= own.gives(k := names.index(identity(label)))
        places = np.flatnonzero(is_shown & ~np.isin(positions, list(self.evidence.checks)))
        chances = own.chances(k)[places]
        shown = np.argsort(-chances if surest else chances, kind="stable")[:n]
        return list(zip(positions[places[shown]].tolist(), chances[shown].tolist(), strict=True))

    def doubts(self, n: int = 20) -> list[Doubt]:
        """Return the labels that the other labels make least likely, the worst first.

        Checks are asked again instead, blind, and their first answers go on measuring the model.
        """
        if self.outcome is None or (model := self.outcome.moment.model) is None:
            return []
        return model.task.doubts(self.evidence, model.fitted, model.left_out, n)
