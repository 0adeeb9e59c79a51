"""Reading and rewriting a file in one call each."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ulmus._data.columns import concat_tables
from ulmus._data.columns.cells import as_text
from ulmus._data.tables import (
    Answer,
    NewCells,
    Output,
    ReadOptions,
    open_grid,
    survey,
    write_table,
)
from ulmus._data.tables.typed import learn_schema, typer_for


@dataclass
class Read:
    columns: dict  # typed, with None for a gap
    cells: list  # the examples' rows, as text
    numbers: list
    notes: str
    n_pieces: int


def _plain(column):
    def restore(value):
        if column.kind == "date":
            return np.datetime64(round(value * 1e6), "us").item()
        return bool(value) if column.kind == "boolean" else value

    return [restore(value) if value == value else None for value in column.values.tolist()]


def read_table(path, *, typed=True, target=None, **options):
    notes, options = [], ReadOptions(**{"expected": (target,) if target else ()} | options)
    with open_grid(str(path), options, notes.append) as grid:
        table = survey(grid, options, notes.append, tallied=target and grid.names.index(target))
        pieces, columns = list(table.rows()), {}
        if typed:
            schema = learn_schema(table, typer_for(table, notes.append), {})
            features = concat_tables([schema.features(rows) for rows in pieces if len(rows)])
            columns = dict(zip(features.names, map(_plain, features.cells), strict=True))
        cells = [
            list(row)
            for rows in pieces
            for row in zip(
                *(as_text(rows.column(j)).to_pylist() for j in range(grid.width)), strict=True
            )
        ]
    numbers = [int(number) for rows in pieces for number in rows.numbers]
    return Read(columns, cells, numbers, "\n".join(notes), len(pieces))


def rewrite(source, destination, new="x", *, target=None, **options):
    """Write a table back with one more column."""
    options = ReadOptions(**options)
    with open_grid(str(source), options, len) as grid:
        answers = (
            Answer(rows, [NewCells(pa.array([new] * len(rows), pa.string()))])
            for rows in survey(
                grid, options, len, tallied=target and grid.names.index(target)
            ).rows()
        )
        write_table(Output(grid, answers, ["new"]), destination)
