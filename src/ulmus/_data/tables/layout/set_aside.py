"""Which rows of a text file or a sheet are no data.

A row is data unless the table itself proves otherwise: by the row's numbers (``summaries``), by
its cells' types or number (``remarks``), or by a header of its own (``second_table``). A word or a
leading # proves nothing alone.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ulmus._data.columns.cells import matching
from ulmus._data.tables.layout.contents import Contents, are_filled
from ulmus._data.tables.layout.remarks import find_remarks
from ulmus._data.tables.layout.row_notes import Kind
from ulmus._data.tables.layout.second_table import find_second_table
from ulmus._data.tables.layout.summaries import Summaries
from ulmus._types import Ints

_RULE = "[:+]?[-=_]{3,}[-=+:]*"
_SPACE = "[ \t\r\n\xa0\ufeff]*"  # files that were joined end to end keep their byte-order marks


def sort_rows(
    table: Contents, header: Sequence[str], summaries: Summaries, unsummed: Iterable[Contents]
) -> dict[Kind, Ints]:
    """The rows of each kind. Those that are in none, or in ``Kind.DOUBTFUL``, are data."""
    rows, n_filled = table.rows, np.zeros(len(table.cells), int)
    for j, column in enumerate(table.cells.columns):  # few rows get past the first
        if len(rows):
            cells, name = column.take(rows) if j else column, "".join(header[j : j + 1]).strip()
            fits = matching(cells.fill_null(""), f"^{_SPACE}({re.escape(name)}|{_RULE})?{_SPACE}$")
            n_filled[rows[fits]] += are_filled(cells.filter(fits))
            rows = rows[fits]
    blank, repeats = rows[n_filled[rows] == 0], rows[n_filled[rows] > 1]
    second = find_second_table(table := table.without(blank))
    table, repeats = table.without(second), repeats[~np.isin(repeats, second)]
    if len(repeats):
        is_whole = n_filled[repeats] >= sum(map(bool, header))
        repeats = repeats[is_whole | table.filled[repeats][:, table.numeric].any(axis=1)]
        repeats = repeats[~table.are_known(repeats, np.setdiff1d(table.rows, repeats))]
    remarks, headings = find_remarks(table := table.without(repeats))
    totals, captioned = summaries.find(table.without(remarks), unsummed)
    return {
        Kind.BLANK: blank,
        Kind.REMARK: np.union1d(repeats, remarks),
        Kind.SUMMARY: totals,
        Kind.SECOND_TABLE: second,
        Kind.DOUBTFUL: np.union1d(headings, captioned),
    }
