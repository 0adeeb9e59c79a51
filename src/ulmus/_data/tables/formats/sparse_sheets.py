"""Sheets that are mostly empty, as one with a stray cell at Z1048576 is.

Calamine sets memory aside for every cell between the first and the last. So it is given a copy of
such a workbook without the empty rows and columns, and each cell's place is kept beside it.
"""

import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from ulmus._data.tables.decoding.unpacking import check_ratio

FREE_CELLS = 1_000_000  # a sheet that spans so many takes no time, filled or not
MAX_SPAN_RATIO = 100  # of the cells that a larger sheet spans, to those that it fills

_REFERENCE = rb"""(?P<before>\sr=["'])(?P<column>[A-Z]{1,3})(?P<row>\d{1,7})"""
_CELL = re.compile(rb"<(?:\w+:)?c(?=\s)[^>]*?%b[^>]*?(?P<empty>/)?>" % _REFERENCE)
_ODS_ROW = re.compile(
    rb'<table:table\s|<table:table-row\b(?:[^>]*?rows-repeated="(\d+)")?[^>]*?'
    rb"(?:/>|>(.*?)</table:table-row>)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Places:
    """Where a sheet has the rows and columns that calamine is given, from 0."""

    rows: Sequence[int] = range(1 << 31)
    columns: Sequence[int] = range(1 << 31)


def check_span(n_rows: int, n_columns: int, n_filled: int) -> None:
    if n_rows * n_columns > max(10 * FREE_CELLS, MAX_SPAN_RATIO * n_filled):
        raise ValueError(
            f"a sheet's {n_filled:,} filled cells are strewn over {n_rows:,} rows and "
            f"{n_columns:,} columns. Copy the table into a new workbook, or save it as CSV."
        )


def with_short_gaps(filled: Iterable[int], far: int) -> list[int]:
    """The ``filled`` places and the empty ones before them; of a gap over ``far``, only one."""
    places: list[int] = []
    for place in sorted(filled):
        start = places[-1] + 1 if places else 0
        places += range(start, place + 1) if place - start <= far else (start, place)
    return places


def closed_up(path: Path, copy: Path) -> tuple[Path, dict[str | int, Places]]:
    """An xlsx or ods file that is cheap to load, and the places by its sheets' parts or order."""
    places: dict[str | int, Places] = {}
    changed: dict[str, bytes] = {}
    with ZipFile(path) as archive:
        n_unpacked = sum(entry.file_size for entry in archive.infolist())
        check_ratio(n_unpacked, path.stat().st_size, "save it as CSV")
        for name in archive.namelist():
            if name == "content.xml":
                changed |= _close_ods(name, archive.read(name), places)
            elif re.fullmatch(r"xl/(?!.*(sharedStrings|calcChain)).*\.xml", name, re.IGNORECASE):
                with archive.open(name) as file:
                    is_sparse = _is_sparse(file)
                if is_sparse:
                    changed[name], places[name] = _close_xlsx(archive.read(name))
        if not changed:
            return path, places
        with ZipFile(copy, "w") as closed:
            for name in archive.namelist():
                with archive.open(name) as old, closed.open(name, "w", force_zip64=True) as new:
                    new.write(changed[name]) if name in changed else shutil.copyfileobj(old, new)
    return copy, places


def _is_sparse(file: IO[bytes]) -> bool:
    """A quick look, which takes cells that have nothing but a format for part of the span."""
    names, n_rows, n_filled, held = {b"A"}, 0, 0, b""
    while block := file.read(1 << 22):
        text, held = held + block, block[-20:]
        names.update(re.findall(rb""" r=["']([A-Z]{1,3})\d""", text))
        n_rows = max([n_rows, *map(int, re.findall(rb"""row [^>]*?\br=["'](\d{1,7})""", text))])
        n_filled += block.count(b"c>")
    width = 1 + max(map(_column, names))
    return n_rows * width > max(FREE_CELLS, 4 * n_filled)


def _column(name: bytes) -> int:
    return xl_cell_to_rowcol(name.decode() + "1")[1]


def _close_xlsx(xml: bytes) -> tuple[bytes, Places]:
    filled = [(cell["row"], cell["column"]) for cell in _CELL.finditer(xml) if not cell["empty"]]
    rows = sorted({row for row, _ in filled}, key=int)
    columns = sorted({column for _, column in filled}, key=_column)
    check_span(len(rows), len(columns), len(filled))
    new_rows = {row: b"%d" % (i + 1) for i, row in enumerate(rows)}
    new_columns = {column: xl_col_to_name(j).encode() for j, column in enumerate(columns)}

    def moved(cell: re.Match[bytes]) -> bytes:
        if cell["empty"]:
            return b""
        before, after = xml[cell.start() : cell.end("before")], xml[cell.end("row") : cell.end()]
        return before + new_columns[cell["column"]] + new_rows[cell["row"]] + after

    places = Places([int(row) - 1 for row in rows], list(map(_column, columns)))
    return _CELL.sub(moved, xml), places


def _close_ods(name: str, xml: bytes, places: dict[str | int, Places]) -> dict[str, bytes]:
    """In ods, one element stands for a run of equal rows. Long empty runs are taken out."""
    if not re.search(rb'rows-repeated="\d{4}', xml):
        return {}
    kept: list[list[int]] = []
    at = 0

    def shortened(element: re.Match[bytes]) -> bytes:
        nonlocal at
        if not element[0].startswith(b"<table:table-row"):
            kept.append([])
            at = 0
            return element[0]
        rows = range(at, at := at + int(element[1] or 1))
        if not re.search(rb"value|<text:p", element[2] or b""):
            return b""
        check_span(len(rows), 1, 1)
        kept[-1] += rows
        return element[0]

    closed = _ODS_ROW.sub(shortened, xml)
    places |= {k: Places(rows) for k, rows in enumerate(kept)}
    return {name: closed}
