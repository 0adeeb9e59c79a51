"""Knowing a row by its cells, so that an answer finds it again in a sorted or extended table.

These hashes are part of the store's format and of sheets: none of them may change.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ulmus._data.columns import Table
from ulmus._types import Bools, Ints

Hashes: TypeAlias = NDArray[np.uint64]

ABSENT = 0  # stands for the cells of a column that the table lacks
NOT_FOUND = -1
_WHOLE_ROW = ""  # the one column of a matrix
_GAP = 1
_MOST_DIGITS = 15  # a float would confuse longer codes, so they count as text
_NUMBER = re.compile(rf"-?(0|[1-9]\d{{,{_MOST_DIGITS - 1}}})(\.\d+)?")
_DROPPED_BITS = np.uint64(16)  # of a fraction's 52: about eleven digits are left
_CELLS_AT_ONCE = 1 << 20


class Fingerprints:
    """A hash of each row over some named columns. Equal rows are told apart by ``copies``.

    Among equal rows those marked ``is_given`` come last, so that answers go to the blank ones.
    """

    def __init__(self, table: Table, names: Sequence[str], is_given: Bools) -> None:
        self._table, self.names, self._is_given = table, list(names), is_given
        self._places = {name: j for j, name in enumerate(all_names(table))}
        self._present = np.array([name in self._places for name in names], bool)
        self.sums = self._sums(self._present)
        self.copies = _count_copies(self.sums, is_given)

    def cells(self, rows: Ints) -> Hashes:
        """Return the hashes of these rows' cells, (rows, columns)."""
        some = self._table.take(rows)
        return np.column_stack([self._column(some, name) for name in self.names])

    def shuffled(self, seed: int) -> Ints:
        """Return the rows in a random order that does not depend on their order in the table."""
        salts = _mix(self.copies.astype(np.uint64) + _hash_text(f"seed {seed}"))
        return np.argsort(_mix(self.sums ^ salts), kind="stable")

    def find_sums(self, sums: Hashes, copies: Ints) -> Ints:
        """Return the position of each of these rows, or NOT_FOUND."""
        order, ordered = self._sorted
        places = np.searchsorted(ordered, sums) + copies
        is_there = places < np.searchsorted(ordered, sums, side="right")
        return np.where(is_there, order.take(places, mode="clip"), NOT_FOUND)

    def find(self, cells: Hashes, copies: Ints, positions: Ints, texts: Collection[str]) -> Ints:
        """Like ``find_sums``, also if columns were dropped, changed their kind or were renumbered.

        The rows stood at ``positions`` once, and ``texts`` are the columns that held text then.
        """
        found, now = np.full(len(cells), NOT_FOUND), text_names(self._table)
        is_alike = np.array([(name in texts) == (name in now) for name in self.names])
        patterns, pattern_of = np.unique(cells != ABSENT, axis=0, return_inverse=True)
        for number, known in enumerate(patterns):
            own = np.flatnonzero(pattern_of.ravel() == number)
            if np.array_equal(known, self._present):
                found[own] = self.find_sums(cells[own].sum(axis=1), copies[own])
            tried = [self._present.tolist()] * np.array_equal(known, self._present)
            for spared in (True, is_alike, ~self._counters, is_alike & ~self._counters):
                columns, lost = known & self._present & spared, own[found[own] == NOT_FOUND]
                if len(lost) and columns.any() and columns.tolist() not in tried:
                    tried.append(columns.tolist())
                    are_equal = bool((columns | self._counters).all())
                    self._find_loosely(found, lost, cells, positions, columns, are_equal=are_equal)
        return found

    def _find_loosely(
        self,
        found: Ints,
        lost: Ints,
        cells: Hashes,
        positions: Ints,
        columns: Bools,
        *,
        are_equal: bool,
    ) -> None:
        """Match lost rows by these columns. Of several matches, the one in the old place is taken.

        Any other will do only if they ``are_equal`` in all but their numbers.
        """
        sums, wanted = self._sums(columns), cells[lost][:, columns].sum(axis=1)
        is_taken = np.isin(np.arange(len(sums)), found)
        order = np.lexsort((self._is_given, sums))
        ends = (np.searchsorted(sums[order], wanted, side) for side in ("left", "right"))
        matches = [order[start:stop] for start, stop in zip(*ends, strict=True)]
        stayed = [positions[k] in own for k, own in zip(lost, matches, strict=True)]
        for j in np.argsort(np.logical_not(stayed), kind="stable"):
            own = positions[lost[[j]]] if stayed[j] else matches[j]
            if (len(own) == 1 or are_equal) and len(free := own[~is_taken[own]]):
                found[lost[j]], is_taken[free[0]] = free[0], True

    @cached_property
    def _sorted(self) -> tuple[Ints, Hashes]:
        order = np.lexsort((self.copies, self.sums))
        return order, self.sums[order]

    @cached_property
    def _counters(self) -> Bools:
        """Mark the columns that count the rows, from 0 or 1."""

        def counts(name: str) -> bool:
            if self._table.names is None or name not in self._places:
                return False
            values = self._table.column(self._places[name]).values
            is_start = values.dtype.kind in "iuf" and values[0] in (0, 1)
            return is_start and bool((np.diff(values) == 1).all())

        return np.array([counts(name) for name in self.names], bool)

    def _sums(self, columns: Bools) -> Hashes:
        sums = np.zeros(self._table.n_rows, np.uint64)
        for j in np.flatnonzero(columns):
            sums += self._column(self._table, self.names[j])
        return sums

    def _column(self, table: Table, name: str) -> Hashes:
        if name not in self._places:
            return np.full(table.n_rows, ABSENT, np.uint64)
        if table.is_matrix and table.names is None:
            hashes = _hash_matrix(table.cells)
        else:
            hashes = _hash_cells(table.column(self._places[name]).values)
        return _mix(hashes + _hash_text(name)) | np.uint64(1)  # never ABSENT


