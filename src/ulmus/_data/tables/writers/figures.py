"""Writing a small table of Ulmus's own making, in the style of the file that it is about."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.output import Answer, NewCells, Output
from ulmus._data.tables.pieces import FileRows
from ulmus._data.tables.strays import Strays
from ulmus._data.tables.writers.choice import check_format, write_table
from ulmus._types import Floats


def check_own_format(path: Path | None) -> None:
    check_format(path, Grid("", "columnar", 1, None, []), 1)


def own_grid(names: pa.Table, like: Grid) -> Grid:
    """Return an opened file with these columns, separated and encoded as ``like`` is."""
    cells = Cells([own.combine_chunks() for own in names.columns])
    own = like.dialect if like.format == "text" and like.dialect.separator in ",;" else Dialect()
    return Grid("", "columnar", names.num_columns, names.column_names, [cells], dialect=own)


def write_figures(
    grid: Grid, figures: Mapping[str, Floats], decimal: str, path: Path | None
) -> None:
    """Write such a file with further columns of numbers."""
    cells, decimal = grid.parts[0].read(1), "." if path is None else decimal
    rows = FileRows(grid.name, cells, 1, np.arange(len(cells)), 0, Strays())
    added = [NewCells(NumberStyle(decimal).write(own), pa.array(own)) for own in figures.values()]
    write_table(Output(grid, [Answer(rows, added)], [*figures], None, False, decimal), path)
