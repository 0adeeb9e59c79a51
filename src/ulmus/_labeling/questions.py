"""The rows to ask about next: picks, with checks mixed in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ulmus._labeling.evidence import Evidence

_FORGOTTEN = 10  # answers


class Question(NamedTuple):
    row: int
    is_check: bool


@dataclass
class Queue:
    pending: list[int] = field(default_factory=list)  # asked again until they are answered
    picks: list[int] = field(default_factory=list)
    picked_at: int = -1  # the revision
    n_taken: int = 0  # picks handed out since
    again: dict[int, int | None] = field(default_factory=dict)  # checks, by the step of their label

    def still_open(self, evidence: Evidence) -> list[int]:
        def is_due(row: int) -> bool:
            said = evidence.voices.own(evidence.person, row)
            return evidence.awaits(row) or (
                said is not None and self.again.get(row) == said.entry.step
            )

        self.pending = list(filter(is_due, dict.fromkeys(self.pending)))
        return self.pending

    def ask_again(self, evidence: Evidence, checks: list[int]) -> None:
        """Queue one of these checks, once it is no longer fresh in the mind. Each comes once."""
        own = [
            row for row, said in evidence.answered.items() if said.entry.source == evidence.person
        ]
        old = set(own[:-_FORGOTTEN]) - self.again.keys()
        if self.pending and not self.again.keys() & set(self.pending):
            for row in [row for row in checks if row in old and row not in evidence.first_said][:1]:
                self.again[row] = evidence.answered[row].entry.step
                self.pending.append(row)

    def drop_second_asking(self, rows: list[int]) -> None:
        self.again |= dict.fromkeys(self.again.keys() & set(rows))

    def extend(
        self,
        evidence: Evidence,
        n: int,
        turns: Iterator[bool],
        next_checks: Callable[[int, set[int]], list[int]],
    ) -> tuple[list[int], list[int]]:
        """Return at least n rows, if there are as many, and the new checks among them.

        Where no pick is ready, a check takes its place: those need no model.
        """
        rows = list(self.still_open(evidence))
        taken, drawn = set(rows), []
        checks = next_checks(2 * max(n - len(rows), 0), set(rows))
        picks = (row for row in self.picks if evidence.is_open(row) and row not in evidence.checks)
        free_picks = (row for row in picks if row not in taken)
        free_checks = (row for row in checks if row not in taken)
        while len(rows) < n:
            if next(turns) or (new := next(free_picks, None)) is None:
                if (new := next(free_checks, None)) is None:
                    break
                drawn.append(new)
            rows.append(new)
            taken.add(new)
        self.n_taken += len(rows) - len(self.pending) - len(drawn)
        return rows, drawn
