"""Giving an xlsx workbook back as itself: a copy in which only the table's new cells differ."""

import posixpath
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from xlsxwriter.utility import xl_col_to_name

from ulmus._data.tables.formats.sheet_xml import BOOK
from ulmus._data.tables.formats.workbook import SavedWorkbook
from ulmus._data.tables.output import Output
from ulmus._data.tables.writers.new_workbook import MAX_COLUMNS, too_large
from ulmus._data.tables.writers.recalculation import FilledColumn, recalculating
from ulmus._data.tables.writers.sheet_editing import (
    Range,
    SheetXml,
    attribute,
    element,
    usual_style,
    with_attribute,
    xml_text,
)
from ulmus._phrases import first_few

_CHAIN = "xl/calcChain.xml"  # lists the cells that have formulas, and is made anew if it is missing
_LISTS = ("[Content_Types].xml", "xl/_rels/workbook.xml.rels")
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_SPANNING = re.compile(r"<(\w+:)?(?P<name>dimension|autoFilter|table)(?P<attributes>\s[^>]*)>")
_NAMED_CELLS = 5


def edit_workbook(output: Output, saved: SavedWorkbook, path: Path) -> None:
    with ZipFile(saved.path) as archive:
        sheet = SheetXml(archive.read(saved.part).decode())
        plan = _Plan(output, saved, sheet)
        xml = _widened(sheet.edited(plan.values, plan.style), plan)
        parts: dict[str, str | None] = {saved.part: xml}
        if plan.new_names:
            for name in _tables(archive, saved.part):
                parts[name] = _widened_table(archive.read(name).decode(), saved.top, plan)
        book = _with_filter(archive.read(BOOK).decode(), saved.index, plan)
        parts[BOOK] = recalculating(book)
        for filled in plan.filled:
            for name in filter(_SHEET.fullmatch, archive.namelist()):
                old = parts.get(name) or archive.read(name).decode(errors="ignore")
                if (new := filled.without_stale_values(old, is_own=name == saved.part)) != old:
                    parts[name] = new
        if lost := sheet.lost_formulas:
            cells = first_few(lost[:_NAMED_CELLS], len(lost))
            saved.note(f"the formulas of {cells} gave way to the labels, and are plain values now.")
            parts[_CHAIN] = None
            for name in _LISTS:
                parts[name] = re.sub(r"<[^<]*calcChain[^>]*>", "", archive.read(name).decode())
        _copy(archive, parts, path)


class _Plan:
    """The sheet's new values, and the styles that they borrow."""

    def __init__(self, output: Output, saved: SavedWorkbook, sheet: SheetXml) -> None:
        grid, self._top = output.grid, saved.top
        fills = [] if output.fills is None else [output.fills, *output.also_fills]
        self.filled = [
            FilledColumn(grid.sheet or "", saved.columns[j], grid.names[j]) for j in fills
        ]
        self._target = self.filled[0].position if fills else None
        # A formula that shows nothing is no column of the table, and must not be written over.
        self.right, self._heading, given = saved.columns[-1], None, []
        for i, j, cell in sheet.cells():
            if cell["content"] and i + 1 not in grid.strays:
                self.right = max(self.right, j)
                self._heading = attribute(cell, "s") if i == saved.top else self._heading
                given += [cell] * (j == self._target and i != saved.top)
        self._amounts, self._columns = usual_style(given), sheet.column_styles()
        places = [
            saved.columns[grid.earlier.places[name]] if name in grid.earlier.places else None
            for name in output.added
        ]
        self.new_names = [n for n, j in zip(output.added_names, places, strict=True) if j is None]
        self.new_right = self.right + len(self.new_names)
        if self.new_right >= MAX_COLUMNS:
            raise too_large()
        free = iter(range(self.right + 1, MAX_COLUMNS))
        self._added = [next(free) if j is None else j for j in places]
        self._cleared = dict.fromkeys(saved.columns[j] for j in grid.earlier.positions)
        self.values = defaultdict[int, dict[int, Any]](dict)
        if saved.top is not None:
            self._set(saved.top, output.added_names)
        self._fill(output)

    def _set(self, row: int, added: Sequence[Any]) -> None:
        self.values[row] |= self._cleared | dict(zip(self._added, added, strict=True))

    def _fill(self, output: Output) -> None:
        for answer in output.answers:
            rows, records = answer.rows, output.records(answer)
            examples = zip(
                rows.numbers.tolist(), rows.data, answer.is_refilled.tolist(), strict=True
            )
            for number, k, is_refilled in examples:
                self._set(number - 1, [records[k][at] for at in output.added_places])
                for column, at in zip(
                    self.filled * is_refilled, output.filled_places, strict=False
                ):
                    self.values[number - 1][column.position] = records[k][at]

    def style(self, i: int, j: int, value: Any) -> str | None:
        """Names look like the last name, and amounts like the given ones."""
        if i == self._top:
            return self._heading
        is_amount = j == self._target and isinstance(value, float)
        return self._amounts if is_amount else self._columns.get(j)


