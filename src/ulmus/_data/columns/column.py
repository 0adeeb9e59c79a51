"""One column of a table, in the same form whichever library or file it came from.

Quantities are numbers with NaN for a gap; dates (since 1970, in UTC), times of day and durations
are in seconds. Strings and categories are objects: ``str``, or None for a gap.
"""

import datetime as dt
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from typing import Any

import numpy as np

from ulmus._types import Bools, Values

_EPOCH = dt.datetime(1970, 1, 1)
_RESTORERS: dict[str, Callable[[Any], Any]] = {
    "number": lambda value: value,
    "boolean": bool,
    "duration": lambda seconds: dt.timedelta(seconds=seconds),
    "date": lambda seconds: str(_EPOCH + dt.timedelta(seconds=seconds)).removesuffix(" 00:00:00"),
    "time": lambda seconds: (_EPOCH + dt.timedelta(seconds=seconds)).time(),
}
QUANTITIES = tuple(_RESTORERS)
_CLASSES = {
    "string": (str, bytes, Enum),
    "boolean": (bool, np.bool_),
    "duration": (dt.timedelta, np.timedelta64),
    "number": (numbers.Real, Decimal),
    "date": (dt.date, np.datetime64),
    "time": (dt.time,),
}
# pandas is optional, so its classes are known by name.
_NAMED_CLASSES = dict.fromkeys(["NoneType", "NAType", "NaTType"], "gap")
_NAMED_CLASSES |= dict.fromkeys(["UUID", "Period", "Interval"], "string")


@dataclass(frozen=True)
class Column:
    """Values of one ``kind``: a quantity, string, category, or any other object, such as a list."""

    kind: str
    values: Values

    @property
    def holds_strings(self) -> bool:
        return self.kind in ("string", "category")

    def gaps(self) -> Bools:
        if self.kind in QUANTITIES:
            return np.isnan(self.values)
        return np.fromiter((value is None for value in self.values), bool, len(self.values))

    def strings(self) -> Values:
        """Return the values as text, with None for a gap."""
        if self.kind not in QUANTITIES:
            return self.values
        distinct, places = np.unique(self.values, return_inverse=True)
        restore = _RESTORERS[self.kind]
        texts = [_as_string(restore(v)) if v == v else None for v in distinct.tolist()]
        return _objects(texts)[places]


def column_from(values: Values, name: str = "") -> Column:
    """Return the column that holds a one-dimensional array of any type."""
    match values.dtype.kind:
        case "f" | "i" | "u":
            return Column("number", values)
        case "b":
            return Column("boolean", values)
        case "M":
            elapsed = values.astype("datetime64[us]") - np.datetime64(0, "us")
            return Column("date", elapsed / np.timedelta64(1, "s"))
        case "m":
            return Column("duration", values / np.timedelta64(1, "s"))
        case "O" if set(map(type, cells := values.tolist())) == {str}:
            return Column("string", _objects([text.strip() or None for text in cells]))
        case "c":
            raise ValueError(f"Complex data not supported: split {name} into two real columns.")
    return column_of(values.tolist())


def column_of(cells: list[Any]) -> Column:
    """Return the column that holds these Python values."""
    kind_of = {cls: _kind_of(cls) for cls in set(map(type, cells))}
    cells = [
        None if (kind := kind_of[type(v)]) == "gap" or (kind != "object" and v != v) else v
        for v in cells
    ]
    kinds = {kind_of[cls] for cls in set(map(type, cells)) - {type(None)}}
    if "object" in kinds:
        return Column("object", _objects(cells))
    if kinds <= {"number", "boolean"}:
        return Column("boolean" if kinds == {"boolean"} else "number", np.array(cells, np.float64))
    if len(kinds) == 1 and (kind := kinds.pop()) in QUANTITIES:
        return Column(kind, np.array([np.nan if v is None else _seconds(v) for v in cells]))
    return Column("string", _objects([None if v is None else _as_string(v) for v in cells]))


def concat_columns(columns: Sequence[Column]) -> Column:
    """Join pieces of a column, whose kinds may differ if each piece was typed on its own."""
    kinds = {c.kind for c in columns}
    if len(kinds) > 1:
        kinds = {c.kind for c in columns if not c.gaps().all()} or {columns[0].kind}
    if len(kinds) == 1 and (kind := min(kinds)) in QUANTITIES:
        parts = [c.values if c.kind == kind else np.full(len(c.values), np.nan) for c in columns]
        return Column(kind, np.concatenate(parts))
    kind = next((kind for kind in ("object", "category") if kind in kinds), "string")
    return Column(kind, np.concatenate([c.strings() for c in columns]))


def _kind_of(cls: type) -> str:
    kinds = (kind for kind, classes in _CLASSES.items() if issubclass(cls, classes))
    return _NAMED_CLASSES.get(cls.__name__) or next(kinds, "object")


def _seconds(value: Any) -> float:
    if isinstance(value, np.datetime64 | np.timedelta64):
        return float(column_from(np.array([value])).values[0])
    if isinstance(value, dt.timedelta):
        return value.total_seconds()
    if isinstance(value, dt.time):
        return 3600 * value.hour + 60 * value.minute + value.second + value.microsecond / 1e6
    if not isinstance(value, dt.datetime):
        value = dt.datetime.combine(value, dt.time())
    return float(value.timestamp() if value.tzinfo else (value - _EPOCH).total_seconds())


def _as_string(value: Any) -> str | None:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    elif isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return str(value).strip() or None


def _objects(items: list[Any]) -> Values:
    return np.fromiter(items, object, len(items))