def all_names(table: Table) -> list[str]:
    if table.names is not None:
        return list(table.names)
    return [_WHOLE_ROW] if table.is_matrix else [str(j) for j in range(table.n_columns)]


def text_names(table: Table) -> list[str]:
    if table.is_matrix:
        return []
    return [name for j, name in enumerate(all_names(table)) if table.column(j).holds_strings]


def telling_names(table: Table) -> list[str]:
    """Return the columns to know rows by. An empty one is likely to be filled in later."""
    names = all_names(table)
    if table.is_matrix:
        return names

    def is_empty(values: Any) -> bool:
        return all(value is None or value != value for value in values)

    return [n for j, n in enumerate(names) if not is_empty(table.column(j).values)] or names


def _count_copies(sums: Hashes, is_last: Bools) -> Ints:
    order = np.lexsort((is_last, sums))
    copies = np.empty(len(sums), np.int64)
    copies[order] = np.arange(len(sums)) - np.searchsorted(sums[order], sums[order])
    return copies


def _mix(x: Hashes) -> Hashes:
    """SplitMix64's finalizer: one to one, and each bit of x changes half of the result's."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def _hash_text(text: str) -> np.uint64:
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
    return np.where(np.isnan(numbers), np.uint64(_GAP), _mix(rounded))


def _hash_cells(values: Any) -> Hashes:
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
        if cell is not None and cell not in hashes:
            hashes[cell] = _hash_text(_plain(cell)) if isinstance(cell, str) else _hash_bytes(cell)
    return np.fromiter(map(hashes.__getitem__, cells), np.uint64, len(cells))


def _plain(text: str) -> str:
    """Readers give a word its commonest spelling, which more rows may change."""
    return " ".join(text.casefold().split())


def _content(cell: Any) -> str | bytes:
    """A picture in memory counts by its pixels."""
    if isinstance(cell, bytes):
        return cell
    return cell.tobytes() if hasattr(cell, "tobytes") else str(cell)


def _hash_matrix(matrix: Any) -> Hashes:
    """Zeros add nothing, so a sparse matrix has the hashes of the dense one."""
    n_rows, width = matrix.shape
    salts = _mix(np.arange(1, width + 1, dtype=np.uint64)) | np.uint64(1)
    if sparse.issparse(matrix):
        cells = _mix(_hash_numbers(matrix.data) * salts[matrix.indices])
        totals = np.cumsum(np.append(np.uint64(0), cells))
        return totals[matrix.indptr[1:]] - totals[matrix.indptr[:-1]]
    step = max(1, _CELLS_AT_ONCE // width)
    blocks = (matrix[start : start + step] for start in range(0, n_rows, step))
    return np.concatenate([_mix(_hash_numbers(block) * salts).sum(axis=1) for block in blocks])
