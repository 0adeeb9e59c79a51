"""Where the table starts among the rows of a sheet: titles, and the header."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import pyarrow as pa

from ulmus._data.columns.quantities import are_quantities
from ulmus._data.columns.words import GAPS, fold, name_key
from ulmus._data.tables.grid import JUDGED_COLUMNS
from ulmus._data.tables.layout.header_rows import find_header_rows, joined_names, may_be_names
from ulmus._data.tables.layout.row_notes import about_rows, quoted_row
from ulmus._data.tables.options import Note, ReadOptions, check_width

HEAD_ROWS = 300
_TITLE_ROWS = 60
_TITLES = "set aside {count} above the table: {rows}. If the names are elsewhere, use --header N."
_JOINED = "read {count} as one header: {rows}. To change that, use --header-rows N."


@dataclass(frozen=True)
class Layout:
    n_above: int
    n_header_rows: int
    header: list[str] | None  # a name for each column
    width: int

    @property
    def n_before_body(self) -> int:
        return self.n_above + self.n_header_rows


class _Profile:
    """What the columns hold, as a measure of whether one row is unlike the rest."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        keys = {text: fold(text) for text in {c for row in rows for c in row[:JUDGED_COLUMNS]}}
        self.rows = [[keys[cell] for cell in row[:JUDGED_COLUMNS]] for row in rows]
        self.values = set(compress(keys.values(), are_quantities(pa.array(keys, pa.string()))))
        self.columns = [
            Counter(row[j] for row in self.rows if j < len(row) and row[j] not in GAPS)
            for j in range(max(map(len, self.rows)))
        ]
        self.numeric = [
            2 * sum(n for cell, n in column.items() if cell in self.values) >= column.total() > 0
            for column in self.columns
        ]

    def oddness(self, i: int) -> float:
        """Positive when row ``i`` looks like names, and negative when it looks like data."""
        row, copies = self.rows[i], self.rows.count(self.rows[i])
        scale = self._is_scale(i)
        votes = 0.0
        for cell, column, numeric in zip(row, self.columns, self.numeric, strict=False):
            if cell in GAPS:
                continue
            if numeric and cell in self.values:
                votes += 1 if scale else -1
            elif column[cell] > copies:
                votes -= 1
            elif numeric:
                votes += 1.5
            elif 3 * len(column) < column.total():
                votes += 0.5
        return votes

    def _is_scale(self, i: int) -> bool:
        """Whether a row counts in even steps, as years, wavelengths and default names do."""
        steps = [_steps(row) for row in self.rows[i : i + 2]]
        if len(steps) < 2 or len(set(steps[0])) != 1 or not steps[0][0] or steps[0] == steps[1]:
            return False
        fractions = any(c in self.values and not c.isdecimal() for c in self.rows[i + 1])
        return len(steps[0]) >= (2 if fractions else 4)


def _steps(row: Sequence[str]) -> list[int]:
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 9]
    return [b - a for a, b in pairwise(numbers)]


