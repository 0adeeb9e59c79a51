"""Opening a file in whatever format its content shows it to be."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from ulmus._tables import columnar
from ulmus._tables.arff import is_arff, open_arff
from ulmus._tables.delimited import open_delimited
from ulmus._tables.grid import Grid
from ulmus._tables.json_lines import is_json, open_json
from ulmus._tables.options import Note, ReadOptions
from ulmus._tables.raw import first_bytes, open_text, plain_suffix, unpacked
from ulmus._tables.workbook import open_workbook

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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
            grid = _open(name, unpacked(source, scratch), labels, scratch, options, note)
        yield grid


def _open(
    name: str, path: Path, labels: pa.Array | None, scratch: Path, options: ReadOptions, note: Note
) -> Grid:
    start = first_bytes(path)
    if start.startswith(columnar.NPY_MAGIC):
        return columnar.open_array(name, path, labels)
    if labels is not None:
        raise ValueError("--labels goes with a .npy file. Name a table's labels with --target.")
    if start.startswith(_WORKBOOK_MAGIC):
        return open_workbook(name, path, options, note)
    if options.sheet is not None:
        raise ValueError("it is not a workbook, so it has no sheets. Leave out --sheet.")
    suffix = plain_suffix(Path(name))
    if start.startswith(b"PAR1") and (suffix == ".parquet" or b"\x15" in start[:8]):
        return columnar.open_parquet(name, path, scratch)
    if start and suffix in (".parquet", ".npy", ".xlsx", ".ods"):
        raise ValueError(f"its content is not {suffix}. If it is text, rename it to .csv.")
    text = open_text(path, options.encoding, scratch, note)
    if is_arff(text):
        return open_arff(name, text)
    if is_json(text):
        return open_json(name, text)
    if start.strip() and suffix in (".json", ".jsonl", ".ndjson"):
        raise ValueError('it should hold JSON objects, one a line: {"length": 5.1, "kind": "a"}.')
    return open_delimited(name, text, options, note)


def _read_labels(options: ReadOptions, scratch: Path, note: Note) -> pa.Array | None:
    if options.labels is None:
        return None
    scratch.mkdir()
    with blaming(options.labels):
        path = unpacked(options.labels, scratch)
        if first_bytes(path).startswith(columnar.NPY_MAGIC):
            return columnar.labels_of_array(path)
        return columnar.labels_of_text(open_text(path, options.encoding, scratch, note))
