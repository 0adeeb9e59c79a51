"""What cells could be, before the column's conventions are known."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import matching
from ulmus._data.columns.written_dates import read_clock, read_dates
from ulmus._data.columns.written_numbers import (
    OTHER_DIGITS,
    NumberEvidence,
    NumberStyle,
    are_numbers,
    is_plainly_numeric,
)
from ulmus._types import Bools, Floats

_GLANCE = 200  # cells that show a column's conventions
# Digits and signs alone. "<0.5" is no number, but it was meant as one, and is never a word.
_FIGURES = r"^[ $-/:-@€£≤≥~]*\d[ -@eETZ€£]*$"
# Far quicker to try than the parser of dates.
_MONTH = "(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z.,]*"
_DATE_SIGNS = rf"(?i)^[\w,. /-]{{0,30}}(\d[-/.:] ?\d|{_MONTH}[- /]?\d)"


def are_quantities(cells: pa.Array) -> Bools:
    """Which texts are numbers, dates or times, however they are written."""
    found = matching(cells, _FIGURES).copy()
    rest = np.flatnonzero(~found)
    rest = rest[matching(cells.take(rest), rf"[\d０-９{OTHER_DIGITS}]")]
    if len(rest):
        found[rest] = are_numbers(cells.take(rest))
        rest = rest[~found[rest] & matching(cells.take(rest), _DATE_SIGNS)]
    if len(rest):
        texts = cells.take(rest)
        days = (read_dates(texts, day_first=first) for first in (True, False))
        found[rest] = ~(np.isnat(next(days)) & np.isnat(next(days)) & np.isnan(read_clock(texts)))
    return found


def read_amounts(cells: pa.Array) -> Floats:
    """A column's numbers, or its times in seconds. All else is NaN."""
    texts = cells.fill_null("")
    if is_plainly_numeric(some := texts.filter(pc.not_equal(texts, ""))[-_GLANCE:]):
        return NumberStyle().read(texts)
    found = NumberEvidence.of(some)
    amounts = replace(found.style, decimal=found.decimal or ".").read(texts)
    return read_clock(texts) if np.isnan(amounts).all() else amounts
