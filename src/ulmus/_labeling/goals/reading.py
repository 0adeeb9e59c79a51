"""What has been read of a table's records, and which of them were drawn at random.

Draws go down the sample's order. Every record that they pass before it has an answer is a draw,
however it came to be read. So no choice of a person's can keep a record out of them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._fits.finding.pace import Pace
from ulmus._fits.finding.stopping import Draws
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.samples import Sample
from ulmus._types import Bools, Ints

_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Records:
    """A record is a row with its duplicates. One of them, its leader, is asked about."""

    sample: Sample
    leaders: Ints  # each row's

    @classmethod
    def of(cls, sample: Sample, first: Ints) -> "Records":
        """Leaders go by their cells, so that sorting the table changes none."""
        rows = np.lexsort((sample.rows.sums, first))
        return cls(sample, rows[np.searchsorted(first[rows], first)])

    @cached_property
    def is_leader(self) -> Bools:
        return self.leaders == np.arange(len(self.leaders))

    @cached_property
    def is_given(self) -> Bools:
        return self.any(~self.sample.is_drawn_from)

    @cached_property
    def order(self) -> Ints:
        order = self.sample.order
        return order[(self.is_leader & ~self.is_given)[order]]

    def any(self, rows: Bools | list[int]) -> Bools:
        """Mark the leaders of these rows."""
        is_marked = np.zeros(len(self.leaders), bool)
        is_marked[self.leaders[rows]] = True
        return is_marked


@dataclass(frozen=True, eq=False)
class Reading:
    """Its arrays are by row, and mark only leaders."""

    records: Records
    evidence: Evidence
    code: int | None  # of the class to find

    @property
    def description(self) -> str:
        return "" if self.code is None else self.evidence.classes.get(self.code, "")

    @cached_property
    def is_read(self) -> Bools:
        return self.records.any(self.evidence.codes != UNLABELED)

    @cached_property
    def is_found(self) -> Bools:
        """Where people differ, one yes is enough."""
        if self.code is None:
            return self.records.any([])
        voices = (said for own in self.evidence.disputes.values() for said in own)
        disputed = self.records.any([said.row for said in voices if said.code == self.code])
        return self.records.any(self.evidence.codes == self.code) | disputed

    @cached_property
    def is_guessed(self) -> Bools:
        """Whether any column of guesses names the class."""
        if self.code is None or (guessed := self.evidence.guessed) is None:
            return self.records.any([])
        return self.records.any((guessed.codes == self.code).any(axis=1))

    @cached_property
    def is_skipped(self) -> Bools:
        return self.records.any(list(self.evidence.skipped)) & ~self.is_read

    @cached_property
    def is_open(self) -> Bools:
        return self.records.is_leader & ~self.is_read & ~self.is_skipped

    @cached_property
    def drawn(self) -> Ints:
        """The draws in their order, up to the first that still waits for the person."""
        order = self.records.order
        rows = order[self._is_draw]
        return rows[: np.append(self.is_open[rows], True).argmax()]

    @cached_property
    def draws(self) -> Draws:
        """A skipped draw stands here as a miss, so nothing from it on is evidence yet."""
        order, sample = self.records.order, self.records.sample
        times = np.where(self._is_draw, 2 * np.arange(len(order)) + 1, 2 * self._passed)
        by_time = np.argsort(np.where(self.is_read[order] | self._is_draw, times, _NEVER))
        places = np.flatnonzero(self._is_draw[by_time])[: len(self.drawn)]
        is_found = self.is_found[order[by_time]]
        n_later = np.cumsum(is_found[::-1].astype(np.intp))[::-1]
        n_unread = len(order) + sample.n_left - places
        return Draws(n_unread, n_later[places], is_found[places], sample.n_lost)

    @cached_property
    def answered(self) -> Ints:
        """The records that a person has answered, in that order."""
        rows = self.records.order[self.is_read[self.records.order]]
        return rows[np.argsort(self._first_words[0][rows], kind="stable")]

    @cached_property
    def pace(self) -> Pace:
        is_pick = ~self.records.any(self.records.order[self._is_draw].tolist())[self.answered]
        return Pace(
            int(is_pick.sum()), np.cumsum(is_pick.astype(np.intp))[self.is_found[self.answered]]
        )

    @cached_property
    def _first_words(self) -> tuple[Ints, Ints]:
        """The place in the log of each read record's first answer, and its step."""
        told = [(said.row, said.entry.step) for said in self.evidence.told]
        rows, steps = np.array(told, np.int64).reshape(-1, 2).T
        places = np.full(len(self.is_read), len(told))
        np.minimum.at(places, self.records.leaders[rows], np.arange(len(told)))
        return places, np.where(self.is_read, np.append(steps, _NEVER)[places], _NEVER)

    @cached_property
    def _drawn_at(self) -> Ints:
        """Along the order, the step at which each record was drawn."""
        steps, drawn = np.full(len(self.is_read), _NEVER), self.evidence.drawn_at
        steps[list(drawn)] = list(drawn.values())
        return steps[self.records.order]

    @cached_property
    def _passed(self) -> Ints:
        """Along the order, how far the draws had come when each record was first answered."""
        passed_at = np.minimum.accumulate(self._drawn_at[::-1])[::-1]
        return np.searchsorted(passed_at, self._first_words[1][self.records.order])

    @cached_property
    def _is_draw(self) -> Bools:
        return (np.arange(len(self._passed)) < self._passed) | (self._drawn_at < _NEVER)
