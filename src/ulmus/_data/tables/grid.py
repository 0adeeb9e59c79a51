"""What every format is read into: a header, and parts of the body that load independently.

Parts are small and can be pickled, so one code path serves a small file, a file beyond memory
and a cluster. Cells stay as the file has them: text for text files, Arrow's types for Parquet.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools, cell_text, text_ends
from ulmus._data.columns.tags import Listed
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.options import Note
from ulmus._data.tables.pandas_notes import PandasNotes
from ulmus._types import Bools, Ints

PART_BYTES = 8_000_000
JUDGED_COLUMNS = 100  # the first so many tell a header, heading or total from an example

# By row and column, from 0: a workbook's code such as "0.0%", or the number of a built-in one.
Formats: TypeAlias = dict[int, dict[int, str | int]]


class ErrorCell(str):
    """A workbook's error, such as #N/A. It is read as a blank, and written as it was."""


class Clock(str):
    """A workbook's time past 24 hours, such as 36:10:00. It is written as a time again."""

    @property
    def days(self) -> float:
        hours, minutes, seconds = map(int, self.split(":"))
        return (hours + minutes / 60 + seconds / 3600) / 24


@dataclass(frozen=True)
class EarlierLabels:
    """What an earlier run said of each row."""

    predictions: pa.Array  # as text, where the target's cell has been made blank again
    sources: pa.Array  # of the other rows


@dataclass(frozen=True)
class EarlierRun:
    """The columns that Ulmus added to a table. Each is written anew, or else left out."""

    positions: tuple[int, ...] = ()
    places: dict[str, int] = field(default_factory=dict)  # by the names they were meant to have
    tell: Note | None = None  # hears of the predictions that change


@dataclass(frozen=True)
class Cells:
    """Consecutive rows. A null in a text file's column is a cell that its row stops short of."""

    columns: list[pa.Array]
    native: list[list[Any]] | None = None  # typed cells of a workbook or JSON, row by row
    # Columns that are written otherwise than they are read: with errors, or ARFF's own dates.
    saved: dict[int, pa.Array] = field(default_factory=dict)
    weights: pa.Array | None = None  # of an ARFF's rows, as they are written: "{5}" or null
    numbers: Ints | None = None  # the rows' numbers in the file, if they are not consecutive
    records: list[str] | None = None  # references, as the file has them
    earlier: EarlierLabels | None = None

    def __len__(self) -> int:
        return len(self.columns[0])

    def read(self, first_row: int) -> "Cells":
        """Cells in memory are their own part."""
        return self

    def row_numbers(self, first_row: int) -> Ints:
        return first_row + np.arange(len(self)) if self.numbers is None else self.numbers

    def empty_lines(self) -> Bools:
        """Which rows of a text file are an empty line, and not a row of blank cells."""
        first, last = self.columns[0], self.columns[-1]
        if len(self.columns) == 1 or not last.null_count:
            return np.zeros(len(self), bool)
        is_blank = pc.equal(pc.utf8_trim_whitespace(first.fill_null("")), "")
        return as_bools(pc.and_(is_blank, self.columns[1].is_null()))

    def as_saved(self, position: int) -> pa.Array:
        return self.saved.get(position, self.columns[position])

    def with_fractions(self) -> set[int]:
        """The columns in which a typed cell is a fraction, and so is written with a point."""
        return {
            j
            for j, values in enumerate(zip(*self.native or [], strict=True))
            if any(isinstance(value, float) and value % 1 for value in values)
        }

    @classmethod
    def of_text(cls, rows: Sequence[Sequence[str | None]], width: int) -> "Cells":
        columns = zip(*rows, strict=True) if rows else [()] * width
        return cls([pa.array(column, pa.string()) for column in columns])

    @classmethod
    def of_values(cls, rows: list[list[Any]], width: int) -> "Cells":
        text = [[cell_text(value) for value in row] for row in rows]
        try:
            return cls(cls.of_text(text, width).columns, rows)
        except UnicodeEncodeError:  # half of a surrogate pair, where a program cut an emoji in two
            text = [[cell.encode(errors="replace").decode() for cell in row] for row in text]
            return cls(cls.of_text(text, width).columns, rows)


class Part(Protocol):
    def read(self, first_row: int) -> Cells:
        """Load the cells. Errors count rows from ``first_row``."""


def pick_rows(part: Part, rows: Ints, n_rows: int) -> Cells | None:
    """Load only some of the ``n_rows`` that a part is known to have, if it has a quick way to."""
    return part.pick(rows, n_rows) if hasattr(part, "pick") else None


@dataclass(frozen=True)
class Grid:
    """An opened file. Rows are numbered from 1, as a spreadsheet shows them."""

    name: str
    format: str  # text, lines, arff, workbook, json, references or columnar
    width: int
    header: list[str] | None
    parts: Sequence[Part]
    first_row: int = 1
    above: list[list[Any]] = field(default_factory=list)  # titles, and an ARFF's declarations
    header_rows: list[list[Any]] = field(default_factory=list)  # as saved, if unlike ``header``
    dialect: Dialect = field(default_factory=Dialect)
    categorical: frozenset[int] = frozenset()  # columns that the file declares to be categories
    levels: dict[int, tuple[str, ...]] = field(default_factory=dict)  # their values, if declared
    sheet: str | None = None
    strays: dict[int, list[Any]] = field(default_factory=dict)  # rows far below a table, by number
    read_formats: Callable[[], Formats] = dict  # slow, so it waits until a workbook is written
    pandas: PandasNotes | None = None
    formula_labels: frozenset[str] = frozenset()  # such as "+ve", which a CSV file itself has
    incidental: frozenset[int] = frozenset()  # columns that are learned from only if asked for
    listed: dict[int, Listed] = field(default_factory=dict)  # a target whose labels stand in lists
    origin: object = None  # what the format's own writer needs to give the file back as it was
    earlier: EarlierRun = field(default_factory=EarlierRun)

    @property
    def is_free_form(self) -> bool:
        """Whether people can leave blank rows, totals and remarks among the data."""
        return self.format in ("text", "workbook")

    @property
    def has_names(self) -> bool:
        """Whether the columns are known by more than their positions."""
        own = {name for j, name in enumerate(self.names) if name != f"column_{j + 1}"}
        return bool(own - {"label"}) if self.format == "columnar" else bool(own)

    @property
    def stored_index(self) -> list[int]:
        """The columns that pandas shows as the index, and not among the others."""
        index = self.pandas.index if self.pandas else []
        return [j for j, name in enumerate(self.header or []) if name in index]

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        header = self.header or [""] * self.width
        return distinct_names(
            [" ".join(cell.split()) or f"column_{j + 1}" for j, cell in enumerate(header)]
        )


def text_bytes(column: pa.Array) -> bytes:
    """All of a column's text, end to end."""
    ends = text_ends(column)
    return bytes(memoryview(column.buffers()[2] or b"")[ends[0] : ends[-1]])


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the later uses of a name: x, x_2, x_3."""
    taken, uses, result = set(names), dict[str, int](), []
    for name in names:
        if name not in uses:
            uses[name] = 1
            result.append(name)
            continue
        while (numbered := f"{name}_{uses[name] + 1}") in taken:
            uses[name] += 1
        taken.add(numbered)
        result.append(numbered)
    return result
