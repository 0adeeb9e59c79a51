"""Where a model's vectors are looked for, and where new ones go.

They go to the cache on disk, but those of a prediction stay in memory: its texts may be other
people's. There they serve the next calls too, until a call ends with too many.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

from ulmus._data.encoders.cache import MEMORY_BYTES, Cache, cache_file, cache_folder
from ulmus._types import Floats

# A prediction holds on to the memory that it has used, which another one's end may replace.
_held: ContextVar[dict["Shelf", Cache] | None] = ContextVar("held", default=None)


@contextmanager
def leaving_no_vectors() -> Iterator[None]:
    """Inside, and in copies of this context, the cache on disk is only read."""
    held: dict[Shelf, Cache] = {}
    token = _held.set(held)
    try:
        yield
    finally:
        _held.reset(token)
        for shelf in held:
            if shelf.memory.n_bytes_put > MEMORY_BYTES:
                shelf.memory = Cache()


class Shelf:
    def __init__(self, path: Path) -> None:
        self.disk, self.memory = Cache(path), Cache()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        kept = self.disk.get(keys)
        others = [key for key in keys if key not in kept]
        if (held := _held.get()) is not None:
            return kept | held.setdefault(self, self.memory).get(others)
        if recent := self.memory.get(others):
            self.disk.put(recent)
        return kept | recent

    def put(self, vectors: Mapping[bytes, Floats]) -> None:
        held = _held.get()
        (self.disk if held is None else held.setdefault(self, self.memory)).put(vectors)


def shelf_of(identity: str) -> Shelf:
    return _shelf(cache_file(cache_folder(), identity), os.getpid())


@lru_cache(maxsize=8)
def _shelf(path: Path, process: int) -> Shelf:
    """A forked process gets its own, since SQLite's connections do not survive a fork."""
    return Shelf(path)
