"""The cells that a file's rows are known by. No flag for columns changes them."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.messages import ignore
from ulmus._data.tables import FileTable
from ulmus._data.tables.arrow_table import to_arrow
from ulmus._data.tables.formats.folders import media_of
from ulmus._data.tables.typed import typer_for


def cells_of(dataset: Dataset) -> pa.Table:
    """Return all columns but the target and Ulmus's own, as read_table gives them."""
    target = [] if dataset.target is None else dataset.target.positions
    cells, grid = typed_cells(dataset.table, [*target, *dataset.added]), dataset.table.grid
    if media_of(grid):  # a folder's files, however the folder itself is spelled
        files = [os.path.relpath(file, grid.name) for file in cells[0].to_pylist()]
        cells = cells.set_column(0, grid.names[0], [[Path(file).as_posix() for file in files]])
    return cells


def typed_cells(table: FileTable, left_out: Iterable[int]) -> pa.Table:
    """Keys may differ in their case alone, so each word keeps its own."""
    table = replace(table, options=replace(table.options, exact_case=True))
    return to_arrow(table, typer_for(table, ignore), dict.fromkeys(left_out, "dropped"), None)
