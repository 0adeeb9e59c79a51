"""Reading and rewriting a file in one call each."""

from dataclasses import dataclass

import pyarrow as pa

from ulmus._tables import (
    Answer,
    Guesser,
    NewCells,
    Output,
    ReadOptions,
    learn_schema,
    open_grid,
    survey,
    write_table,
)
from ulmus._tables.grid import as_text


@dataclass
class Read:
    columns: dict  # typed, with None for a gap
    cells: list  # the examples' rows, as text
    numbers: list
    notes: str
    n_pieces: int


def read_table(path, *, typed=True, **options):
    notes, options = [], ReadOptions(**options)
    with open_grid(str(path), options, notes.append) as grid:
        table = survey(grid, options, notes.append)
        pieces, columns = list(table.rows()), {}
        if typed:
            schema = learn_schema(table, Guesser(table, notes.append), notes.append)
            arrow = pa.concat_tables(schema.arrow(rows) for rows in pieces).to_pydict()
            columns = {k: [v if v == v else None for v in values] for k, values in arrow.items()}
        cells = [
            list(row)
            for rows in pieces
            for row in zip(
                *(as_text(rows.column(j)).to_pylist() for j in range(grid.width)), strict=True
            )
        ]
    numbers = [int(number) for rows in pieces for number in rows.numbers]
    return Read(columns, cells, numbers, "\n".join(notes), len(pieces))


def rewrite(source, destination, new="x", **options):
    """Write a table back with one more column."""
    options = ReadOptions(**options)
    with open_grid(str(source), options, len) as grid:
        answers = (
            Answer(rows, [NewCells(pa.array([new] * len(rows), pa.string()))])
            for rows in survey(grid, options, len).rows()
        )
        write_table(Output(grid, answers, ["new"]), destination)
