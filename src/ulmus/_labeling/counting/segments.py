"""Reading a caller's segments and survey weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns import Table
from ulmus._data.columns.column import Column, column_from
from ulmus._data.columns.values import as_values
from ulmus._data.columns.words import choose
from ulmus._phrases import quoted
from ulmus._types import Floats, Ints, Values

MOST_SEGMENTS = 100  # each needs checks of its own


@dataclass(frozen=True, eq=False)
class Segments:
    names: pa.Array | None  # None if the table is one. Null names the rows with a blank.
    codes: Ints
    weights: Floats
    is_weighted: bool
    description: str  # such as ' by "region"', of columns that were named

    @classmethod
    def of(cls, table: Table, by: Any, weights: Any, name_row: Callable[[int], str]) -> "Segments":
        """Each is a column's name, or has a value for every row."""
        own: Floats = np.ones(table.n_rows)
        if weights is not None:
            own = _weights(_column(table, weights, "weights"), name_row)
        named = {" by": by, ", weighted by": weights}.items()
        words = "".join(f"{how} {quoted(name)}" for how, name in named if isinstance(name, str))
        if by is None:
            return cls(None, np.zeros(table.n_rows, np.intp), own, weights is not None, words)
        cells = pa.array(_plain(_column(table, by, "by")), from_pandas=True)
        names = pc.unique(cells.filter(own > 0)).sort()
        if len(names) > MOST_SEGMENTS:
            raise ValueError(
                f"there would be {len(names):,} segments, and at most {MOST_SEGMENTS} can be "
                "counted. Group the values first."
            )
        codes = pc.index_in(cells, names).fill_null(-1).to_numpy()
        return cls(names, codes, own, weights is not None, words)

    def __len__(self) -> int:
        return 1 if self.names is None else len(self.names)


def _column(table: Table, given: Any, parameter: str) -> Column:
    if isinstance(given, str):
        if table.names is None:
            raise ValueError(f"X has no column names. Give {parameter} a value for each row.")
        return table.column(choose(given, table.names, owner="the table", noun="column"))
    if not np.iterable(given) or (values := as_values(given)).shape != (table.n_rows,):
        raise ValueError(
            f"{parameter} must name one column, or have a value for each of the "
            f"{table.n_rows:,} rows."
        )
    return column_from(values)


def _plain(column: Column) -> Values:
    """Numbers stay numbers, so that they sort as such."""
    if column.kind == "boolean":
        return np.where(column.gaps(), np.array(None), column.values > 0)
    if column.kind == "number":
        return column.values
    return np.array([None if own is None else str(own) for own in column.strings()], object)


def _weights(column: Column, name_row: Callable[[int], str]) -> Floats:
    if column.kind not in ("number", "boolean"):
        raise ValueError("the weights must be numbers.")
    weights = column.values.astype(np.float64)
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        what = "no weight" if np.isnan(weights[bad[0]]) else f"the weight {weights[bad[0]]:g}"
        raise ValueError(
            f"{name_row(int(bad[0]))} has {what}. Give every row one, and 0 to leave it out."
        )
    if not weights.any():
        raise ValueError("all weights are 0, which leaves no row to count.")
    return weights / weights.max()