def _widened(xml: str, plan: _Plan) -> str:
    """A filter must take in the new columns, or sorting by it would part them from their rows."""

    def widen(found: re.Match[str]) -> str:
        span = Range.of(attribute(found, "ref") or "A1")
        if span.right != plan.right and (found["name"] != "dimension" or span.right < 0):
            return found[0]
        span = span._replace(right=max(span.right, plan.new_right))
        return with_attribute(found[0], "ref", span.reference())

    return _SPANNING.sub(widen, xml)


def _tables(archive: ZipFile, part: str) -> list[str]:
    folder, name = posixpath.split(part)
    if (links := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return []
    return [
        posixpath.normpath(posixpath.join("/", folder, attribute(link, "Target") or ""))[1:]
        for link in element("Relationship").finditer(archive.read(links).decode())
        if (attribute(link, "Type") or "").endswith("/table")
    ]


def _widened_table(xml: str, top: int | None, plan: _Plan) -> str:
    """What Excel calls a table names its columns a second time. One that a query fills is left."""
    table, columns = element("table").search(xml), element("tableColumns").search(xml)
    if not table or not columns or attribute(table, "tableType") not in (None, "worksheet"):
        return xml
    span = Range.of(attribute(table, "ref") or "A1")
    if (span.top, span.right) != (top, plan.right):
        return xml
    ids = [int(attribute(own, "id") or 0) for own in element("tableColumn").finditer(xml)]
    new = "".join(
        f'<{columns["prefix"]}tableColumn id="{k}" name="{xml_text(name)}"/>'
        for k, name in enumerate(plan.new_names, max(ids) + 1)
    )
    longer = xml[columns.start() : columns.end("content")] + new + xml[columns.end("content") :]
    longer = with_attribute(longer, "count", str(len(ids) + len(plan.new_names)))
    return _widened(xml[: columns.start()] + longer, plan)


def _with_filter(book: str, index: int, plan: _Plan) -> str:
    """The workbook keeps the range of each sheet's filter under a hidden name too."""
    old, new = map(xl_col_to_name, (plan.right, plan.new_right))
    for name in element("definedName").finditer(book):
        is_own = attribute(name, "localSheetId") == str(index)
        if is_own and attribute(name, "name") == "_xlnm._FilterDatabase":
            book = book.replace(name[0], name[0].replace(f":${old}$", f":${new}$"))
    return book


def _copy(archive: ZipFile, parts: dict[str, str | None], path: Path) -> None:
    with ZipFile(path, "w") as copy:
        for entry in archive.infolist():
            new = ZipInfo(entry.filename)  # with no time, so that equal runs give equal bytes
            new.compress_type, new.file_size = ZIP_DEFLATED, entry.file_size
            if entry.filename not in parts:
                with archive.open(entry) as source, copy.open(new, "w") as file:
                    shutil.copyfileobj(source, file)
            elif (text := parts[entry.filename]) is not None:
                copy.writestr(new, text)
