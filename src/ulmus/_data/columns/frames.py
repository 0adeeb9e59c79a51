"""Typing and reading a table that was passed in Python, by the rules that type a file."""

import contextlib
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._checks import check_choice
from ulmus._data.columns.cells import as_text, matching
from ulmus._data.columns.column import QUANTITIES, Column
from ulmus._data.columns.column_type import ColumnType, stray_hash
from ulmus._data.columns.table import Schema, Table
from ulmus._data.columns.typer import Typer
from ulmus._data.columns.words import choose, respell
from ulmus._data.columns.written_dates import date_order
from ulmus._data.columns.written_numbers import are_long_codes
from ulmus._types import Ints

DECLARABLE = ("number", "category", "text", "image", "date", "time", "duration", "boolean", "drop")
# The kinds of typed column that each kind of quantity takes as they are.
_TAKES = {
    "number": ("number", "boolean", "duration"),
    "boolean": ("boolean", "number"),
    "duration": ("duration", "time"),
    "time": ("time", "duration"),
    "date": ("date",),
}
_SAMPLE_CELLS = 20_000
_EXACT = 2**53  # a float holds every whole number up to this
_LARGE_SAMPLE = 10_000  # from here on, the rows may be a sample of more, which can hold strays
# As a program writes them. Others, such as 4G and Jan 2020, may be names, and new names come.
_PLAIN = r"(?i)^([-+.:\de]+|\d{4}-\d\d-\d\d.*|true|false)$"


def declared_kinds(columns: Any, names: Sequence[str], owner: str = "X") -> dict[int, str]:
    """Check the parameter ``columns``, and return its kinds by position."""
    if not isinstance(columns, Mapping | None):
        raise ValueError(f'columns must be a dict such as {{"zip": "category"}}, not {columns!r}.')
    kinds = {}
    for key, kind in (columns or {}).items():
        check_choice(f"columns[{key!r}]", kind, DECLARABLE)
        position = column_position(key, names, "columns", owner)
        kinds[position] = "dropped" if kind == "drop" else kind
    return kinds


def column_position(key: Any, names: Sequence[str], parameter: str, owner: str) -> int:
    """Find the column that a parameter names, or numbers from 0."""
    if not isinstance(key, int | np.integer) or str(key) in names:
        return choose(str(key), names, owner, "column", by_position=False)
    if not -len(names) <= key < len(names):
        raise ValueError(f"{parameter} names column {key}, and {owner} has only {len(names)}.")
    return int(key) % len(names)


def typed(table: Table, columns: Any) -> Table:
    """Decide the types of a user's columns, and read them. Plain quantities need no type."""
    if table.is_matrix and columns is None:
        return table
    names = table.names or tuple(f"x{j}" for j in range(table.n_columns))
    declared, named = declared_kinds(columns, names), replace(table, names=names)
    stored = {j: c.kind for j, c in enumerate(() if table.is_matrix else table.cells)}
    types = {
        j: ColumnType(names[j], j, kind, is_kept=True)
        for j, kind in declared.items()
        if kind in ("image", "dropped") or stored.get(j, "number") in _TAKES.get(kind, ())
    }
    untyped = {j for j, kind in stored.items() if kind not in QUANTITIES} | declared.keys()
    untyped |= {j for j in stored if _has_long_codes(table.column(j))}
    samples = {j: _sample(table, j) for j in sorted(untyped - types.keys())}
    typer = Typer(names, samples, leveled=[j for j in samples if stored.get(j) == "category"])
    for j in samples:
        own = typer.declare(j, declared[j]) if j in declared else typer.guess(j)
        if own is None or (own.kind == "vector" and table.names is None):
            own = ColumnType(names[j], j, "string")
        types[j] = _forgiving(own, table) if own.is_quantity else own
    typer.finish()
    if not types:
        return replace(table, schema=Schema())
    read = _read(named, types)
    schema = Schema(tuple(types[j] for j in sorted(types)))
    return replace(read, names=table.names and read.names, schema=schema)


def read_as(table: Table, learned: Sequence[ColumnType]) -> Table:
    """Read a named table by a model's types, with the decimal mark and date order that it shows."""
    assert table.names is not None
    place = {name: j for j, name in enumerate(table.names)}
    types = {place[column.name]: column for column in learned if column.name in place}
    written = [j for j, own in types.items() if own.is_quantity and table.column(j).holds_strings]
    # Most tables are written as the model's was, and one reading shows that at a third of the cost.
    unordered = (j for j in written if types[j].kind == "date" and types[j].day_first is None)
    if all(date_order(_sample(table, j)) == (None, None) for j in unordered):
        with contextlib.suppress(ValueError):
            return _read(table, types | {j: replace(types[j], has_strays=False) for j in written})
    typer = Typer(table.names, {j: _sample(table, j) for j in written})
    return _read(table, types | {j: typer.adapt(types[j], j) for j in written})


