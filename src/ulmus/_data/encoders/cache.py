"""Vectors by the digest of their content: one SQLite file for each model."""

import os
import sqlite3
import threading
import warnings
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ulmus._types import Floats

_RECIPE = 2  # raise it when the same model starts to give other vectors, or they are stored anew
MOST_BYTES = 4 * 2**30  # of one model's vectors in a file; past it the oldest go
MEMORY_BYTES = 64 * 2**20  # of a cache that has no file
_KEYS_AT_ONCE = 500
_WAIT_SECONDS = 60
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# SQLite quotes a damaged schema in its message, which Python then cannot decode.
_FAULTS = (OSError, sqlite3.Error, UnicodeError)
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, checksum INTEGER)"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ULMUS_CACHE") or user_cache_path("ulmus", appauthor=False))


def cache_file(folder: Path, identity: str) -> Path:
    return folder / f"vectors-{_RECIPE}-{identity[:24]}.sqlite"


class Cache:
    """Threads and processes may share it. What is damaged counts as missing.

    The file is made by the first ``put``. With no path, or one of no use, vectors stay in memory.
    What overflows that goes to a file of SQLite's that has no name, and ends with this object.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self.n_bytes_put = 0

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        if self._database is None and not (self._path and os.access(self._path, os.F_OK)):
            return {}
        found = {}
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            for key, blob, checksum in self._select(keys[start : start + _KEYS_AT_ONCE]):
                if blob and checksum == zlib.crc32(key + blob):
                    found[key] = np.frombuffer(blob, "<f4")
        return found

    def put(self, vectors: Mapping[bytes, Floats]) -> None:
        blobs = {key: vector.astype("<f4").tobytes() for key, vector in vectors.items()}
        rows = [(key, blob, zlib.crc32(key + blob)) for key, blob in blobs.items()]

        def insert(database: sqlite3.Connection) -> None:
            with database:
                database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
                if self._path is not None:
                    database.execute(
                        "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                        [MOST_BYTES // len(rows[0][1])],
                    )

        if rows:
            self._using(insert)
            self.n_bytes_put += len(rows) * len(rows[0][1])

    def __del__(self) -> None:
        self._close()

    def _select(self, keys: Sequence[bytes]) -> list[tuple[bytes, bytes | None, int]]:
        query = (  # damage may have changed a value's type
            "SELECT CAST(key AS BLOB), CAST(vector AS BLOB), CAST(checksum AS INTEGER) "
            f"FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
        )
        return self._using(lambda database: database.execute(query, keys).fetchall())

    def _using(self, work: Callable[[sqlite3.Connection], Any]) -> Any:
        with self._lock:
            try:
                return work(self._open())
            except _FAULTS as error:
                self._close()
                if self._path is None:
                    raise OSError(
                        f"vectors cannot be held in the temporary folder: {error}."
                    ) from error
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code in _DAMAGED or isinstance(error, UnicodeError):
                    with suppress(*_FAULTS):
                        self._path.unlink(missing_ok=True)
                        return work(self._open())
                    self._close()
                path, self._path = self._path, None
                warnings.warn(
                    f'The cache "{path}" cannot be used ({error}), so this run\'s vectors '
                    "are not kept. Delete the file, or set ULMUS_CACHE to another folder.",
                    stacklevel=2,
                )
                return work(self._open())

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            if self._path is not None:
                _make_private(self._path)
            place = self._path or ""
            self._database = sqlite3.connect(place, timeout=_WAIT_SECONDS, check_same_thread=False)
            self._database.execute("PRAGMA page_size = 16384")  # wastes less beside long rows
            if self._path is None:  # with room for the keys, and for gaps in the pages
                self._database.execute(f"PRAGMA cache_size = {-2 * MEMORY_BYTES // 1024}")
                self._database.execute("PRAGMA journal_mode = MEMORY")
            self._database.execute(_TABLE)
        return self._database

    def _close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None


def _make_private(path: Path) -> None:
    """Vectors tell much about their texts, so others may not read them."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    if path.stat().st_mode & 0o077:
        path.chmod(0o600)
