"""A folder of pictures or texts, as a table with a row for each file.

A file's label is the name of the subfolder that it lies in, below any such as train/ and test/.
Loose files have none.
"""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from ulmus._data.columns.paths import TEXT_SUFFIXES, first_faults
from ulmus._data.encoders import PICTURE_SUFFIXES
from ulmus._data.tables.decoding.encodings import guess_encoding
from ulmus._data.tables.decoding.text_file import file_blocks
from ulmus._data.tables.formats.parquet import parquet_parts
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.options import Note, ReadOptions
from ulmus._phrases import listed, quoted

FILE, TEXT, LABEL = "file", "text", "label"
_MOST_TEXT_BYTES = 10_000_000
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
_UNLABELED_FOLDERS = ("unlabeled", "unlabelled", "unsorted")
_SPLIT = re.compile(
    r"(.*[\W_])?(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval|holdout|pred(ict(ion)?)?)"
    r"(set|data|\d+|[\W_].*)?",
    re.IGNORECASE,
)
_JUDGED_FILES = 50


def open_media(name: str, options: ReadOptions, note: Note) -> Grid | None:
    """Read the pictures or the texts, whichever are more. None if there are neither."""
    files = _files_in(Path(name))
    pictures, texts = (
        [file for file in files if file.suffix.lower() in suffixes]
        for suffixes in (PICTURE_SUFFIXES, TEXT_SUFFIXES)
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
    columns[LABEL] = _labels([file.parts[:-1] for file in used], name, note)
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


def _labels(places: list[tuple[str, ...]], name: str, note: Note) -> list[str | None]:
    """Each file's class, given the folders that it lies in."""
    below = _below_splits(set(places))
    if below:
        note(f"{name}: the classes are the folders within its splits, which are all read together.")
    tops = (next(iter(below.get(place, place)), None) for place in places)
    return [_printable(t) if t and t.lower() not in _UNLABELED_FOLDERS else None for t in tops]


def _below_splits(places: set[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """What is left of each place below its split; nothing unless the top folders are splits."""
    # An archive often wraps them in a folder of its own, whatever that is called.
    first = min(places)[:1]
    is_wrapped = all(place[:1] == first and place[1:] for place in places)
    depth = int(is_wrapped and any(_SPLIT.fullmatch(place[1]) for place in places if place[2:]))
    tops = {place[depth] for place in places if place[depth:]}
    splits = set(filter(_SPLIT.fullmatch, tops))
    # A class may be called "train" too, but not most of them.
    if 2 * len(splits) <= sum(top.lower() not in _UNLABELED_FOLDERS for top in tops):
        return {}
    below, classes = {}, defaultdict[tuple[str, ...], set[str]](set)
    undoubled = {
        place[depth] for place in places if place[depth + 1 :] and place[depth + 1] != place[depth]
    }
    for place in places:
        below[place] = place[depth + 1 + undoubled.isdisjoint(place[depth : depth + 1]) :]
        classes[place[: depth + 1]].update(below[place][:1])
    # A split with one folder of its own, as test/images/, has no labels.
    known = set().union(*(names for names in classes.values() if len(names) > 1))
    return {p: rest * known.issuperset(rest[:1]) for p, rest in below.items()} if known else {}


def _read_texts(paths: list[Path], encoding: str | None, note: Note) -> list[str | None]:
    encodings = dict.fromkeys(paths, encoding) if encoding else _guess_encodings(paths, note)
    texts: list[str | None] = []
    faults = []
    for path in paths:
        try:
            texts.append(_read_text(path, encodings.get(path)))
        except (OSError, ValueError) as error:
            cause = f"cannot be read ({error.strerror})" if isinstance(error, OSError) else error
            texts.append(None)
            faults.append(f"{quoted(path.as_posix())} {cause}")
    if faults:
        note(f"{first_faults(faults)}. Their rows get no prediction.")
    return texts


def _guess_encodings(paths: list[Path], note: Note) -> dict[Path, str | None]:
    """One short text shows little, so those that are not Unicode are judged together."""
    guesses = {}
    for path in filter(Path.is_file, paths):
        with suppress(OSError):
            guesses[path] = guess_encoding(file_blocks(path))
    if legacy := [path for path, guess in guesses.items() if guess.is_legacy]:
        judged = (
            path for path in legacy[:_JUDGED_FILES] if path.stat().st_size <= _MOST_TEXT_BYTES
        )
        common = guess_encoding([b"\n".join(map(Path.read_bytes, judged))])
        guesses |= dict.fromkeys(legacy, common)
        note(f"the texts that are not UTF-8 are {common.told}")
    return {path: guess.encoding for path, guess in guesses.items()}


def _read_text(path: Path, encoding: str | None) -> str:
    if not path.is_file():
        raise ValueError("is missing, or not a file")
    if path.stat().st_size > _MOST_TEXT_BYTES:
        raise ValueError(f"is too large (over {_MOST_TEXT_BYTES // 10**6} MB)")
    try:
        text = path.read_text(encoding or "utf-8").strip("\ufeff \t\r\n")
    except (LookupError, UnicodeError):
        raise ValueError(f"is not {encoding or 'plain'} text") from None
    if not text:
        raise ValueError("is empty")
    return text


def _printable(name: str) -> str:
    """A file's name may hold bytes that are no text, and a table cannot."""
    return name.encode(errors="replace").decode()
