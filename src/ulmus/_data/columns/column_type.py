"""A column's settled type, which turns its cells into what the encoders take."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools, as_text, is_date_type, is_number_type
from ulmus._data.columns.column import QUANTITIES, Column, column_from
from ulmus._data.columns.words import GAPS, TEXT_GAPS, are_among, fold, respell
from ulmus._data.columns.written_dates import read_clock, read_dates
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._types import Floats, Ints

Complaint: TypeAlias = Callable[[Ints], None]  # hears which cells are strays; they become gaps
_TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "1": 1.0, "0": 0.0}


@dataclass(frozen=True)
class ColumnType:
    """``kind`` is a quantity, vector, category, text, image or dropped.

    Or it is "string", and the encoder decides between category, text and identifier.
    """

    name: str
    position: int
    kind: str
    style: NumberStyle = field(default_factory=NumberStyle)
    day_first: bool | None = None  # None where no date so far has depended on it
    spellings: tuple[str, ...] = ()
    size: int = 0  # of a vector
    missing: tuple[str, ...] = ()  # further words for a gap
    is_kept: bool = False  # used even if it looks like an identifier
    has_strays: bool = False  # or may have, so that in Python a new one is only a warning
    variants: tuple[str, ...] = ()  # other spellings that were seen, which an export must list
    known_strays: tuple[int, ...] = ()  # by `stray_hash`: training has warned of these

    @property
    def outputs(self) -> list[str]:
        """The names of the columns that it gives the encoder."""
        return [f"{self.name}[{i}]" for i in range(self.size)] or [self.name]

    @property
    def is_quantity(self) -> bool:
        return self.kind in (*QUANTITIES, "vector")

    @property
    def text_gaps(self) -> frozenset[str]:
        return TEXT_GAPS.difference(map(fold, self.spellings)).union(map(fold, self.missing))

    def read(self, cells: pa.Array, complain: Complaint) -> list[Column]:
        if self.kind == "image":  # a path must keep its every space
            return [column_from(as_text(cells).to_numpy(zero_copy_only=False))]
        if not self.is_quantity:
            return [Column("string", respell(as_text(cells), self.spellings, self.text_gaps))]
        values = self.quantities(cells, complain)
        if self.kind == "vector":
            return [Column("number", own) for own in values.T]
        return [Column(self.kind, column_from(values).values)]

    def quantities(self, cells: pa.Array, complain: Complaint) -> Any:
        """The cells as numbers or dates, NaN for a gap."""
        values, own_gaps = self.parse(cells), frozenset(map(fold, self.missing))
        is_blank = np.isnan(values) if values.ndim == 1 else np.isnan(values).all(axis=1)
        if is_blank.any():
            blanks = np.flatnonzero(is_blank)
            strays = blanks[~are_among(cells.take(blanks), GAPS | own_gaps)]
            if self.known_strays:
                hashes = list(map(stray_hash, as_text(cells.take(strays)).to_pylist()))
                strays = strays[~np.isin(hashes, self.known_strays)]
            if len(strays):
                complain(strays)
        if own_gaps:
            values = values.copy()
            values[are_among(cells, own_gaps)] = None
        return values

    def parse(self, cells: pa.Array) -> Any:
        """The cells as numbers or dates, NaN for any that is not one."""
        if self.kind == "date":
            if is_date_type(cells.type):
                return cells.to_numpy(zero_copy_only=False).astype("datetime64[us]")
            return read_dates(as_text(cells), day_first=bool(self.day_first))
        if self.kind == "vector":
            return _read_vectors(cells, self.size)
        if self.kind == "boolean":
            coded = as_text(cells).fill_null("").dictionary_encode()
            known = [_TRUTH.get(fold(text), np.nan) for text in coded.dictionary.to_pylist()]
            return np.array(known)[coded.indices.to_numpy()]
        if pa.types.is_duration(cells.type):
            cells = as_text(cells).cast(pa.float64())
        elif self.kind == "time":
            return read_clock(as_text(cells))
        if is_number_type(cells.type):
            if cells.type != pa.float32():
                cells = cells.cast(pa.float64(), safe=False)
            values = cells.to_numpy(zero_copy_only=False)
            return np.where(np.isinf(values), np.nan, values)
        values = self.style.read(text := as_text(cells))
        return np.fmax(values, read_clock(text)) if self.kind == "duration" else values

    def wanted(self, stray: str) -> str:
        """Say what a stray cell should have been."""
        other = replace(self.style, decimal="." if self.style.decimal == "," else ",")
        mark = " with a decimal " + ("point" if other.decimal == "," else "comma")
        unit = f" in {self.style.unit}" if self.style.unit else ""
        has_order = stray.strip()[:1].isdigit() and not stray.strip()[:4].isdigit()
        return {
            "number": f"a number{unit}" + mark * bool(np.isfinite(other.read(pa.array([stray])))),
            "date": "a date"
            + f" with the {'day' if self.day_first else 'month'} first" * has_order,
            "boolean": "true or false",
            "vector": f"a list of {self.size} numbers",
        }.get(self.kind, "a time such as 14:05 or 1:02:30")


def stray_hash(text: str) -> int:
    """A stray may be a private remark. 16 bits spare it a second warning, and cannot spell it."""
    return zlib.crc32(fold(text).encode()) & 0xFFFF


def vector_size(cells: pa.Array) -> int:
    """The length of the lists of numbers that nine in ten of these cells hold or spell, or 0."""
    if not pc.starts_with(pc.utf8_ltrim_whitespace(as_text(cells)), "[").true_count:
        return 0
    cells = cells.filter(~are_among(cells, GAPS))
    size = pc.mode(pc.list_value_length(_as_lists(cells)).fill_null(0))[0]["mode"].as_py()
    return size if size and np.isfinite(_read_vectors(cells, size)).mean() >= 0.9 else 0


def _as_lists(cells: pa.Array) -> pa.Array:
    """Lists as they are, and text such as "[1, 2]" as lists of text. All else is null."""
    if isinstance(cells.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return cells
    inner = pc.extract_regex(as_text(cells), r"^\s*\[\s*(?P<items>[^\[\]]*[^\[\]\s])\s*\]\s*$")
    return pc.split_pattern_regex(inner.flatten()[0], r"\s*,\s*|\s+")


def _read_vectors(cells: pa.Array, size: int) -> Floats:
    """Return (rows, size) numbers, with a row of NaN for a cell that is not such a list."""
    lists = _as_lists(cells)
    fits = as_bools(pc.equal(pc.list_value_length(lists), size))
    items = ColumnType("", 0, "number").parse(lists.filter(fits).flatten()).reshape(-1, size)
    vectors = np.full((len(cells), size), np.nan, items.dtype)
    vectors[fits] = items
    vectors[np.isnan(vectors).any(axis=1)] = np.nan
    return vectors
