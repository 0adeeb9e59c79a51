"""Finding sketched rows in a table that has changed. Where the match is in doubt, there is none.

1. A row whose cells are all as they were is found by them.
2. If the table has ids, they alone decide the rest.
3. Otherwise a row may differ in some cells, if no other row was ever that close to it, and the
   cells that agree are too rare for chance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ulmus._labeling.rows.alignment import aligned
from ulmus._labeling.rows.hashes import Cells, Hashes
from ulmus._labeling.rows.layout import Layout, is_serial
from ulmus._labeling.rows.sketches import NOT_FOUND, Rows, Sketch, marked
from ulmus._types import Bools, Floats, Ints

_RISK = 1e-3  # that the cells of some other row agree by chance
_PROBES = 48
# Rows whose remaining cells are not rare are still taken if so many, and nearly all, are there.
_CROWD, _NEARLY_ALL = 5, 0.8
_EDITED_SHARE = 4  # one cell in so many may have been corrected
_VARIED = 0.02  # below this chance that two rows are equal, a shifted counter shows at once


@dataclass(frozen=True, eq=False)
class Found:
    rows: Rows  # the table, through the layout
    positions: Ints
    is_intact: Bools  # whether every cell is as it was
    changed: list[str]  # the fields that are gone, or hold other cells throughout


def find_rows(layout: Layout, sketches: Sequence[Sketch], cells: Cells) -> Found:
    stored = np.array([own.cells for own in sketches], np.uint64).reshape(-1, len(layout.fields))
    rows = aligned(layout, stored, cells)
    search = _Search(rows, stored, sketches)
    exact = search.by_cells(rows.is_present) if rows.is_present.all() else search.nowhere()
    if (exact != NOT_FOUND).all():
        return Found(rows, exact, exact != NOT_FOUND, [])
    positions, is_steady = search.run(exact)
    changed = [name for name, own in zip(layout.names, is_steady, strict=True) if not own]
    return Found(rows, positions, (positions == exact) & (exact != NOT_FOUND), changed)


class _Search:
    def __init__(self, rows: Rows, stored: Hashes, sketches: Sequence[Sketch]) -> None:
        self.rows, self.stored, self.n_rows = rows, stored, rows.cells.n_rows
        self.n_fields = stored.shape[1]
        self._most_edits = max(self.n_fields // _EDITED_SHARE, 1)
        self.copies = np.array([own.copy for own in sketches], np.int64)
        self.n_alike = np.array([own.n_alike for own in sketches], np.int64)
        self.margins = np.array([own.margin or self.n_fields for own in sketches], np.int64)

    def nowhere(self) -> Ints:
        return np.full(len(self.stored), NOT_FOUND)

    def run(self, exact: Ints) -> tuple[Ints, Bools]:
        """Return the positions, and which fields still hold their cells."""
        is_steady = self.rows.is_present.copy()
        keys = {j: self._by_key(j) for j in marked(self._has("id") | self._has("counter"))}
        for j, hits in keys.items():
            is_steady[j] = self._is_key_kept(j, hits)
        is_counter = self._has("counter") & is_steady
        for j in marked(self._has("id") & is_steady):
            is_counter[j] = self._was_renumbered(j, exact)
        if ids := marked(self._has("id") & is_steady & ~is_counter):
            return self._follow_ids({j: keys[j] for j in ids}, exact), is_steady
        is_steady &= ~self._rewritten(is_steady & ~is_counter)
        # New texts beside the same numbers are other rows, unless those numbers are telling.
        is_other = bool((self._has("text") & ~is_steady).any())
        found = self.nowhere()
        if is_steady.all() or (is_counter.any() and not is_other):
            found = self.by_cells(is_steady)
            for j in marked(is_counter):
                found = self._without_strays(j, keys[j], found)
        found = _joined(found, self._by_fewer(is_steady & ~is_counter, found, is_other=is_other))
        found = _joined(found, self._by_most(is_steady & ~is_counter, found))
        for j in marked(is_counter):
            found = _joined(found, self._follow_counter(j, keys[j], found, is_steady))
        return found, is_steady

    def by_cells(self, fields: Bools) -> Ints:
        rows = self.rows.only(fields)
        return rows.find(rows.sums_of(self.stored), self.copies, self.n_alike)

    @cached_property
    def _layout(self) -> Layout:
        return self.rows.layout.profiled(self.rows.cells, self.rows.names)

    def _has(self, role: str) -> Bools:
        return np.array([own.role == role for own in self._layout.fields]) & self.rows.is_present

    def _agreement(self, positions: Ints) -> Bools:
        """Compare each sketch with the row at its position: (sketches, fields)."""
        is_same = (self.rows.hashes(np.maximum(positions, 0)) == self.stored) & self.rows.is_present
        return is_same & (positions != NOT_FOUND)[:, None]

    @cached_property
    def _chances(self) -> tuple[Floats, Floats]:
        """That two rows agree in a field, and that another row has each of the sketched cells."""
        by_field, by_cell = np.ones(self.n_fields), np.ones(self.stored.shape)
        for j in marked(self.rows.is_present):
            field = self._layout.fields[j]
            values, counts = np.unique(self.rows.column(j), return_counts=True)
            pairs = counts @ (counts - 1) / max(self.n_rows * (self.n_rows - 1), 1)
            by_field[j] = max(pairs, 2.0 ** -min(field.spread, field.bits))
            places = np.searchsorted(values, self.stored[:, j]).clip(max=len(values) - 1)
            others = np.where(values[places] == self.stored[:, j], counts[places] - 1, 0)
            by_cell[:, j] = np.maximum(others / self.n_rows, by_field[j])
        return by_field, by_cell

    def _are_rare(self, agreeing: Bools) -> Bools:
        return self.n_rows * np.where(agreeing, self._chances[1], 1).prod(axis=1) <= _RISK

    def _by_key(self, j: int) -> Ints:
        """Find each sketch's row by one cell. Of several, one must be the most like it."""
        order = np.argsort(column := self.rows.column(j), kind="stable")
        starts, stops = (
            np.searchsorted(column[order], self.stored[:, j], side) for side in ("left", "right")
        )
        hits = np.where(stops - starts == 1, order.take(starts, mode="clip"), NOT_FOUND)
        for k in np.flatnonzero(stops - starts > 1):
            own = order[starts[k] : stops[k]][:_PROBES]
            likeness = (self.rows.hashes(own) == self.stored[k]).sum(axis=1)
            if np.count_nonzero(likeness == likeness.max()) == 1:
                hits[k] = own[likeness.argmax()]
        return hits

    def _is_serial(self, j: int) -> bool:
        return is_serial(self._layout.fields[j].spread, math.log2(self.n_rows))

    def _is_key_kept(self, j: int, hits: Ints) -> bool:
        """Whether a key still leads to the same rows. Any table has the numbers 1, 2 and 3."""
        if not (is_hit := hits != NOT_FOUND).any():
            return False
        chances = self._chances[0]
        judges = self.rows.is_present & (chances < 1) & (np.arange(self.n_fields) != j)
        if self._has("id")[j] and not self._is_serial(j):
            return True
        if not judges.any():
            return bool(self.rows.is_present.all())
        shares = self._agreement(hits)[is_hit].mean(axis=0)
        return bool((shares >= (1 + chances) / 2 - 1e-6)[judges].any())

    def _was_renumbered(self, j: int, exact: Ints) -> bool:
        if not self._is_serial(j):
            return False
        others = self.rows.is_present & (np.arange(self.n_fields) != j)
        moved = self._by_fewer(others, exact, is_other=True)
        return int(np.sum((moved != NOT_FOUND) & ~self._agreement(moved)[:, j])) > 1

    def _follow_ids(self, hits_of: dict[int, Ints], exact: Ints) -> Ints:
        found, is_lost = self.nowhere(), exact == NOT_FOUND
        is_torn = np.zeros(len(found), bool)
        for j, hits in hits_of.items():
            by_chance = is_lost.sum() * self.n_rows / 2 ** self._layout.fields[j].bits
            if by_chance > _RISK * np.count_nonzero(is_lost & (hits != NOT_FOUND)):
                n_agreeing = self._agreement(hits).sum(axis=1)
                hits = np.where(2 * n_agreeing > self.rows.is_present.sum(), hits, NOT_FOUND)
            is_torn |= (found != NOT_FOUND) & (hits != NOT_FOUND) & (found != hits)
            found = np.maximum(found, hits)
        return _joined(exact, np.where(is_torn, NOT_FOUND, found))

    def _rewritten(self, fields: Bools) -> Bools:
        """Mark the fields in which most rows differ, of those that the other fields find."""
        nearest = self.nowhere()
        for k in range(0, len(nearest), len(nearest) // _PROBES + 1) if fields.sum() > 1 else ():
            distances = self.rows.distances(self.stored[k], fields)
            best = np.flatnonzero(distances == distances.min())
            is_near = distances.min() < min(self.margins[k], fields.sum())
            if is_near and len(set(self.rows.sums[best].tolist())) == 1:
                nearest[k] = best[0]
        agreement = self._agreement(nearest)[nearest != NOT_FOUND]
        return fields & (2 * agreement.sum(axis=0) < len(agreement)) & (len(agreement) > 1)

    def _by_fewer(self, fields: Bools, found: Ints, *, is_other: bool) -> Ints:
        """Find the lost rows by these fields alone."""
        is_open = (found == NOT_FOUND) & (self.margins > np.count_nonzero(~fields))
        if not (is_open.any() and fields.any()) or fields.all():
            return self.nowhere()
        rows = self.rows.only(fields)
        sums = rows.sums_of(self.stored)
        hits, first = rows.find(sums, self.copies), rows.find(sums, 0 * self.copies)
        # Several rows will do only if they are equal in the other fields too.
        is_one = rows.count(sums) == self.rows.count(self.rows.sums[first])
        is_hit = is_open & is_one & (hits != NOT_FOUND) & (self.n_alike == 0)
        if is_other or is_hit.sum() < max(_CROWD, _NEARLY_ALL * is_open.sum()):
            is_hit &= self._are_rare(fields)
        return np.where(is_hit, hits, NOT_FOUND)

    def _by_most(self, fields: Bools, found: Ints) -> Ints:
        """Find the lost rows of which a few cells were corrected."""
        nearest, spare = self.nowhere(), self.margins - 1 - np.count_nonzero(~fields)
        spare = np.minimum(spare, self._most_edits)
        for k in np.flatnonzero((found == NOT_FOUND) & (spare > 0)):
            near = np.flatnonzero(self.rows.distances(self.stored[k], fields) <= spare[k])
            nearest[k] = near[0] if len(near) == 1 else NOT_FOUND
        agreeing = self._agreement(nearest) & fields
        is_hit = (fields.sum() - agreeing.sum(axis=1) <= spare) & self._are_rare(agreeing)
        return np.where(is_hit & (self.copies == 0) & (self.n_alike == 0), nearest, NOT_FOUND)

    def _in_order(self, j: int, hits: Ints) -> Ints:
        """Return the sketches whose number is still there, by that number."""
        own, column = (
            np.flatnonzero(hits != NOT_FOUND),
            self.rows.cells.column(self.rows.names[j] or ""),
        )
        assert column is not None
        numbers = [(len(text), text) for text in map(str, column.values[hits[own]].tolist())]
        return own[sorted(range(len(own)), key=numbers.__getitem__)]

    def _without_strays(self, j: int, hits: Ints, found: Ints) -> Ints:
        """Where numbers have shifted, a row that still fits its number is a mere look-alike."""
        order, found = self._in_order(j, hits), found.copy()
        fits = np.pad(found[order] != NOT_FOUND, 1, constant_values=(True, False))
        is_stray = ~fits[:-2] & ~fits[2:] & (self.margins[order] < 2)
        found[order[is_stray]] = NOT_FOUND
        return found

    def _follow_counter(self, j: int, hits: Ints, found: Ints, is_steady: Bools) -> Ints:
        """Follow a corrected row's number, if the rows before and after it have kept theirs."""
        others = is_steady & (np.arange(self.n_fields) != j)
        if self._chances[0][others].prod() > _VARIED:
            return self.nowhere()
        order, follows = self._in_order(j, hits), self.nowhere()
        known = np.flatnonzero(found[order] != NOT_FOUND)
        has_stayed = np.r_[True, found[order[known]] == hits[order[known]], False]
        after = np.searchsorted(known, np.arange(len(order)))
        n_edits = (others & ~self._agreement(hits)).sum(axis=1)[order]
        is_hit = has_stayed[after] & has_stayed[after + 1] & (n_edits <= self._most_edits)
        follows[order[is_hit]] = hits[order[is_hit]]
        return follows


def _joined(found: Ints, more: Ints) -> Ints:
    """Add rows for the lost sketches. A row that is taken, or claimed twice, goes to none."""
    more = np.where((found == NOT_FOUND) & ~np.isin(more, found), more, NOT_FOUND)
    rows, counts = np.unique(more, return_counts=True)
    return np.maximum(found, np.where(np.isin(more, rows[counts > 1]), NOT_FOUND, more))
