"""Rows whose cells' types or number show that they are no data: units, headings and notes."""

import numpy as np
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools, matching
from ulmus._data.tables.layout.contents import Contents
from ulmus._types import Ints

HABIT = 3  # so many rows that are odd in one way are how the table is written; fewer are a slip
_MARK = r"^\s*(#|\*|//|```|\w+:( |$))"


def find_remarks(table: Contents) -> tuple[Ints, Ints]:
    """The remarks, and the rows that look like headings but stay."""
    is_row, is_bare, n_words = table.is_row, table.is_bare, table.n_words
    n_absent = is_row * sum(as_bools(column.is_null()) for column in table.cells.columns[-2:])
    n_filled = table.filled.sum(axis=1) if is_bare.any() or (n_absent == 2).any() else None
    if n_filled is None or not (is_bare & (n_filled == 1) | (n_words + n_absent > 0)).any():
        return table.rows[:0], table.rows[:0]
    filled, places = table.filled, np.arange(len(is_row))
    left = filled.any(axis=0).argmax()  # in a sheet, blank columns often come first
    is_marked = matching(table.columns[left], _MARK)
    is_habit = ((n_absent == 1) & ~(is_marked & is_bare)).sum() >= HABIT
    is_short = (n_absent == 2) | ((n_absent == 1) & is_bare & (not is_habit))
    is_lone = is_bare & (n_filled == 1) & (n_words == 0)
    if not len(usual := places[is_usual := is_row & ~is_short & ~is_lone & (n_words == 0)]):
        return usual, usual

    # Where a row stands and how it starts prove nothing, but they back up what its cells show.
    previous = np.maximum.accumulate(np.where(is_usual, places, -1))
    is_apart = np.maximum.accumulate(np.where(is_row, -1, places)) > previous
    is_set_off, is_last = is_apart | is_marked, table.is_end & (places > usual[-1])

    n_spaces = pc.count_substring(table.columns[left].fill_null(""), " ").to_numpy()
    is_text = (n_filled == 1) & (np.median(n_spaces[usual]) > 2)  # among sentences, any may be one
    too_short = is_short & (is_marked | (is_apart & is_last))
    too_short |= (n_absent == 2) & is_bare & (is_last | (n_filled == 1))
    too_short &= is_marked | ~is_text | ((too_short & ~is_marked).sum() < HABIT)

    is_all_words = (n_words > 0) & (filled[:, table.numeric].sum(axis=1) == n_filled)
    is_first = table.is_start & (previous < 0)
    mistyped = (is_all_words | (n_words > 1)) & (is_set_off | is_first | is_last)
    mistyped |= is_all_words & (filled[usual].any(axis=0).sum() > 2)
    mistyped |= (n_words > 0) & is_set_off & is_last
    mistyped &= ((n_words > 0) & ~mistyped & ~too_short).sum() < HABIT

    # One cell, where nine rows in ten fill a numeric column or two others, the target aside.
    full = [j for j in np.flatnonzero(filled[usual].mean(axis=0) > 0.9) if j != table.target]
    n_holes = ~filled[:, full] @ (1 + np.isin(full, table.numeric))
    is_lone &= ~too_short & (n_holes > 1) & (is_lone.sum() <= max(len(usual) / 2, HABIT))
    # Headings in the target's column would be classes of nothing. The first is on top.
    too_empty = is_lone & ~is_last & filled[:, left] & (left == table.target)
    is_new = ~table.are_known(places[too_empty], usual)
    too_empty &= too_empty[table.rows[0]] and len(is_new) > 1 and is_new.all()
    if not (is_lone & ~is_last & ~too_empty).any():
        too_empty |= is_lone & ~is_text & (is_set_off | (n_spaces > n_spaces[usual].max()))

    found = places[too_short | mistyped | too_empty]
    found = found[(n_absent[found] == 2) | ~table.are_known(found, usual)]
    return found, np.setdiff1d(places[is_lone & filled[:, left]], found)
