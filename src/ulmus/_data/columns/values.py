"""Reading ``y`` and ``sample_weight`` from lists, arrays and series, losing no blank or type."""

from numbers import Number
from typing import Any

import narwhals as nw
import numpy as np
from scipy import sparse

from ulmus._types import Bools, Floats, Values

_LARGEST_TARGET = 1e140


def as_values(y: Any) -> Values:
    """Return y as an array of one or two dimensions. Blanks become None or NaN."""
    if isinstance(y, str):
        raise ValueError(f'y is the text "{y}". Pass the column itself, and leave it out of X.')
    if sparse.issparse(y):
        values = y.toarray()
    elif np.ma.isMaskedArray(y):
        values = np.array(y.tolist(), dtype=object)
    elif isinstance(y, np.ndarray):
        values = np.asarray(y)
    elif isinstance(y, list | tuple):
        values = _from_list(y)
    else:
        values = _from_library(y)
    if values.ndim not in (1, 2) or values.shape[1:] == (0,):
        raise ValueError(
            f"y has the shape {values.shape}. It should be a 1d array with one target for each "
            "row, or a table with one column for each output."
        )
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported in y. Pass its real and imaginary parts.")
    return values.astype(object) if values.dtype.kind == "T" else values


def _from_list(y: list[Any] | tuple[Any, ...]) -> Values:
    try:
        values = np.asarray(y)
    except ValueError:
        raise ValueError(
            "y holds lists of different lengths. Give each row one value, or for tags, pass a 0/1 "
            "column for each, as scikit-learn's MultiLabelBinarizer makes them."
        ) from None
    # NumPy would spell a NaN among strings as "nan", and make floats of integers beside one.
    is_altered = values.dtype.kind in "US" or (values.dtype.kind == "f" and np.isnan(values).any())
    if not is_altered:
        return values
    objects = np.array(y, dtype=object)
    return values if all(isinstance(value, str) for value in objects.flat) else objects


def _from_library(y: Any) -> Values:
    wrapped = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.Series):
        return _from_series(wrapped)
    if isinstance(wrapped, nw.DataFrame):
        columns = [_from_series(column) for column in wrapped.iter_columns()]
        if len(columns) > 1 and any(column.dtype.kind not in "biuf" for column in columns):
            for column in columns:
                _refuse_dates(column)
            columns = [column.astype(object) for column in columns]
        return np.column_stack(columns)
    if hasattr(y, "to_pylist"):
        return _from_list(y.to_pylist())
    if hasattr(y, "isna") and y.isna().any():
        return np.array(list(y), dtype=object)
    return np.asarray(y)


def _from_series(series: nw.Series[Any]) -> Values:
    # These types have their own blank. As objects, nanoseconds would turn into plain integers.
    if series.dtype.is_float() or series.dtype in (nw.Datetime, nw.Duration):
        return series.to_numpy()
    blank = series.is_null().to_numpy()
    if not blank.any():
        return series.to_numpy()
    values = np.full(len(series), None, dtype=object)
    values[~blank] = series.drop_nulls().to_numpy()
    return values


def _is_blank(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return not value.strip()
    if value is None:
        return True
    same = value == value  # False for NaN and NaT; pandas' NA answers with itself
    return not (isinstance(same, bool | np.bool_) and same)


def find_blanks(values: Values) -> Bools:
    """Mark None, NaN, pandas' NA and empty strings."""
    if values.dtype.kind in "fmM":
        return np.isnan(values)
    if values.dtype.kind in "biu":
        return np.zeros(values.shape, dtype=bool)
    flags = np.fromiter(map(_is_blank, values.flat), dtype=bool, count=values.size)
    return flags.reshape(values.shape)


def _refuse_dates(values: Values) -> None:
    if values.dtype.kind in "mM":
        raise ValueError(
            "y holds dates or durations. Turn them into numbers in the unit that you want "
            'predicted, for example durations / np.timedelta64(1, "h").'
        )


def largest_size(numbers: Values) -> float:
    """NaN does not count."""
    ends = (end.reduce(numbers, axis=None, initial=0) for end in (np.fmin, np.fmax))
    return max(abs(float(end)) for end in ends)


def as_numbers(values: Values) -> Floats:
    """Return regression targets as (rows, outputs) in float64, with NaN for the blanks."""
    _refuse_dates(values)
    if values.dtype.kind not in "biuf":
        values = np.where(find_blanks(values), np.nan, values.astype(object))
    try:
        numbers = values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"y must hold numbers ({error}). For classes, use one of the classifiers."
        ) from None
    largest = largest_size(numbers)
    if np.isinf(largest):
        raise ValueError("y contains infinity. Replace it by a number, or leave those rows out.")
    if largest > _LARGEST_TARGET:
        raise ValueError(
            f"y holds numbers beyond {_LARGEST_TARGET:g}, too large to square. Rescale it, or if "
            "they stand for gaps, leave those rows out."
        )
    return numbers[:, None] if numbers.ndim == 1 else numbers


def as_weights(sample_weight: Any, n_rows: int) -> Floats:
    if isinstance(sample_weight, Number):
        sample_weight = np.full(n_rows, sample_weight)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}. Give one weight for each of the "
            f"{n_rows} rows."
        )
    if not (np.isfinite(weights).all() and (weights >= 0).all()):
        raise ValueError("sample_weight must be finite and not negative. Use 0 to leave a row out.")
    return weights
