"""A store's rows, and where each is in today's table."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ulmus._labeling.evidence.store import Store
from ulmus._labeling.rows import NOT_FOUND, Cells, Layout, Rows, find_rows

# Rows that are sketched besides the answered ones. They show what became of the table as a whole.
_WITNESSES = 32


class Places:
    """Maps between the store's ids of rows and their positions."""

    def __init__(self, store: Store, cells: Cells, layout: Layout | None) -> None:
        self._store, self._cells, self._layout = store, cells, layout
        self.is_familiar = False  # whether the table has any row that the store knows
        self.positions: dict[int, int | None] = {}
        self.intact: set[int] = set()  # the ids of rows whose cells are all as they were
        self.views: dict[int, Rows] = {}  # the table through each layout
        self.changed: list[str] = []  # columns that are gone, or hold other cells
        self._ids: dict[int, int] = {}
        self.whole: set[int] = set()  # ids of found rows with the whole hashes of format 1
        self._written: dict[int, int] = {}

    @cached_property
    def present(self) -> Rows:
        """The table, as a row that is answered now will be known."""
        return Rows(self._layout or Layout.discreet(self._cells), self._cells)

    def locate(self, ids: Iterable[int]) -> None:
        """Look for these rows, unless that was done. The latest layout has the first claim."""
        wanted = set(ids) - self.positions.keys()
        for id in wanted & self._written.keys():
            self._settle(id, self._written[id], is_intact=True)
        if not wanted - self._written.keys():
            return
        for number, layout in sorted(self._store.layouts().items(), reverse=True):
            sketches = self._store.sketches(number, layout.width)
            if number in self.views and not wanted & sketches.keys():
                continue
            found = find_rows(layout, list(sketches.values()), self._cells)
            self.views[number] = found.rows
            self.is_familiar |= bool((found.positions != NOT_FOUND).any())
            self.changed = list(dict.fromkeys(self.changed + found.changed))
            for id, row, is_intact in zip(sketches, found.positions, found.is_intact, strict=True):
                if id in wanted:
                    is_free = row != NOT_FOUND and (is_intact or row not in self._ids)
                    self._settle(id, int(row) if is_free else None, is_intact=is_intact)
                    if is_free and layout.width == "<u8":
                        self.whole.add(id)

    def view(self, number: int) -> Rows:
        if number not in self.views:
            self.views[number] = Rows(self._store.layouts()[number], self._cells)
        return self.views[number]

    def ids(self, rows: Iterable[int], *, anew: bool = False) -> dict[int, int]:
        """Return the rows' ids, and add those that have none. The store must be writing.

        ``anew`` also sketches again the rows that have changed since their id was given.
        """
        ids = {row: self._ids.get(row) for row in rows}
        new = [row for row, id in ids.items() if id is None or (anew and id not in self.intact)]
        return {row: id for row, id in ids.items() if id is not None} | self._add(new)

    def layout_number(self, rows: Rows) -> int:
        """Return the id of the rows' layout. The store must be writing."""
        number, is_new = self._store.add_layout(rows.layout, f"{int(rows.sums.sum()) >> 40:06x}")
        self.views.setdefault(number, rows)
        if is_new and self._store.is_kept:
            count = min(self._cells.n_rows, _WITNESSES)
            for sketch in rows.sketches(np.linspace(0, self._cells.n_rows - 1, count).astype(int)):
                self._store.add_row(number, rows.layout.width, sketch)
        return number

    def shorten_hashes(self, checks: set[int]) -> None:
        """Sketch anew the rows of format 1 that were found, since their hashes give cells away.

        Those of ``checks`` that have changed are left, as a new sketch would hide that. The store
        must be writing.
        """
        ids = (id for id in self.whole if id in self.intact or id not in checks)
        rows = {id: row for id in ids if (row := self.positions[id]) is not None}
        news = self._add(list(set(rows.values())))
        for id, row in rows.items():
            self._store.replace_row(id, news[row])

    def _add(self, rows: list[int]) -> dict[int, int]:
        if not rows:
            return {}
        number, width = self.layout_number(self.present), self.present.layout.width
        sketches = self.present.sketches(np.array(rows), with_margins=self._store.is_kept)
        ids = [self._store.add_row(number, width, sketch) for sketch in sketches]
        self._written.update(zip(ids, rows, strict=True))
        return dict(zip(rows, ids, strict=True))

    def forget_unwritten(self) -> None:
        """After a write has failed, its ids may be given to other rows."""
        self._written = {id: row for id, row in self._written.items() if id in self.positions}

    def _settle(self, id: int, row: int | None, *, is_intact: bool) -> None:
        self.positions[id] = row
        if row is not None:
            if is_intact or row not in self._ids:
                self._ids[row] = id
            if is_intact:
                self.intact.add(id)
