"""From a path, standard input or a compressed file to a plain file that can be read in pieces."""

import bz2
import gzip
import lzma
import re
import shutil
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Published tables shrink up to 40 times, and gzip shrinks one repeated byte 1,030 times.
MAX_RATIO = 500
ALWAYS_UNPACKED = 100_000_000  # bytes that take a moment, whatever their ratio

_MAGIC = {rb"\x1f\x8b": ".gz", rb"BZh[1-9]1AY": ".bz2", rb"\xfd7zXZ": ".xz"}
_BLOCK_BYTES = 1 << 20


def plain_suffix(path: Path) -> str:
    """The extension that names the format: ".csv" for "a.CSV.gz"."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSIONS else suffix


def first_bytes(path: Path, size: int = 4096) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def unpacked(source: str, scratch: Path) -> Path:
    """A plain file with the bytes of ``source``: itself, or a copy in ``scratch``."""
    path = Path(source)
    if source == "-":
        if sys.stdin.isatty():
            raise ValueError('"-" reads a table from standard input, but none was piped in.')
        with (path := scratch / "piped").open("wb") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
    elif path.is_dir():
        raise ValueError("it is a folder. Give the name of a file.")
    elif not path.is_file():  # a pipe can be read only once
        with path.open("rb") as pipe, (path := scratch / "piped").open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
    start = first_bytes(path)
    for magic, suffix in _MAGIC.items():
        if re.match(magic, start):
            try:
                return _unpack(path, COMPRESSIONS[suffix], scratch / "unpacked").resolve()
            except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
                if getattr(error, "errno", None):  # the disk's fault, and not the file's
                    raise
                raise ValueError(f"the compressed file is damaged ({error}).") from error
    return path.resolve()


def check_ratio(n_unpacked: int, n_packed: int, cure: str) -> None:
    if n_unpacked > max(ALWAYS_UNPACKED, MAX_RATIO * n_packed):
        raise ValueError(
            f"it unpacks to over {MAX_RATIO} times its size, which is the limit. "
            f"If it is a real table, {cure}."
        )


def _unpack(path: Path, opener: Callable[..., Any], plain: Path) -> Path:
    size, free = path.stat().st_size, shutil.disk_usage(plain.parent).free
    with path.open("rb") as packed, opener(packed, "rb") as stream, plain.open("wb") as copy:
        while block := stream.read(_BLOCK_BYTES):
            done = copy.tell() + len(block)
            check_ratio(done, packed.tell(), "unpack it yourself")
            # So much of a file shows well enough how the rest will unpack.
            needed = done * size // packed.tell() if done > ALWAYS_UNPACKED else done
            if needed > free:
                raise ValueError(
                    f"it unpacks to more than the {free / 1e6:,.0f} MB that are free in the "
                    "temporary folder. Make room, or set TMPDIR to a folder on a larger disk."
                )
            copy.write(block)
    return plain
