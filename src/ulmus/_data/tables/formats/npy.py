"""NumPy's .npy, with a file of labels."""

import re
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._data.tables import grid
from ulmus._data.tables.decoding.text_file import Text
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.options import Note, check_width
from ulmus._phrases import quoted

NPY_MAGIC = b"\x93NUMPY"


def load_array(path: Path) -> np.ndarray[Any, Any]:
    try:
        return np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, SyntaxError, TypeError, OverflowError, tokenize.TokenError) as error:
        raise ValueError(
            f"it is not a .npy array of numbers or text ({error}). Save it with numpy.save, "
            "and not with dtype object."
        ) from error


@dataclass(frozen=True)
class _ArrayPart:
    path: Path
    start: int
    stop: int
    labels: pa.Array | None

    def read(self, first_row: int) -> Cells:
        rows = load_array(self.path)[self.start : self.stop]
        kind = np.float32 if rows.dtype == np.float16 else rows.dtype.newbyteorder("=")
        columns = [pa.array(column) for column in np.array(rows.T, dtype=kind, order="C")]
        return Cells(columns if self.labels is None else [*columns, self.labels])


def open_array(name: str, path: Path, labels: pa.Array | None, note: Note) -> Grid:
    """Open a matrix of features. Its labels, if any, become a last column called "label"."""
    array = load_array(path)
    if array.ndim != 2 or array.dtype.kind not in "biuf" or array.itemsize > 8 or not array.size:
        raise ValueError(
            f"it holds {array.dtype} values of shape {array.shape}. "
            "Save numbers with one row for each example."
        )
    n_rows, width = array.shape
    check_width(width)
    labels = None if labels is None else _one_a_row(labels, n_rows, note)
    step = max(1, grid.PART_BYTES // (8 * width))
    parts = [
        _ArrayPart(path, at, at + step, None if labels is None else labels[at : at + step])
        for at in range(0, n_rows, step)
    ]
    names = [f"column_{j + 1}" for j in range(width)] + ["label"] * (labels is not None)
    return Grid(name, "columnar", len(names), names, parts)


def _one_a_row(labels: pa.Array, n_rows: int, note: Note) -> pa.Array:
    """One line too many is a name above the labels, or a blank below them."""
    if len(labels) == n_rows + 1 and labels.type == pa.string():
        first, *rest = (label.strip() for label in labels.to_pylist())
        if first and first not in rest and not first.lstrip("-").isdecimal():
            note(f"the labels have a line to spare, so the first, {quoted(first)}, is their name.")
            labels = labels[1:]
        elif not rest[-1]:
            labels = labels[:-1]
    if len(labels) != n_rows:
        raise ValueError(
            f"it has {n_rows:,} rows, but there are {len(labels):,} labels. "
            "Give one for each row, blank where it is unknown."
        )
    return labels


def labels_of_array(path: Path) -> pa.Array:
    array = np.squeeze(load_array(path))
    if array.ndim != 1 or array.dtype.kind not in "biufUS":
        raise ValueError(f"the labels have shape {array.shape}. Give one number or word a row.")
    return pa.array(array.astype(str) if array.dtype.kind == "S" else array.tolist())


def labels_of_text(text: Text) -> pa.Array:
    """One label a line. A blank line is an unknown label."""
    if all(re.match(r'[^"]*[,;\t]', line) for line in text.lines()):
        raise ValueError("it should have one label a line, and no other column.")
    rows = Dialect("\t").split(text.lines())
    return pa.array([" ".join(row) for row in rows], pa.string())
