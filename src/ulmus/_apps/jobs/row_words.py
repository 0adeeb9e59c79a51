"""Rows in a few words, for a terminal or a cell."""

from pathlib import Path

import numpy as np

from ulmus._apps.jobs.dataset import Dataset
from ulmus._data.columns import Encoder
from ulmus._data.columns.cells import as_text
from ulmus._types import Ints

_MOST_VALUES, _MOST_CHARACTERS = 4, 160


def rows_in_words(dataset: Dataset, encoder: Encoder, positions: Ints) -> list[str]:
    """Return each row's texts or pictures' names, or else its first values, as they are written."""
    notes, places = encoder.notes(), {own.name: own.position for own in dataset.schema.columns}
    used = [j for j in np.flatnonzero(encoder.is_used).tolist() if notes[j].name in places]
    shown = [j for j in used if notes[j].kind in ("text", "image")] or used[:_MOST_VALUES]

    def words(j: int, cell: str) -> str:
        if notes[j].kind in ("text", "image"):
            return Path(cell).name if notes[j].kind == "image" else " ".join(cell.split())
        return f"{notes[j].name} {cell}"

    said = []
    for rows in dataset.table.take(positions):
        columns = (as_text(rows.column(places[notes[j].name])).to_pylist() for j in shown)
        for cells in zip(*columns, strict=True):
            own = ", ".join(words(j, cell) for j, cell in zip(shown, cells, strict=True) if cell)
            said.append(own if len(own) <= _MOST_CHARACTERS else f"{own[:_MOST_CHARACTERS]}...")
    return said
