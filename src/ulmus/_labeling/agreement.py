"""How far the sources of answers agree, and the rows on which people differ."""

from collections import Counter
from dataclasses import asdict, dataclass
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.voices import Person
from ulmus._labeling.guessing import GuessAgreement
from ulmus._labeling.tasks import Task
from ulmus._model.estimate.agreement import Disagreement, cohen, krippendorff
from ulmus._phrases import counted, first_few, percent, quoted
from ulmus._types import Floats

# Krippendorff's own limits for relying on a coding, and for tentative conclusions.
_VERDICTS = {
    0.8: "That is reliable.",
    0.667: "That supports tentative conclusions only. Describe the classes more sharply.",
    -np.inf: "That is too low to rely on. Talk over the conflicts before you go on.",
}
_FEWEST_ROWS = 30  # with fewer, alpha's 90% interval spans all three verdicts
_MOST_NAMED = 5  # classes


@dataclass(frozen=True)
class Pair:
    sources: tuple[Person, Person]
    n_rows: int
    n_agreed: int
    kappa: float | None


@dataclass(frozen=True)
class ClassAgreement:
    name: Label
    n_rows: int  # that somebody gave it
    alpha: float | None
    kappa: float | None


@dataclass(frozen=True)
class Conflict:
    row: int
    answers: dict[Person, Label]


@dataclass(frozen=True, repr=False)
class Agreement:
    """It prints as a few sentences. A measure is None where all answers are the same."""

    people: tuple[Person, ...] = ()
    n_rows: int = 0  # that two or more have answered blind
    agreed: float | None = None  # the share of pairs of answers that are equal
    alpha: float | None = None
    kappa: float | None = None  # of several pairs: their mean, weighted by their rows
    ceiling: float | None = None  # above this accuracy not even a perfect model would measure
    pairs: tuple[Pair, ...] = ()
    classes: tuple[ClassAgreement, ...] = ()
    conflicts: tuple[Conflict, ...] = ()  # that are still to be settled
    guesses: tuple[GuessAgreement, ...] = ()  # each column of them, against the checks

    @classmethod
    def of(cls, task: Task, evidence: Evidence) -> "Agreement":
        conflicts = tuple(
            Conflict(row, {said.entry.source: evidence.values[said.code] for said in own})
            for row, own in sorted(evidence.disputes.items())
        )
        people = _shared_answers(task, evidence)
        compared = [_compare((a, b), people[a], people[b]) for a, b in combinations(people, 2)]
        if not (compared := [(pair, gaps) for pair, gaps in compared if pair.n_rows]):
            return cls(conflicts=conflicts)
        answers = np.array(list(people.values()))
        pairs, alpha = tuple(pair for pair, _ in compared), krippendorff(answers)
        agreed = sum(pair.n_agreed for pair in pairs) / sum(pair.n_rows for pair in pairs)

        def kappa(columns: Any) -> float | None:
            each = [(gaps.measure(columns), pair.n_rows) for pair, gaps in compared]
            known = np.array([own for own in each if own[0] is not None])
            return float(np.average(known[:, 0], weights=known[:, 1])) if len(known) else None

        sizes = (answers > 0).any(axis=0).sum(axis=0).tolist()
        classes = tuple(
            ClassAgreement(name, sizes[k], alpha.measure(k), kappa(k))
            for k, name in enumerate(task.columns(evidence) if task.has_classes else ())
        )
        # If people give a row its classes with chances q, they agree with the chance Σq², and the
        # best guess is right with the chance max q, which lies between that and its root.
        ceiling = agreed**0.5 if task.has_classes else None
        measures, n_rows = (alpha.measure(), kappa(slice(None))), answers.shape[1]
        return cls(tuple(people), n_rows, agreed, *measures, ceiling, pairs, classes, conflicts)

    @property
    def sentences(self) -> list[str]:
        if self.agreed is None:
            return ["No row has blind answers from two people yet."]
        names = first_few(map(name_of, self.people), len(self.people))
        said = [f"On the {counted(self.n_rows, 'row')} that several answered blind ({names})"]
        said[0] += f", they agree in {percent(self.agreed)}." if self.ceiling is not None else ":"
        if self.alpha is not None:
            kappa = "" if self.kappa is None else f", and Cohen's kappa {self.kappa:.2f}"
            verdict = next(words for low, words in _VERDICTS.items() if self.alpha >= low)
            verdict = "These are too few rows to judge." if self.n_rows < _FEWEST_ROWS else verdict
            said += [f"Krippendorff's alpha is {self.alpha:.2f}{kappa}.", verdict]
        measured = [(own.alpha, own) for own in self.classes if own.alpha is not None]
        doubtful = sorted((own for own in measured if own[0] < max(_VERDICTS)), key=itemgetter(0))
        if doubtful and len(measured) > 2 and self.n_rows >= _FEWEST_ROWS:
            each = (f"{quoted(own.name)} ({alpha:.2f})" for alpha, own in doubtful[:_MOST_NAMED])
            said.append(f"Alpha is lowest for {first_few(each, len(doubtful))}.")
        if self.ceiling is not None and 0 < self.agreed < 1:
            said.append(
                "Accuracy is measured against one person's answers, so on such rows even a perfect "
                f"model would show about {percent(self.agreed)} to {percent(self.ceiling)}."
            )
        return said

    def to_dict(self) -> dict[str, Any]:
        """Return the same facts as plain data, ready for JSON."""
        return asdict(self)

    def __repr__(self) -> str:
        unsettled = [f"{counted(len(self.conflicts), 'conflict')} to settle."]
        people = [" ".join(self.sentences)] * bool(self.n_rows or not self.guesses)
        guesses = (own.sentence for own in self.guesses)
        return "\n".join([*guesses, *people, *unsettled * bool(self.conflicts)])


def name_of(person: Person) -> str:
    return "no name" if person is None else person


def _compare(
    people: tuple[Person, Person], one: Floats, other: Floats
) -> tuple[Pair, Disagreement]:
    """A row counts, and agrees, by the columns that both have a word on."""
    is_known, gaps = ~np.isnan(one - other), cohen(one, other)
    is_shared, differs = is_known.any(axis=1), (is_known & (one != other)).any(axis=1)
    return Pair(
        people, int(is_shared.sum()), int(np.sum(is_shared & ~differs)), gaps.measure()
    ), gaps


def _shared_answers(task: Task, evidence: Evidence) -> dict[Person, Floats]:
    """Return each person's (rows, columns), for the rows that several have answered blind."""
    blind = [said for said in evidence.voices.blind.values() if said.code != UNLABELED]
    counts = Counter(said.row for said in blind)
    shared = [said for said in blind if counts[said.row] > 1]
    rows, places = np.unique([said.row for said in shared], return_inverse=True)
    people: dict[Person, Floats] = {}
    for said, place, numbers in zip(shared, places, task.answers(evidence, shared), strict=True):
        if said.entry.source not in people:
            people[said.entry.source] = np.full((len(rows), len(numbers)), np.nan)
        people[said.entry.source][place] = numbers
    return people
