"""From arrays, sparse matrices and data frames to a scaled numeric matrix.

``as_table`` wraps what the user passed, ``learn_encoder`` decides from a sample of its rows what
to do with each column, and the ``Encoder`` then turns any block of rows into numbers.
"""

from ulmus._columns.encoder import ColumnNote, Encoder
from ulmus._columns.inputs import as_table
from ulmus._columns.learning import learn_encoder
from ulmus._columns.table import Table, concat_tables

__all__ = ["ColumnNote", "Encoder", "Table", "as_table", "concat_tables", "learn_encoder"]
