"""Tell categories, text and the columns that only name the rows apart."""

import re
from collections import Counter

import numpy as np

from ulmus._data.columns.paths import TEXT_SUFFIXES
from ulmus._data.columns.terms import WORD
from ulmus._data.encoders import PICTURE_SUFFIXES, is_address
from ulmus._types import Floats, Ints, Values

_RECORDS = (
    "row|record|line|entry|serial|s|sr|sl|seq|obs|observation|instance|case|sample|subject"
    "|participant|respondent|patient|customer|client|employee|student|account|invoice|ticket"
)
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|uuid)|^(index|idx|pk|no|nr|№|#|unnamed: \d+|row.?names"
    rf"|order.?(no|number)|({_RECORDS}|cust|user|emp|member|order|item|product|transaction)id"
    rf"|({_RECORDS})[\W_]*(no|nr|num|number|#|index)|(?!(s|sr|sl|line)$)({_RECORDS})|))\.?$"
    r"|[a-z]I[Dd]$|^__index_level_\d+__$"
)
_NO_NAME = re.compile(r"(column_)?\d+")  # what readers call a column that has no name
_LEAST_ID_ROWS = 20
_LARGE_SAMPLE = 10_000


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


def are_file_names(counts: Counter[str | None]) -> bool:
    """Whether most rows name a picture or a text of their own, by a path with a folder in it."""
    singles = (text for text, count in counts.items() if text and count == 1)
    paths = (text for text in singles if text.lower().endswith(PICTURE_SUFFIXES + TEXT_SUFFIXES))
    n_paths = sum(bool(re.search(r"[/\\]", path)) and not is_address(path) for path in paths)
    return 2 * n_paths > counts.total() - counts[None]


def distinct_whole_columns(ordered: Floats) -> Ints:
    """Return the rows of ``ordered``, sorted samples of columns, that hold distinct integers."""
    if ordered.shape[1] < _LEAST_ID_ROWS:
        return np.empty(0, np.intp)
    start = ordered[:, :_LEAST_ID_ROWS]
    whole = np.flatnonzero((start == np.rint(start)).all(axis=1))
    return whole[(np.diff(ordered[whole], axis=1) >= 1).all(axis=1)]


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def is_row_number(values: Values, name: str | None) -> bool:
    """Say whether a column is named like an id, or has no name and counts the rows.

    Any other name suggests a measurement, and so do even steps of more than one.
    """
    ordered = np.sort(values.astype(np.float64))
    if not ((np.diff(ordered) >= 1).all() and (ordered == np.rint(ordered)).all()):
        return False
    if name is not None and not _NO_NAME.fullmatch(name):
        return is_named_as_id(name)
    step = (ordered[-1] - ordered[0]) / (len(values) - 1)  # over 1 where rows were sampled
    if step > 1 and (np.diff(ordered) == step).all():
        return False
    sampled_in_order = len(values) >= _LARGE_SAMPLE and (ordered == values).all()
    return bool(0 <= ordered[0] <= 8 * step and (step <= 2 or sampled_in_order))
