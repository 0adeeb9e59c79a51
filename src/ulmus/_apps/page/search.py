"""Finding rows by the words in their cells, or by their number."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._apps.page.cards import Cards
from ulmus._data.columns.cells import as_bools, as_text

_BLOCK_ROWS = 65_536  # a common word stops the search after one block
_MOST_WORDS = 12


def search(cards: Cards, typed: str, most: int) -> list[int]:
    """The row of that number, and then rows that have every word in some cell, in any case."""
    number = typed.strip().replace(",", "")
    is_number = number.isdecimal() and len(number) < 12
    first = np.flatnonzero(cards.row_numbers == int(number)).tolist() if is_number else []
    others = (row for row in _matches(cards, typed.split()[:_MOST_WORDS]) if row not in first)
    return [*first, *islice(others, most - len(first))]


def _matches(cards: Cards, words: list[str]) -> Iterator[int]:
    columns = [column for column in cards.columns if not pa.types.is_nested(column.cells.type)]
    if any(map(str.isalpha, "".join(words))):
        columns = [column for column in columns if not column.is_number]
    for start in range(0, len(cards.row_numbers), _BLOCK_ROWS):
        block = [as_text(c.cells.slice(start, _BLOCK_ROWS).combine_chunks()) for c in columns]
        has_all = np.ones(len(cards.row_numbers[start : start + _BLOCK_ROWS]), bool)
        for word in words:
            has_word, has_case = np.zeros_like(has_all), word.lower() != word.upper()
            for cells in block:
                has_word |= as_bools(pc.match_substring(cells, word, ignore_case=has_case))
            has_all &= has_word
        yield from (start + np.flatnonzero(has_all)).tolist()
