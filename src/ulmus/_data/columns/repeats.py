"""Rows that are equal. A model that is tested on a copy of a training row seems to know all."""

from hashlib import blake2b

import numpy as np
from scipy import sparse

from ulmus._data.columns.table import Table
from ulmus._types import Bools, Ints, Values

# A repeat is a coincidence if so many equal rows are expected of columns that are independent.
_CHANCE = 0.05
_MOST_COLUMNS = 200  # among more, rows do not meet by chance
_FIRST_COLUMNS = 3  # so few measurements tell all rows apart, and spare hashing the rest


def first_copy(table: Table, columns: Ints, y: Values | None = None) -> Ints:
    """Return for each row the first one that it copies, in these columns and y; or else itself.

    Where a few cells with few values are all that a row has, new rows will repeat it too. Such a
    repeat is one more observation, and no copy.
    """
    own = np.arange(table.n_rows)
    if (
        len(columns) > _FIRST_COLUMNS
        and np.diff(np.sort(row_keys(table, columns[:_FIRST_COLUMNS]))).all()
    ):
        return own
    first = _first_of(row_keys(table, columns))
    if len(repeats := np.flatnonzero(first != own)):
        is_rare = are_rare(table.take(repeats), columns, table, table.n_rows)
        first[repeats] = np.where(is_rare, first[repeats], repeats)
    if y is None or (first == own).all():
        return first
    return _first_of(with_targets(first.astype(np.uint64), y))


def row_keys(table: Table, columns: Ints) -> Values:
    """Hash each row. Sums of integers are exact, so equal rows get equal keys in any batch."""
    factors = _factors(len(columns))
    if not table.is_matrix:
        keys = np.zeros(table.n_rows, np.uint64)
        for j, factor in zip(columns, factors, strict=True):
            keys += _cell_keys(table.column(j).values) * factor
        return keys
    matrix = table.numbers(columns)
    if sparse.issparse(matrix):
        sums = np.cumsum(_cell_keys(matrix.data) * factors[matrix.indices], dtype=np.uint64)
        return np.diff(np.concatenate([np.zeros(1, np.uint64), sums])[matrix.indptr])
    return _cell_keys(matrix) @ factors


def with_targets(keys: Values, y: Values) -> Values:
    cells = np.column_stack([keys, *map(_cell_keys, y.reshape(len(y), -1).T)])
    return cells @ _factors(cells.shape[1])


def are_rare(table: Table, columns: Ints, sample: Table, n_rows: int) -> Bools:
    """Say which rows chance would not repeat among ``n_rows`` rows like the sample's."""
    expected = np.full(table.n_rows, n_rows if len(columns) <= _MOST_COLUMNS else 0.0, float)
    for j in columns:
        if expected.max() < _CHANCE:
            break
        known, cells = np.sort(_cell_keys(sample.column(j).values)), table.column(j).values
        first, last = (np.searchsorted(known, _cell_keys(cells), end) for end in ("left", "right"))
        expected *= np.maximum(last - first, 1) / len(known)
    return expected < _CHANCE


def _first_of(keys: Values) -> Ints:
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    return first[groups]


def _factors(count: int) -> Values:
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64) | 1


def _cell_keys(values: Values) -> Values:
    if values.dtype.kind not in "biuf":
        texts = list(map(ascii, values.tolist()))
        digests = {text: blake2b(text.encode(), digest_size=8).digest() for text in set(texts)}
        return np.frombuffer(b"".join(map(digests.__getitem__, texts)), np.uint64)
    bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)  # adding also turns -0 into 0
    return bits ^ (bits >> 32)  # round numbers have no low bits of their own
