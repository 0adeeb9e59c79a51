"""The rows that a user passed, behind one interface that is cheap to slice; and their types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np
import pyarrow as pa
from scipy import sparse

from ulmus._data.columns.cells import as_text
from ulmus._data.columns.column import Column, concat_columns
from ulmus._data.columns.column_type import ColumnType
from ulmus._data.columns.paths import folder_of, located
from ulmus._phrases import quoted
from ulmus._types import Floats, Ints, Values

Matrix: TypeAlias = Any  # a two-dimensional numeric ndarray, or a CSR array

# From here on, rows may be predicted in single precision: far faster, and good to four digits.
LONG_ROWS = 100_000


class CellRows(Protocol):
    """Some rows of a file, as it stores them."""

    @property
    def file(self) -> str: ...

    def column(self, position: int) -> pa.Array: ...

    def place(self, at: int, name: str) -> str:
        """Say where a cell is."""

    def found_strays(self, column: ColumnType, strays: Ints) -> None:
        """Hear of cells that do not fit their column, and are read as gaps."""


@dataclass(frozen=True)
class Schema:
    """The types of a table's columns, and the layout by which one without names is matched."""

    columns: tuple[ColumnType, ...] = ()
    target: ColumnType | None = None  # known only of a file
    width: int = 0  # the target and any columns that were left out included
    has_names: bool = True
    cure: str = "Correct it, or leave it blank."  # for a stray cell; model files hold it

    @property
    def names(self) -> list[str]:
        return [name for column in self.columns for name in column.outputs]

    def features(self, rows: CellRows) -> "Table":
        cells = [
            _in_folder_of(rows, column) if own.kind == "image" else column
            for own in self.columns
            for column in own.read(rows.column(own.position), partial(rows.found_strays, own))
        ]
        return Table(tuple(cells), tuple(self.names), self)

    def places(self, n_columns: int) -> list[int] | None:
        """Where the columns lie in a table of this width, which may lack the target."""
        if n_columns == self.width:
            return [column.position for column in self.columns]
        if self.target is None or n_columns != self.width - 1:
            return None
        return [own.position - (own.position > self.target.position) for own in self.columns]


def _in_folder_of(rows: CellRows, paths: Column) -> Column:
    return Column("string", np.array(located(paths.strings(), folder_of(rows.file)), object))


def quantities_of(column: ColumnType, rows: CellRows, cure: str = Schema.cure) -> Values:
    """One column's numbers or dates. A stray cell is an error."""
    return column.quantities(rows.column(column.position), partial(_refuse, column, rows, cure))


def _refuse(column: ColumnType, rows: CellRows, cure: str, strays: Ints) -> None:
    text = as_text(rows.column(column.position).take(strays[:1]))[0].as_py()
    raise ValueError(
        f"{rows.place(int(strays[0]), column.name)}: {quoted(text)} is not {column.wanted(text)}. "
        + cure.format(cell=quoted(text.strip()), name=quoted(column.name))
    )


@dataclass(frozen=True, eq=False)
class Table:
    """A numeric matrix or a tuple of columns, with the columns' names if they have any."""

    cells: Matrix | tuple[Column, ...]
    names: tuple[str, ...] | None = None
    schema: Schema | None = None  # by which its cells were read; None while they are the user's
    is_series: bool = False  # passed as one dimension, so its name need not be the model's
    is_rough: bool = False  # whether single precision will do for its predictions in any case
    encoded: tuple[object, Floats] | None = None  # an encoder, and these rows by it in float32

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

    def column(self, position: int) -> Column:
        if isinstance(self.cells, tuple):
            return self.cells[position]
        return Column("number", dense(self.cells[:, [position]])[:, 0])

    def label(self, position: int) -> str:
        """Name a column in a message."""
        return f'column "{self.names[position]}"' if self.names else f"column {position}"

    def numbers(self, positions: Ints) -> Matrix:
        """Return the columns at these ascending positions as a matrix, a view where possible."""
        if not isinstance(self.cells, tuple):
            if len(positions) == self.n_columns:
                return self.cells
            if sparse.issparse(self.cells):
                return self.cells[:, positions]
            return self.cells.take(positions, axis=1)
        return np.array([self.cells[j].values for j in positions.tolist()]).T

    def _rows(self, rows: Any) -> "Table":
        if isinstance(self.cells, tuple):
            cells = tuple(Column(c.kind, c.values[rows]) for c in self.cells)
            return replace(self, cells=cells, encoded=None)
        return replace(self, cells=self.cells[rows], encoded=None)


def concat_tables(tables: Sequence[Table]) -> Table:
    """Stack tables that have the same columns in the same order."""
    first = replace(tables[0], encoded=None)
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
