"""A regressor's y, where it is written as a file would have it: $1,200, 12% or 1.234,5."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._data.columns.column import column_from
from ulmus._data.columns.typer import Typer
from ulmus._data.columns.values import as_values
from ulmus._phrases import quoted
from ulmus._types import Ints, Values


def read_targets(y: Any) -> Values:
    """Return y with its texts as numbers. It must be whole: any cell may show the decimal mark."""
    values = as_values(y)
    if values.dtype.kind not in "OU" or not values.size:
        return values
    columns = list(map(column_from, values.reshape(len(values), -1).T))
    if not any(column.holds_strings for column in columns):
        return values
    return np.column_stack([_read(column.strings()) for column in columns]).reshape(values.shape)


def _read(texts: Values) -> Values:
    cells = pa.array(texts, pa.string())
    typer = Typer(["y"], {0: cells.drop_null()})
    numbers = typer.declare(0, "number").quantities(cells, partial(_refuse, texts))
    typer.finish()
    return numbers


def _refuse(texts: Values, strays: Ints) -> None:
    raise ValueError(
        f"y must hold numbers, and holds {quoted(texts[strays[0]])}. Correct it, or for classes, "
        "use one of the classifiers."
    )
