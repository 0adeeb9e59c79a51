"""The rows that a user passed, behind one interface that is cheap to slice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from ulmus._columns.column import Column, concat_columns
from ulmus._types import Ints, Values

Matrix: TypeAlias = Any  # a two-dimensional numeric ndarray, or a CSR array


@dataclass(frozen=True, eq=False)
class Table:
    """A numeric matrix or a tuple of columns, with the columns' names if they have any."""

    cells: Matrix | tuple[Column, ...]
    names: tuple[str, ...] | None = None
    kept: tuple[str, ...] = ()  # columns never to be left out as identifiers

    @property
    def is_matrix(self) -> bool:
        return not isinstance(self.cells, tuple)

    @property
    def n_rows(self) -> int:
        return len(self.cells[0].values) if isinstance(self.cells, tuple) else self.cells.shape[0]

    @property
    def n_columns(self) -> int:
        return len(self.cells) if isinstance(self.cells, tuple) else self.cells.shape[1]

    @property
    def is_float32(self) -> bool:
        if isinstance(self.cells, tuple):
            return all(column.values.dtype == np.float32 for column in self.cells)
        return bool(self.cells.dtype == np.float32)

    def slice(self, start: int, stop: int) -> "Table":
        return self._rows(slice(start, stop))

    def take(self, positions: Ints) -> "Table":
        return self._rows(np.asarray(positions, dtype=np.intp))

    def keeping(self, names: Iterable[str]) -> "Table":
        """Return this table, marked so that these columns are used even if they look like ids."""
        return replace(self, kept=tuple(names))

    def column(self, position: int) -> Column:
        if isinstance(self.cells, tuple):
            return self.cells[position]
        return Column("number", dense(self.cells[:, [position]])[:, 0])

    def label(self, position: int) -> str:
        """Name a column in a message."""
        return f'column "{self.names[position]}"' if self.names else f"column {position}"

    def quantities(self, position: int, kind: str) -> Values:
        """Return a column as quantities of the kind that it had in training."""
        try:
            return self.column(position).quantities(kind)
        except ValueError as error:
            raise ValueError(
                f"The model reads {self.label(position)} as {kind}s, but {error}. "
                "Correct the column, or leave the cell blank."
            ) from None

    def numbers(self, positions: Ints, durations: Sequence[int] = ()) -> Matrix:
        """Return the columns at these ascending positions as a matrix, a view where possible."""
        if not isinstance(self.cells, tuple):
            if len(positions) == self.n_columns:
                return self.cells
            if sparse.issparse(self.cells):
                return self.cells[:, positions]
            return self.cells.take(positions, axis=1)
        columns = [
            self.quantities(j, "duration" if j in durations else "number")
            for j in positions.tolist()
        ]
        return np.array(columns).T

    def _rows(self, rows: Any) -> "Table":
        if isinstance(self.cells, tuple):
            columns = tuple(Column(c.kind, c.values[rows]) for c in self.cells)
            return Table(columns, self.names, self.kept)
        return Table(self.cells[rows], self.names, self.kept)


def concat_tables(tables: Sequence[Table]) -> Table:
    """Stack tables that have the same columns in the same order."""
    first = tables[0]
    if len(tables) == 1:
        return first
    for table in tables:
        renamed = first.names and table.names and table.names != first.names
        if table.n_columns != first.n_columns or renamed:
            raise ValueError("The parts of X have different columns. Give each part the same ones.")
    if not all(table.is_matrix for table in tables):
        pieces = ([table.column(j) for table in tables] for j in range(first.n_columns))
        return replace(first, cells=tuple(map(concat_columns, pieces)))
    matrices: list[Matrix] = [table.cells for table in tables]
    if any(map(sparse.issparse, matrices)):
        return replace(first, cells=sparse.vstack(list(map(sparse.csr_array, matrices)), "csr"))
    return replace(first, cells=np.concatenate(matrices))


def dense(matrix: Matrix) -> Values:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def infinity_error(table: Table, position: int) -> ValueError:
    return ValueError(
        f"X contains infinity in {table.label(position)}. Replace it with a number, or with NaN "
        "to mark a gap."
    )
