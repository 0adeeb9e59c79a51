"""Cells as Arrow holds them, and their text."""

import datetime
import json
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._types import Bools, Ints

# Arrow compiles a pattern at every call, in the time that Python takes for this many cells.
_FEW_CELLS = 50
_SHORT_CELL = 60  # on a long cell, Python's search may backtrack for long


def cell_text(value: Any) -> str:
    """Write a typed cell as the text that reads back as it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))  # workbooks hold whole numbers as floats
    if isinstance(value, datetime.timedelta):
        return cell_text(value.total_seconds())
    if isinstance(value, bytes):  # some programs store text so, and others identifiers
        text = value.decode(errors="surrogateescape")
        return text if text.isprintable() else value.hex()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def is_text(column: pa.Array) -> bool:
    return bool(column.type == pa.string())


def is_number_type(kind: pa.DataType) -> bool:
    return any(
        is_a(kind) for is_a in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    )


def is_date_type(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def text_ends(column: pa.Array) -> Ints:
    """Where each cell's text begins in the column's buffer, and then where the last one ends."""
    return np.frombuffer(column.buffers()[1], np.int32)[column.offset :][: len(column) + 1]


def has_blanks(column: pa.Array) -> bool:
    """Whether any cell is null or an empty text. This is far quicker than a comparison."""
    if column.null_count or not (len(column) and is_text(column)):
        return bool(column.null_count)
    ends = text_ends(column)
    return bool((ends[1:] == ends[:-1]).any())


def as_bools(truths: pa.Array) -> Bools:
    """Null is false."""
    return truths.fill_null(False).to_numpy(zero_copy_only=False)


def matching(texts: pa.Array, pattern: str, *, ignore_case: bool = False) -> Bools:
    """Which texts have the pattern in them. Null has not."""
    if not len(texts):
        return np.zeros(0, bool)
    return as_bools(pc.match_substring_regex(texts, pattern, ignore_case=ignore_case))


def parts_of(texts: pa.Array, pattern: str) -> pa.StructArray:
    """The named groups of a pattern that spans each text, or null. An unused group is empty."""
    cells = texts.to_pylist() if len(texts) <= _FEW_CELLS and not texts.null_count else []
    if not cells or max(map(len, cells)) > _SHORT_CELL:
        return pc.extract_regex(texts, f"^(?:{pattern})$")
    compiled = re.compile(pattern, re.ASCII)
    found = [match and match.groupdict("") for match in map(compiled.fullmatch, cells)]
    return pa.array(found, pa.struct([(name, pa.string()) for name in compiled.groupindex]))


def as_text(column: pa.Array) -> pa.Array:
    """Any column as text, with its nulls kept."""
    if is_text(column):
        return column
    kind = column.type
    if pa.types.is_duration(kind):
        seconds = column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
        return pa.array(seconds, from_pandas=True).cast(pa.string())
    if pa.types.is_nested(kind) or "binary" in str(kind) or hasattr(kind, "storage_type"):
        values = column.to_pylist()
        return pa.array([None if v is None else cell_text(v) for v in values], pa.string())
    return column.cast(pa.string())
