"""``read_table``: a whole file as an Arrow table, typed as the command line types it."""

import contextlib
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._checks import check_choice, is_integer
from ulmus._data.columns import Advice, ColumnType, Typer, learn_target
from ulmus._data.columns.cells import as_text, is_number_type
from ulmus._data.columns.frames import declared_kinds
from ulmus._data.columns.table import quantities_of
from ulmus._data.columns.target_column import class_values
from ulmus._data.columns.words import TEXT_GAPS, choose, fold, respell
from ulmus._data.tables.listed_labels import with_plain_labels
from ulmus._data.tables.opening import open_grid
from ulmus._data.tables.options import ReadOptions
from ulmus._data.tables.pieces import FileRows
from ulmus._data.tables.surveying import FileTable, survey
from ulmus._data.tables.typed import typer_for

_FLAG = re.compile(r'"[^"]*"|--([a-z][a-z-]+)(?: ("[^"]*"|\d+|N\b|point|comma|\w+-first))?')
_STRAY_CURE = "Correct it, or use --missing {cell} or --categorical {name}."
_SWITCHES = ("no_header", "all_rows", "exact_case")


def read_table(
    path: str | os.PathLike[str],
    *,
    target: str | None = None,
    columns: Mapping[Any, str] | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    header_rows: int | None = None,
    no_header: bool = False,
    all_rows: bool = False,
    decimal: str | None = None,
    dates: str | None = None,
    missing: str | Sequence[Any] = (),
    exact_case: bool = False,
    labels: str | os.PathLike[str] | None = None,
) -> pa.Table:
    """Read a file into an Arrow table, as the command line reads it.

    Titles and totals are set aside, ``$1,200`` and ``12%`` become numbers, dates become
    timestamps, and gaps become nulls. A guess that matters is a warning. So is a stray word among
    numbers or an ambiguous date, whose column is left as text.

    Parameters
    ----------
    path : str or path
        A table in any format that the command line takes.
    target : str, optional
        The column of labels. It helps to find the header, and there a word such as ``NA`` can be
        a class.
    columns : dict, optional
        What columns are, as for the estimators: ``{"zip": "category", "id": "drop"}``.
    sheet, separator, encoding, header, header_rows, no_header, all_rows, exact_case, labels
        As the flags of those names. Rows and sheets count from 1.
    decimal : "point" or "comma", optional
        The decimal mark.
    dates : "day-first" or "month-first", optional
        How to read 01/02/2024.
    missing : str or list
        Further words or numbers that mean a gap.
    """
    marks = {None: None, "point": ".", "comma": ",", ".": ".", ",": ","}
    check_choice("decimal", "point" if decimal in marks else decimal, ["point", "comma"])
    check_choice("dates", dates or "day-first", ["day-first", "month-first"])
    for name, row in (("header", header), ("header_rows", header_rows)):
        if row is not None and not (is_integer(row) and row >= 1 and not no_header):
            raise ValueError(f"{name} counts from 1, and does not go with no_header=True.")
    options = ReadOptions(
        sheet=None if sheet is None else str(sheet),
        separator=separator,
        encoding=encoding,
        header=0 if no_header else header,
        header_rows=header_rows,
        all_rows=all_rows,
        decimal=marks[decimal],
        day_first=None if dates is None else dates == "day-first",
        missing=tuple(map(str, np.array(missing, object, ndmin=1))),
        exact_case=exact_case,
        labels=None if labels is None else os.fspath(labels),
        expected=() if target is None else (str(target),),
    )
    notes: list[str] = []
    try:
        with open_grid(os.fspath(path), options, notes.append) as grid:
            declared = declared_kinds(columns, grid.names, grid.name)
            at = None if target is None else choose(str(target), grid.names, grid.name, "column")
            grid = grid if at is None else with_plain_labels(grid, at)
            table = survey(grid, options, notes.append, tallied=at)
            result = to_arrow(table, typer_for(table, notes.append, Advice.cures), declared, at)
    except ValueError as error:
        raise ValueError(_with_parameters(str(error))) from None
    for note in notes:
        warnings.warn(_with_parameters(note), stacklevel=2)
    return result


