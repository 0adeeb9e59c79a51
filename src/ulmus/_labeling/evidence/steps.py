"""A step: the lines that were written together, and that one undo takes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ulmus._labeling.evidence.lines import Entry

_UNDOABLE = ("answer", "skip", "rename", "remove", "class")


@dataclass(frozen=True)
class Step:
    entries: list[Entry]  # their rows are positions

    @property
    def what(self) -> str:
        return self.entries[-1].action

    @property
    def rows(self) -> list[int]:
        return [entry.row for entry in self.entries if entry.row is not None]


def last_step(
    log: Sequence[Entry], placed: Callable[[Entry], Entry | None], person: str | None
) -> Step | None:
    """Return a person's latest step that stands. ``placed`` gives None if a line's row is gone."""
    undone, found = set(), list[Entry]()
    for entry in reversed(log):
        if found and entry.step != found[0].step:
            break
        if entry.action == "undo":
            undone.add(entry.value)
        elif entry.source != person:
            continue
        elif entry.action in _UNDOABLE and entry.step not in undone and (own := placed(entry)):
            found.append(own)
    return Step(found[::-1]) if found else None
