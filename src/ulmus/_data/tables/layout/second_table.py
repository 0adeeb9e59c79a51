"""A smaller table below the first, which a spreadsheet pads to the same width."""

import numpy as np

from ulmus._data.columns.quantities import are_quantities
from ulmus._data.tables.layout.contents import SAMPLE_ROWS, Contents
from ulmus._types import Ints

_FULL = 0.9  # the share of the rows that fill a column which data cannot do without


def find_second_table(table: Contents) -> Ints:
    """The rows from a blank one to the end, if they have a header and lack a column of the data."""
    rows = table.rows
    starts = 1 + np.flatnonzero(np.diff(rows) > 1)
    starts = starts[starts >= max(len(rows) / 2, len(rows) - SAMPLE_ROWS)]
    for start in starts.tolist() if table.is_end else []:
        above, below = rows[:start], rows[start:]
        is_lacking = (table.filled[above].mean(axis=0) > _FULL) & ~table.filled[below].any(axis=0)
        if set(np.flatnonzero(is_lacking)) - {table.target} and _has_header(table, below, above):
            return below
    return rows[:0]


def _has_header(table: Contents, rows: Ints, data: Ints) -> bool:
    """Whether the first row of several cells has only new words, and one stands over numbers."""
    rows = rows[table.filled[rows].sum(axis=1) > 1]  # a title has one
    if len(rows) < 2 or table.are_known(rows[:1], data)[0]:
        return False
    columns = [column.take(rows) for column in table.columns]
    is_number = np.array(list(map(are_quantities, columns)))  # (columns, rows)
    is_name = np.array([not table.are_gaps(column[:1])[0] for column in columns])
    return not is_number[:, 0].any() and bool((is_name & is_number[:, 1]).any())
