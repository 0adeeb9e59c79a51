"""Finding rows by the words in their cells, or by their number."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._apps.page.cards import Cards
from ulmus._data.columns.cells import as_text
from ulmus._types import Bools, Ints

_MOST_WORDS = 12
_NO_LETTER = r"[^\pL\pN\pM]"


class Found(NamedTuple):
    words: list[str]
    # For each row: 0 if it lacks a word, and else more with each that it has as a whole word.
    # The row of that number has the most.
    scores: Ints
    columns: list[int]  # in which a word was found

    def among(self, rows: Ints) -> Ints:
        """Return those that were found, the best first, and otherwise in their order."""
        rows = rows[self.scores[rows] > 0]
        return rows[np.argsort(-self.scores[rows], kind="stable")]


class Search:
    def __init__(self, cards: Cards) -> None:
        self._cards = cards
        self.find = lru_cache(maxsize=4)(self._find)  # other filters change more often than words

    def _find(self, typed: str) -> Found:
        """Every word must be in some cell, in any case."""
        cards, words = self._cards, typed.split()[:_MOST_WORDS]
        scores, columns = np.ones(len(cards.row_numbers), np.int8), set()
        for word in words:
            is_left, has_letters = scores > 0, any(map(str.isalpha, word))
            has, has_whole = np.zeros((2, int(is_left.sum())), bool)
            for j, column in enumerate(cards.columns):
                if pa.types.is_nested(column.cells.type) or (column.is_number and has_letters):
                    continue
                cells = column.cells if is_left.all() else column.cells.filter(is_left)
                cells = pa.chunked_array(map(as_text, cells.chunks), pa.string())
                has_case = word.lower() != word.upper()
                if (here := _bools(pc.match_substring(cells, word, ignore_case=has_case))).any():
                    columns.add(j)
                    has |= here
                    has_whole[here] |= (_is if column.is_number else _has)(cells.filter(here), word)
            scores[is_left] = has * (scores[is_left] + has_whole)
        if (number := typed.strip().replace(",", "")).isdecimal() and len(number) < 12:
            scores[cards.row_numbers == int(number)] = _MOST_WORDS + 2
        return Found(words, scores, sorted(columns))


def _is(cells: pa.ChunkedArray, number: str) -> Bools:
    return _bools(pc.equal(cells, number))


def _has(cells: pa.ChunkedArray, word: str) -> Bools:
    """As a whole word."""
    literal = "".join(rf"\x{{{ord(character):x}}}" for character in word)
    pattern = f"(?:^|{_NO_LETTER}){literal}(?:$|{_NO_LETTER})"
    return _bools(pc.match_substring_regex(cells, pattern, ignore_case=True))


def _bools(found: pa.ChunkedArray) -> Bools:
    return found.fill_null(False).to_numpy().astype(bool)
