"""Cells that do not fit their column, such as "7-8" among numbers. They are read as gaps."""

from ulmus._data.tables.options import Note
from ulmus._phrases import first_few, quoted

_MOST_NAMED = 8


class Strays:
    """The first that was met in each column, for one note on all columns."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[int, str]] = {}
        self._told: set[str] = set()

    def add(self, name: str, number: int, cell: str) -> None:
        self._first[name] = min((number, cell), self._first.get(name, (number, cell)))

    def tell(self, note: Note) -> None:
        """Name the columns that have not been named yet."""
        if new := [name for name in self._first if name not in self._told]:
            places = (
                f"{quoted(self._first[name][1])} in {quoted(name)} (row {self._first[name][0]})"
                for name in new[:_MOST_NAMED]
            )
            note(
                "cells that do not fit their column are read as gaps, such as "
                f"{first_few(places, len(new))}. They stay in the output as they are."
            )
        self._told.update(new)
