"""The formulas that read a filled column have saved values that no longer hold.

Excel can be told to work all out again. LibreOffice does so only for those that have no value.
"""

import re
from dataclasses import dataclass
from xml.sax.saxutils import unescape

from xlsxwriter.utility import xl_cell_to_rowcol

from ulmus._data.tables.writers.sheet_editing import (
    CELL,
    FORMULA,
    attribute,
    element,
    with_attribute,
)

_VALUE = element("v")
_REFERENCE = re.compile(
    r"(?:('(?:[^']|'')+'|[\w.]+)!)?\$?\b([A-Z]{1,3})(?=\$?\d|:)\$?\d*(?::\$?([A-Z]{1,3})\$?\d*)?(?![\w(])"
)
_BEFORE_CALCULATION = ("definedNames", "externalReferences", "functionGroups", "sheets")


@dataclass(frozen=True)
class FilledColumn:
    sheet: str
    position: int
    name: str

    def without_stale_values(self, xml: str, *, is_own: bool) -> str:
        """Another sheet that reads the column sums the table up, so all its formulas may."""
        readers = [own for own in FORMULA.finditer(xml) if self._is_read(own["content"], is_own)]
        texts = {own[0] for own in readers}
        shared = {attribute(own, "si") for own in readers} - {None}

        def unsaved(cell: re.Match[str]) -> str:
            own = FORMULA.search(cell[0])
            is_stale = own and (not is_own or own[0] in texts or attribute(own, "si") in shared)
            return with_attribute(_VALUE.sub("", cell[0]), "t", None) if is_stale else cell[0]

        return CELL.sub(unsaved, xml) if readers else xml

    def _is_read(self, formula: str | None, is_own: bool) -> bool:
        text = unescape(formula or "", {"&apos;": "'", "&quot;": '"'})
        for sheet, first, last in _REFERENCE.findall(text):
            if sheet.strip("'").replace("''", "'") == self.sheet or (is_own and not sheet):
                left, right = (xl_cell_to_rowcol(f"{end}1")[1] for end in (first, last or first))
                if left <= self.position <= right:
                    return True
        return f"[{self.name}]" in text


def recalculating(book: str) -> str:
    if found := element("calcPr").search(book):
        return book.replace(found[0], with_attribute(found[0], "fullCalcOnLoad", "1"))
    last = next(filter(None, (element(name).search(book) for name in _BEFORE_CALCULATION)))
    return f'{book[: last.end()]}<{last["prefix"]}calcPr fullCalcOnLoad="1"/>{book[last.end() :]}'
