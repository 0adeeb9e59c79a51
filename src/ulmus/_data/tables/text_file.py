"""From a file's bytes to UTF-8 text that can be read in pieces."""

import codecs
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet

from ulmus._data.tables.options import MAX_ROW_BYTES, Note
from ulmus._data.tables.unpacking import first_bytes
from ulmus._phrases import quoted

_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_UNMARKED = ("ascii", "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")
_BLOCK_BYTES = 65_536
_JUDGED_BLOCKS = 8


@dataclass(frozen=True)
class Text:
    """UTF-8 text in a file from byte ``start`` on, and how the user's file encoded it."""

    path: Path
    start: int
    encoding: str
    bom: bool

    def blocks(self, start: int, size: int) -> Iterator[bytes]:
        """Yield the bytes from ``start`` on, in blocks of whole lines."""
        with self.path.open("rb") as file:
            file.seek(start)
            held = b""
            while len(more := file.read(size)) == size:
                held += more
                end = held.rfind(b"\n") + 1
                end = held.rfind(b"\r", end, -1) + 1 or end  # a final CR may be half of a CRLF
                if end:
                    yield held[:end]
                    held = held[end:]
                if len(held) > MAX_ROW_BYTES:
                    raise ValueError(f"a line is longer than the limit of {MAX_ROW_BYTES:,} bytes.")
            if held + more:
                yield held + more

    def lines(self) -> Iterator[str]:
        for block in self.blocks(self.start, 65_536):
            yield from split_lines(block)


def split_lines(block: bytes) -> list[str]:
    """Split at CR and LF only: ``str.splitlines`` also splits at characters that cells hold."""
    return [line.decode() for line in block.splitlines(keepends=True)]


def read_range(path: Path, start: int, stop: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(stop - start)


def detect_encoding(path: Path) -> str | None:
    """A Unicode encoding, "ascii" or "cp1252"; None if the bytes do not look like text.

    ASCII past the start says nothing, so an accent counts however deep in the file it lies.
    """
    telling = (block for i, block in enumerate(_blocks(path)) if not (i and block.isascii()))
    return chardet.detect(
        b"".join(islice(telling, _JUDGED_BLOCKS + 1)),  # one more shows chardet that it goes on
        max_bytes=_JUDGED_BLOCKS * _BLOCK_BYTES,
        include_encodings=_MARKED + _UNMARKED,
        no_match_encoding="cp1252",
        compat_names=False,
    )["encoding"]


def open_text(path: Path, named: str | None, scratch: Path, note: Note) -> Text:
    """Decode by the byte-order mark, else by the ``named`` encoding, else by the detected one."""
    found, named = detect_encoding(path), named and _codec(named)
    if found == "ascii" and named is None:
        return Text(path, 0, "utf-8", bom=False)
    if found in _MARKED:  # the output is to have the same mark, and so the same byte order
        order = "-le" if first_bytes(path, 1) == b"\xff" else "-be"
        encoding = "utf-8" if found == "utf-8-sig" else found + order
    else:
        encoding = found if found and found.startswith(named or "") else named or "utf-8"
    copy = None if encoding == "utf-8" else scratch / "decoded"
    try:
        _decode(path, encoding, copy)
    except UnicodeError as error:
        if found is None and named is None:
            raise ValueError(
                "it is not a table in a known format. Save it as CSV, xlsx or Parquet; if it is "
                "text, name its --encoding."
            ) from error
        raise ValueError(
            f"{_first_bad_line(path, encoding)} is not valid {encoding} text. Save the file as "
            "UTF-8, or name its encoding: try --encoding cp850, or latin-1, which takes any byte."
        ) from error
    if encoding == "cp1252" and named is None:
        note("the file is not UTF-8, so it is read as cp1252. To change that, use --encoding.")
    bom = first_bytes(copy or path).startswith(codecs.BOM_UTF8)
    return Text(copy or path, len(codecs.BOM_UTF8) * bom, encoding, bom)


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{quoted(name)} is not an encoding. Try utf-8 or cp1252.") from None
    return codecs.lookup(name).name.removesuffix("-sig")


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


def _decode(path: Path, encoding: str, copy: Path | None) -> None:
    """Write a copy in UTF-8, or with no ``copy`` only check that all of the file decodes."""
    texts = codecs.iterdecode(_blocks(path), encoding)
    if copy is None:
        deque(texts, maxlen=0)
    else:
        with copy.open("w", encoding="utf-8", newline="") as file:
            file.writelines(texts)


def _first_bad_line(path: Path, encoding: str) -> str:
    with suppress(UnicodeError), path.open(encoding=encoding, errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\ufffd" in line:
                return f"line {number}, {quoted(line.strip())},"
    return "it"