def _read(table: Table, types: Mapping[int, ColumnType]) -> Table:
    assert table.names is not None
    # The encoders take a matrix's numbers as categories too, so it can stay whole, and sparse.
    plain = ("number", "boolean", "string", "category", "dropped")
    if table.is_matrix and all(own.kind in plain and not own.missing for own in types.values()):
        return replace(table, schema=Schema())
    cells, names = list[Column](), list[str]()
    for j, name in enumerate(table.names):
        cells += _read_column(table, j, types[j]) if j in types else [table.column(j)]
        names += types[j].outputs if j in types else [name]
    return Table(tuple(cells), tuple(names), Schema())


def _read_column(table: Table, position: int, own: ColumnType) -> list[Column]:
    column = table.column(position)
    if own.kind in ("image", "dropped"):
        return [column]
    if not own.is_quantity:
        if column.kind == "object":
            raise _not_a_cell(table, position)
        return [Column("string", respell(column.strings(), own.spellings, own.text_gaps))]
    if column.kind in _TAKES.get(own.kind, ()):
        values = column.values
        if own.missing and own.kind == "number":
            marks = own.parse(pa.array(own.missing))
            is_marked = np.isin(values, marks.astype(np.result_type(values, 1.0)))
            values = np.where(is_marked, np.nan, values)
        return [Column(own.kind, values)]
    if column.kind in QUANTITIES and not own.is_kept and not column.gaps().all():
        raise _misfit(table, position, own, f"{column.kind}s")
    cells = _cells(table, position)
    return own.read(cells, partial(_complain, table, position, own, cells))


def _has_long_codes(column: Column) -> bool:
    values = column.values
    is_long = values.dtype.kind in "iu" and values.max(initial=0) > _EXACT
    return bool(is_long) and are_long_codes(pa.array(values[:: 1 + len(values) // _SAMPLE_CELLS]))


def _forgiving(own: ColumnType, table: Table) -> ColumnType:
    """Warn of a column's strays, and make them its gaps."""
    cells, found = _cells(table, own.position), list[Ints]()
    values = own.quantities(cells, found.append)
    if not found:
        is_plain = own.kind == "vector" or matching(cells.filter(~np.isnan(values)), _PLAIN).all()
        return replace(own, has_strays=table.n_rows >= _LARGE_SAMPLE or not is_plain)
    strays = as_text(cells.take(found[0])).unique().to_pylist()
    if np.isnan(values).all():
        raise _misfit(table, own.position, own, repr(strays[0]))
    own = replace(own, known_strays=tuple(map(stray_hash, strays[:100])), has_strays=True)
    _complain(table, own.position, own, cells, found[0])
    return own


def _complain(table: Table, position: int, own: ColumnType, cells: pa.Array, strays: Ints) -> None:
    text = as_text(cells.take(strays[:1]))[0].as_py()
    if not own.has_strays:
        raise _misfit(table, position, own, repr(text))
    warnings.warn(
        f"X's {table.label(position)} looks like {own.kind}s, but it holds {text!r}, which is not "
        f"{own.wanted(text)}. Such cells are read as gaps. Correct them, or if the values are only "
        f'names, pass columns={{"{own.name}": "category"}}.',
        stacklevel=2,
    )


def _misfit(table: Table, position: int, own: ColumnType, found: str) -> ValueError:
    return ValueError(
        f"The model reads {table.label(position)} as {own.kind}s, but it holds {found}. "
        "Correct the column, or leave the cell blank."
    )


def _sample(table: Table, position: int) -> pa.Array:
    step = -(-table.n_rows // _SAMPLE_CELLS)
    return _cells(table, position, slice(None, None, step or 1)).drop_null()


def _cells(table: Table, position: int, rows: slice = slice(None)) -> pa.Array:
    """A column as a file would hold it."""
    column = table.column(position)
    values = Column(column.kind, column.values[rows]).strings()
    if column.kind != "object":
        try:
            return pa.array(values, pa.string())
        except UnicodeEncodeError:  # half of a surrogate pair
            return pa.array([t and t.encode(errors="replace") for t in values], pa.string())
    with contextlib.suppress(pa.ArrowException, TypeError):
        if pa.types.is_list((lists := pa.array(values.tolist())).type):
            return lists
    raise _not_a_cell(table, position)


def _not_a_cell(table: Table, position: int) -> TypeError:
    values = table.column(position).values
    odd = next((v for v in values if not np.isscalar(v) and v is not None), values[0])
    return TypeError(
        f"{table.label(position)} holds a {type(odd).__name__}, but each cell of the X argument "
        "must be a string, a number, a boolean or a date, or in a named column, a list of equally "
        "many numbers. Drop the column, or spread it over several."
    )
