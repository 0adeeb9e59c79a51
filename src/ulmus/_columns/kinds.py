"""Tell what a column is: what its strings spell, and whether it only names the rows."""

import re
from collections import Counter

import numpy as np

from ulmus._columns.column import Column
from ulmus._columns.text import WORD
from ulmus._types import Floats, Ints, Values

_SPELLINGS = {
    "boolean": re.compile(r"(true|false)$", re.IGNORECASE),
    # A leading zero marks a code, such as a postal code.
    "number": re.compile(r"[-+]?(?!0\d)\.?\d"),
    "date": re.compile(r"\d{4}[-/]\d\d[-/]\d\d"),
    "time": re.compile(r"\d?\d:\d\d"),
}
_LOOKS = {
    "number": re.compile(r"[-+(]?[$€£¥]? ?-?\d+([,.' ]\d{3})*([.,]\d+)?(e[-+]?\d+)? ?[%$€£)]?$"),
    "date": re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}($|[ T])"),
}
_HAS_CONTENT = re.compile(r"\d|true|false", re.IGNORECASE)
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|uuid)|^(index|idx|row|row.?(num|number|no)|no\.?|unnamed: \d+|#|))$"
    r"|[a-z]I[Dd]$|^__index_level_\d+__$"
)
_TIME_NAME = re.compile(
    r"(^|[\W_])(t|x|time|step|day|week|month|year|hour|minute|second|period|epoch|age|rank)s?"
    r"($|[\W_])",
    re.IGNORECASE,
)
_LEAST_ID_ROWS = 20
_LEAST_VALUES_OF_A_QUANTITY = 20  # fewer do well as categories
_LARGE_SAMPLE = 10_000


def spelled_kind(column: Column) -> str:
    """Return the kind of quantity that all of a column's strings spell, or else its own kind."""
    if column.kind != "string":
        return column.kind
    distinct = [text for text in dict.fromkeys(column.values) if text and _HAS_CONTENT.search(text)]
    for kind, spelling in _SPELLINGS.items():
        if distinct and all(map(spelling.match, distinct)):
            try:
                column.quantities(kind)
            except ValueError:
                continue
            return kind
    return column.kind


def near_miss(column: Column, counts: Counter[str | None]) -> str | None:
    """Say what keeps strings that mostly look like numbers or dates from being read as such."""
    distinct = [text for text in counts if text]
    if len(distinct) < _LEAST_VALUES_OF_A_QUANTITY:
        return None
    some = distinct[:: max(1, len(distinct) // 200)]
    for kind, look in _LOOKS.items():
        if np.mean([bool(look.match(text)) for text in some]) >= 0.9:
            try:
                column.quantities(kind)
            except ValueError as error:
                return f"looks like {kind}s, but {error}"
    return None


def string_kind(counts: Counter[str | None]) -> str:
    """Tell text, identifiers and categories apart by how often values repeat and their length."""
    distinct = [text for text in counts if text]
    n_present = counts.total() - counts[None]
    some = sorted(distinct)[:: max(1, len(distinct) // 200)]
    n_words = np.mean([len(text.split()) for text in some])
    n_tokens = np.mean([len(re.findall(WORD, text)) for text in some if not text.isascii()] or 0)
    n_words = max(n_words, n_tokens / 2)
    mostly_distinct = len(distinct) > n_present / 2
    if n_words >= 4 and (len(distinct) > 50 or mostly_distinct):
        return "text"
    if n_words >= 1.8 and len(distinct) > 20 and mostly_distinct:
        return "text"
    is_unique = n_present >= 5 and len(distinct) >= 0.95 * n_present
    return "identifier" if is_unique else "category"


def distinct_whole_columns(ordered: Floats) -> Ints:
    """Return the rows of ``ordered``, sorted samples of columns, that hold distinct integers."""
    if ordered.shape[1] < _LEAST_ID_ROWS:
        return np.empty(0, np.intp)
    start = ordered[:, :_LEAST_ID_ROWS]
    whole = np.flatnonzero((start == np.rint(start)).all(axis=1))
    return whole[(np.diff(ordered[whole], axis=1) >= 1).all(axis=1)]


def is_row_number(values: Values, name: str | None) -> bool:
    """Say whether a column is named like an id, or counts the rows, perhaps shuffled or sampled."""
    ordered = np.sort(values.astype(np.float64))
    if not ((np.diff(ordered) >= 1).all() and (ordered == np.rint(ordered)).all()):
        return False
    if name is not None and _ID_NAME.search(name):
        return True
    if name is not None and _TIME_NAME.search(name):
        return False
    step = (ordered[-1] - ordered[0]) / (len(values) - 1)
    sampled_in_order = len(values) >= _LARGE_SAMPLE and (ordered == values).all()
    return bool(0 <= ordered[0] <= 8 * step and (step <= 2 or sampled_in_order))
