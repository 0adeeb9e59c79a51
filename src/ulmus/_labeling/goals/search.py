"""How the search for a class stands, in figures and in words."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ulmus._fits.finding.stopping import ENOUGH, breaking_count, draws_needed
from ulmus._labeling.evidence import Label
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.goals.reading import Reading
from ulmus._phrases import counted, quoted

_FEW = 3  # hidden rows: to rule out so few, over half of the unread ones must be drawn


@dataclass(frozen=True)
class Search:
    """If it ``holds``, at least ``min_recall`` of the class is found, with 90% confidence.

    Counts are of records: a row and its duplicates are one.
    """

    label: Label
    min_recall: float
    holds: bool
    n_records: int
    n_duplicates: int  # further rows
    n_read: int  # given labels included
    n_found: int
    n_drawn: int  # of those that were read, at random
    n_found_by_draws: int
    n_breaking: int  # so many hidden records would break the promise
    odds: float  # against that. The promise takes 10.
    n_hidden: int | None  # a guess, and None while it is too early for one
    n_to_read: int  # about, until the promise holds
    undecided: tuple[int, ...] = ()  # skipped rows that alone keep it from holding
    n_picks_left: int = field(default=0, repr=False)  # before the draws, if none is a find

    @classmethod
    def of(cls, reading: Reading, label: Label, min_recall: float) -> "Search":
        n_records, drawn = int(reading.records.is_leader.sum()), reading.drawn
        n_found, n_read = int(reading.is_found.sum()), int(reading.is_read.sum())
        breaking, n_open = breaking_count(n_found, min_recall), int(reading.is_open.sum())
        is_skipped, ratios = reading.is_skipped[drawn], reading.draws.log_ratios(breaking)
        best = float(ratios[: np.append(is_skipped, True).argmax() + 1].max())
        holds = best >= ENOUGH or n_records - n_read < breaking
        undecided = np.flatnonzero(reading.is_skipped) if not n_open else drawn[:0]
        if ratios.max() >= ENOUGH:
            undecided = drawn[np.flatnonzero(is_skipped[: (ratios >= ENOUGH).argmax()])]
        n_picks, hidden = reading.pace.picks_left(n_open, breaking), _hidden(reading, n_open)
        if holds or len(undecided):
            n_to_read = 0 if holds else len(undecided)
        else:
            n_to_read = _to_read(reading, min_recall, n_picks * bool(n_found), hidden)
        return cls(
            label,
            min_recall,
            holds,
            n_records,
            len(reading.is_read) - n_records,
            n_read,
            n_found,
            int((~is_skipped).sum()),
            int(reading.is_found[drawn].sum()),
            breaking,
            math.exp(min(best, 10 * ENOUGH)),
            round(hidden) if holds or (n_found and not reading.pace.is_early) else None,
            n_to_read,
            () if holds else tuple(undecided.tolist()),
            n_picks,
        )

    @property
    def n_unread(self) -> int:
        return self.n_records - self.n_read

    @property
    def share(self) -> str:
        return f"{100 * self.min_recall:g}%"

    @property
    def next(self) -> Literal["start", "label", "check", "finish"]:
        if self.holds:
            return "finish"
        if self.undecided:
            return "label"
        return "start" if not self.n_found else "label" if self.n_picks_left else "check"

    @property
    def counts(self) -> str:
        read = f"Read {self.n_read:,} of {counted(self.n_records, 'record')}"
        repeats = f" (and {counted(self.n_duplicates, 'duplicate')})" * bool(self.n_duplicates)
        return f"{read}{repeats}, and found {self.n_found:,} of {self._name}."

    @property
    def advice(self) -> str:
        if self.holds:
            return f"You can finish: {self._promise}"
        if self.undecided:
            return (
                f"Decide on {counted(len(self.undecided), 'skipped record')}: only that keeps the "
                f"promise of {self.share} from holding. In doubt, answer {self._name}."
            )
        more = f"about {_roughly(self.n_to_read)} more of the {self.n_unread:,} unread records"
        said = f"Read on: a promise of {self.share} takes {more}."
        if self.n_hidden is not None:
            hidden = f"{_roughly(self.n_hidden)} are" if self.n_hidden > 1 else "one is"
            said += f" At a rough guess, {hidden if self.n_hidden else 'none is'} still hidden."
        elif self.n_breaking <= _FEW:
            said += " If the class has only a few dozen records, no sound rule can stop early."
        return said

    @property
    def _promise(self) -> str:
        if not self.n_unread:
            return "every record has been read."
        if not self.n_found:
            return f"with 90% confidence, no record is {self._name}."
        return f"with 90% confidence, at least {self.share} of {self._name} has been found."

    @property
    def _name(self) -> str:
        return quoted(spelling(self.label))


def _hidden(reading: Reading, n_open: int) -> float:
    """Start from the falling rate of finds, which counts as one hit, and heed the draws."""
    guess, draws = min(reading.pace.expected(n_open), n_open), reading.draws
    hits, effort = draws.is_hit.sum(), np.sum(1 / draws.n_unread)
    return float(min(guess * (1 + hits) / (1 + guess * np.expm1(effort)), n_open))


def _to_read(reading: Reading, min_recall: float, n_picks: int, hidden: float) -> int:
    """While the likeliest rows are read, they are taken to bring the hidden ones."""
    n_found, n_open = int(reading.is_found.sum()), int(reading.is_open.sum())
    breaking = breaking_count(n_found + round(hidden) * bool(n_picks), min_recall)
    n_picks = n_picks and reading.pace.picks_left(n_open, breaking)
    ratio = float(reading.draws.log_ratios(breaking)[-1])
    return max(min(n_picks + draws_needed(n_open - n_picks, breaking, ratio), n_open), 1)


def _roughly(count: int) -> str:
    return f"{round(count, min(2 - len(str(count)), 0)):,}"
