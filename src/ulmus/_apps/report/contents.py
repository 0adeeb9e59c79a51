"""A few rows as a person would know them: by their cells in the columns that matter most."""

from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.encoders import thumbnail
from ulmus._model.records.network import Network

MOST_LISTED = 10  # rows in one table of a page
_MOST_COLUMNS = 4
_THUMBNAIL_SIDE = 128


@dataclass(frozen=True)
class Picture:
    name: str  # of the file, without the folders, which a report's readers need not know
    jpeg: str  # in base 64


def picture_of(path: str) -> Picture | None:
    try:
        return Picture(Path(path).name, b64encode(thumbnail(path, _THUMBNAIL_SIDE)).decode())
    except ValueError:
        return None


def contents_of(network: Network, table: Table) -> list[list[tuple[str, str | Picture]]]:
    """Return for each row the names and texts of its most important cells, gaps left out."""
    if not table.n_rows:
        return []
    encoder, aligned = network.encoder, network.encoder.align(table)
    used, notes = np.flatnonzero(encoder.is_used), encoder.notes()
    shown = used[np.argsort(-network.importances[used], kind="stable")[:_MOST_COLUMNS]].tolist()
    columns = [
        (notes[j].name, (_pictures if notes[j].kind == "image" else _texts)(aligned, j))
        for j in shown
    ]
    return [
        [(name, cell) for name, cells in columns if (cell := cells[i]) is not None]
        for i in range(table.n_rows)
    ]


def _pictures(table: Table, position: int) -> list[Picture | str | None]:
    return [path and (picture_of(path) or Path(path).name) for path in _texts(table, position)]


def _texts(table: Table, position: int) -> list[str | None]:
    column = table.column(position)
    if column.kind == "number":
        return [None if value != value else f"{value:.7g}" for value in column.values.tolist()]
    return [None if value is None else str(value) for value in column.strings()]
