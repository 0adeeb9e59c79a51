"""Reading and rewriting a file in one call each."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ulmus._apps.jobs.dataset import open_dataset
from ulmus._apps.options import ALL_COLUMNS, GUESSED
from ulmus._data.columns import concat_tables
from ulmus._data.columns.cells import as_text
from ulmus._data.tables import (
    Answer,
    NewCells,
    Output,
    ReadOptions,
    check_format,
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
            table.strays.tell(notes.append)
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


def fill(source, destination, target, labels, sources="predicted"):
    """Write a table back as ``label`` does, with ``labels`` for its blank rows in turn.

    Return the labels that it had.
    """
    with open_dataset(
        str(source), target, GUESSED, ALL_COLUMNS, filling=True, may_be_new=True
    ) as data:
        new, had, answers = iter(labels), [], []
        for rows in data.table.rows():
            given = data.target.values(rows).tolist() if data.target else [None] * len(rows)
            own = [None if cell and cell == cell else next(new, None) for cell in given]
            marks = [
                sources if cell else "given" if old else None
                for cell, old in zip(own, given, strict=True)
            ]
            shares = pa.array([0.5 if cell else 1.0 for cell in own])
            added = [NewCells(pa.array(marks, pa.string())), NewCells(as_text(shares), shares)]
            filled = pa.array(own)
            filled = NewCells(as_text(filled), filled if filled.type == pa.float64() else None)
            answers.append(
                Answer(rows, added, filled) if data.target else Answer(rows, [filled, *added])
            )
            had += given
        names = [target] * (not data.target) + [f"{target}_source", f"{target}_confidence"]
        at = data.target and data.target.column.position
        check_format(destination, data.table.grid, data.table.n_rows)
        write_table(Output(data.table.grid, answers, names, at), destination)
    return had


def rewrite(source, destination, new="x", *, target=None, whole=True, **options):
    """Write a table back with one more column."""
    options = ReadOptions(**options)
    with open_grid(str(source), options, len) as grid:
        answers = (
            Answer(rows, [NewCells(pa.array([new] * len(rows), pa.string()))])
            for rows in survey(
                grid, options, len, tallied=target and grid.names.index(target)
            ).rows()
        )
        write_table(Output(grid, answers, ["new"], whole=whole), destination)