def _n_filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_layout(
    rows: Sequence[Sequence[str]], numbers: Sequence[int], options: ReadOptions, note: Note
) -> Layout:
    """Find the header among a file's first rows, which have these ``numbers``."""

    def tell(template: str, places: Sequence[int]) -> None:
        note(about_rows(template, [quoted_row(numbers[i], rows[i]) for i in places], len(places)))

    if not any(map(_n_filled, rows)):
        raise ValueError("the file is empty.")
    if options.header == 0 and options.header_rows:
        raise ValueError("--no-header and --header-rows contradict each other. Give one.")
    check_width(max(map(len, rows)))
    if options.header:
        top, named = bisect_left(numbers, options.header), True
        if top >= len(rows) or not _n_filled(rows[top]):
            raise ValueError(f"row {options.header} holds no column names. Check --header.")
    else:
        top, named = _find_top(rows, options)
    span = find_header_rows(rows, top, options) if named or options.header_rows else range(top, top)
    titles = [
        i for i in range(span.start) if _n_filled(rows[i]) and rows[i][0][:4].lower() != "sep="
    ]
    if titles and not options.header:
        tell(_TITLES, titles)
    if len(span) > 1 and not options.header_rows:
        tell(_JOINED, span)
    body = [row for row in rows[span.stop :] if _n_filled(row)]
    widths = Counter(map(len, body))
    usual = max(widths, key=lambda width: widths[width], default=0)
    if not span:
        if options.header is None and options.likely_named:
            note("found no header, so columns go by position. If row 1 is one, use --header 1.")
        return Layout(top, 0, None, usual + (widths[usual + 1] > 1))
    if not (options.header_rows or options.all_rows) and may_be_names(rows[span.stop :]):
        doubt = "read {rows} as data, though its words are unlike those below. "
        cure = f"If it is part of the header, use --header-rows {len(span) + 1}."
        tell(doubt + cure, [span.stop])
    header = joined_names(rows[span.start : span.stop], options.expected)
    if len(span) == 1 and _has_row_names(header, body):
        note("the header is one name short, so the first column is read as row names.")
        header.insert(0, "")
    while len(header) > usual > 0 and not header[-1].strip():
        header.pop()
    return Layout(span.start, len(span), header, len(header))


def _find_top(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    profile, filled = _Profile(rows), list(map(_n_filled, rows))
    first = [i for i in range(min(len(rows), _TITLE_ROWS)) if filled[i]]
    first = first or [next(i for i, n in enumerate(filled) if n)]
    full = sorted(n for n in filled if n)[-1 - sum(map(bool, filled)) // 10]
    dense = [i for i in first if 2 * filled[i] > full and not _is_comment(rows[i], rows[-1])]
    dense = dense or first

    def fullness(i: int) -> int:
        return filled[i] + (not rows[i][0].strip())  # an index has no name

    if options.header is None:
        expected = {name_key(name) for name in options.expected if fold(name) not in profile.values}
        hits = [i for i in dense if expected and expected & set(map(name_key, rows[i]))]
        if (own := _named_as_a_class(profile, rows, first, expected)) is not None:
            return own, True
        # Data may hold a column's name too, but seldom most of those that are expected.
        for best in sorted(hits, key=fullness, reverse=True)[:1]:
            is_plain = 2 * len(expected & set(map(name_key, rows[best]))) > len(expected)
            if profile.oddness(best) > -2 or (is_plain and best == dense[0]):
                return best, True
        names: list[int] = []
        for i in dense:
            if profile.oddness(i) < (0 if options.likely_named else 0.1):
                break
            names.append(i)
        if names:
            return max(names, key=fullness), True
    if options.all_rows:
        return first[0], False
    # Rows with many gaps may lead the data, and they fit its columns as a title does not.
    top = dense[0]
    while top and filled[top - 1] and profile.oddness(top - 1) < 0:
        top -= 1
    return top, False


def _named_as_a_class(
    profile: _Profile, rows: Sequence[Sequence[str]], first: Sequence[int], expected: set[str]
) -> int | None:
    """A column may be named as one of its classes. The first row with that word is then the
    header, though it may name little else, unless a later one looks like names."""
    hits = [(i, j) for i in first for j, cell in enumerate(rows[i]) if name_key(cell) in expected]
    top, *later = [i for i, j in hits if j == hits[-1][1]] or [0]
    is_first = all(_n_filled(rows[i]) == 1 for i, _ in hits if i < top)  # but for a title
    if not (later and is_first and len(rows[top]) >= len(rows[first[-1]])):
        return None
    oddness = list(map(profile.oddness, later))
    is_class = max(oddness) <= 0 and (len(oddness) > 1 or oddness[0] < -1)
    return top if is_class and profile.oddness(top) > -2 else None


def _is_comment(row: Sequence[str], last: Sequence[str]) -> bool:
    return row[0].startswith("#") and len(row) != len(last)


def _has_row_names(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether the file is laid out as R writes one, with no name over the row names."""
    return (
        len(body) > 1
        and all(len(row) == len(header) + 1 for row in body)
        and any(row[-1].strip() for row in body)
        and len({row[0] for row in body}) == len(body)
    )
