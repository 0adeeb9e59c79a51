"""Vectors on disk, by the digest of their content: one SQLite file for each model."""

import os
import sqlite3
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from ulmus._types import Floats

Result = TypeVar("Result")

_RECIPE = 1  # raise it when the same model starts to give other vectors
MOST_BYTES = 4 * 2**30  # of one model's vectors; past it the oldest go
_KEYS_AT_ONCE = 500
_WAIT_SECONDS = 60


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ULMUS_CACHE") or user_cache_path("ulmus", appauthor=False))


class Cache:
    """Threads and processes may share it. If its file is of no use, it warns and uses memory."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._path = folder / f"vectors-{_RECIPE}-{fingerprint[:24]}.sqlite"
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        return {key: np.frombuffer(blob, "<f4") for key, blob in self._select("key, vector", keys)}

    def holds(self, keys: Sequence[bytes]) -> set[bytes]:
        return {key for (key,) in self._select("key", keys)}

    def put(self, vectors: Mapping[bytes, Floats]) -> None:
        rows = [(key, vector.astype("<f4").tobytes()) for key, vector in vectors.items()]

        def insert(database: sqlite3.Connection) -> None:
            with database:
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                database.execute(
                    "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                    [MOST_BYTES // len(rows[0][1])],
                )

        if rows:
            self._using(insert)

    def __del__(self) -> None:
        if self._database is not None:
            self._database.close()

    def _select(self, fields: str, keys: Sequence[bytes]) -> list[tuple[bytes, ...]]:
        def select(database: sqlite3.Connection) -> list[tuple[bytes, ...]]:
            rows = []
            for start in range(0, len(keys), _KEYS_AT_ONCE):
                some = keys[start : start + _KEYS_AT_ONCE]
                query = f"SELECT {fields} FROM vectors WHERE key IN ({','.join('?' * len(some))})"
                rows += database.execute(query, some).fetchall()
            return rows

        return self._using(select)

    def _using(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        with self._lock:
            try:
                if self._database is None:
                    # Vectors tell much about their texts, so others may not read them.
                    self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    self._open(self._path)
                assert self._database is not None
                return work(self._database)
            except (OSError, sqlite3.Error) as error:
                warnings.warn(
                    f'The cache "{self._path}" cannot be used ({error}), so this run\'s vectors '
                    "are not kept. Delete the file, or set ULMUS_CACHE to another folder.",
                    stacklevel=2,
                )
                return work(self._open(":memory:"))

    def _open(self, path: Path | str) -> sqlite3.Connection:
        if self._database is not None:
            self._database.close()
        self._database = sqlite3.connect(path, timeout=_WAIT_SECONDS, check_same_thread=False)
        self._database.execute("PRAGMA page_size = 16384")  # wastes less beside rows this long
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
        return self._database