def to_arrow(
    table: FileTable, typer: Typer, declared: Mapping[int, str], target: int | None
) -> pa.Table:
    """All examples, with every column that is not ``declared`` to be dropped."""
    pieces, arrays = [rows for rows in table.rows() if len(rows)], {}
    for j, name in enumerate(table.grid.names):
        try:
            if j == target and j not in declared:
                arrays[name] = _labels(table, typer, j, pieces)
            elif declared.get(j) != "dropped":
                own = typer.declare(j, declared[j]) if j in declared else typer.guess(j)
                if own or not table.grid.header or table.grid.header[j].strip():
                    arrays[name] = _typed(own or typer.declare(j, "string"), pieces)
        except ValueError as error:
            typer.advice.say(f"{error} The column is left as text.")
            arrays[name] = _typed(typer.declare(j, "text"), pieces)
    typer.finish()
    return pa.table(arrays)


def _labels(table: FileTable, typer: Typer, position: int, pieces: list[FileRows]) -> Any:
    target = learn_target(typer, position, table.counts, table.n_rows, filling=True)
    if target.is_numeric:
        return _typed(typer.declare(position, "number"), pieces)
    labels = pa.chunked_array([target.values(rows) for rows in pieces], pa.string())
    values = class_values(list(map(str.lower, target.class_sizes)))
    return labels if values is None else pc.utf8_lower(labels).cast(values.type)


def _typed(own: ColumnType, pieces: list[FileRows]) -> pa.ChunkedArray:
    cells = [rows.column(own.position) for rows in pieces]
    if not own.is_quantity:
        strings = pa.chunked_array([_strings(own, some) for some in cells], pa.string())
        keys = set(map(fold, own.spellings))
        # Only as a category do "A", "a" and "NA" stay three values when a model is fitted.
        is_exact = len(keys) < len(own.spellings) or keys & TEXT_GAPS
        is_leveled = own.kind == "category" or (own.kind == "string" and own.is_kept and keys)
        return strings.dictionary_encode() if is_exact or is_leveled else strings
    values = np.concatenate([quantities_of(own, rows, _STRAY_CURE) for rows in pieces])
    if own.kind == "vector":
        ends = pa.array(own.size * np.arange(len(values) + 1))
        lists = pa.LargeListArray.from_arrays(
            ends, values.ravel(), mask=pa.array(np.isnan(values[:, 0]))
        )
        return pa.chunked_array([lists])
    array = pa.chunked_array([pa.array(values, from_pandas=True)])
    if own.kind in ("time", "duration"):
        ticks = pc.round(pc.multiply(array, 1e6)).cast(pa.int64())
        is_time = own.kind == "time" and not (values >= 86_400).any()
        return ticks.cast(pa.time64("us") if is_time else pa.duration("us"))
    if own.kind != "number":
        return array.cast(pa.bool_()) if own.kind == "boolean" else array
    if is_number_type(cells[0].type) and not pa.types.is_integer(cells[0].type):
        return array
    with contextlib.suppress(pa.ArrowInvalid):
        if not (np.abs(values) >= 2**53).any():
            return array.cast(pa.int64())
        # Long identifiers keep their last digits.
        text = pa.chunked_array(map(as_text, cells))
        return pc.if_else(array.is_valid(), text, None).cast(pa.int64())
    return array


def _strings(own: ColumnType, cells: pa.Array) -> pa.Array:
    """Categories in their usual spelling, and texts as they were written, line breaks and all."""
    text = as_text(cells)
    usual = pa.array(respell(text, own.spellings, own.text_gaps), pa.string())
    is_known = pc.is_in(usual, pa.array([*own.spellings, None], pa.string()))
    return pc.if_else(is_known, usual, pc.utf8_trim_whitespace(text))


def _with_parameters(message: str) -> str:
    """The reader's messages name flags, which here are parameters."""

    def parameter(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        name, value = found[1].replace("-", "_"), found[2] or "..."
        if name in ("categorical", "numeric"):
            return f'columns={{{value}: "{"number" if name == "numeric" else "category"}"}}'
        value = f'"{value}"' if value[0].islower() else value
        return f"{name}={True if name in _SWITCHES else value}"

    return _FLAG.sub(parameter, message)
