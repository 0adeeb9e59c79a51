"""Columns that say nothing of the examples. Those that the user has ``decided`` on are spared."""

import re
from collections.abc import Sequence

from ulmus._apps.messages import note
from ulmus._data.columns.cells import as_text
from ulmus._data.columns.words import tally
from ulmus._data.tables import FileTable
from ulmus._data.tables.earlier_run.added_columns import has_added_name
from ulmus._phrases import listed

_INDEX = re.compile(r"__index_level_\d+__")


def incidental_columns(table: FileTable, decided: Sequence[int]) -> list[int]:
    """What a format keeps beside the example itself, such as a reference's pages."""
    grid = table.grid
    if found := sorted(grid.incidental.difference(decided)):
        names = listed([grid.names[j] for j in found])
        note(f"left out {names} (details of the records). To keep a column, use --keep NAME.")
    return found


def index_columns(table: FileTable, decided: Sequence[int]) -> list[int]:
    """The columns that name the rows. Shuffled, they still tell of a table's earlier order."""
    grid = table.grid
    stored = grid.stored_index
    found = [j for j, name in enumerate(grid.names) if j in stored or _INDEX.fullmatch(name)]
    if starts_with_index(table):
        found.insert(0, 0)
    if found := [j for j in found if j not in decided]:
        names = listed([grid.names[j] for j in found])
        note(f"left out {names} (the table's index). To keep a column, use --keep NAME.")
    return found


def starts_with_index(table: FileTable) -> bool:
    """Whether different whole numbers stand under a blank name, as pandas and R write them."""
    grid = table.grid
    if not grid.header or grid.header[0].strip() or not grid.has_names:
        return False
    cells = tally(as_text(table.samples[0]))
    return set(cells.values()) == {1} and all(text.strip().isdecimal() for text in cells)


def margin_columns(table: FileTable, decided: Sequence[int]) -> list[int]:
    """Remarks beside a table: mostly blank columns to the right of its last name."""
    grid, sizes = table.grid, list(map(len, table.samples))
    named = {j for j, name in enumerate(grid.header or []) if name.strip()}
    # An earlier run put its own columns to the right of the remarks.
    own = (j for j in named if not has_added_name(grid.names[j]))
    last = max(own, default=grid.width)
    beyond = (j for j in range(last + 1, grid.width) if j not in named and j not in decided)
    if found := [j for j in beyond if 0 < 2 * sizes[j] < max(sizes)]:
        names = listed([grid.names[j] for j in found])
        note(f"left out {names} (remarks beside the table). To keep a column, use --keep NAME.")
    return found
