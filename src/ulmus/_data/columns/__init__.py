"""From cells to typed columns to a scaled numeric matrix. No other package types a column.

``as_table`` wraps what the user passed. A ``Typer`` decides from a sample of cells what each column
holds and how it is written, which a ``Schema`` of ``ColumnType``s records; it types a file for the
command line, and the strings of a data frame for ``learn_encoder``. That then decides what to do
with each column, and its ``Encoder``, which keeps the schema, turns any rows into numbers.
"""

from ulmus._data.columns.advice import Advice
from ulmus._data.columns.column_type import ColumnType
from ulmus._data.columns.encoder import ColumnNote, Encoder
from ulmus._data.columns.inputs import as_table
from ulmus._data.columns.learning import learn_encoder
from ulmus._data.columns.table import Schema, Table, concat_tables
from ulmus._data.columns.target_column import Target, is_labeled, learn_target
from ulmus._data.columns.typer import Typer

__all__ = [
    "Advice",
    "ColumnNote",
    "ColumnType",
    "Encoder",
    "Schema",
    "Table",
    "Target",
    "Typer",
    "as_table",
    "concat_tables",
    "is_labeled",
    "learn_encoder",
    "learn_target",
]
