"""CSV, TSV and aligned text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ulmus._data.columns.words import name_key
from ulmus._data.tables import grid
from ulmus._data.tables.decoding.text_file import Text, read_range, split_lines
from ulmus._data.tables.dialect import Dialect, named_separator, sniff
from ulmus._data.tables.formats.quotes import QuoteError, follow_quotes
from ulmus._data.tables.formats.text_lines import is_prose, open_lines
from ulmus._data.tables.formula_guard import unguarded
from ulmus._data.tables.grid import Cells, Grid, text_bytes
from ulmus._data.tables.layout.start import HEAD_ROWS, find_layout
from ulmus._data.tables.options import Note, ReadOptions
from ulmus._phrases import quoted
from ulmus._types import Ints

_HEAD_BYTES = 500_000
# Arrow walks a block once for each column, so one that outgrows the cache takes thrice as long.
_PARSED_BYTES = 750_000
_LEAST_PARSED_ROWS = 500  # each column of a block also has a fixed cost


@dataclass(frozen=True)
class _TextPart:
    path: Path
    start: int
    stop: int
    dialect: Dialect
    width: int

    def read(self, first_row: int) -> Cells:
        return self._split(read_range(self.path, self.start, self.stop), first_row)

    def pick(self, rows: Ints, n_rows: int) -> Cells | None:
        """Parse only these of the part's rows, if each of them all is one line."""
        block = read_range(self.path, self.start, self.stop)
        if b"\r" in block and block.count(b"\r") != block.count(b"\r\n"):
            return None
        starts = 1 + np.flatnonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n"))
        if len(starts) + 1 != n_rows:
            return None
        ends = np.r_[0, starts, len(block)].astype(np.int32)
        lines = pa.StringArray.from_buffers(n_rows, pa.py_buffer(ends), pa.py_buffer(block))
        return self._split(text_bytes(lines.take(rows)), 0)

    def _split(self, block: bytes, first_row: int) -> Cells:
        cells = self._as_saved(block, first_row)
        if b"'" not in block:
            return cells
        read = {j: own for j, c in enumerate(cells.columns) if (own := unguarded(c)) is not None}
        columns = [read.get(j, column) for j, column in enumerate(cells.columns)]
        return Cells(columns, saved={j: cells.columns[j] for j in read})

    def _as_saved(self, block: bytes, first_row: int) -> Cells:
        if not (self.dialect.aligned or self.dialect.padded or b"\0" in block):
            with suppress(pa.ArrowInvalid):  # uneven rows: the slower reader says which
                return self._read_even(block)
        rows = self.dialect.split(split_lines(block))
        fitted = [self._fit(row, number) for number, row in enumerate(rows, first_row)]
        return Cells.of_text(fitted, self.width)

    def _read_even(self, block: bytes) -> Cells:
        """Arrow reads an empty line as blank cells, so a second reading counts those lines."""
        columns = self._parse(block, with_empty_lines=True)
        is_blank = pc.equal(columns[0], "")
        for column in columns[1:]:
            is_blank = pc.and_(is_blank, pc.equal(column, "")) if is_blank.true_count else is_blank
        if self.width > 1 and is_blank.true_count:
            n_lines = len(is_blank) - len(self._parse(block, with_empty_lines=False)[0])
            if 0 < n_lines < is_blank.true_count:
                raise pa.ArrowInvalid("there are both empty lines and blank rows")
            columns = [pc.if_else(is_blank, None, c) for c in columns] if n_lines else columns
        return Cells(columns)

    def _parse(self, block: bytes, *, with_empty_lines: bool) -> list[pa.Array]:
        size = max(_PARSED_BYTES, _LEAST_PARSED_ROWS * block.find(b"\n"))
        while b"\r" in block[size - 1 :: size]:  # Arrow would drop the LF of a cell's own CRLF
            size += 1
        if size < len(block):
            with suppress(pa.ArrowInvalid):  # a row may be longer than that
                return self._parse_by(size, block, with_empty_lines=with_empty_lines)
        return self._parse_by(len(block) + 1, block, with_empty_lines=with_empty_lines)

    def _parse_by(self, size: int, block: bytes, *, with_empty_lines: bool) -> list[pa.Array]:
        names = [str(j) for j in range(self.width)]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=size),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.separator,
                quote_char='"' if self.dialect.quotes else False,
                newlines_in_values=True,
                ignore_empty_lines=not with_empty_lines,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table]

    def _fit(self, row: list[str], number: int) -> Sequence[str | None]:
        if any(cell.strip() for cell in row[self.width :]):
            if row[0].startswith("#"):
                return [self.dialect.separator.join(row), *[None] * (self.width - 1)]
            raise ValueError(
                f"row {number} has {len(row)} cells, but the table has {self.width} columns: "
                f"{quoted(row[self.width])} lies beyond the last. Put quotes around a cell that "
                f"holds {quoted(self.dialect.separator)}, or check --separator and --header."
            )
        return [*row[: self.width], *[None] * (self.width - len(row))]


