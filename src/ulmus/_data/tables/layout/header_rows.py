"""Headers of several rows, as survey tools and pandas write them."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.quantities import are_quantities
from ulmus._data.columns.words import name_key
from ulmus._data.tables.grid import JUDGED_COLUMNS, Cells
from ulmus._data.tables.layout.contents import Contents
from ulmus._data.tables.options import ReadOptions

_MOST_GUESSED = 3
_ROWS_A_VALUE = 3  # or more, in a column of categories

Head = Sequence[Sequence[str]]


def find_header_rows(rows: Head, main: int, options: ReadOptions) -> range:
    """The header's rows, given one of them."""
    top, stop, count = main, main + 1, options.header_rows
    while not options.header and top and stop - top < (count or _MOST_GUESSED):
        above = [cell for cell in rows[top - 1] if cell.strip()]
        is_title = len(above) < 2 and (not above or bool(rows[top - 1][0].strip()))
        if is_title or not (count or _names_groups(rows[top - 1], rows[top:stop])):
            break
        top -= 1
    if count is not None:
        if top + count > len(rows):
            raise ValueError(f"the table has fewer than {count} rows. Check --header-rows.")
        return range(top, top + count)
    while stop - top < _MOST_GUESSED and not options.all_rows:
        if not _goes_on(rows, range(top, stop), options.missing):
            break
        stop += 1
    return range(top, stop)


def joined_names(header: Head, expected: Sequence[str]) -> list[str]:
    """One name a column: its top cell, and as many of those below as tell it from the others."""
    if len(header) == 1:
        return list(header[0])
    paths: list[list[str]] = []
    for cells in zip_longest(*header, fillvalue=""):
        path = [" ".join(cell.split()) for cell in cells]
        if paths and any(path):  # a group's name stands over its first column only
            first = next(i for i, cell in enumerate(path) if cell)
            path[:first] = paths[-1][:first]
        paths.append(path)
    choices = [[" ".join(filter(None, path[: i + 1])) for i in range(len(path))] for path in paths]
    uses = Counter(name for names in choices for name in set(names))
    usual = [next((n for n in names if n and uses[n] == 1), names[-1]) for names in choices]
    # A column also goes by any one of its cells, if that is what the user or a model calls it.
    wanted = set(map(name_key, expected)) - set(map(name_key, usual))
    return [
        next((name for name in [*names[::-1], *path] if name_key(name) in wanted), own)
        for own, names, path in zip(usual, choices, paths, strict=True)
    ]


def may_be_names(body: Head) -> bool:
    """Whether the first row may be more of the header, in a table that has no number to show it.

    In each column of few values, it is then the only row whose value no other has.
    """
    columns = [*islice(zip_longest(*body, fillvalue=""), JUDGED_COLUMNS)]
    tallies = [(cells[0], Counter(filter(str.strip, cells))) for cells in columns]
    singles = [
        [text for text, n in counts.items() if n == 1] == [first]
        for first, counts in tallies
        if 0 < _ROWS_A_VALUE * len(counts) <= counts.total()
    ]
    has_numbers = body and are_quantities(pa.array(body[0], pa.string())).any()
    return bool(singles) and all(singles) and not has_numbers


def _unclear(header: Head) -> list[int]:
    """The columns that share their name, or a group's name, with another."""
    names = [name.strip() for name in joined_names(header, ())]
    first = next((j for j, name in enumerate(names) if name), 0)
    uses, blank = Counter(names), [j for j in range(first, len(names)) if not names[j]]
    shared = {j for j, name in enumerate(names) if name and uses[name] > 1}
    return sorted(shared.union(blank, (j - 1 for j in blank if j)))


def _names_groups(row: Sequence[str], below: Head) -> bool:
    """Whether a row above the names tells apart, or names, columns that they do not."""
    before, after = (list(filter(str.strip, joined_names(h, ()))) for h in (below, [row, *below]))
    is_dated = are_quantities(pa.array(row, pa.string())).any()
    if len(set(before)) == len(before) and is_dated:
        return False  # such as "Exported, 2024-01-31"
    return len(set(after)) == len(after) > len(set(before)) and len(row) >= len(below[0])


def _goes_on(rows: Head, header: range, missing: Sequence[str]) -> bool:
    """Whether the next row is more of the header: it has no number, where the data have."""
    width = min(JUDGED_COLUMNS, max(len(rows[i]) for i in header))
    body = [[*row[:width], *[""] * (width - len(row))] for row in rows[header.stop :]]
    if len(body) < 3:
        return False
    table = Contents(Cells.of_text(body, width), np.arange(len(body)), missing)
    usual, filled = np.flatnonzero(~table.is_bare), table.filled[0]
    if not table.is_bare[0] or not len(usual):
        return False
    n_holes = sum(table.filled[usual, j].all() and not filled[j] for j in table.numeric)
    n_misfits, own = table.n_words[0] + n_holes, rows[header.start : header.stop]
    if filled[0] and filled.sum() == 1:  # pandas gives the index's name a row of its own
        return n_holes > 0 and header.stop > 1 and not rows[header.stop - 1][0].strip()
    unclear = [j for j in _unclear(own) if j < width and filled[j]]
    texts = [j for j in np.flatnonzero(filled) if j not in table.numeric and j not in unclear]
    levels = [pc.unique(table.columns[j].take(usual)).to_pylist() for j in texts]
    if any(body[0][j] in known for j, known in zip(texts, levels, strict=True)):
        return False
    # Gaps and new categories are what any row may have. "Response" under each question is not.
    n_strange = sum(_ROWS_A_VALUE * len(known) <= len(usual) for known in levels)
    is_echo = len({body[0][j] for j in texts}) < len(texts) and n_strange > 1
    n_words = table.n_words[0] * (bool(texts) and filled.all())
    is_unfit = n_words > 1 or (n_words > 0 and n_strange > 1)
    names_all = len(unclear) > 1 and len(unclear) == len([j for j in _unclear(own) if j < width])
    return n_misfits > 0 and (names_all or is_echo or is_unfit)
