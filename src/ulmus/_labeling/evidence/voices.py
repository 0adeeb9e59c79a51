"""Each person's word on a row. Nobody's answer takes the place of another's, but by settling."""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence.lines import Entry

Person: TypeAlias = str | None  # None has given no name


class Said(NamedTuple):
    row: int
    code: int  # UNLABELED takes a label back
    entry: Entry


@dataclass
class Voices:
    standing: dict[int, tuple[Said, ...]] = field(default_factory=dict)  # by row, earliest first
    # What each person said of a row without knowing another's answer. Agreement rests on these.
    blind: dict[tuple[Person, int], Said] = field(default_factory=dict)
    met: set[tuple[Person, int]] = field(default_factory=set)  # answered or skipped

    def __copy__(self) -> "Voices":
        return Voices(copy(self.standing), copy(self.blind), copy(self.met))

    def of(self, row: int) -> tuple[Said, ...]:
        return self.standing.get(row, ())

    def own(self, person: Person, row: int) -> Said | None:
        return next((said for said in self.of(row) if said.entry.source == person), None)

    def hear(self, said: Said, overruled: Collection[int | None]) -> Said:
        """Return the word that stands for the row now. ``overruled`` are codes that it settles."""
        row, person = said.row, said.entry.source
        others = [v for v in self.of(row) if v.entry.source != person and v.code not in overruled]
        self.standing[row] = (*others, *[said] * (said.code != UNLABELED))
        self.met.add((person, row))
        if not (overruled or said.entry.details.get("seen")):
            self.blind[person, row] = said
        return others[0] if others else said

    def recode(self, change: Callable[[Said], Said]) -> None:
        self.blind = {key: change(said) for key, said in self.blind.items()}
        self.standing = {
            row: tuple(said for said in map(change, own) if said.code != UNLABELED)
            for row, own in self.standing.items()
        }

    def differing(self) -> dict[int, tuple[Said, ...]]:
        return {
            row: own
            for row, own in self.standing.items()
            if len(own) > 1 and len({said.code for said in own}) > 1
        }
