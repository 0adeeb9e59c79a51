"""Rows that are broken: cut short, too long, or swallowed by a stray quote."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools, is_text
from ulmus._data.columns.quantities import are_quantities
from ulmus._data.tables.grid import Cells, Grid, text_bytes
from ulmus._data.tables.layout.contents import are_filled
from ulmus._data.tables.layout.remarks import HABIT
from ulmus._data.tables.options import MAX_CELL_BYTES, Note
from ulmus._phrases import quoted
from ulmus._types import Ints

_MOST_TRIED = 50  # cells of several lines, in each column of a part


class Damage:
    """Checks the rows of data in each part of a file. ``numbers`` are those of all its rows."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._short: list[int] = []  # the first rows that lack their last cell
        self._doubt: str | None = None

    def check(self, cells: Cells, data: Ints, numbers: Ints) -> None:
        for j, column in enumerate(cells.columns):
            if is_text(column) and column.nbytes > MAX_CELL_BYTES:
                self._check_sizes(pc.binary_length(column).fill_null(0).to_numpy(), numbers, j)
        if self._grid.format != "text":
            return
        line_break = self._grid.dialect.newline[-1].encode()
        for j, column in enumerate(cells.columns):
            if self._grid.width > 1 and line_break in text_bytes(column):
                self._check_quotes(cells, numbers, j)
        n_absent = sum(as_bools(column.is_null())[data] for column in cells.columns[-2:])
        for row in data[n_absent == 2][:1]:
            raise self._too_short(numbers[row], sum(c[row].is_valid for c in cells.columns))
        self._short += numbers[data[n_absent == 1][:HABIT]].tolist()

    def finish(self, note: Note) -> None:
        """A lone short row is damage; many are a habit of leaving off a blank last cell."""
        if 0 < len(self._short) < HABIT:
            raise self._too_short(self._short[0], self._grid.width - 1)
        if self._short:
            note(
                f"rows that end one cell early, as row {self._short[0]}, have a blank last column."
            )
        if self._doubt:
            note(self._doubt)

    def _check_sizes(self, sizes: Ints, numbers: Ints, j: int) -> None:
        for row in np.flatnonzero(sizes > MAX_CELL_BYTES)[:1]:
            raise ValueError(
                f"{self._place(numbers[row], j)}: the cell has {sizes[row]:,} bytes, and the "
                f"limit is {MAX_CELL_BYTES:,}. Shorten it."
            )

    def _check_quotes(self, cells: Cells, numbers: Ints, j: int) -> None:
        """Two stray quotes make one cell of all between them, whose lines look like rows."""
        column, dialect = cells.columns[j], self._grid.dialect
        n_breaks = pc.count_substring(column, dialect.newline[-1]).fill_null(0).to_numpy()
        n_marks = pc.count_substring(column, dialect.separator).fill_null(0).to_numpy()
        most = n_breaks * (self._grid.width - 1)
        is_even = (n_marks > 0) & (n_marks <= most) & (n_marks >= most - n_breaks)
        for row in np.flatnonzero(is_even)[:_MOST_TRIED]:
            whole = dialect.separator.join(c[row].as_py() or "" for c in cells.columns)
            lines = [line.split(dialect.separator) for line in re.split(r"\r\n?|\n", whole)]
            if (n_like := _count_like_rows(lines, cells, j, dialect.separator)) < 2:
                continue
            doubt = (
                f"{self._place(numbers[row], j)}: the quote before {quoted(lines[0][j][:30])} "
                f"makes one cell of {len(lines)} lines, which look like rows. If they are, delete "
                'the quote, or put quotes around its cell and double it ("").'
            )
            if n_like > 2:
                raise ValueError(doubt)
            self._doubt = self._doubt or doubt

    def _too_short(self, number: int, n_cells: int) -> ValueError:
        return ValueError(
            f"{self._place(number, n_cells)}: the row ends after {n_cells} of its "
            f"{self._grid.width} cells. Complete it (cells may be blank), or delete it."
        )

    def _place(self, number: int, j: int) -> str:
        return f"{self._grid.name}, row {number}, column {quoted(self._grid.names[j])}"


def _count_like_rows(lines: Sequence[list[str]], cells: Cells, j: int, separator: str) -> int:
    """How many lines have, beside column ``j``, a number or a label that the table has too."""
    width = len(cells.columns)
    if any(len(line) > width for line in lines):
        return 0
    whole = [line for line in lines if len(line) == width]
    is_like = np.zeros(len(whole), bool)
    for k in set(range(min(width, 10))) - {j}:
        own, column = pa.array([line[k] for line in whole], pa.string()), cells.columns[k]
        is_known = as_bools(pc.is_in(own, column[:1000]))
        if separator != "\t":  # a line of prose often ends in a comma, and never in a tab
            is_known = is_known & are_filled(own)
        is_like |= is_known | (are_quantities(own) & are_quantities(column[:1000]).any())
    return int(is_like.sum())
