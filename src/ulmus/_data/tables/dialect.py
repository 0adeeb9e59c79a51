"""How the lines of a text file split into cells, and how to tell from the first of them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ulmus._data.tables.decoding.text_file import line_end
from ulmus._data.tables.options import MAX_ROW_BYTES
from ulmus._phrases import quoted

_LEAST_SCORE = 0.25  # below it, the file has a single column
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_WORD = re.compile(r'"((?:[^"]|"")*+)"(?!\S)|(\S+)')
_NUMBER = re.compile(r"\W{0,3}\d+(?:[., ]\d{3})*(?:[.,]\d+)?(?:[eE][-+]?\d+)? ?[^\w,;|\t]?")
_MISCUT = re.compile(r'[,;|\t]|^ +"|\S  +\S|^\d+ [\d,]*\d$')


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    aligned: bool = False  # any run of spaces separates
    starts: tuple[int, ...] = ()  # where each column starts, when only position separates them
    padded: bool = False  # spaces stand between a separator and an opening quote
    quotes: bool = True  # whether a quote has a meaning
    quote_all: bool = False
    bare_quotes: bool = False  # a quote within a cell is no reason to put quotes round it
    newline: str = "\n"
    encoding: str = "utf-8"
    bom: bool = False

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Yield the cells of each row, taking no more lines than that row spans."""
        if self.starts:
            return map(self._cut, lines)
        if self.aligned:
            return (
                [bare or text.replace('""', '"') for text, bare in _WORD.findall(line)]
                for line in lines
            )
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
        return csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.padded,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
        )

    def _cut(self, line: str) -> list[str]:
        if any(line[start - 1 : start].strip() for start in self.starts[1:]):
            return [line.strip()]  # out of line, so a remark or an error, and never data
        return [line[start:stop].strip() for start, stop in pairwise((*self.starts, None))]


def named_separator(text: str) -> str:
    separator = _NAMED.get(text.lower(), text)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise ValueError(
            f"{quoted(text)} cannot be a separator. Give one ASCII character, tab or space."
        )
    return separator


def sniff(lines: Sequence[str], separator: str | None) -> Dialect:
    """Choose the dialect that cuts ``lines`` into even rows of whole values."""
    candidates = []
    for mark in separator or ",\t;| ":
        if mark == " ":
            candidates += [Dialect(" ", aligned=True), Dialect(" "), *_by_position(lines)]
        elif any(mark in line for line in lines):
            candidates.append(Dialect(mark))
            if any(f'{mark} "' in line for line in lines):
                candidates.append(Dialect(mark, padded=True))
            if mark == "\t":
                candidates.append(Dialect(mark, quotes=False))
    scores = [_score(dialect, lines) for dialect in candidates]
    if not scores or (separator is None and max(scores) < _LEAST_SCORE):
        best = Dialect(separator or ",")
    else:
        best = candidates[scores.index(max(scores))]
    return replace(best, newline=line_end(lines[0]), quote_all=_is_all_quoted(best, lines))


def _is_all_quoted(dialect: Dialect, lines: Sequence[str]) -> bool:
    rows = [row for row in dialect.split(lines) if row]
    needed = sum(2 + 2 * cell.count('"') for row in rows for cell in row)
    return sum(line.count('"') for line in lines) >= 0.98 * needed > 0


def _score(dialect: Dialect, lines: Sequence[str]) -> float:
    rows = [row for row in dialect.split(lines) if row and row[0][:1] != "#"]
    rows = [row for row in rows if len(row) > 1 or row[0].strip()]
    widths = Counter(map(len, rows))
    width = max((w for w in widths if w > 1), key=lambda w: widths[w], default=None)
    if width is None:
        return 0.0
    # Rows that stop before a blank last cell are nearly as good as whole ones.
    nearly = max(widths[width + 1], widths[width - 1] if width > 2 else 0)
    even = (widths[width] + 0.9 * nearly) / len(rows)
    cells = [cell for row in rows[:40] for cell in row[:50]]
    miscut = sum(_is_miscut(cell, dialect) for cell in cells) / len(cells)
    score = even * (1 - 0.6 * miscut)
    if dialect.separator == " ":
        score *= 0.85  # spaces also occur inside values
        n_numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
        if even < 0.9 and n_numbers < 0.25 * len(cells) and not dialect.starts:
            score *= _LEAST_SCORE  # uneven lines of words are sentences, in one column
        if not dialect.aligned:
            score *= 1 - sum(not cell for cell in cells) / len(cells) / 2
    return score if dialect.quotes else 0.7 * score


def _is_miscut(cell: str, dialect: Dialect) -> bool:
    """Whether a cell still holds what looks like a separator."""
    if dialect.separator != "," and _NUMBER.fullmatch(cell.strip()):
        return False
    return bool(_MISCUT.search(cell.replace(dialect.separator, "x")))


def _by_position(lines: Sequence[str]) -> list[Dialect]:
    """The fixed-width reading, if blank gutters run down all lines and one is wide."""
    filled = [line.rstrip() for line in lines if line.strip()]
    if not any("  " in line for line in filled) or max(map(len, filled)) > 5000:
        return []
    inked = {at for line in filled for at, letter in enumerate(line) if letter != " "}
    starts = [at for at in sorted(inked) if at - 1 not in inked]
    # A run that is blank in the first line is the second word of a value, not a column. So is
    # one that only the few longest lines reach.
    reach = sorted(map(len, filled))[len(filled) * 9 // 10]
    ends = [*starts[1:], max(inked) + 1]
    named = [
        a
        for a, b in zip(starts, ends, strict=True)
        if filled[0][a:b].strip() or (a - 2 not in inked and a < reach)
    ]
    return [Dialect(" ", aligned=True, starts=(0, *named[1:]))] if len(named) > 1 else []
