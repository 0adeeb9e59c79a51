"""Knowing a row by its cells, so that an answer finds it again in a table that has changed.

A `Layout` says how the cells of one version of a table are hashed. `Rows` is a table seen through
a layout, and gives a `Sketch` of any row. `find_rows` finds sketched rows in a later table.
"""

from ulmus._labeling.rows.hashes import Cells, Hashes
from ulmus._labeling.rows.layout import Field, Layout
from ulmus._labeling.rows.matching import Found, find_rows
from ulmus._labeling.rows.sketches import NOT_FOUND, Rows, Sketch

__all__ = [
    "NOT_FOUND",
    "Cells",
    "Field",
    "Found",
    "Hashes",
    "Layout",
    "Rows",
    "Sketch",
    "find_rows",
]
