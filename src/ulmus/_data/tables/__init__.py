"""People's files, in and out.

``open_grid`` finds the format, the dialect and the header. ``survey`` reads all cells once, as
they are, and samples each column. ``typed`` hands those samples to the typer of ``columns``, whose
``Schema`` turns any ``FileRows`` into what the estimators take. ``write_table`` writes the same
rows back with new columns. Only ``read_table`` holds more than a piece of a large file.

``opening`` picks one of the ``formats``, which read what ``decoding`` has made of the bytes.
``layout`` finds the header and the rows that are no data, ``earlier_run`` knows a table that Ulmus
wrote, and the ``writers`` give it back.
"""

from ulmus._data.tables.grid import Grid
from ulmus._data.tables.opening import open_grid
from ulmus._data.tables.options import ReadOptions
from ulmus._data.tables.output import Answer, NewCells, Output
from ulmus._data.tables.pieces import FileRows
from ulmus._data.tables.surveying import FileTable, survey
from ulmus._data.tables.writers.choice import check_format, write_table

__all__ = [
    "Answer",
    "FileRows",
    "FileTable",
    "Grid",
    "NewCells",
    "Output",
    "ReadOptions",
    "check_format",
    "open_grid",
    "survey",
    "write_table",
]