def open_delimited(name: str, text: Text, options: ReadOptions, note: Note) -> Grid:
    lines = _head(text)
    dialect = sniff(lines, separator := _known_separator(lines, options))
    if separator is None and is_prose(name, lines, dialect, options):
        return open_lines(name, text, lines, options, note)
    dialect = replace(dialect, encoding=text.encoding, bom=text.bom)
    try:
        return _open(name, text, lines, dialect, options, note)
    except QuoteError:
        if dialect.separator != "\t":
            raise
    # Many programs write TSV with no quoting at all.
    note("quotes in this file do not pair up, so they are read as ordinary characters.")
    return _open(name, text, lines, replace(dialect, quotes=False), options, note)


def _open(
    name: str, text: Text, lines: list[str], dialect: Dialect, options: ReadOptions, note: Note
) -> Grid:
    ends, dialect = follow_quotes(text, dialect)
    rows = list(dialect.split(lines))
    layout = find_layout(rows, range(1, len(rows) + 1), options, note)
    unread = iter(lines)
    list(islice(dialect.split(unread), layout.n_before_body))
    body = text.start + len("".join(lines[: len(lines) - len(list(unread))]).encode())
    # The last part is never a sliver, as a footer is recognized by the rows before it.
    stops = [end for end in ends[:-1] if body < end < ends[-1] - grid.PART_BYTES // 2] + ends[-1:]
    parts = [
        _TextPart(text.path, start, stop, dialect, layout.width)
        for start, stop in zip([body, *stops], stops, strict=False)
        if start < stop
    ]
    plain = unguarded(pa.array(layout.header or [], pa.string()))
    is_as_saved = layout.n_header_rows < 2 and plain is None
    return Grid(
        name,
        "text",
        layout.width,
        layout.header if plain is None else plain.to_pylist(),
        parts,
        first_row=layout.n_before_body + 1,
        above=rows[: layout.n_above],
        header_rows=[] if is_as_saved else rows[layout.n_above : layout.n_before_body],
        dialect=dialect,
    )


def _head(text: Text) -> list[str]:
    lines, size = [], 0
    for line in islice(text.lines(), HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > _HEAD_BYTES and len(lines) >= 4:
            break
    if not any(line.strip() for line in lines):
        raise ValueError("the file is empty.")
    return lines


def _known_separator(lines: list[str], options: ReadOptions) -> str | None:
    if options.separator is not None:
        return named_separator(options.separator)
    if declared := re.fullmatch(r"sep=([,;|\t])[\r\n]*", lines[0], re.IGNORECASE):
        return declared[1]
    # Two columns, of which most rows may lack the second, are cut more evenly by any space.
    pair = re.fullmatch(r"([^,;|\t]+)([,;|\t])([^,;|\t]+)", lines[0])
    if pair and {name_key(pair[1]), name_key(pair[3])} & set(map(name_key, options.expected)):
        return pair[2]
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines))
    if name_key(lines[0]) in map(name_key, options.expected) and not re.search(
        r"[,;|\t]", unquoted
    ):
        return ","  # one column, whatever spaces its cells hold
    return None
