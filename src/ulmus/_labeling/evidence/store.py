"""The store: a SQLite file with a log of all that a person did. Nothing in it is overwritten.

docs/answers-file.md describes the format.
"""

import json
import os
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ulmus._files import check_writable, restrict
from ulmus._labeling.evidence.lines import Entry, Line
from ulmus._labeling.evidence.schema import create_tables, from_format_1
from ulmus._labeling.rows import Layout, Sketch

FORMAT_VERSION = 2
_APPLICATION = int.from_bytes(b"Ulma")
_MAGIC = b"SQLite format 3\0"
_LONGEST_WORD = 30  # of a target in a file's name
_PATIENCE_SECONDS = 10.0  # for another process to finish its write

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space, and try again",
    sqlite3.SQLITE_IOERR: "the disk refused. See whether it is full or gone, and try again",
    sqlite3.SQLITE_BUSY: "another program has it locked. Close that, and try again",
    sqlite3.SQLITE_READONLY: "it is read-only, or is gone. Make it writable, or put it back",
    sqlite3.SQLITE_CANTOPEN: "its folder cannot be written to. Make that writable",
    sqlite3.SQLITE_CORRUPT: "it is damaged. Restore a copy, or move it away to start anew",
    sqlite3.SQLITE_NOTADB: "it is not a store of answers. Name another file",
}


class StoreError(OSError):
    """The store could not be read or written, and is as it was before."""


class Point(NamedTuple):
    """What was said after so many answers."""

    n_answers: int
    accuracy: float | None = None
    low: float | None = None
    high: float | None = None
    advice: str | None = None  # as `Status.next`
    needs_labels: bool | None = None  # by that fit alone


