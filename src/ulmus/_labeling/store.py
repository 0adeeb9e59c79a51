"""The store: a SQLite file with a log of all that a person did. Nothing in it is overwritten.

docs/answers-file.md describes the format.
"""

import json
import os
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ulmus._files import check_writable, restrict

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"Ulma")
_MAGIC = b"SQLite format 3\0"
_LONGEST_WORD = 30  # of a target in a file's name
_PATIENCE_SECONDS = 10.0  # for another process to finish its write

_TABLES = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE rows (
        id INTEGER PRIMARY KEY, cells BLOB NOT NULL, copy INTEGER NOT NULL,
        position INTEGER NOT NULL, UNIQUE (cells, copy))""",
    """CREATE TABLE log (
        id INTEGER PRIMARY KEY, step INTEGER NOT NULL, action TEXT NOT NULL,
        row INTEGER REFERENCES rows, value TEXT NOT NULL)""",
    """CREATE TABLE history (
        answers INTEGER PRIMARY KEY, accuracy REAL NOT NULL, low REAL NOT NULL,
        high REAL NOT NULL)""",
)
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space, and try again",
    sqlite3.SQLITE_IOERR: "the disk refused. See whether it is full or gone, and try again",
    sqlite3.SQLITE_BUSY: "another program has it locked. Close that, and try again",
    sqlite3.SQLITE_READONLY: "it is read-only, or was moved. Put it back or make it writable",
    sqlite3.SQLITE_CANTOPEN: "its folder cannot be written to. Make that writable",
    sqlite3.SQLITE_CORRUPT: "it is damaged. Restore a copy, or move it away to start anew",
    sqlite3.SQLITE_NOTADB: "it is not a store of answers. Name another file",
}


class StoreError(OSError):
    """The store could not be read or written, and is as it was before."""


class StoredRow(NamedTuple):
    cells: bytes
    copy: int
    position: int  # where it stood then


class Entry(NamedTuple):
    """One line of the log. Its ``row`` is an id of the table of rows."""

    id: int
    step: int  # shared by the lines that were written, and are undone, together
    action: str
    row: int | None
    value: Any


class Store:
    """A store in a file, or without a path in memory. One thread may use it at a time."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else Path(path)
        if self.path is not None and not self.path.is_file():
            check_writable(self.path)
            restrict(self.path)
        with self._explained("open"):
            self._db = _connect(":memory:" if self.path is None else self.path)
        try:
            self._check_format()
        except BaseException:
            self.close()
            raise

    @classmethod
    def copy_of(cls, path: Path) -> "Store":
        """Return a copy in memory, through which the file cannot be changed."""
        original, copy = cls(path), cls()
        try:
            with original._explained("read"):
                original._db.backup(copy._db)
        finally:
            original.close()
        return copy

    def close(self) -> None:
        self._db.close()

    def setting(self, name: str) -> Any:
        lines = self._read("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(lines[0][0]) if lines else None

    def has_rows(self) -> bool:
        return bool(self._read("SELECT 1 FROM rows LIMIT 1"))

    def has_answers(self) -> bool:
        return bool(self._read("SELECT 1 FROM log WHERE action = 'answer' LIMIT 1"))

    def settle(self, name: str, wanted: Any, is_final: Callable[[], bool] = lambda: True) -> Any:
        """Return a setting. It becomes ``wanted``, unless there is one that ``is_final``."""

        def is_open() -> bool:
            stored = self.setting(name)
            return stored is None or (stored != wanted and not is_final())

        if is_open():
            with self.writing():
                if is_open():  # unless another process was quicker
                    self._db.execute(
                        "REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(wanted))
                    )
        return self.setting(name)

    def entries(self, after: int) -> list[Entry]:
        lines = self._read("SELECT * FROM log WHERE id > ? ORDER BY id", after)
        return [Entry._make([*line[:4], json.loads(line[4])]) for line in lines]

    def rows(self, after: int) -> dict[int, StoredRow]:
        lines = self._read("SELECT * FROM rows WHERE id > ? ORDER BY id", after)
        return {line[0]: StoredRow(*line[1:]) for line in lines}

    def history(self) -> list[tuple[int, float, float, float]]:
        return self._read("SELECT * FROM history ORDER BY answers")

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

    def add_row(self, row: StoredRow) -> int:
        self._db.execute("INSERT OR IGNORE INTO rows VALUES (NULL, ?, ?, ?)", row)
        return self._read("SELECT id FROM rows WHERE cells = ? AND copy = ?", *row[:2])[0][0]

    def add_step(self, lines: Sequence[tuple[str, int | None, Any]]) -> None:
        """Add lines of (action, row, value). Their step is the id of the first."""
        ((step,),) = self._read("SELECT coalesce(max(id), 0) + 1 FROM log")
        self._db.executemany(
            "INSERT INTO log VALUES (NULL, ?, ?, ?, ?)",
            [(step, action, row, json.dumps(value)) for action, row, value in lines],
        )

    def add_history(self, n_answers: int, accuracy: float, low: float, high: float) -> None:
        """Add a point, and drop those of answers that were taken back since."""
        self._db.execute("DELETE FROM history WHERE answers >= ?", (n_answers,))
        self._db.execute(
            "INSERT INTO history VALUES (?, ?, ?, ?)", (n_answers, accuracy, low, high)
        )

    def _read(self, query: str, *values: Any) -> list[Any]:
        with self._explained("read"):
            return self._db.execute(query, values).fetchall()

    def _check_format(self) -> None:
        def is_blank() -> bool:
            return not self._read("SELECT 1 FROM sqlite_master")

        if is_blank():
            with self.writing():
                if is_blank():  # unless another process was quicker
                    for statement in _TABLES:
                        self._db.execute(statement)
                    self._db.execute(f"PRAGMA application_id = {_APPLICATION}")
                    self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        if self._read("PRAGMA application_id") != [(_APPLICATION,)]:
            raise StoreError(f'cannot open "{self.path}": {_CAUSES[sqlite3.SQLITE_NOTADB]}.')
        ((version,),) = self._read("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise StoreError(
                f'"{self.path}" has format {version}, and this Ulmus reads up to '
                f"{FORMAT_VERSION}. Upgrade it: pip install --upgrade ulmus."
            )

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise StoreError(f"cannot {verb} the store: {error}") from error
        except sqlite3.DatabaseError as error:
            cause = _CAUSES.get(error.sqlite_errorcode & 0xFF, error)
            raise StoreError(f'cannot {verb} "{self.path}": {cause}.') from error


def _connect(place: str | Path) -> sqlite3.Connection:
    db = sqlite3.connect(place, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        # The default journal keeps all in one file, and works in shared folders. It commits by
        # deleting the journal, which only EXTRA makes last through a power cut.
        db.execute("PRAGMA synchronous = EXTRA")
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
