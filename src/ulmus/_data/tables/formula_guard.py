"""Text that a spreadsheet would run as a formula if it stood in a CSV file.

An apostrophe before it keeps it text, and is no part of it when the file is read again.
"""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_text, is_text, matching
from ulmus._types import Bools

_START = r"\s*[-+=@]"
_NUMBER = r"(?i)^\s*([-+]([\d.,]*(e[-+]?\d+)?%?|inf)|-+)\s*$"


def are_formulas(texts: pa.Array) -> Bools:
    found = matching(texts, f"^'*{_START}")
    if found.any():
        found = found & ~matching(texts, _NUMBER)
    return found


def guarded(column: pa.Array, spared: Collection[str] = ()) -> pa.Array:
    """Any column as text that is safe in a spreadsheet, but for the ``spared`` texts."""
    texts = as_text(column)
    if pa.types.is_primitive(column.type) or not (found := are_formulas(texts)).any():
        return texts
    found = pc.and_not(found, pc.is_in(texts, pa.array(spared, pa.string())))
    return pc.if_else(found, pc.binary_join_element_wise("'", texts, ""), texts)


def unguarded(column: pa.Array) -> pa.Array | None:
    """The column without those apostrophes, if it has any."""
    if not (is_text(column) and pc.starts_with(column, "'").true_count):
        return None
    rest = pc.utf8_slice_codeunits(column, 1)
    found = pc.and_(pc.starts_with(column, "'"), are_formulas(rest))
    return pc.if_else(found, rest, column) if found.true_count else None
