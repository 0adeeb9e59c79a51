"""One text a line, perhaps behind fastText's ``__label__`` words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import numpy as np

from ulmus._data.columns.tags import Listed
from ulmus._data.columns.words import name_key
from ulmus._data.tables import grid
from ulmus._data.tables.decoding.text_file import Text, read_range, split_lines
from ulmus._data.tables.decoding.unpacking import plain_suffix
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.options import Note, ReadOptions
from ulmus._phrases import quoted

# Prose has a space after its commas, but for those of 1,000.
_SEPARATOR = re.compile(r"[\t|]|[,;](?! |\d{3}\b)")
_LABEL = re.compile(r"(?<!\S)__label__(\S+) *")
_LEAST_WORDS = 3
_LEAST_LETTERS = 8  # of a script without spaces


def is_prose(name: str, head: Sequence[str], dialect: Dialect, options: ReadOptions) -> bool:
    """Whether the lines are texts, which the likeliest ``dialect`` would cut at their commas."""
    lines = [line.strip() for line in head if line.strip()]
    if any(map(_LABEL.match, lines)) and not _SEPARATOR.search(lines[0].split()[0]):
        return True
    if len(lines) < 3 or median(map(_n_words, lines)) < _LEAST_WORDS:
        return False
    rows = [row for row in dialect.split(head) if row]
    widths = Counter(map(len, rows))
    if set(widths) == {1}:  # a sound table of one column, unless its name would be a text
        is_table = plain_suffix(Path(name)) in (".csv", ".tsv") or lines[0].startswith('"')
        return not (is_table or _is_name(lines, options))
    is_cut = [bool(_SEPARATOR.search(line.rstrip("\r\n"))) for line in head if line.strip()]
    has_names = len(rows[0]) > 1 and max(map(_n_words, rows[0])) <= _LEAST_WORDS
    if 2 * sum(is_cut) > len(is_cut) or (has_names and is_cut[0]):
        return False
    if dialect.separator == " ":
        return 2 * sum(line[-1] in ".!?" for line in lines) > len(lines)
    usual = max(widths.keys() - {1}, key=widths.__getitem__)
    n_even = widths[usual] + max(widths[usual + 1], widths[usual - 1] * (usual > 2))
    first, last = (median(_n_words(row[j]) for row in rows) for j in (0, -1))
    return n_even < 0.9 * len(rows) or (not has_names and first > 1 and last >= _LEAST_WORDS)


def _n_words(text: str) -> float:
    """Runs of letters. Chinese and Japanese have a word every few characters."""
    n_wide = len(re.findall(r"[\u3040-\u9fff]", text))
    return max(len(re.findall(r"[^\W\d]+", text)), _LEAST_WORDS * n_wide / _LEAST_LETTERS)


def _is_name(lines: Sequence[str], options: ReadOptions) -> bool:
    if options.header is not None:
        return options.header == 1
    is_word = bool(re.fullmatch(r"\w+", lines[0])) and _n_words(lines[0]) < 2
    return is_word or name_key(lines[0]) in map(name_key, set(options.expected) - {"text"})


@dataclass(frozen=True)
class _LinesPart:
    path: Path
    start: int
    stop: int
    first_line: int
    has_labels: bool

    def read(self, first_row: int) -> Cells:
        lines = [line.strip() for line in split_lines(read_range(self.path, self.start, self.stop))]
        numbers = self.first_line + np.flatnonzero(list(map(bool, lines)))
        rows = [self._row(line) for line in lines if line]
        return replace(Cells.of_text(rows, 1 + self.has_labels), numbers=numbers)

    def _row(self, line: str) -> list[str]:
        if not self.has_labels:
            return [line]
        labels = _LABEL.findall(line)
        return [
            _LABEL.sub("", line).strip(),
            Listed().join(labels) if labels[1:] else "".join(labels),
        ]


def open_lines(
    name: str, text: Text, head: Sequence[str], options: ReadOptions, note: Note
) -> Grid:
    names, start, number = ["text"], text.start, 1
    if has_labels := any(map(_LABEL.match, head)):
        names.append("label")
    elif _is_name([head[0].strip()], options):
        names, start, number = [head[0].strip()], start + len(head[0].encode()), 2
    note(f"read each line as one {quoted(names[0])}. If the file has columns, use --separator.")
    parts = []
    for block in text.blocks(start, grid.PART_BYTES):
        parts.append(_LinesPart(text.path, start, start := start + len(block), number, has_labels))
        number += len(block.splitlines())
    dialect = Dialect(encoding=text.encoding, bom=text.bom)
    return Grid(name, "lines", len(names), names, parts, dialect=dialect)
