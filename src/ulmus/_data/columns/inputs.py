"""Turn whatever the user passed as X into a table."""

from collections.abc import Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from ulmus._data.columns.column import Column, column_from, column_of
from ulmus._data.columns.table import Table
from ulmus._types import Values


def as_table(X: Any) -> Table:
    """Wrap an array, a sparse matrix, a pandas, polars or Arrow table, rows, dicts or texts.

    Numeric arrays, memory-mapped ones included, and CSR matrices are not copied.
    """
    if isinstance(X, Table):
        return X
    if isinstance(X, Mapping) and not sparse.issparse(X):
        is_columns = all(np.iterable(v) and not isinstance(v, str | bytes) for v in X.values())
        return _from_columns(X) if is_columns else as_table([X])
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        names = dict.fromkeys(name for row in X for name in row)
        return _from_columns({name: [row.get(name) for row in X] for name in names})
    if isinstance(X, np.ndarray | list | tuple):
        return _from_array(X)
    if sparse.issparse(X):
        return _from_sparse(X)
    if type(X).__name__ == "RecordBatch":
        import pyarrow as pa

        X = pa.table(X)
    _refuse_repeated_names(X)
    frame = nw.from_native(X, pass_through=True, allow_series=True)
    if isinstance(frame, nw.Series) and (column := _from_series(frame, "")).holds_strings:
        _check_shape((len(frame), 1))
        return Table((column,), (str(frame.name),) if frame.name else None, is_series=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("X is a lazy table. Collect it first, for example with X.collect().")
    return _from_frame(frame) if isinstance(frame, nw.DataFrame) else _from_array(X)


def _from_columns(columns: Mapping[Any, Any]) -> Table:
    if len({tuple(v) for v in columns.values() if isinstance(v, Mapping)}) > 1:
        raise ValueError("The columns of X differ in their keys or order. Give each the same rows.")
    cells = tuple(
        column_from(v) if isinstance(v, np.ndarray) and v.ndim == 1 else column_of(_as_list(v))
        for v in columns.values()
    )
    if len(lengths := {len(column.values) for column in cells}) > 1:
        raise ValueError("The columns of X differ in length. Give each the same rows.")
    _check_shape((min(lengths, default=1), len(cells)))
    return Table(cells, tuple(map(str, columns)))


def _as_list(values: Any) -> list[Any]:
    if isinstance(values, Mapping):  # by index, as pandas' to_dict() gives a column
        return list(values.values())
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)


def _from_array(X: Any) -> Table:
    # As one array of strings, every text would take the room of the longest.
    if isinstance(X, list | tuple) and any(isinstance(text, str) for text in X[:1]):
        X = np.fromiter(X, object)
    if isinstance(X, np.ma.MaskedArray):
        gap: Any = np.nan if X.dtype.kind in "fiub" else None
        X = np.where(np.ma.getmaskarray(X), gap, X.data)
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise ValueError("The rows of X differ in length. Give each the same columns.") from error
    if array.ndim == 0 and array.dtype.kind in "OUS":
        raise TypeError(
            f"X is of type {type(X).__name__}. Pass an array, a list of rows or of texts, a dict, "
            "a sparse matrix, or a pandas, polars or Arrow table."
        )
    if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
        array = np.asarray(X, dtype=object)  # or NumPy turns the numbers beside text into text
    if (names := array.dtype.names) and array.ndim == 1:
        _check_shape((len(array), len(names)))
        return Table(tuple(column_from(array[n], f'column "{n}"') for n in names), names)
    if array.ndim == 1 and len(array) and array.dtype.kind in "OUST":
        texts = column_from(array)
        if texts.holds_strings or texts.gaps().all():
            return Table((texts,), is_series=True)
    _check_shape(array.shape)
    if array.dtype.kind in "fiub":
        return Table(array)
    return Table(tuple(column_from(values, f"column {j}") for j, values in enumerate(array.T)))


def _from_sparse(X: Any) -> Table:
    _check_shape(X.shape)
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported: split each column of X into two real ones.")
    matrix = sparse.csr_array(X)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()  # SciPy would otherwise sort the user's arrays in place
        matrix.sum_duplicates()
    return Table(matrix)


def _from_frame(frame: nw.DataFrame[Any]) -> Table:
    _check_shape(frame.shape)
    names = tuple(map(str, frame.columns))
    return Table(tuple(map(_from_series, frame.iter_columns(), names)), names)


def _from_series(series: Any, name: str) -> Column:
    label = f'column "{name}"'
    dtype = series.dtype
    if dtype.is_nested():
        return column_of(series.to_list() if dtype == nw.Struct else list(series.to_numpy()))
    if dtype in (nw.Int128, nw.UInt128):  # which NumPy lacks
        series = series.cast(nw.Float64)
    if dtype not in (nw.Categorical, nw.Enum):
        return column_from(series.to_numpy(), label)
    # Arrow fills the gaps of a dictionary with a level when it converts to NumPy.
    gaps = series.is_null().to_numpy()
    strings: Values = np.full(len(gaps), None)
    strings[~gaps] = column_from(series.drop_nulls().to_numpy(), label).strings()
    return Column("category", strings)


def _refuse_repeated_names(X: Any) -> None:
    seen = set()
    for name in map(str, X.column_names if hasattr(type(X), "column_names") else _columns_of(X)):
        if name in seen:
            raise ValueError(f'X has two columns named "{name}". Rename or drop one of them.')
        seen.add(name)


def _columns_of(X: Any) -> Any:
    return X.columns if nw.dependencies.is_pandas_dataframe(X) else ()


def _check_shape(shape: tuple[int, ...]) -> None:
    # scikit-learn's estimator checks look for parts of these sentences.
    if len(shape) != 2:
        raise ValueError(
            f"Expected a 2D table for X, got {len(shape)}D with shape {shape}. Reshape your data: "
            "X.reshape(-1, 1) or series.to_frame() if it is one column, X.reshape(1, -1) or "
            "frame.iloc[[i]] if it is one row, or X.reshape(len(X), -1) to flatten each row."
        )
    for size, what in zip(shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise ValueError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")
