"""Cells as the typed values that a workbook, JSON or Parquet holds."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa

from ulmus._data.columns.cells import as_text
from ulmus._data.columns.written_dates import read_dates

_CANONICAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,15})?")


def plain_values(column: pa.Array) -> list[Any]:
    if column.type == pa.float32():
        column = column.cast(pa.string()).cast(pa.float64())  # 0.1, not 0.10000000149
    elif pa.types.is_timestamp(column.type) and column.type.tz:
        column = as_text(column)
    return list(column.cast(_in_microseconds(column.type), safe=False).to_pylist())


def shown_number(text: str | None, decimal: str) -> Any:
    """The number that shows as exactly this text, or else the text: 007 stays 007.

    1.50 becomes a Decimal, which keeps its places.
    """
    if not text or ("." in text and decimal == ","):
        return text or None
    plain = text.replace(decimal, ".")
    digits = plain.strip("-0.")
    if not _CANONICAL.fullmatch(plain) or len(digits) > 15 or (plain[0] == "-" and not digits):
        return text
    if "." not in plain:
        return int(plain)
    return Decimal(plain) if plain.endswith("0") or "e" in repr(float(plain)) else float(plain)


def of_one_type(values: Sequence[Any], text: pa.Array) -> pa.Array:
    """A workbook's column with its cells' type, or as text if they have several."""
    values = [None if value == "" else value for value in values]
    kinds = {float if type(value) is int else type(value) for value in values if value is not None}
    if kinds == {date, datetime}:  # midnight is read as a plain date
        return pa.array(read_dates(text, day_first=True), from_pandas=True)
    return pa.array(values) if len(kinds) == 1 else text


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    """Python's own dates, times and durations go no finer."""
    if isinstance(kind, pa.ListType | pa.LargeListType):
        return pa.large_list(_in_microseconds(kind.value_type))
    if isinstance(kind, pa.StructType):
        return pa.struct([field.with_type(_in_microseconds(field.type)) for field in kind])
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
