"""Workbooks: xlsx, xls and ods."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.words import choose, name_key
from ulmus._data.tables.decoding.unpacking import first_bytes
from ulmus._data.tables.formats.sheet import Sheet
from ulmus._data.tables.formats.sheet_xml import (
    Errors,
    editable_part,
    read_errors,
    read_formats,
    sheet_part,
)
from ulmus._data.tables.formats.sparse_sheets import Places, closed_up
from ulmus._data.tables.grid import Cells, ErrorCell, Formats, Grid
from ulmus._data.tables.layout.row_notes import about_rows, quoted_row
from ulmus._data.tables.layout.start import HEAD_ROWS, find_layout
from ulmus._data.tables.options import Note, ReadOptions
from ulmus._phrases import listed, quoted

_TOP_ROWS = 20
_STRAYS = "set aside {count} outside the table: {rows}. If that is data, use --all-rows."


@dataclass(frozen=True)
class SavedWorkbook:
    """Where the table lies in a workbook."""

    path: Path  # of a copy, since the user may save the workbook again while labeling it
    part: str  # the sheet's XML
    suffix: str | None  # of an output that can be this workbook itself
    index: int  # of the sheet
    top: int | None  # the row of the names, from 0
    columns: Sequence[int]
    other_sheets: tuple[str, ...]
    note: Note

    @property
    def losses(self) -> str:
        """What an output lacks that has only the table's values."""
        others = f", and its other sheets ({listed(self.other_sheets)})" * bool(self.other_sheets)
        return f"the workbook's formulas, links, comments, charts and formats{others}"


def open_workbook(name: str, path: Path, scratch: Path, options: ReadOptions, note: Note) -> Grid:
    path = Path(shutil.copyfile(path, scratch / "workbook"))
    try:
        is_zip = first_bytes(path).startswith(b"PK")
        closed, places = closed_up(path, scratch / "closed") if is_zip else (path, {})
        with closed.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            chosen, merged = _choose_sheet(book, options, note)
            title, values = chosen.name, chosen.to_python(skip_empty_area=False)
        key = (
            book.sheet_names.index(title) if 0 in places or not places else sheet_part(path, title)
        )
    except (ValueError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except PasswordError as error:
        raise ValueError("the workbook has a password. Save a copy without one.") from error
    except BaseException as error:  # a panic in calamine's Rust code is not an Exception
        raise ValueError(f"it cannot be read as a workbook ({error}).") from error
    errors = {place: code for place, code in read_errors(path, title, note).items() if code}
    sheet = Sheet.of(values, places.get(key, Places()), errors)
    sheet, strays = (sheet, {}) if options.all_rows else sheet.without_strays()
    head = [[cell_text(value) for value in row] for row in sheet.rows[:HEAD_ROWS]]
    layout = find_layout(head, sheet.numbers, options, note)
    if strays:
        quotes = [quoted_row(number, map(cell_text, row)) for number, row in strays.items()]
        note(about_rows(_STRAYS, quotes, len(quotes)))
    first = layout.n_before_body
    sheet.unmerge(merged, sheet.numbers[first - 1] if first else 0)
    sheet.mend_hours(first)
    part, suffix = editable_part(path, title) or ("", None)
    saved = SavedWorkbook(
        path,
        part,
        suffix,
        book.sheet_names.index(title),
        sheet.places.rows[layout.n_above] if layout.header else None,
        sheet.places.columns,
        tuple(other for other in book.sheet_names if other != title),
        note,
    )
    return Grid(
        name,
        "workbook",
        layout.width,
        layout.header,
        [_body(sheet, first, errors)],
        above=sheet.rows[: layout.n_above],
        header_rows=sheet.rows[layout.n_above : first],
        strays=strays,
        sheet=title,
        origin=saved,
        read_formats=partial(_formats, path, title, sheet.column_at, note),
    )


def _body(sheet: Sheet, first: int, errors: Errors) -> Cells:
    rows = sheet.rows[first:]
    body = Cells.of_values(rows, len(sheet.places.columns))
    # Errors go in last, so that a row of nothing but failed formulas is still a blank row.
    failed = set()
    for (i, place), code in errors.items():
        if i in sheet.row_at and (j := sheet.column_at.get(place)) is not None:
            sheet.row_at[i][j] = ErrorCell(code)
            failed.add(j)
    saved = {j: pa.array([cell_text(row[j]) for row in rows], pa.string()) for j in failed}
    return replace(body, saved=saved, numbers=np.array(sheet.numbers[first:], int))


def _formats(path: Path, title: str, columns: dict[int, int], note: Note) -> Formats:
    return {
        i: {columns[j]: form for j, form in forms.items() if j in columns}
        for i, forms in read_formats(path, title, note).items()
    }


class _Loaded(NamedTuple):
    sheet: CalamineSheet
    merged: list[tuple[tuple[int, int], tuple[int, int]]]  # each range's first and last cell


def _load(book: CalamineWorkbook, name: str) -> _Loaded:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in ods
        return _Loaded(book.get_sheet_by_name(name, load_merged_cells=False), [])
    return _Loaded(sheet, sheet.merged_cell_ranges)


def _choose_sheet(book: CalamineWorkbook, options: ReadOptions, note: Note) -> _Loaded:
    if options.sheet is not None:
        names = book.sheet_names
        candidates = [names[choose(options.sheet, names, owner="the workbook", noun="sheet")]]
    else:
        visible = SheetVisibleEnum.Visible
        candidates = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
    sheets = {name: _load(book, name) for name in candidates}
    expected = set(map(name_key, options.expected))

    def promise(name: str) -> tuple[bool, bool, bool]:
        """A "Read me" sheet often comes before the data."""
        sheet = sheets[name].sheet
        top = sheet.to_python(nrows=_TOP_ROWS)
        has_name = any(name_key(cell_text(cell)) in expected for row in top for cell in row)
        return sheet.height > 1 and sheet.width > 1, has_name, sheet.height > 0

    best = max(sheets, key=promise, default=None)
    if best is None or not sheets[best].sheet.height:
        raise ValueError("the sheet is empty. Choose another with --sheet.")
    if others := [name for name in candidates if name != best and sheets[name].sheet.height]:
        note(f"read sheet {quoted(best)}. For {listed(others)}, use --sheet.")
    return sheets[best]
