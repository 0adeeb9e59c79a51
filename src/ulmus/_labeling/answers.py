"""A store's log, joined to the rows of a table as it is today."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.fingerprints import (
    NOT_FOUND,
    Fingerprints,
    Hashes,
    all_names,
    telling_names,
    text_names,
)
from ulmus._labeling.labels import Labels
from ulmus._labeling.store import Entry, Store, StoredRow, StoreError
from ulmus._phrases import listed
from ulmus._types import Ints

Line: TypeAlias = tuple[str, int | None, Any]  # an action, a row's position, and a value

_UNDOABLE = ("answer", "skip", "rename", "class")


@dataclass(frozen=True)
class Undone:
    rows: list[int]
    what: str  # one of _UNDOABLE


class Answers:
    """Every change goes to the store and is then read back, so memory never runs ahead of it."""

    def __init__(self, store: Store, table: Table, given: Labels, seed: int) -> None:
        self.store, self._given = store, given
        self._names = names = store.settle("columns", telling_names(table), store.has_rows)
        self._check_columns(names, all_names(table))
        self._texts = store.settle("texts", text_names(table), store.has_rows)
        self.seed: int = store.settle("seed", seed)
        self.fingerprints = Fingerprints(table, names, given.codes != UNLABELED)
        self.labels = given.copy()
        self.revision = 0  # the id of the last line that changed a label, a class or a skip
        self._entries: list[Entry] = []
        self._positions: dict[int, int] = {}  # by the store's id
        self._ids: dict[int, int] = {}  # the reverse
        self.refresh()
        if self.n_lost and not self._ids:
            raise ValueError(
                f'no answer in "{store.path}" matches a row of this table. If they belong to '
                "another table, or its cells have changed, move that file away to start anew."
            )

    @cached_property
    def order(self) -> Ints:
        """The order in which rows become checks. Given labels need none."""
        rows = self.fingerprints.shuffled(self.seed)
        is_blank = self._given.codes == UNLABELED
        # Answers may have been copied into the table.
        is_blank[[*self.labels.checks, *self.labels.answered]] = True
        return rows[is_blank[rows]]

    @property
    def given_sums(self) -> Hashes:
        """The hashes of the rows that have a label in the table itself."""
        return self.fingerprints.sums[self._given.rows]

    @property
    def n_lost(self) -> int:
        """The number of answered rows that the table no longer has."""
        latest = {e.row: e.value for e in self._standing() if e.action == "answer"}
        return sum(self._position(row) is None for row in latest if latest[row] is not None)

    def write(self, lines: Sequence[Line]) -> None:
        """Put these lines on disk as one step."""
        if not lines:
            return
        new = sorted({row for _, row, _ in lines if row is not None} - self._ids.keys())
        stored = self._as_stored(new)
        with self.store.writing():
            if self.store.setting("columns") != self._names:
                raise StoreError(
                    f'"{self.store.path}" has been opened for a table with other columns. '
                    "Start again, or give each table its own store."
                )
            ids = ChainMap({row: self.store.add_row(stored[row]) for row in new}, self._ids)
            self.store.add_step(
                [(action, None if row is None else ids[row], value) for action, row, value in lines]
            )
        self.refresh()

    def undo(self) -> Undone | None:
        with self.store.writing():
            self.refresh()
            standing = [
                entry
                for entry in self._standing()
                if entry.action in _UNDOABLE
                and (entry.row is None or self._position(entry.row) is not None)
            ]
            if not standing:
                return None
            last = standing[-1]
            self.store.add_step([("undo", None, last.step)])
        self.refresh()
        rows = [self._position(entry.row) for entry in standing if entry.step == last.step]
        return Undone([row for row in rows if row is not None], last.action)

    def refresh(self) -> None:
        """Take in what was written since, by this process or another."""
        entries = self.store.entries(after=self._entries[-1].id if self._entries else 0)
        if not entries:
            return
        self._locate(self.store.rows(after=max(self._positions, default=0)))
        self._entries += entries
        self.revision = max((e.id for e in entries if e.action != "check"), default=self.revision)
        if any(entry.action == "undo" for entry in entries):
            self.labels, entries = self._given.copy(), self._standing()
        for entry in entries:
            self._apply(entry)

    def _standing(self) -> list[Entry]:
        undone = {entry.value for entry in self._entries if entry.action == "undo"}
        return [entry for entry in self._entries if entry.step not in undone]

    def _apply(self, entry: Entry) -> None:
        labels, row = self.labels, self._position(entry.row)
        if entry.action == "rename":
            labels.rename(*entry.value)
        elif entry.action in ("class", "declare"):
            labels.declared.add(labels.code(entry.value))
        elif row is None:
            return
        elif entry.action == "answer":
            labels.answer(row, entry.value, entry.step)
        elif entry.action == "skip":
            labels.skip(row, entry.step)
        elif entry.action == "check":
            labels.checks.setdefault(row, None)

    def declared(self) -> list[Any]:
        """Return the classes that were ever named beforehand, renamed since or not."""
        return [entry.value for entry in self._entries if entry.action == "declare"]

    def _as_stored(self, rows: list[int]) -> dict[int, StoredRow]:
        if not rows:
            return {}
        cells, copies = self.fingerprints.cells(np.array(rows)), self.fingerprints.copies
        return {
            row: StoredRow(own.astype("<u8").tobytes(), int(copies[row]), row)
            for row, own in zip(rows, cells, strict=True)
        }

    def _position(self, stored: int | None) -> int | None:
        position = NOT_FOUND if stored is None else self._positions[stored]
        return None if position == NOT_FOUND else position

    def _locate(self, rows: dict[int, StoredRow]) -> None:
        if not rows:
            return
        cells = np.array([np.frombuffer(row.cells, "<u8") for row in rows.values()])
        copies, positions = np.array([row[1:] for row in rows.values()]).T
        found = self.fingerprints.find(cells, copies, positions, self._texts)
        for stored, position in zip(rows, found.tolist(), strict=True):
            self._positions[stored] = position
            if position != NOT_FOUND:
                self._ids[position] = stored

    def _check_columns(self, stored: list[str], present: list[str]) -> None:
        """With columns both gone and new, what is left in common could match another table."""
        gone = [name for name in stored if name not in present]
        if gone and not set(present) <= set(stored):
            kind = f"the columns {listed(gone)}" if any(gone) else "a matrix without names"
            raise ValueError(
                f'"{self.store.path}" knows its rows by {kind}, which this table lacks. '
                "Use the table that it was made for, or move that file away to start anew."
            )
