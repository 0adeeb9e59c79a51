"""From a file's bytes to UTF-8 text that can be read in pieces."""

import codecs
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ulmus._data.tables.decoding.encodings import MARKED, guess_encoding
from ulmus._data.tables.decoding.unpacking import first_bytes
from ulmus._data.tables.options import MAX_ROW_BYTES, Note
from ulmus._phrases import quoted

_BLOCK_BYTES = 65_536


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
        for block in self.blocks(self.start, _BLOCK_BYTES):
            yield from split_lines(block)


def split_lines(block: bytes) -> list[str]:
    """Split at CR and LF only: ``str.splitlines`` also splits at characters that cells hold."""
    return [line.decode() for line in block.splitlines(keepends=True)]


def line_end(line: str) -> str:
    """How a line ends. One that is the last may not, and then counts as ending in LF."""
    return line[len(line.rstrip("\r\n")) :] or "\n"


def read_range(path: Path, start: int, stop: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(stop - start)


def open_text(path: Path, named: str | None, scratch: Path, note: Note) -> Text:
    """Decode by the byte-order mark, else by the ``named`` encoding, else by the guessed one."""
    guess, named = guess_encoding(file_blocks(path)), named and _codec(named)
    if (found := guess.encoding) == "ascii" and named is None:
        return Text(path, 0, "utf-8", bom=False)
    if found in MARKED:  # the output is to have the same mark, and so the same byte order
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
        fault = f"{_first_bad_line(path, encoding)} is not valid {encoding} text."
        if encoding != "utf-8" or found not in ("utf-8", "utf-8-sig"):
            raise ValueError(
                f"{fault} Save the file as UTF-8, or name its encoding: try --encoding cp850"
                + (f" for a Western one, or else {guess.rival}." if guess.rival else ".")
            ) from error
        note(f"{fault} Each such byte is read, and written, as \ufffd.")
        _decode(path, encoding, copy := scratch / "decoded", errors="replace")
    if guess.is_legacy and named is None:
        note(f"the file is not UTF-8, so it is {guess.told}")
    bom = first_bytes(copy or path).startswith(codecs.BOM_UTF8)
    return Text(copy or path, len(codecs.BOM_UTF8) * bom, encoding, bom)


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{quoted(name)} is not an encoding. Try utf-8 or cp1252.") from None
    return codecs.lookup(name).name.removesuffix("-sig")


def file_blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


def _decode(path: Path, encoding: str, copy: Path | None, errors: str = "strict") -> None:
    """Write a copy in UTF-8, or with no ``copy`` only check that all of the file decodes."""
    texts = codecs.iterdecode(file_blocks(path), encoding, errors)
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
