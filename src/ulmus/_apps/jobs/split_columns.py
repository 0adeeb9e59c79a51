"""The columns that ``evaluate`` splits by."""

import numpy as np

from ulmus._apps.jobs.dataset import Dataset
from ulmus._data.columns.cells import as_text
from ulmus._data.columns.table import quantities_of
from ulmus._data.columns.words import choose, respell
from ulmus._phrases import quoted
from ulmus._types import Floats, Ints


def read_groups(dataset: Dataset, name: str, positions: Ints) -> list[str]:
    grid = dataset.table.grid
    position = choose(name, grid.names, owner=grid.name, noun="column")
    return [
        (key or "").casefold()
        for rows in dataset.table.take(positions)
        for key in respell(as_text(rows.column(position)), (), frozenset())
    ]


def read_times(dataset: Dataset, name: str, positions: Ints) -> Floats:
    grid = dataset.table.grid
    position = choose(name, grid.names, owner=grid.name, noun="column")
    column = dataset.typer.guess(position, quiet=True)
    if column is None or column.kind not in ("date", "number"):
        raise ValueError(f"--time needs dates or numbers, and {quoted(name)} holds neither.")
    parts = []
    for rows in dataset.table.take(positions):
        parts.append(times := quantities_of(column, rows))
        if np.isnan(times).any():
            place = rows.place(int(np.isnan(times).argmax()), column.name)
            raise ValueError(f"{place}: the cell is blank, and --time needs every row's time.")
    return np.concatenate(parts)
