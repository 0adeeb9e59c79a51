"""One column of a data frame, in the same form whichever library it came from.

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
_GAP_MARKS = frozenset({"?", "-", "--", ".", "na", "n/a", "#n/a", "nan", "nat", "null", "none"})
_TRUTH = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Column:
    """Values of one ``kind``: number, boolean, duration, date, time, string or category."""

    kind: str
    values: Values

    @property
    def holds_strings(self) -> bool:
        return self.kind in ("string", "category")

    def gaps(self) -> Bools:
        if self.holds_strings:
            return np.equal(self.values, np.array(None))
        return np.isnan(self.values)

    def strings(self) -> Values:
        """Return the values as text, with None for a gap."""
        if self.holds_strings:
            return self.values
        restore = _RESTORERS[self.kind]
        return _objects([None if v != v else _as_string(restore(v)) for v in self.values.tolist()])

    def quantities(self, kind: str) -> Values:
        """Return the values as quantities of ``kind``, parsing text; ValueError if they are not."""
        if self.holds_strings:
            parse = _PARSERS[kind]
            parsed = {text: _parse(text, parse) for text in dict.fromkeys(self.values)}
            return np.fromiter(map(parsed.__getitem__, self.values), np.float64, len(self.values))
        if kind == self.kind or {kind, self.kind} == {"number", "boolean"} or self.gaps().all():
            return self.values
        raise ValueError(f"it holds {self.kind}s")


def column_from(values: Values, name: str) -> Column:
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
        case "c":
            raise ValueError(f"Complex data not supported: split {name} into two real columns.")
    return _column_from_objects(values.tolist(), name)


def concat_columns(columns: Sequence[Column]) -> Column:
    """Join pieces of a column, whose kinds may differ if each piece was typed on its own."""
    kinds = {c.kind for c in columns if not c.gaps().all()} or {columns[0].kind}
    if len(kinds) == 1 and (kind := min(kinds)) in _PARSERS:
        return Column(kind, np.concatenate([c.quantities(kind) for c in columns]))
    kind = "category" if "category" in kinds else "string"
    return Column(kind, np.concatenate([c.strings() for c in columns]))


def _column_from_objects(cells: list[Any], name: str) -> Column:
    kind_of = {cls: _kind_of(cls, name) for cls in set(map(type, cells))}
    cells = [None if kind_of[type(v)] is None or v != v else v for v in cells]
    kinds = {kind_of[cls] for cls in set(map(type, cells)) - {type(None)}}
    if kinds <= {"number", "boolean"}:
        return Column("boolean" if kinds == {"boolean"} else "number", np.array(cells, np.float64))
    if len(kinds) == 1 and (kind := kinds.pop()) in ("date", "time", "duration"):
        return Column(kind, np.array([np.nan if v is None else _seconds(v) for v in cells]))
    return Column("string", _objects([None if v is None else _as_string(v) for v in cells]))


def _kind_of(cls: type, name: str) -> str | None:
    # pandas is optional, so its two marks for a gap are known by name.
    if cls.__name__ in ("NoneType", "NAType", "NaTType"):
        return None
    for kind, classes in (
        ("string", (str, bytes, Enum)),
        ("boolean", (bool, np.bool_)),
        ("duration", (dt.timedelta, np.timedelta64)),
        ("number", (numbers.Real, Decimal)),
        ("date", (dt.date, np.datetime64)),
        ("time", (dt.time,)),
    ):
        if issubclass(cls, classes):
            return kind
    if cls.__name__ in ("UUID", "Period", "Interval"):
        return "string"
    raise TypeError(
        f"{name} holds a {cls.__name__}, but each cell of the X argument must be a string, a "
        "number, a boolean or a date. Drop the column, or spread it over several."
    )


def _seconds(value: Any) -> float:
    if isinstance(value, np.datetime64 | np.timedelta64):
        return float(column_from(np.array([value]), "").values[0])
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


def _objects(items: list[str | None]) -> Values:
    return np.array(items, dtype=object)


def _parse(text: str | None, parse: Callable[[str], float]) -> float:
    if text is None or text.lower() in _GAP_MARKS:
        return np.nan
    try:
        return parse(text)
    except ValueError:
        raise ValueError(f"it holds {text!r}") from None


def parse_number(text: str) -> float:
    """Read a number or a truth value; ValueError if ``text`` is neither."""
    if "_" in text:  # Python would read the code "1_2" as twelve
        raise ValueError(text)
    truth = _TRUTH.get(text.lower())
    return float(text) if truth is None else truth


def _parse_duration(text: str) -> float:
    raise ValueError(text)  # text names no unit that could be trusted


_PARSERS: dict[str, Callable[[str], float]] = {
    "number": parse_number,
    "boolean": parse_number,
    "duration": _parse_duration,
    "date": lambda text: _seconds(dt.datetime.fromisoformat(text.replace("/", "-"))),
    "time": lambda text: _seconds(dt.time.fromisoformat(text.zfill(5 if len(text) < 6 else 8))),
}
_RESTORERS: dict[str, Callable[[Any], Any]] = {
    "number": lambda value: value,
    "boolean": bool,
    "duration": lambda seconds: dt.timedelta(seconds=seconds),
    "date": lambda seconds: str(_EPOCH + dt.timedelta(seconds=seconds)).removesuffix(" 00:00:00"),
    "time": lambda seconds: (_EPOCH + dt.timedelta(seconds=seconds)).time(),
}
