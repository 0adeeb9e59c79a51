"""A large file is read several times over, and must be the same file each time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ulmus._data.tables.grid import Cells, Part, pick_rows
from ulmus._types import Ints


@dataclass(frozen=True)
class Version:
    """A file as it is at one moment."""

    path: Path
    size: int
    written: int

    @classmethod
    def of(cls, path: Path) -> "Version":
        status = path.stat()
        return cls(path, status.st_size, status.st_mtime_ns)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Whatever the block made of a changed file, a result or an error, is void."""
        try:
            yield
        finally:
            if not self.path.exists() or Version.of(self.path) != self:
                raise ValueError("the file changed while it was being read. Try again.")


@dataclass(frozen=True)
class WatchedPart:
    part: Part
    version: Version

    def read(self, first_row: int) -> Cells:
        with self.version.unchanged():
            return self.part.read(first_row)

    def pick(self, rows: Ints, n_rows: int) -> Cells | None:
        with self.version.unchanged():
            return pick_rows(self.part, rows, n_rows)