class Store:
    """A store in a file, or without a path in memory. One thread may use it at a time.

    A copy is in memory too, and leaves its file as it is.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, is_copy: bool = False
    ) -> None:
        self.path = None if path is None else Path(path)
        if self.path is not None and not self.path.is_file():
            check_writable(self.path)
            restrict(self.path)
        self.name = "the store" if self.path is None else f'"{self.path}"'
        self.is_kept = self.path is not None and not is_copy
        with self._explained("open"):
            self._db = _connect(self.path if self.is_kept else None)
        self._file = self._identity()
        try:
            if is_copy:
                with self._explained("read"), closing(_connect(self.path)) as original:
                    original.backup(self._db)
            self._check_format()
        except BaseException:
            self.close()
            raise

    @property
    def is_replaced(self) -> bool:
        """Whether another file now has this one's name, as after a program has synchronized it."""
        return self._identity() not in (None, self._file)

    def close(self) -> None:
        self._db.close()

    def setting(self, name: str) -> Any:
        lines = self._read("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(lines[0][0]) if lines else None

    def has_answers(self) -> bool:
        return bool(self._read("SELECT 1 FROM log WHERE action = 'answer' LIMIT 1"))

    def set(self, name: str, value: Any) -> None:
        self.settle(name, value, lambda: False)

    def settle(self, name: str, wanted: Any, is_final: Callable[[], bool] = lambda: True) -> Any:
        """Return a setting. It becomes ``wanted``, unless there is one that ``is_final``."""

        def is_open() -> bool:
            stored = self.setting(name)
            return stored != wanted and (stored is None or not is_final())

        if is_open():
            with self.writing():
                if is_open():  # unless another process was quicker
                    self._db.execute(
                        "REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(wanted))
                    )
        return self.setting(name)

    def entries(self, after: int) -> list[Entry]:
        return [
            Entry(id, step, action, row, json.loads(value), json.loads(details), *who)
            for id, step, action, row, value, details, *who in self._read(
                "SELECT id, step, action, row, value, details, source, time, chosen FROM log "
                "WHERE id > ? ORDER BY id",
                after,
            )
        ]

    def layouts(self) -> dict[int, Layout]:
        lines = self._read("SELECT id, fields FROM layouts")
        return {id: Layout.from_plain(json.loads(fields)) for id, fields in lines}

    def sketches(self, layout: int, width: str) -> dict[int, Sketch]:
        query = "SELECT id, cells, copy, alike, margin FROM rows WHERE layout = ? ORDER BY id"
        return {
            id: Sketch(np.frombuffer(cells, width).astype(np.uint64), *rest)
            for id, cells, *rest in self._read(query, layout)
        }

    def history(self) -> list[Point]:
        return list(map(Point._make, self._read("SELECT * FROM history ORDER BY answers")))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. What the block adds is on disk at its end, or none of it is."""
        with self._explained("write to"):
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.execute("COMMIT")
            finally:
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")

    def add_layout(self, layout: Layout, digest: str) -> tuple[int, bool]:
        """Return its id, and whether it is new."""
        values = json.dumps(layout.to_plain()), digest
        added = self._db.execute("INSERT OR IGNORE INTO layouts VALUES (NULL, ?, ?)", values)
        ((id,),) = self._read("SELECT id FROM layouts WHERE fields = ? AND digest = ?", *values)
        return id, added.rowcount > 0

    def add_row(self, layout: int, width: str, sketch: Sketch) -> int:
        key = layout, sketch.cells.astype(width).tobytes(), sketch.copy
        self._db.execute(
            "INSERT OR IGNORE INTO rows VALUES (NULL, ?, ?, ?, ?, ?)", key + sketch[2:]
        )
        query = "SELECT id FROM rows WHERE layout = ? AND cells = ? AND copy = ?"
        return self._read(query, *key)[0][0]

    def replace_row(self, old: int, new: int) -> None:
        self._db.execute("UPDATE log SET row = ? WHERE row = ?", (new, old))
        self._db.execute("DELETE FROM rows WHERE id = ?", (old,))

    def add_step(self, lines: Sequence[Line]) -> None:
        """Add lines whose rows are ids. Their step is the id of the first."""
        ((step,),) = self._read("SELECT coalesce(max(id), 0) + 1 FROM log")
        self._db.executemany(
            "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(step, *line[:2], *map(json.dumps, line[2:4]), *line[4:]) for line in lines],
        )

    def set_details(self, entry: Entry, **more: Any) -> None:
        """Add what a line of format 1 lacks."""
        details = json.dumps({**entry.details, **more})
        self._db.execute("UPDATE log SET details = ? WHERE id = ?", (details, entry.id))

    def add_history(self, point: Point) -> None:
        """Add a point, and drop those of answers that were taken back since."""
        self._db.execute("DELETE FROM history WHERE answers >= ?", (point.n_answers,))
        self._db.execute("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)", point)

    def _identity(self) -> tuple[int, int] | None:
        with suppress(OSError):
            if self.path is not None and self.is_kept:
                status = self.path.stat()
                return status.st_dev, status.st_ino
        return None

    def _read(self, query: str, *values: Any) -> list[Any]:
        with self._explained("read"):
            return self._db.execute(query, values).fetchall()

    def _check_format(self) -> None:
        def version() -> int:
            if not self._read("SELECT 1 FROM sqlite_master"):
                return 0
            if self._read("PRAGMA application_id") != [(_APPLICATION,)]:
                raise StoreError(f"cannot open {self.name}: {_CAUSES[sqlite3.SQLITE_NOTADB]}.")
            return self._read("PRAGMA user_version")[0][0]

        if (found := version()) > FORMAT_VERSION:
            raise StoreError(
                f"{self.name} has format {found}, and this Ulmus reads up to "
                f"{FORMAT_VERSION}. Upgrade it: pip install --upgrade ulmus."
            )
        if found < FORMAT_VERSION:
            with self.writing():
                if (found := version()) < FORMAT_VERSION:  # unless another process was quicker
                    (from_format_1 if found else create_tables)(self._db)
                    self._db.execute(f"PRAGMA application_id = {_APPLICATION}")
                    self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise StoreError(f"cannot {verb} the store: {error}") from error
        except sqlite3.DatabaseError as error:
            cause = _CAUSES.get(error.sqlite_errorcode & 0xFF, error)
            raise StoreError(f"cannot {verb} {self.name}: {cause}.") from error


def _connect(path: Path | None) -> sqlite3.Connection:
    place = ":memory:" if path is None else path
    db = sqlite3.connect(place, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        # The default journal keeps all in one file, and works in shared folders. It commits by
        # deleting the journal, which only EXTRA makes last through a power cut.
        db.execute("PRAGMA synchronous = EXTRA")
        db.execute("PRAGMA fullfsync = ON")  # without it, macOS leaves the data in the disk's cache
        db.execute("PRAGMA secure_delete = ON")  # the hashes of format 1 must not linger
    except sqlite3.Error:
        db.close()
        raise
    return db


def is_store(path: Path) -> bool:
    """Whether a file is a SQLite database rather than a table."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def store_beside(table: str | os.PathLike[str], target: str) -> Path:
    """Return where the answers for a table's column are kept: tickets.xlsx.topic.answers."""
    place, word = Path(table).resolve(), re.sub(r"[^\w -]", "_", target)[:_LONGEST_WORD]
    if word != target:  # two targets must not share a file
        word += f"-{zlib.crc32(target.encode(errors='replace')):08x}"
    return place.with_name(f"{place.name}.{word}.answers")
