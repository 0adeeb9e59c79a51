"""What calamine does not give of a sheet, read from its XML: error cells and number formats.

Places are (row, column), from 0.
"""

import posixpath
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol

from ulmus._data.tables.decoding.unpacking import first_bytes
from ulmus._data.tables.grid import Formats
from ulmus._data.tables.options import Note

Errors: TypeAlias = dict[tuple[int, int], str]

BOOK, _STYLES = "xl/workbook.xml", "xl/styles.xml"
_DAMAGE = (SyntaxError, BadZipFile, zlib.error, LookupError, AttributeError, ValueError)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_errors(path: Path, sheet: str, note: Note) -> Errors:
    """The codes of an xlsx or ods sheet's error cells, such as #N/A."""
    return _read(_errors, path, sheet, note, "error cells")


def read_formats(path: Path, sheet: str, note: Note) -> Formats:
    """The number formats of an xlsx sheet's cells, other than General."""
    return _read(_formats, path, sheet, note, "number formats")


def sheet_part(path: Path, sheet: str) -> str:
    """The name of an xlsx sheet's XML in the archive."""
    with ZipFile(path) as archive:
        return _sheet_part(archive, sheet)


def editable_part(path: Path, sheet: str) -> tuple[str, str] | None:
    """The XML of a sheet that can be changed in place, and its workbook's extension."""
    with suppress(*_DAMAGE), ZipFile(path) as archive:
        part, types = _sheet_part(archive, sheet), archive.read("[Content_Types].xml")
        with archive.open(part) as file:
            is_utf8 = b"\0" not in file.read(4)
        kinds = {b"sheet.main+xml": ".xlsx", b"sheet.macroEnabled.main+xml": ".xlsm"}
        return next(((part, kinds[kind]) for kind in kinds if is_utf8 and kind in types), None)
    return None


def _read(
    reader: Callable[[ZipFile, str], dict[Any, Any]], path: Path, sheet: str, note: Note, what: str
) -> dict[Any, Any]:
    """Calamine forgives more than an XML parser does, and its values are of use without these."""
    if not first_bytes(path).startswith(b"PK"):
        return {}
    try:
        with ZipFile(path) as archive:
            return reader(archive, sheet)
    except _DAMAGE:
        note(f"the workbook's {what} cannot be read, so any output will lack them.")
        return {}


def _errors(archive: ZipFile, sheet: str) -> Errors:
    if "content.xml" in archive.namelist():
        return _ods_errors(archive, sheet)
    if BOOK not in archive.namelist():
        return {}
    part = _sheet_part(archive, sheet)
    cells = _cells(archive, part) if _mentions(archive, part, "e") else ()
    return {(i, j): cell.findtext("{*}v", "") for i, j, cell in cells if cell.get("t") == "e"}


def _formats(archive: ZipFile, sheet: str) -> Formats:
    if _STYLES not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read(_STYLES))
    codes = {
        form.get("numFmtId"): form.get("formatCode")
        for form in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    numbers = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    forms = {str(k): codes.get(number) or int(number) for k, number in enumerate(numbers)}
    forms = {k: form for k, form in forms.items() if form not in (0, "General")}
    formats: Formats = defaultdict(dict)
    for i, j, cell in _cells(archive, _sheet_part(archive, sheet)) if forms else ():
        if form := forms.get(cell.get("s", "0")):
            formats[i][j] = form
    return formats


def _mentions(archive: ZipFile, part: str, value: str) -> bool:
    """Whether any attribute may have this value. It spares most sheets a slow second reading."""
    content = archive.read(part)
    return f'"{value}"'.encode() in content or f"'{value}'".encode() in content


def _sheet_part(archive: ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read(BOOK))
    entry = {entry.get("name"): entry for entry in book.iterfind("{*}sheets/{*}sheet")}[sheet]
    keys = [value for name, value in entry.items() if name.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.attrib["Target"] for link in links}[keys[0]]
    part = posixpath.normpath(posixpath.join("/xl", target))[1:]
    return {name.lower(): name for name in archive.namelist()}[part.lower()]


def _cells(archive: ZipFile, part: str) -> Iterator[tuple[int, int, Element]]:
    """Yield an xlsx sheet's cells. A row or cell that names no place follows the last."""
    i = -1
    with archive.open(part) as file:
        for _, row in ElementTree.iterparse(file):
            if row.tag.endswith("}row"):
                i, j = int(row.get("r", i + 2)) - 1, -1
                for cell in row:
                    j = xl_cell_to_rowcol(place)[1] if (place := cell.get("r")) else j + 1
                    yield i, j, cell
                row.clear()


def _ods_errors(archive: ZipFile, sheet: str) -> Errors:
    if not _mentions(archive, "content.xml", "error"):
        return {}
    errors: Errors = {}
    name, rows = None, range(0)
    with archive.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if (event, element.tag) == ("start", _TABLE + "table"):
                name, rows = element.get(_TABLE + "name"), range(0)
            elif (event, element.tag) == ("end", _TABLE + "table-row"):
                rows, columns = _next_span(rows, element, "rows"), range(0)
                for cell in element if name == sheet else ():
                    columns = _next_span(columns, cell, "columns")
                    if any(k.endswith("}value-type") and v == "error" for k, v in cell.items()):
                        errors |= dict.fromkeys(product(rows, columns), cell.findtext("{*}p", ""))
                element.clear()
    return errors


def _next_span(last: range, element: Element, noun: str) -> range:
    """In ods, one element stands for a run of equal rows or cells."""
    return range(last.stop, last.stop + int(element.get(f"{_TABLE}number-{noun}-repeated", 1)))
