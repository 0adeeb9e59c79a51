"""Every row with its label or its guess, to be listed and filtered. Nothing here fits or waits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import identity
from ulmus._labeling.hints import Hints
from ulmus._labeling.result import Result
from ulmus._labeling.tasks import Prediction
from ulmus._types import Bools, Ints


@dataclass(frozen=True, eq=False)
class Guesses:
    """What a model said at some moment, of all rows or of the pool's."""

    prediction: Prediction | None
    places: Ints  # each row's in the prediction, or -1
    is_filled: Bools | None = None  # by the result, if they come from one

    @classmethod
    def of_result(cls, result: Result) -> "Guesses":
        places = np.arange(len(result.labels))
        places[slice(None) if result.is_unread is None else result.is_unread] = -1
        return cls(result.prediction, places, result.source == "predicted")

    @classmethod
    def of_pool(cls, hints: Hints) -> "Guesses":
        places, learner = np.full(len(hints.evidence.codes), -1), hints.learner
        if hints.prediction is not None:
            read = np.flatnonzero(~learner.is_unread)
            places[learner.pool.positions[read]] = read
        return cls(hints.prediction, places)

    def best(self, row: int) -> tuple[Any, float | None]:
        """Return the row's prediction, if it has one, and the probability that it is right."""
        if (own := self.prediction) is None or (place := self.places[row]) < 0:
            return None, None
        return own.label(place), None if own.confidence is None else float(own.confidence[place])

    def ranked(self, row: int) -> list[tuple[Label, float | None]]:
        """Return the row's classes with their probabilities, the likeliest first, or its amount."""
        if (own := self.prediction) is None or (place := self.places[row]) < 0:
            return []
        if own.probabilities is None:
            return [self.best(row)]
        P = own.probabilities[place]
        return [(own.classes[k], float(P[k])) for k in np.argsort(-P, kind="stable")]


class Standing(NamedTuple):
    label: Label | None
    source: str | None  # one of SOURCES, or None for a blank row that no result has judged
    guess: Label | None = None
    confidence: float | None = None
    person: str | None = None


@dataclass(frozen=True, eq=False)
class Listing:
    """The labels are those of now, and the guesses may be older. An open check shows none."""

    evidence: Evidence
    guesses: Guesses

    def standing(self, row: int) -> Standing:
        evidence, is_filled = self.evidence, self.guesses.is_filled
        if (label := evidence.label(row)) is not None:
            said = evidence.answered.get(row)
            return Standing(label, evidence.source(row), person=said.entry.source if said else None)
        source = None if is_filled is None else "predicted" if is_filled[row] else "blank"
        guess, share = self.guesses.best(row)
        named = guess if isinstance(guess, tuple) else [guess]
        is_gone = share is not None and None in map(evidence.find, named)
        if row in evidence.checks or is_gone:
            return Standing(None, source)
        return Standing(None, source, guess, share)

    def people(self) -> list[str | None]:
        """Return those whose answers stand. None has given no name."""
        return list(dict.fromkeys(said.entry.source for said in self.evidence.answered.values()))

    def rows(
        self, source: str | None = None, label: Label | None = None, person: str | None = None
    ) -> Ints:
        """Return the rows that meet all conditions. The person "" is the one without a name.

        Answers come latest first, and a class's labeled rows before its guessed ones.
        """
        evidence = self.evidence
        is_kept = np.ones(len(evidence.codes), bool) if source is None else SOURCES[source](self)
        if label is not None:
            is_kept = is_kept & self._with(label)
        if source == "answered" or person is not None:
            said = reversed(evidence.answered.values())
            own = [each.row for each in said if person in (None, each.entry.source or "")]
            return np.array(own, np.intp)[is_kept[own]]
        if label is None:
            return np.flatnonzero(is_kept)
        return np.r_[
            np.flatnonzero(is_kept & ~self._is_blank), np.flatnonzero(is_kept & self._is_blank)
        ]

    @cached_property
    def _is_blank(self) -> Bools:
        return self.evidence.codes == UNLABELED

    @property
    def _is_filled(self) -> Bools:
        is_filled = self.guesses.is_filled
        return self.guesses.places >= 0 if is_filled is None else is_filled

    def _with(self, label: Label) -> Bools:
        """Mark the rows that are labeled so, or else guessed to be."""
        evidence, own, places = self.evidence, self.guesses.prediction, self.guesses.places
        is_so = np.isin(evidence.codes, evidence.holding(label))
        names = [] if own is None else list(map(identity, own.classes))
        if own is not None and identity(label) in names:
            is_guessed = self._is_blank & (places >= 0) & ~self._among(evidence.checks)
            is_so[is_guessed] = own.gives(names.index(identity(label)))[places[is_guessed]]
        return is_so

    def _among(self, rows: Iterable[int]) -> Bools:
        is_among = np.zeros(len(self.evidence.codes), bool)
        is_among[list(rows)] = True
        return is_among


# A skipped row is also predicted or blank.
SOURCES: dict[str, Callable[[Listing], Bools]] = {
    "given": lambda own: ~own._is_blank & ~own._among(own.evidence.answered),
    "answered": lambda own: own._among(own.evidence.answered),
    "skipped": lambda own: own._among(own.evidence.skipped),
    "predicted": lambda own: own._is_blank & own._is_filled,
    "blank": lambda own: own._is_blank & ~own._is_filled,
}
