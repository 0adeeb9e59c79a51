"""The pieces of a surveyed file, and the ways to read them again: whole, in part, or ahead."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns import ColumnType
from ulmus._data.columns.cells import as_text
from ulmus._data.tables.grid import Cells, Part, pick_rows
from ulmus._data.tables.opening import blaming
from ulmus._data.tables.strays import Strays
from ulmus._phrases import quoted
from ulmus._progress import task
from ulmus._threads import Item, Result, running_ahead
from ulmus._types import Ints

_MOST_READERS = 4  # each holds a part in memory, and more would only wait for their consumer


@dataclass(frozen=True, eq=False)
class FileRows:
    """Rows in memory, of which those at ``data`` are examples; others are blank or remarks."""

    file: str
    cells: Cells
    first_row: int
    data: Ints
    start: int  # the position of the first example in the whole table
    strays: Strays

    def __len__(self) -> int:
        return len(self.data)

    @property
    def numbers(self) -> Ints:
        """The examples' row numbers, as a spreadsheet shows them."""
        return self.cells.row_numbers(self.first_row)[self.data]

    def place(self, at: int, name: str) -> str:
        """Say where an example's cell is."""
        return f"{self.file}, row {self.numbers[at]}, column {quoted(name)}"

    def found_strays(self, column: ColumnType, strays: Ints) -> None:
        cell = as_text(self.column(column.position).take(strays[:1]))[0].as_py()
        self.strays.add(column.name, int(self.numbers[strays[0]]), cell)

    def column(self, position: int) -> pa.Array:
        return self.examples_of(self.cells.columns[position])

    def examples_of(self, column: pa.Array) -> pa.Array:
        """The examples' entries, of a column that has one for every row."""
        return column if self._are_all_in_order else column.take(self.data)

    @cached_property
    def _are_all_in_order(self) -> bool:
        return np.array_equal(self.data, np.arange(len(self.cells)))

    def only(self, positions: Ints) -> "FileRows":
        """These rows with only some of their examples, counted from the first."""
        return replace(self, data=self.data[positions])


@dataclass(frozen=True, eq=False)
class Piece:
    """A part of the file, with what the survey found out about it."""

    file: str
    part: Part
    first_row: int
    skipped: Ints
    start: int
    n_rows: int
    strays: Strays
    target: tuple[int, pa.RunEndEncodedArray] | None = None  # its position, and its cells

    def read(self) -> FileRows:
        with blaming(self.file):
            return self._rows(self.part.read(self.first_row))

    def read_column(self, position: int) -> FileRows:
        """Return rows in which only this column is sure to be filled in."""
        if self.target is None or self.target[0] != position:
            return self.read()
        column = pc.run_end_decode(self.target[1])
        return self._rows(Cells([pa.nulls(len(column))] * position + [column]))

    def pick(self, positions: Ints) -> FileRows:
        """Return the examples at these increasing positions, perhaps without the other rows."""
        n_all = self.n_rows + len(self.skipped)
        places = np.delete(np.arange(n_all), self.skipped)[positions]
        with blaming(self.file):
            cells = pick_rows(self.part, places, n_all) if len(places) else None
        if cells is None:
            return self.read().only(positions)
        cells, data = replace(cells, numbers=self.first_row + places), np.arange(len(places))
        return FileRows(self.file, cells, self.first_row, data, self.start, self.strays)

    def _rows(self, cells: Cells) -> FileRows:
        data = np.delete(np.arange(len(cells)), self.skipped)
        return FileRows(self.file, cells, self.first_row, data, self.start, self.strays)


def reading_ahead(
    read: Callable[[Item], Result], items: Sequence[Item], n_threads: int, doing: str
) -> Generator[Result, None, None]:
    """Yield ``read(item)`` in order. While the caller works on one, the next few are read."""
    n_readers = min(n_threads, len(items), _MOST_READERS)
    with task(doing, len(items)) as advance:
        for result in (
            running_ahead(read, items, n_readers, n_readers) if n_readers > 1 else map(read, items)
        ):
            yield result
            advance(1)
