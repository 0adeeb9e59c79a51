"""A folder of pictures or texts, as a table with a row for each file.

A file's label is the name of the subfolder that it lies in. Loose files have none.
"""

import os
from collections import Counter
from pathlib import Path

import pyarrow as pa

from ulmus._data.encoders import PICTURE_SUFFIXES
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.options import Note, ReadOptions
from ulmus._data.tables.parquet import parquet_parts
from ulmus._data.tables.text_file import detect_encoding
from ulmus._phrases import listed, quoted

FILE, TEXT, LABEL = "file", "text", "label"
_TEXT_SUFFIXES = (".txt", ".text", ".md")
_MOST_TEXT_BYTES = 10_000_000
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
_UNLABELED_FOLDERS = ("unlabeled", "unlabelled", "unsorted")
_NAMED_FILES = 5


def open_media(name: str, options: ReadOptions, note: Note) -> Grid | None:
    """Read the pictures or the texts, whichever are more. None if there are neither."""
    files = _files_in(Path(name))
    pictures, texts = (
        [file for file in files if file.suffix.lower() in suffixes]
        for suffixes in (PICTURE_SUFFIXES, _TEXT_SUFFIXES)
    )
    if not (used := max(pictures, texts, key=len)):
        return None
    what = "pictures" if used is pictures else "texts"
    if others := Counter(file.suffix.lower() or file.name for file in set(files) - set(used)):
        note(
            f"{name}: read the {what}, and left out the other files "
            f"({others.total():,} in all: {listed(sorted(others))})."
        )
    paths = [Path(name, file) for file in used]
    columns: dict[str, list[str | None]] = {FILE: [_printable(path.as_posix()) for path in paths]}
    if used is texts:
        columns[TEXT] = _read_texts(paths, options.encoding, note)
    columns[LABEL] = [_label(file) for file in used]
    cells = Cells([pa.array(values, pa.string()) for values in columns.values()])
    return Grid(name, "columnar", len(columns), list(columns), [cells])


def is_media_folder(name: str) -> bool:
    return name != "-" and Path(name).is_dir() and not parquet_parts(Path(name))


def media_of(grid: Grid) -> str | None:
    """Return "pictures" or "texts" if each of the grid's rows is a file of a folder."""
    if not is_media_folder(grid.name):
        return None
    return "texts" if TEXT in grid.names else "pictures"


def _files_in(folder: Path) -> list[Path]:
    """Return paths relative to the folder, in an order that is the same on every system."""

    def is_seen(name: str) -> bool:
        return not name.startswith(".") and name.lower() not in _SYSTEM_FILES

    def refuse(error: OSError) -> None:
        raise ValueError(f"cannot read {quoted(str(error.filename))}: {error.strerror}.")

    files, visited = [], set()
    for place, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        visited.add(Path(place).resolve())  # a link may lead back
        folders[:] = sorted(
            name for name in folders if is_seen(name) and Path(place, name).resolve() not in visited
        )
        files += [Path(place, name).relative_to(folder) for name in sorted(names) if is_seen(name)]
    return files


def _label(file: Path) -> str | None:
    top = file.parts[0]
    return None if len(file.parts) == 1 or top.lower() in _UNLABELED_FOLDERS else _printable(top)


def _read_texts(paths: list[Path], encoding: str | None, note: Note) -> list[str | None]:
    texts: list[str | None] = []
    faults = []
    for path in paths:
        try:
            texts.append(_read_text(path, encoding))
        except (OSError, ValueError) as error:
            cause = f"cannot be read ({error.strerror})" if isinstance(error, OSError) else error
            texts.append(None)
            faults.append(f"{quoted(path.as_posix())} {cause}")
    if faults:
        more = len(faults) - _NAMED_FILES
        note(
            "; ".join(faults[:_NAMED_FILES])
            + (f"; and {more:,} more cannot be read" if more > 0 else "")
            + ". Their rows get no prediction."
        )
    return texts


def _read_text(path: Path, encoding: str | None) -> str:
    if not path.is_file():
        raise ValueError("is missing, or not a file")
    if path.stat().st_size > _MOST_TEXT_BYTES:
        raise ValueError(f"is too large (over {_MOST_TEXT_BYTES // 10**6} MB)")
    try:
        text = path.read_text(encoding or detect_encoding(path) or "utf-8").strip("\ufeff \t\r\n")
    except (LookupError, UnicodeError):
        raise ValueError(f"is not {encoding or 'plain'} text") from None
    if not text:
        raise ValueError("is empty")
    return text


def _printable(name: str) -> str:
    """A file's name may hold bytes that are no text, and a table cannot."""
    return name.encode(errors="replace").decode()
