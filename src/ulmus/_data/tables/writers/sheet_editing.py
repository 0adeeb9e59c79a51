"""Changing some cells in the XML of an xlsx sheet, and no other byte of it.

The libraries that edit workbooks read them into a model of their own, and lose what it lacks:
openpyxl loses the look of charts, shapes, and every formula's saved value. Places are from 0.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_rowcol_to_cell

from ulmus._data.columns.cells import cell_text

NewValues: TypeAlias = Mapping[int, Mapping[int, Any]]  # by row and column; None clears a cell


def element(name: str) -> re.Pattern[str]:
    """Match a whole element that does not hold its like, under any prefix."""
    return re.compile(
        rf"<(?P<prefix>(?:\w+:)?){name}(?P<attributes>(?:\s[^>]*?)?)"
        rf"(?:/>|>(?P<content>.*?)</(?P=prefix){name}>)",
        re.DOTALL,
    )


_ROW, CELL, FORMULA, _COLUMN = map(element, ("row", "c", "f", "col"))
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def attribute(found: re.Match[str], name: str) -> str | None:
    value = re.search(rf"""\s{name}=["']([^"']*)""", found["attributes"])
    return value[1] if value else None


def with_attribute(xml: str, name: str, value: str | None) -> str:
    """Set or remove an attribute of the element that ``xml`` starts with."""
    end = re.search("/?>", xml)
    assert end is not None
    start = re.sub(rf"""\s{name}=("[^"]*"|'[^']*')""", "", xml[: end.start()])
    return start + f' {name}="{value}"' * (value is not None) + xml[end.start() :]


def xml_text(text: str) -> str:
    return escape(_UNWRITABLE.sub(lambda c: f"_x{ord(c[0]):04X}_", text), {'"': "&quot;"})


class Range(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, reference: str) -> "Range":
        first, *last = reference.split(":")
        if not first[-1:].isdigit() or not first[:1].isalpha():  # whole rows or columns
            return cls(-1, -1, -1, -1)
        return cls(*xl_cell_to_rowcol(first), *xl_cell_to_rowcol(last[0] if last else first))

    def reference(self) -> str:
        corners = (self.top, self.left), (self.bottom, self.right)
        return ":".join(xl_rowcol_to_cell(*corner) for corner in corners)


class SheetXml:
    def __init__(self, xml: str) -> None:
        self._xml = xml
        self.lost_formulas: list[str] = []  # the cells that had one, once they are edited
        self._unshared: set[str | None] = set()

    def cells(self) -> Iterator[tuple[int, int, re.Match[str]]]:
        return ((i, j, cell) for i, row in self._rows() for j, cell in _cells(row).items())

    def edited(self, values: NewValues, style: Callable[[int, int, Any], str | None]) -> str:
        """``style`` gives that of a cell that has none yet."""
        pieces, done = [], 0
        for i, row in self._rows():
            if i in values or self._unshared or 'array"' in row[0]:
                pieces += [self._xml[done : row.start()], self._row(i, row, values, style)]
                done = row.end()
        return "".join([*pieces, self._xml[done:]])

    def column_styles(self) -> dict[int, str]:
        head = self._xml[: self._xml.find("sheetData")]
        return {
            j: style
            for column in _COLUMN.finditer(head)
            if (style := attribute(column, "style"))
            for j in range(
                int(attribute(column, "min") or 1) - 1, int(attribute(column, "max") or 0)
            )
        }

    def _rows(self) -> Iterator[tuple[int, re.Match[str]]]:
        """A row or cell that names no place follows the last."""
        i, end = -1, self._xml.rfind("sheetData>")
        for row in _ROW.finditer(self._xml, 0, end):
            yield (i := int(attribute(row, "r") or i + 2) - 1), row

    def _row(
        self, i: int, row: re.Match[str], values: NewValues, style: Callable[..., str | None]
    ) -> str:
        prefix, old, new = row["prefix"], _cells(row), values.get(i, {})
        cells = {j: self._kept(i, j, cell, values) for j, cell in old.items()}
        for j, value in new.items():
            own = attribute(old[j], "s") if j in old else None
            own = own if own not in (None, "0") else style(i, j, value)
            if j in old or value is not None:
                cells[j] = _cell(prefix, f"{xl_col_to_name(j)}{i + 1}", value, own)
        start = with_attribute(f"<{prefix}row{row['attributes']}>", "spans", None)
        return f"{start}{''.join(cells[j] for j in sorted(cells))}</{prefix}row>"

    def _kept(self, i: int, j: int, cell: re.Match[str], values: NewValues) -> str:
        """A formula that fills several cells cannot stay in only some. Its values do."""
        if not (formula := FORMULA.search(cell[0])):
            return cell[0]
        kind, span = attribute(formula, "t"), attribute(formula, "ref")
        is_lost = j in values.get(i, ())
        if kind == "shared":
            if is_lost and span:  # the first of its cells, which alone spells it out
                self._unshared.add(attribute(formula, "si"))
            is_lost = is_lost or attribute(formula, "si") in self._unshared
        elif kind == "array" and span:
            top, left, bottom, right = Range.of(span)
            edited = (k for row in range(top, bottom + 1) for k in values.get(row, ()))
            is_lost = any(left <= k <= right for k in edited)
        if not is_lost:
            return cell[0]
        self.lost_formulas.append(xl_rowcol_to_cell(i, j))
        return with_attribute(cell[0].replace(formula[0], ""), "cm", None)


def usual_style(cells: list[re.Match[str]]) -> str | None:
    styles = Counter(attribute(cell, "s") for cell in cells)
    return max(styles, key=styles.__getitem__, default=None)


def _cells(row: re.Match[str]) -> dict[int, re.Match[str]]:
    cells, j = {}, -1
    for cell in CELL.finditer(row["content"] or ""):
        j = xl_cell_to_rowcol(place)[1] if (place := attribute(cell, "r")) else j + 1
        cells[j] = cell
    return cells


def _cell(prefix: str, place: str, value: Any, style: str | None) -> str:
    """Text is written as text, so none of it can become a formula or a link."""
    start, p = f'<{prefix}c r="{place}"' + f' s="{style}"' * bool(style), prefix
    if value is None:
        return f"{start}/>"
    if isinstance(value, bool):
        return f'{start} t="b"><{p}v>{int(value)}</{p}v></{p}c>'
    if isinstance(value, int | float | Decimal):
        return f"{start}><{p}v>{value}</{p}v></{p}c>"
    text = f'<{p}t xml:space="preserve">{xml_text(cell_text(value))}</{p}t>'
    return f'{start} t="inlineStr"><{p}is>{text}</{p}is></{p}c>'
