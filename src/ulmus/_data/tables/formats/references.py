"""References as literature databases export them, RIS and MEDLINE, with a row for each record.

A record is written back as it was, with a note such as ``N1  - Ulmus: included = yes`` for each
column that has no tag of its own.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from ulmus._data.tables import grid
from ulmus._data.tables.decoding.text_file import Text, line_end, read_range, split_lines
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.label_sources import GIVEN, PREDICTED
from ulmus._data.tables.options import check_width

_LEARNED = ("title", "abstract", "keywords")
_OURS = re.compile(r"Ulmus: (.+?) = (.*)")
_ASREVIEW = {"ASReview_relevant": "1", "ASReview_irrelevant": "0", "ASReview_not_seen": ""}


@dataclass(frozen=True)
class Style:
    suffix: str
    tagged: re.Pattern[str]  # a line that starts a field; others go on with the last
    first: str
    last: str | None
    note: str
    columns: dict[str, tuple[str, ...]]  # their tags, the usual one first

    def column(self, tag: str, value: str) -> tuple[str, str]:
        """The column that a field belongs to, and its cell."""
        if tag == self.note and (ours := _OURS.fullmatch(value)):
            return ours[1], ours[2]
        return next((name for name, tags in self.columns.items() if tag in tags), tag), value

    def fields(self, record: str) -> Iterator[tuple[str | None, str, str]]:
        """Yield each field's tag, value and lines. What stands between records has no tag."""
        fields: list[tuple[str | None, list[str], list[str]]] = []
        for line in split_lines(record.encode()):
            found = self.tagged.match(line)
            if found or not fields or fields[-1][0] in (None, self.last):
                fields.append((found and found[1], [], []))
            fields[-1][1].append(line[found.end() if found else 0 :].strip())
            fields[-1][2].append(line)
        return ((tag, " ".join(filter(None, texts)), "".join(own)) for tag, texts, own in fields)

    def row(self, record: str) -> dict[str, str]:
        cells, decision = defaultdict[str, list[str]](list), None
        for tag, value, _ in self.fields(record):
            if tag == self.note and value in _ASREVIEW:
                decision = _ASREVIEW[value]
            elif tag is not None and tag != self.last:
                name, cell = self.column(tag, value)
                cells[name].append(cell)
        row = {name: "; ".join(dict.fromkeys(filter(None, own))) for name, own in cells.items()}
        if decision and row.get("included_source") == PREDICTED:  # a person has reviewed it since
            row |= {"included": decision, "included_source": GIVEN}
        return row if decision is None else {**row, "included": row.get("included", decision)}

    def written(
        self, record: str, stale: Collection[str], changed: Mapping[str, str], end: str
    ) -> str:
        """The record without its ``stale`` columns, and with the ``changed`` cells at its end."""
        body, tail = "", ""
        for tag, value, lines in self.fields(record):
            if tail or (tag is not None and tag == self.last):
                tail += lines
            elif tag is None or self.column(tag, value)[0] not in {*stale, *changed}:
                body += lines
        if self.last is None:  # a blank line ends the record
            tail = record[len(record.rstrip("\r\n")) :].removeprefix(end)
        new = [self._line(name, " ".join(cell.split())) for name, cell in changed.items() if cell]
        return end.join([body.rstrip("\r\n"), *new, tail])

    def _line(self, name: str, cell: str) -> str:
        tag = self.columns.get(name, [name])[0]
        if not self.is_tag(tag):
            tag, cell = self.note, f"Ulmus: {name} = {cell}"
        return f"{tag:<4}- {cell}"

    def is_tag(self, name: str) -> bool:
        return len(name) <= 4 and bool(self.tagged.fullmatch(f"{name:<4}- "))


RIS = Style(
    ".ris",
    re.compile(r"\ufeff?([A-Z][A-Z0-9])[ \xa0]{1,2}-(?:\s|$)"),
    first="TY",
    last="ER",
    note="N1",
    columns={
        "title": ("TI", "T1"),
        "abstract": ("AB", "N2"),
        "keywords": ("KW",),
        "authors": ("AU", "A1"),
        "year": ("PY", "Y1"),
        "journal": ("JO", "JF", "T2"),
        "doi": ("DO",),
    },
)
MEDLINE = Style(
    ".nbib",
    re.compile(r"\ufeff?(?=.{4}-)([A-Z][A-Z0-9]{1,3})[ \xa0]*-(?:\s|$)"),
    first="PMID",
    last=None,
    note="GN",
    columns={
        "title": ("TI", "BTI"),
        "abstract": ("AB",),
        "keywords": ("OT", "MH"),
        "authors": ("AU",),
        "journal": ("JT",),
    },
)


def reference_style(text: Text) -> Style | None:
    """Some databases put a few lines of their own above the first record."""
    lines = split_lines(next(text.blocks(text.start, 65_536), b""))
    for style in (RIS, MEDLINE):
        tags = [found and found[1] for found in map(style.tagged.match, lines)]
        if any(tags[:15]) and style.first in tags[:30] and sum(map(bool, tags[:30])) > 2:
            is_in_a_cell = "".join(lines[: tags.index(style.first)]).count('"') % 2
            return None if is_in_a_cell else style
    return None


def _records(lines: Iterable[str], style: Style) -> Iterator[str]:
    held, tags = list[str](), set[str]()
    for line in lines:
        if found := style.tagged.match(line):
            if found[1] != style.last and (style.last in tags or found[1] in tags & {style.first}):
                yield "".join(held)
                held, tags = [], set()
            tags.add(found[1])
        held.append(line)
    yield "".join(held)


@dataclass(frozen=True)
class _ReferencesPart:
    path: Path
    start: int
    stop: int
    style: Style
    names: list[str]

    def read(self, first_row: int) -> Cells:
        lines = split_lines(read_range(self.path, self.start, self.stop))
        records = list(_records(lines, self.style))
        rows = [[row.get(name, "") for name in self.names] for row in map(self.style.row, records)]
        return replace(Cells.of_text(rows, len(self.names)), records=records)


def open_references(name: str, text: Text, style: Style) -> Grid:
    found, ends = dict[str, None](), [text.start, text.start]
    for record in _records(text.lines(), style):
        found |= dict.fromkeys(style.row(record))
        if ends[-1] - ends[-2] > grid.PART_BYTES:
            ends.append(ends[-1])
        ends[-1] += len(record.encode())
    check_width(len(found))
    tagged = [name for name in found if style.is_tag(name)]
    names = [name for name in style.columns if name in found] + tagged
    details = frozenset(j for j, name in enumerate(names) if name not in _LEARNED)
    names += [name for name in found if name not in names]
    parts = [_ReferencesPart(text.path, *span, style, names) for span in pairwise(ends)]
    dialect = Dialect(newline=line_end(next(text.lines())), encoding=text.encoding, bom=text.bom)
    return Grid(
        name,
        "references",
        len(names),
        names,
        parts,
        dialect=dialect,
        incidental=details,
        origin=style,
    )
