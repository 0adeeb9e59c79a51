"""LIBSVM and SVMlight: a label, and then index:value for each feature that is not zero."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._data.tables import grid
from ulmus._data.tables.decoding.text_file import Text, read_range
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.options import check_width
from ulmus._phrases import quoted

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_ROW = re.compile(rf"{_NUMBER}(,{_NUMBER})*+(\s+(qid|0|[1-9]\d*):({_NUMBER}|nan))*+")
_CLOCK = re.compile(r"[12]?\d:[0-5]\d")
_FEATURE = re.compile(r"feature_(\d{1,9})")
_JUDGED_LINES = 50
_LEAST_ROWS = 500  # of a part: in a wide table, fewer would be all overhead


def is_libsvm(text: Text) -> bool:
    """Times of day, as in "7 12:30 17:45", have the same shape, so they prove nothing."""
    lines = filter(None, (line.partition("#")[0].strip() for line in text.lines()))
    pairs: list[str] = []
    for line in islice(lines, _JUDGED_LINES):
        if not _ROW.fullmatch(line):
            return False
        pairs += line.split()[1:]
        if not all(map(_CLOCK.fullmatch, pairs)):
            return True
    return False


def open_libsvm(name: str, text: Text, expected: Sequence[str]) -> Grid:
    """A feature that is zero throughout leaves no trace, so the ``expected`` ones are added."""
    indices = [int(found[1]) for found in map(_FEATURE.fullmatch, expected) if found]
    lowest, highest = min([1, *indices]), max([1, *indices])
    starts, start, line = [], text.start, 1
    for block in text.blocks(text.start, grid.PART_BYTES):
        X = _load(block, line)[0]
        lowest, highest = min(lowest, X.indices.min(initial=1)), max(highest, X.shape[1] - 1)
        check_width(highest - lowest + 1)
        lines = block.splitlines(keepends=True)
        step = max(_LEAST_ROWS, grid.PART_BYTES // (8 * highest))
        for at in range(0, len(lines), step):
            starts.append((start, line + at))
            start += sum(map(len, lines[at : at + step]))
        line += len(lines)
    features = range(lowest, highest + 1)
    stops = [at for at, _ in starts[1:]] + [start]
    parts = [
        _LibsvmPart(text.path, start, stop, line, features)
        for (start, line), stop in zip(starts, stops, strict=True)
    ]
    names = ["label", *(f"feature_{index}" for index in features)]
    return Grid(name, "columnar", len(names), names, parts)


@dataclass(frozen=True)
class _LibsvmPart:
    path: Path
    start: int
    stop: int
    first_line: int
    features: range

    def read(self, first_row: int) -> Cells:
        block = read_range(self.path, self.start, self.stop)
        X, y = _load(block, self.first_line)
        X.resize(len(y), self.features.stop)
        columns = X.T.toarray(order="C")[self.features.start :]
        is_row = [bool(line.partition(b"#")[0].strip()) for line in block.splitlines()]
        numbers = self.first_line + np.flatnonzero(is_row)
        return Cells([pa.array(y), *map(pa.array, columns)], numbers=numbers)


def _load(block: bytes, first_line: int) -> tuple[Any, Any]:
    """Features under the indices that the file gives them, and labels."""
    from sklearn.datasets import load_svmlight_file  # slow to import, and seldom needed

    lines = block.splitlines()
    try:
        return load_svmlight_file(io.BytesIO(b"\n".join(lines)), zero_based=True)
    except (ValueError, OverflowError) as error:
        if len(lines) > 1:  # the reader names no line, so halve until one is left
            half = len(lines) // 2
            _load(b"\n".join(lines[:half]), first_line)
            _load(b"\n".join(lines[half:]), first_line + half)
        raise ValueError(
            f"line {first_line}, {quoted(block.decode().strip())}, is not a LIBSVM row such as "
            '"1 2:0.5 7:3". Give it one label, and indices that rise.'
        ) from error
