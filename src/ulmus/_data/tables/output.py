"""What is written: the user's rows as they were, with some cells filled and columns added."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools, as_text, cell_text
from ulmus._data.columns.tags import listed_items
from ulmus._data.tables.cell_values import of_one_type, plain_values, shown_number
from ulmus._data.tables.formula_guard import guarded
from ulmus._data.tables.grid import Grid, distinct_names
from ulmus._data.tables.pieces import FileRows
from ulmus._types import Bools, Ints


@dataclass(frozen=True)
class NewCells:
    """New cells for each example of some rows, null where there is none."""

    text: pa.Array  # as a text file shows them
    numbers: pa.Array | None = None  # the same, if they are numbers or booleans

    @property
    def typed(self) -> pa.Array:
        return self.text if self.numbers is None else self.numbers


@dataclass(frozen=True)
class Answer:
    rows: FileRows
    added: Sequence[NewCells]
    filled: NewCells | None = None
    also_filled: Sequence[NewCells] = ()  # in the same rows

    @property
    def is_refilled(self) -> Bools:
        """Which examples have a label that is not as the file has it: a new one, or none now."""
        if self.filled is None:
            return np.zeros(len(self.rows), bool)
        label = self.filled.text
        if earlier := self.rows.cells.earlier:
            label = pc.coalesce(label, self.rows.examples_of(earlier.predictions))
        return as_bools(label.is_valid())


@dataclass(frozen=True)
class Output:
    """A table to write. It has every row of the input if it is ``whole``, or else the examples."""

    grid: Grid
    answers: Iterable[Answer]
    added: Sequence[str]
    fills: int | None = None  # the position of the column that is filled in
    whole: bool = True
    decimal: str = "."
    with_title: bool = True  # and with a header of as many rows as it had
    as_records: bool = False  # for programs: no empty lines, and nulls for a row set aside
    with_lists: bool = False  # whether labels that stood in lists are put into lists again
    also_fills: Sequence[int] = ()  # further columns, of tags that have one each
    hidden: Sequence[int] = ()  # the positions of columns that a sheet of examples leaves out

    @cached_property
    def names(self) -> list[str]:
        """Distinct names, the file's own where it has such."""
        header = self.grid.header or []
        own = header if len(set(header) - {""}) == self.grid.width else self.grid.names
        return distinct_names(self._arranged([*own, *self._added_under(own)]))

    @property
    def added_names(self) -> list[str]:
        return [self.names[place] for place in self.added_places]

    @cached_property
    def added_places(self) -> list[int]:
        return [self.order.index(self.grid.width + k) for k in range(len(self.added))]

    @cached_property
    def filled_places(self) -> list[int]:
        return [self.order.index(j) for j in (self.fills or 0, *self.also_fills)]

    def _fillings(self, answer: Answer) -> Iterable[tuple[int, NewCells]]:
        if self.fills is None or answer.filled is None:
            return ()
        return (self.fills, answer.filled), *zip(self.also_fills, answer.also_filled, strict=True)

    @cached_property
    def order(self) -> list[int]:
        """The written columns, as positions among the file's own followed by the added ones."""
        width, earlier = self.grid.width, self.grid.earlier
        new = dict(enumerate(self.added, width))
        heirs = {earlier.places[name]: k for k, name in new.items() if name in earlier.places}
        own = (heirs.get(j, j) for j in range(width) if j in heirs or j not in earlier.positions)
        own = (j for j in own if j not in self.hidden)
        return [*own, *(k for k in new if k not in heirs.values())]

    def _arranged(self, row: list[Any]) -> list[Any]:
        return [row[k] for k in self.order] if self.grid.earlier.positions or self.hidden else row

    def _added_under(self, names: Sequence[str]) -> list[str]:
        """The added columns' names. One that had to take a number in an earlier run keeps it."""
        places = self.grid.earlier.places
        before = (names[places[name]] if name in places else "" for name in self.added)
        return [
            old if old.startswith(new) else new for old, new in zip(before, self.added, strict=True)
        ]

    @property
    def titles(self) -> list[list[Any]]:
        return self.grid.above if self.whole and self.with_title else []

    @property
    def header_rows(self) -> list[list[Any]]:
        grid, added = self.grid, self.added_names
        if grid.header is None:
            return []
        saved = (
            grid.header_rows
            if len(grid.header_rows) == 1 or (self.whole and self.with_title)
            else []
        )
        first, *rest = ([*row, *[""] * grid.width][: grid.width] for row in saved or [grid.header])
        rows = [first + added, *(row + [""] * len(added) for row in rest)]
        return list(map(self._arranged, rows))

    def shown(self, rows: FileRows) -> Ints:
        """Which of the rows are written."""
        if not self.whole:
            return rows.data
        if not self.as_records or len(rows) == len(rows.cells):
            return np.arange(len(rows.cells))
        return np.flatnonzero(~rows.cells.empty_lines())

    def columns(self, answer: Answer, *, typed: bool) -> list[pa.Array]:
        """All columns, as text or else with the types that they have."""
        rows = answer.rows
        columns = [self._own(rows, j) for j in range(self.grid.width)]
        if not typed:
            columns = [as_text(column) for column in columns]
        for j, filled in self._fillings(answer):
            columns[j] = self._fill(columns[j], filled, rows)
        if typed and self.grid.format == "workbook":  # it is one part, so its types cannot change
            columns = list(map(of_one_type, zip(*self._own_records(answer), strict=True), columns))
        added = [self._spread(v.typed if typed else v.text, rows) for v in answer.added]
        return self._arranged(columns + added)

    def guarded(self, answer: Answer) -> list[pa.Array]:
        """All columns as text for CSV, in which only a CSV file's own cells can be formulas."""
        rows, labels = answer.rows, self.grid.formula_labels

        def safe(new: NewCells) -> NewCells:
            return NewCells(guarded(new.text, labels)) if new.numbers is None else new

        show = as_text if self.grid.format == "text" else guarded
        columns = [show(self._own(rows, j)) for j in range(self.grid.width)]
        for j, filled in self._fillings(answer):
            columns[j] = self._fill(columns[j], safe(filled), rows)
        return self._arranged(columns + [self._spread(safe(v).text, rows) for v in answer.added])

    def records(self, answer: Answer) -> list[list[Any]]:
        """All rows, with the types that a workbook or JSON would give their cells."""
        records = self._own_records(answer)
        for values in answer.added:
            added = self._natural(self._spread(values.typed, answer.rows))
            for record, value in zip(records, added, strict=True):
                record.append(value)
        return list(map(self._arranged, records))

    def _own_records(self, answer: Answer) -> list[list[Any]]:
        rows = answer.rows
        if rows.cells.native is None:
            columns = [self._natural(self._own(rows, j)) for j in range(self.grid.width)]
            records = [list(row) for row in zip(*columns, strict=True)]
        else:
            native, blank = rows.cells.native, [None] * self.grid.width
            records = [
                list(blank if i is None else native[i]) for i in self._sources(rows).to_pylist()
            ]
        for j in () if self.with_lists else self.grid.listed:
            for record, label in zip(records, self._own(rows, j).to_pylist(), strict=True):
                record[j] = label or None
        for j, cells in self._fillings(answer):
            given = {cell_text(record[j]): record[j] for record in records}
            filled = self._spread(cells.typed, rows).to_pylist()
            for record, value in zip(records, filled, strict=True):
                if isinstance(value, str):
                    record[j] = given.get(value, self._label(value))
                elif value is not None:
                    record[j] = value
        return records

    def _sources(self, rows: FileRows) -> pa.Array:
        """The row whose cells each written row has. A program would take a total for data."""
        shown = self.shown(rows)
        return pa.array(shown, mask=self.as_records & ~np.isin(shown, rows.data))

    def _own(self, rows: FileRows, position: int) -> pa.Array:
        is_plain = position in self.grid.listed and not self.with_lists
        column = rows.cells.columns[position] if is_plain else rows.cells.as_saved(position)
        if self.whole and len(rows) < len(rows.cells):
            return column.take(self._sources(rows))
        return rows.examples_of(column)

    def _spread(self, values: pa.Array, rows: FileRows) -> pa.Array:
        """Put the examples' values in their places among the other rows."""
        if not self.whole or len(rows) == len(rows.cells):
            return values
        places = np.full(len(rows.cells), -1)
        places[rows.data] = np.arange(len(rows))
        places = places[self.shown(rows)]
        return values.take(pa.array(places, mask=places < 0))

    def _fill(self, column: pa.Array, filled: NewCells, rows: FileRows) -> pa.Array:
        kind = column.type
        if pa.types.is_null(kind):
            return self._spread(filled.typed, rows)
        if pa.types.is_dictionary(kind):
            return self._fill(column.dictionary_decode(), filled, rows).dictionary_encode()
        if self.with_lists and isinstance(kind, pa.ListType | pa.LargeListType):
            lists = (text and listed_items(text) for text in filled.text.to_pylist())
            return pc.coalesce(self._spread(pa.array(lists, kind), rows), column)
        if pa.types.is_duration(kind) or pa.types.is_time(kind) or pa.types.is_nested(kind):
            return self._fill(as_text(column), filled, rows)  # Arrow cannot parse these from text
        if filled.numbers is None or pa.types.is_string(kind):
            text = self._spread(filled.text, rows)
            new = pc.if_else(pc.equal(text, ""), None, text).cast(kind)  # "" empties a cell
            return pc.if_else(text.is_valid(), new, column)
        kind = kind if pa.types.is_floating(kind) else pa.float64()
        return pc.coalesce(self._spread(filled.numbers, rows).cast(kind), column.cast(kind, False))

    def _natural(self, column: pa.Array) -> list[Any]:
        values = plain_values(column)
        is_untyped = column.type == pa.string() and self.grid.format in ("text", "arff")
        return [shown_number(value, self.decimal) for value in values] if is_untyped else values

    def _label(self, text: str) -> Any:
        is_list = self.with_lists and not self.grid.is_free_form and listed_items(text) is not None
        return json.loads(text) if is_list else shown_number(text, self.decimal)
