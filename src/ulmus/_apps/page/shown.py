"""A file's columns as a person wrote them, each with its part on the page."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ulmus._data.columns import Table
from ulmus._data.columns.encoder import LEFT_OUT, Encoder
from ulmus._data.tables import FileTable
from ulmus._types import Ints, Values

_ROLES = {"image": "picture", "text": "text"} | dict.fromkeys(LEFT_OUT, "other")


@dataclass(frozen=True, eq=False)
class Shown:
    """``role`` is picture, text, value, or other for a column that stays folded away."""

    name: str
    role: str
    cells: pa.ChunkedArray
    typed: Values  # as the model reads them: numbers parsed, and pictures as paths
    is_number: bool = False


def shown_columns(
    file: FileTable, typed: Table, encoder: Encoder, hidden: Collection[int]
) -> tuple[list[Shown], Ints]:
    """Return all columns but the ``hidden`` ones, and the rows' numbers in the file."""
    typed = encoder.align(typed)
    learned = {note.name: (j, note.kind) for j, note in enumerate(encoder.notes())}
    pieces = [rows for rows in file.rows() if len(rows)]
    unread = np.broadcast_to(np.nan, file.n_rows)
    columns = []
    for position, name in enumerate(file.grid.names):
        if position not in hidden:
            j, kind = learned.get(name, (None, "dropped"))
            cells = pa.chunked_array([rows.column(position) for rows in pieces])
            values = unread if j is None else typed.column(j).values
            columns.append(Shown(name, _ROLES.get(kind, "value"), cells, values, kind == "number"))
    if all(column.role == "other" for column in columns):  # the model reads vectors alone
        columns = [
            own if pa.types.is_nested(own.cells.type) else replace(own, role="value")
            for own in columns
        ]
    return columns, np.concatenate([rows.numbers for rows in pieces])
