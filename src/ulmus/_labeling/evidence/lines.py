"""The lines of the log. docs/answers-file.md lists the actions, with their values and details."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

# How a row came before a person: asked by the model, drawn at random, shown among its like, listed
# as doubtful, among all rows or as a conflict, which the answer settles, or of their own choosing.
Chosen: TypeAlias = Literal["pick", "check", "review", "doubt", "list", "conflict", "own"]


class Line(NamedTuple):
    """A line to write. ``row`` is a position in the table, until the journal makes it an id."""

    action: str
    row: int | None = None
    value: Any = None
    details: Mapping[str, Any] = {}
    source: str | None = None  # the person, if they gave a name
    time: str | None = None  # in UTC, as ISO 8601
    chosen: str | None = None


class Entry(NamedTuple):
    """A line as the store has it."""

    id: int
    step: int  # shared by the lines that were written, and are undone, together
    action: str
    row: int | None
    value: Any
    details: Mapping[str, Any]
    source: str | None
    time: str | None
    chosen: str | None

    @property
    def line(self) -> Line:
        return Line(*self[2:])
