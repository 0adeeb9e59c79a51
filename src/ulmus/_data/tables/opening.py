"""Opening a file in whatever format its content shows it to be."""

import codecs
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ulmus._data.tables.changes import Version, WatchedPart
from ulmus._data.tables.decoding.text_file import open_text
from ulmus._data.tables.decoding.unpacking import first_bytes, plain_suffix, unpacked
from ulmus._data.tables.formats import npy
from ulmus._data.tables.formats.arff import is_arff, open_arff
from ulmus._data.tables.formats.delimited import open_delimited
from ulmus._data.tables.formats.folders import open_media
from ulmus._data.tables.formats.json_lines import WANTED_JSON, is_json, open_json
from ulmus._data.tables.formats.libsvm import is_libsvm, open_libsvm
from ulmus._data.tables.formats.parquet import is_parquet, open_parquet, parquet_parts
from ulmus._data.tables.formats.references import open_references, reference_style
from ulmus._data.tables.formats.spss_stata import open_statistics, statistics_format
from ulmus._data.tables.formats.workbook import open_workbook
from ulmus._data.tables.grid import Grid, Part
from ulmus._data.tables.options import Note, ReadOptions

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FOREIGN_STARTS = {
    b"%pdf-": "a PDF",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
    b"<?xml": "XML",
    b"sqlite format": "a database",
}
_FOREIGN_SUFFIXES = {
    ".zip": "it is a zip archive. Unpack it, and give the table's own file.",
    ".npz": "it is an archive of arrays. Save the features alone, with numpy.save.",
    ".ulmus": "it is a model, and a table is needed here.",
}


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put the file's name before any complaint about its content."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


@contextmanager
def open_grid(source: str, options: ReadOptions, note: Note) -> Iterator[Grid]:
    """Open a path, or "-" for standard input. Any temporary copy lasts as long as the block."""
    name = "standard input" if source == "-" else source
    with tempfile.TemporaryDirectory(prefix="ulmus-") as folder:
        scratch = Path(folder)
        labels = _read_labels(options, scratch / "labels", note)
        with blaming(name):
            if source != "-" and Path(source).is_dir():
                grid = _open_folder(name, Path(source).resolve(), scratch, options, note)
            else:
                path = unpacked(source, scratch)
                with Version.of(path).unchanged():
                    grid = _open_file(name, path, labels, scratch, options, note)
        yield replace(grid, parts=list(map(_watched, grid.parts)))


def _watched(part: Part) -> Part:
    path = getattr(part, "path", None)  # the others are in memory
    return part if path is None else WatchedPart(part, Version.of(path))


def _open_folder(name: str, path: Path, scratch: Path, options: ReadOptions, note: Note) -> Grid:
    if options.labels is not None or options.sheet is not None:
        raise ValueError("it is a folder, so --labels and --sheet do not apply. Leave them out.")
    if parts := parquet_parts(path):
        return open_parquet(name, parts, path, scratch)
    if grid := open_media(name, options, note):
        return grid
    raise ValueError("it is a folder with no pictures, .txt files or Parquet parts. Name a file.")


def _open_file(
    name: str, path: Path, labels: pa.Array | None, scratch: Path, options: ReadOptions, note: Note
) -> Grid:
    start, suffix = first_bytes(path), plain_suffix(Path(name))
    opening = start.removeprefix(codecs.BOM_UTF8).lstrip().lower()
    _refuse_foreign(opening, suffix)
    if start.startswith(npy.NPY_MAGIC):
        return npy.open_array(name, path, labels, note)
    if labels is not None:
        raise ValueError("--labels goes with a .npy file. Name a table's labels with --target.")
    if start.startswith(_WORKBOOK_MAGIC):
        return open_workbook(name, path, scratch, options, note)
    if options.sheet is not None and not opening.startswith(b"{"):
        raise ValueError("it is not a workbook, so it has no sheets. Leave out --sheet.")
    if kind := statistics_format(start, suffix):
        return open_statistics(name, path, kind, scratch, options)
    if is_parquet(path, suffix):
        return open_parquet(name, [path], path, scratch)
    if start and suffix in (".parquet", ".npy", ".xlsx", ".ods"):
        raise ValueError(f"its content is not {suffix}. If it is text, rename it to .csv.")
    text = open_text(path, options.encoding, scratch, note)
    if is_arff(text):
        return open_arff(name, text, note)
    if is_json(text):
        return open_json(name, text, options, note)
    if start.strip() and suffix in (".json", ".jsonl", ".ndjson"):
        raise ValueError(WANTED_JSON)
    if style := reference_style(text):
        return open_references(name, text, style)
    if options.separator is None and is_libsvm(text):
        return open_libsvm(name, text, options.expected)
    return open_delimited(name, text, options, note)


def _refuse_foreign(opening: bytes, suffix: str) -> None:
    if suffix in _FOREIGN_SUFFIXES:
        raise ValueError(_FOREIGN_SUFFIXES[suffix])
    for magic, kind in _FOREIGN_STARTS.items():
        if opening.startswith(magic):
            raise ValueError(f"its content is {kind}. Save the table as CSV or xlsx.")


def _read_labels(options: ReadOptions, scratch: Path, note: Note) -> pa.Array | None:
    if options.labels is None:
        return None
    scratch.mkdir()
    with blaming(options.labels):
        path = unpacked(options.labels, scratch)
        if first_bytes(path).startswith(npy.NPY_MAGIC):
            return npy.labels_of_array(path)
        return npy.labels_of_text(open_text(path, options.encoding, scratch, note))
