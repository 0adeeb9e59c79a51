"""A table's rows as a layout sees them, and the little that is kept of one."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ulmus._labeling.rows.hashes import Cells, Hashes, hash_text, mix
from ulmus._labeling.rows.layout import Layout
from ulmus._types import Bools, Ints

NOT_FOUND = -1


class Sketch(NamedTuple):
    cells: Hashes
    copy: int  # its place among the rows with the same hashes
    n_alike: int = 0  # the number of those rows, if they were not all equal
    margin: int | None = None  # every other row differed in at least so many cells


class Rows:
    """``names`` has each field's column in the table, or None. By default it is its namesake.

    Rows with the same hashes are told apart by ``copies``. Those with a given label come last, so
    that answers go to the blank ones.
    """

    def __init__(
        self, layout: Layout, cells: Cells, names: Sequence[str | None] | None = None
    ) -> None:
        self.layout, self.cells = layout, cells
        present = set(cells.names)
        self.names = list(names or [name if name in present else None for name in layout.names])
        self.is_present = np.array([name is not None for name in self.names])

    def only(self, fields: Bools) -> "Rows":
        """Return the same rows, known by fewer fields."""
        if np.array_equal(fields & self.is_present, self.is_present):
            return self
        names = [
            name if is_kept else None for name, is_kept in zip(self.names, fields, strict=True)
        ]
        return Rows(self.layout, self.cells, names)

    def column(self, j: int, rows: Ints | None = None) -> Hashes:
        name = self.names[j]
        assert name is not None
        return self.layout.fields[j].hashes(self.cells, name, rows)

    def hashes(self, rows: Ints) -> Hashes:
        """Return (rows, fields), with zeros for the fields that the table lacks."""
        hashes = np.zeros((len(rows), len(self.names)), np.uint64)
        for j in marked(self.is_present):
            hashes[:, j] = self.column(j, rows)
        return hashes

    def sums_of(self, hashes: Hashes) -> Hashes:
        sums = np.zeros(len(hashes), np.uint64)
        for j in marked(self.is_present):
            sums += self.layout.fields[j].term(hashes[:, j])
        return sums

    @cached_property
    def sums(self) -> Hashes:
        sums = np.zeros(self.cells.n_rows, np.uint64)
        for j in marked(self.is_present):
            sums += self.layout.fields[j].term(self.column(j))
        return sums

    @cached_property
    def copies(self) -> Ints:
        order, ordered, _ = self._sorted
        copies = np.empty(len(order), np.int64)
        copies[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
        return copies

    def shuffled(self, seed: int) -> Ints:
        """Return the rows in a random order that does not depend on their order in the table."""
        salts = mix(self.copies.astype(np.uint64) + hash_text(f"seed {seed}"))
        return np.argsort(mix(self.sums ^ salts), kind="stable")

    def find(self, sums: Hashes, copies: Ints, n_alike: Ints | int = 0) -> Ints:
        """Return the position of each of these rows, or NOT_FOUND."""
        order, ordered, _ = self._sorted
        places, alike = np.searchsorted(ordered, sums) + copies, self._n_alike(sums)
        # Unequal rows that hash alike are known only by their order, so all must still be there.
        is_there = (copies < self.count(sums)) & (alike == n_alike)
        return np.where(is_there, order.take(places, mode="clip"), NOT_FOUND)

    def count(self, sums: Hashes) -> Ints:
        ordered = self._sorted[1]
        return np.searchsorted(ordered, sums, "right") - np.searchsorted(ordered, sums)

    def sketches(self, rows: Ints, *, with_margins: bool = True) -> list[Sketch]:
        hashes, n_alike = self.hashes(rows), self._n_alike(self.sums[rows]).tolist()
        margins = [self._margin(own) if with_margins else None for own in hashes]
        return list(map(Sketch, hashes, self.copies[rows].tolist(), n_alike, margins))

    def distances(self, hashes: Hashes, fields: Bools) -> NDArray[np.uint16]:
        """Count each row's cells that differ from these. One difference in 256 is overlooked."""
        distances = np.zeros(self.cells.n_rows, np.uint16)
        for j, byte in enumerate(_byte(hashes)):
            if fields[j]:
                distances += self._bytes[j] != byte
        return distances

    def _margin(self, hashes: Hashes) -> int:
        if len(hashes) == 1:
            return 1
        distances = self.distances(hashes, self.is_present)
        others = distances[self.sums != self.sums_of(hashes[None])[0]]
        return max(int(others.min(initial=len(hashes))), 1)

    def _n_alike(self, sums: Hashes) -> Ints:
        _, ordered, exact = self._sorted
        first, count = np.searchsorted(ordered, sums), self.count(sums)
        is_mixed = exact.take(first, mode="clip") != exact.take(first + count - 1, mode="clip")
        return np.where(is_mixed & (count > 1), count, 0)

    @cached_property
    def _bytes(self) -> dict[int, NDArray[np.uint8]]:
        return {j: _byte(self.column(j)) for j in marked(self.is_present)}

    @cached_property
    def _sorted(self) -> tuple[Ints, Hashes, Hashes]:
        """The rows by their sums, those sums, and exact sums where a sum is shared."""
        order = np.argsort(self.sums, kind="stable")
        ordered, exact = self.sums[order], np.zeros(len(order), np.uint64)
        is_tie = ordered[1:] == ordered[:-1]
        if is_tie.any():
            places = np.flatnonzero(np.append(is_tie, False) | np.append(False, is_tie))
            rows = order[places]
            if self.layout.width != "<u8":
                whole = Rows(Layout.whole(self.layout.names), self.cells, self.names)
                exact[places] = whole.sums_of(whole.hashes(rows))
            within = np.lexsort((self.cells.is_given[rows], exact[places], ordered[places]))
            order[places], exact[places] = rows[within], exact[places][within]
        return order, ordered, exact


def marked(fields: Bools) -> list[int]:
    return np.flatnonzero(fields).tolist()


def _byte(hashes: Hashes) -> NDArray[np.uint8]:
    return mix(hashes).astype(np.uint8)
