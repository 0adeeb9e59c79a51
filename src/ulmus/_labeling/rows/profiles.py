"""What a column is worth for telling rows apart, and how hard its values are to guess."""

import math
import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, TypeAlias

import numpy as np

from ulmus._data.columns.column import Column
from ulmus._labeling.rows.hashes import Cells
from ulmus._types import Floats

# An id names its row for good. A counter may have been numbered anew.
Role: TypeAlias = Literal["id", "counter", "text", "value"]

_SAMPLE = 1000
_ID_WORD = re.compile(
    r"(?i:(?<![a-z])(id|key|code|no|nr|number|ref|uuid|file|url|doi)$|^id(?![a-z]))|[a-z]I[dD]$"
)
_CODE = re.compile(r"\S*\d\S*")
_LONG_NUMBER = 10**5  # from here on, whole numbers of one length are likelier codes than amounts
_BITS_A_LETTER = 1.2  # Shannon's figure for running text
_UNGUESSABLE = 64.0


@dataclass(frozen=True)
class Profile:
    role: Role
    spread: float  # log₂ of the number of values that one would have to try

    @classmethod
    def of(cls, cells: Cells, name: str) -> "Profile":
        column = cells.column(name)
        if column is None or column.kind == "object":
            return cls("text", _UNGUESSABLE)
        if (numbers := _as_numbers(column)) is not None:
            known = numbers[np.isfinite(numbers)]
            role = _role_of_numbers(name, numbers) if column.kind != "date" else "value"
            return cls(role, _spread_of_numbers(known // 60 if column.kind == "date" else known))
        # Distinct values in the order of their hashes, which no sorting of the table changes.
        hashes = cells.hashes(name, "any case or second")
        first = np.unique(hashes, return_index=True)[1]
        texts = [text for text in column.values[first[:_SAMPLE]] if text is not None]
        are_codes = sum(bool(_CODE.fullmatch(text)) for text in texts) > len(texts) / 2
        if (are_codes or _ID_WORD.search(name)) and _is_unique(column):
            return cls("id", _spread_of_texts(texts))
        is_category = 2 * len(first) <= cells.n_rows and not are_codes
        return cls("text", math.log2(len(first)) if is_category else _spread_of_texts(texts))


def _as_numbers(column: Column) -> Floats | None:
    if not column.holds_strings:
        return column.values.astype(np.float64)
    if all(text is not None and text.isdecimal() and len(text) < 16 for text in column.values):
        return np.array([float(text) for text in column.values])
    return None


def _role_of_numbers(name: str, numbers: Floats) -> Role:
    n = len(numbers)
    if n < 2 or not np.isfinite(numbers).all() or (numbers % 1).any():
        return "value"
    low, high = numbers.min(), numbers.max()
    if high - low < n - 1 or len(np.unique(numbers)) < n:
        return "value"
    if (
        0 <= low <= 1 + n / 4 and high <= 2 * n
    ):  # rows may have been deleted since they were numbered
        return "counter"
    has_one_length = low >= _LONG_NUMBER and len(f"{low:.0f}") == len(f"{high:.0f}")
    is_no_chance = n * n > 10 * (high - low)  # amounts would repeat five times
    return "id" if _ID_WORD.search(name) or has_one_length or is_no_chance else "value"


def _is_unique(column: Column) -> bool:
    distinct = set(column.values.tolist())
    return len(distinct) == len(column.values) > 1 and None not in distinct


def _spread_of_numbers(numbers: Floats) -> float:
    """The steps between the first and the last tenth, which no outlier widens."""
    if len(distinct := np.unique(numbers)) < 2:
        return 0.0
    low, high = np.quantile(distinct, [0.1, 0.9])
    some = distinct[:: len(distinct) // _SAMPLE + 1]
    for decimals in range(7):
        scaled = some * 10.0**decimals
        if np.abs(scaled).max() < 2**53 and np.allclose(scaled, scaled.round(), 1e-12, 1e-6):
            step = np.gcd.reduce(np.diff(scaled.round().astype(np.int64))) or 1
            return math.log2((high - low) * 10.0**decimals / step + 1)
    return _UNGUESSABLE / 2  # about ten digits


def _spread_of_texts(texts: list[str]) -> float:
    """The lesser of what the characters could hold, and of what varies at each place."""
    if not texts:
        return 0.0
    texts = [text[:80] for text in texts]
    n_digits = np.median([sum(map(str.isdigit, text)) for text in texts])
    n_letters = np.median([sum(map(str.isalpha, text)) for text in texts])
    varying = sum(math.log2(len(set(place))) for place in zip_longest(*texts))
    return min(float(math.log2(10) * n_digits + _BITS_A_LETTER * n_letters), varying, _UNGUESSABLE)
