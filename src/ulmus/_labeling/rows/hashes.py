"""Hashes of cells. Stores and sheets hold them, so a change here needs a new format."""

import re
from collections.abc import Callable
from functools import cached_property
from hashlib import blake2b
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ulmus._data.columns import Table
from ulmus._data.columns.column import Column
from ulmus._types import Bools, Ints

Hashes: TypeAlias = NDArray[np.uint64]
# What a hash overlooks besides spacing: nothing; case; or case and the seconds of a time.
Strictness: TypeAlias = Literal["exact", "any case", "any case or second"]

_WHOLE_ROW = ""  # the one column of a matrix
_GAP = 1
_MOST_DIGITS = 15  # a float would confuse longer codes, so they count as text
_NUMBER = re.compile(rf"-?(0|[1-9]\d{{,{_MOST_DIGITS - 1}}})(\.\d+)?")
_SECONDS = re.compile(r"(?<=\d:\d\d):\d\d(\.\d+)?")
_DROPPED_BITS = np.uint64(16)  # of a fraction's 52: about eleven digits are left
_CELLS_AT_ONCE = 1 << 20
_SPELLINGS: dict[Strictness, Callable[[str], str]] = {
    "exact": str,
    "any case": str.casefold,
    "any case or second": lambda text: (_SECONDS.sub("", text) if ":" in text else text).casefold(),
}


class Cells:
    """A table's columns by name. A matrix without names is one column."""

    def __init__(self, table: Table, is_given: Bools | None = None) -> None:
        self.table, self.n_rows = table, table.n_rows
        self.is_given = np.zeros(self.n_rows, bool) if is_given is None else is_given
        self._is_whole = table.is_matrix and table.names is None
        self.names = list(table.names or map(str, range(table.n_columns)))
        if self._is_whole:
            self.names = [_WHOLE_ROW]
        self._places = {name: j for j, name in enumerate(self.names)}
        self._slow: dict[tuple[str, Strictness], Hashes] = {}

    @cached_property
    def telling_names(self) -> list[str]:
        """The columns to know rows by. An empty one is likely to be filled in later."""
        if self.table.is_matrix:
            return self.names
        return [name for name in self.names if not self.gaps(name).all()] or self.names

    def column(self, name: str) -> Column | None:
        """Return None for a matrix's whole rows."""
        return None if self._is_whole else self.table.column(self._places[name])

    def gaps(self, name: str) -> Bools:
        if (column := self.column(name)) is None:
            return np.zeros(self.n_rows, bool)
        return column.gaps()

    def hashes(self, name: str, strictness: Strictness, rows: Ints | None = None) -> Hashes:
        if (kept := self._slow.get((name, strictness))) is not None:
            return kept if rows is None else kept[rows]
        if (column := self.column(name)) is None:
            hashes = _hash_matrix(self.table.cells if rows is None else self.table.cells[rows])
        else:
            values = column.values if rows is None else column.values[rows]
            if column.kind in ("date", "time") and strictness == "any case or second":
                values = values // 60
            hashes = _hash_cells(values, _SPELLINGS[strictness])
        if rows is None and (column is None or column.values.dtype == object):
            self._slow[name, strictness] = hashes
        return hashes


def mix(x: Hashes) -> Hashes:
    """SplitMix64's finalizer: one to one, and each bit of x changes half of the result's."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def hash_text(text: str) -> np.uint64:
    return _hash_bytes(text.encode(errors="replace"))


def _hash_bytes(data: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(blake2b(data, digest_size=8).digest(), "little"))


def _hash_numbers(values: Any) -> Hashes:
    """Fractions are rounded, since a spreadsheet keeps only fifteen digits when it saves."""
    numbers = np.asarray(values, np.float64) + 0.0  # -0.0 becomes 0.0
    bits, half = numbers.view(np.uint64), np.uint64(1) << (_DROPPED_BITS - np.uint64(1))
    rounded = np.where(
        numbers == np.round(numbers), bits, (bits + half) >> _DROPPED_BITS << _DROPPED_BITS
    )
    return np.where(np.isnan(numbers), np.uint64(_GAP), mix(rounded))


def _hash_cells(values: Any, spell: Callable[[str], str]) -> Hashes:
    is_long = values.dtype.kind in "iu" and (np.abs(values) >= 10**_MOST_DIGITS).any()
    if values.dtype.kind in "biuf" and not is_long:
        return _hash_numbers(values)
    values = values.astype(str).tolist() if is_long else values
    cells = [cell if cell is None or isinstance(cell, str) else _content(cell) for cell in values]
    distinct = dict.fromkeys(cells)
    # One stray word makes a column of numbers text, and must not change the other rows.
    numbers = [cell for cell in distinct if isinstance(cell, str) and _NUMBER.fullmatch(cell)]
    hashes: dict[Any, Any] = {None: _GAP}
    hashes.update(zip(numbers, _hash_numbers(list(map(float, numbers))), strict=True))
    for cell in distinct:
        if isinstance(cell, bytes):
            hashes[cell] = _hash_bytes(cell)
        elif cell is not None and cell not in hashes:
            hashes[cell] = hash_text(" ".join(spell(cell).split()))
    return np.fromiter(map(hashes.__getitem__, cells), np.uint64, len(cells))


def _content(cell: Any) -> str | bytes:
    """A picture in memory counts by its pixels."""
    if isinstance(cell, bytes):
        return cell
    return cell.tobytes() if hasattr(cell, "tobytes") else str(cell)


def _hash_matrix(matrix: Any) -> Hashes:
    """Zeros add nothing, so a sparse matrix has the hashes of the dense one."""
    n_rows, width = matrix.shape
    salts = mix(np.arange(1, width + 1, dtype=np.uint64)) | np.uint64(1)
    if sparse.issparse(matrix):
        cells = mix(_hash_numbers(matrix.data) * salts[matrix.indices])
        totals = np.cumsum(np.append(np.uint64(0), cells))
        return totals[matrix.indptr[1:]] - totals[matrix.indptr[:-1]]
    step = max(1, _CELLS_AT_ONCE // width)
    blocks = (matrix[start : start + step] for start in range(0, max(n_rows, 1), step))
    return np.concatenate([mix(_hash_numbers(block) * salts).sum(axis=1) for block in blocks])
