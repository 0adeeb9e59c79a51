"""Telling the user of the rows that were set aside, each counted and quoted."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import Enum

from ulmus._data.tables.grid import Cells
from ulmus._data.tables.options import Note
from ulmus._phrases import counted, first_few, quoted
from ulmus._types import Ints

MOST_QUOTED = 20  # of one kind


class Kind(Enum):
    BLANK = "set aside {count} with no cell filled: {rows}. To keep such rows, use --all-rows."
    REMARK = (
        "set aside {count} whose cells do not fit the columns: {rows}. "
        "If that is data, correct it or use --all-rows."
    )
    SUMMARY = (
        "set aside {count} of totals or statistics of the rows above: {rows}. "
        "If that is data, use --all-rows."
    )
    SECOND_TABLE = (
        "set aside {count} of another table below the first: {rows}. "
        "If that is data, use --all-rows."
    )
    DOUBTFUL = (
        "read {count} as data, for want of proof against it: {rows}. "
        "If that is a heading, a note or a total, delete it."
    )


def quoted_row(number: int, cells: Iterable[str | None]) -> str:
    text = ", ".join(cell.strip() for cell in cells if cell and cell.strip())
    return f"row {number} ({quoted(text)})" if text else f"row {number}"


def about_rows(template: str, quotes: list[str], count: int) -> str:
    """Fill in a note's {count} and {rows}."""
    return template.format(count=counted(count, "row"), rows=first_few(quotes[:MOST_QUOTED], count))


class RowNotes:
    """Gathers the rows of all parts of a file, for one note of each kind."""

    def __init__(self) -> None:
        self._counts, self._quotes = Counter[Kind](), defaultdict[Kind, list[str]](list)

    def add(self, kind: Kind, cells: Cells, rows: Ints, first_row: int) -> None:
        self._counts[kind] += len(rows)
        for row in rows[: MOST_QUOTED - len(self._quotes[kind])]:
            texts = (column[row].as_py() for column in cells.columns)
            self._quotes[kind].append(quoted_row(cells.row_numbers(first_row)[row], texts))

    def tell(self, note: Note) -> None:
        for kind in (kind for kind in Kind if self._counts[kind]):
            note(about_rows(kind.value, self._quotes[kind], self._counts[kind]))
