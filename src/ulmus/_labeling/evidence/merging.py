"""Adding to a log what another copy of it, or another person's, has and it lacks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ulmus._labeling.evidence.evidence import Evidence
from ulmus._labeling.evidence.labels import Label
from ulmus._labeling.evidence.lines import Entry, Line
from ulmus._labeling.evidence.samples import Sample

_BOOKKEEPING = ("undo", "sample", "order")  # they name steps and layouts of their own store


@dataclass(frozen=True, eq=False)
class Log:
    """The lines whose rows are in today's table, with positions for ids. A lost check has None."""

    entries: list[Entry]
    steps: set[int]  # that are not undone
    sample: Sample
    evidence: Evidence

    @property
    def standing(self) -> list[Entry]:
        seed, own = self.sample.seed, (e for e in self.entries if e.step in self.steps)
        return [entry for entry in own if entry.action != "check" or entry.value == seed]

    def undone_in(self, other: "Log") -> set[int]:
        """Return the steps that stand here, and were taken back there."""
        marks = {_mark(entry) for entry in other.entries if entry.step not in other.steps}
        marks -= set(map(_mark, other.standing))
        return {entry.step for entry in self.standing if _mark(entry) in marks}

    def lacks(self, other: "Log", name: str | None) -> Iterator[list[Line]]:
        """Yield the other's further steps. If both have gone on, its unnamed person is ``name``."""
        ours, theirs = (set(map(_mark, log.entries)) for log in (self, other))
        if all(_mark(e) in theirs for e in self.standing if e.action == "answer"):
            name = None
        new = (e for e in other.standing if e.action not in _BOOKKEEPING and _mark(e) not in ours)
        named_at = self._named_in(other.evidence)
        for step, entries in groupby(new, key=lambda entry: entry.step):
            unasked = [self.evidence.values[tag] for tag, at in named_at.items() if at > step]
            yield [_brought(entry, name, unasked) for entry in entries]

    def _named_in(self, other: Evidence) -> dict[int, float]:
        """Return, for each of our tags, the other log's step that first named it."""
        steps, ours = dict.fromkeys(self.evidence.class_codes, math.inf), self.evidence.spellings
        for name, theirs in other.spellings.items():
            if (code := ours.get(name)) in steps:
                steps[code] = min(steps[code], other.named_at.get(theirs, math.inf))
        return steps


def _brought(entry: Entry, name: str | None, unasked: list[Label]) -> Line:
    details = {"merged": entry.source, **entry.details}
    if unasked and entry.action == "answer" and isinstance(entry.value, list):
        details["unasked"] = [*details.get("unasked", ()), *unasked]
    if "aimed" in details:
        details["aimed"] = 0  # the line's own step
    return entry.line._replace(details=details, source=entry.source or name)


def _mark(entry: Entry) -> tuple[Any, ...]:
    """What makes two lines the same in two copies of a store."""
    value = None if entry.action == "check" else repr(entry.value)
    return entry.action, entry.row, value, entry.time, entry.details.get("merged", entry.source)
