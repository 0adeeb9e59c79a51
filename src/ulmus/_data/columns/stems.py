"""Strings that differ in every row only by their digits and marks, as GREENMART*123456 does."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.categories import Categories
from ulmus._data.columns.column import Column
from ulmus._data.columns.table import Table
from ulmus._data.columns.text import Text
from ulmus._types import Floats, Ints, Precision

WITHOUT_DIGITS = "without digits"  # such a column never goes to a pretrained encoder
_LETTERS = re.compile(r"[^\W\d_]+")
_CHANCE = re.compile(r"[a-f]+|[a-z]{1,2}")  # runs of letters that random codes share


@dataclass(frozen=True, eq=False)
class Stems:
    """The column at ``position``, whose letters alone ``part`` encodes."""

    position: int
    part: Categories | Text

    @property
    def origins(self) -> Ints:
        return np.full(len(self.part.origins), self.position)

    @property
    def units(self) -> Floats:
        return self.part.units

    def encode(self, table: Table, dtype: Precision) -> Floats:
        return self.part.encode(stems_of(table.column(self.position)), dtype)

    def actions(self) -> dict[int, str]:
        return {self.position: f"{WITHOUT_DIGITS}, {self.part.actions()[0]}"}


def stems_of(column: Column) -> Table:
    stems = (text and " ".join(_LETTERS.findall(text)).casefold() for text in column.strings())
    return Table((Column("string", np.fromiter(stems, object)),))


def share_words(stems: Column) -> bool:
    """Whether most rows have a word that some others have, and not nearly all."""
    rows = [stem.split() for stem in stems.values if stem]
    rows = [{word for word in row if len(row) == 1 or not _CHANCE.fullmatch(word)} for row in rows]
    counts = Counter(word for row in rows for word in row)
    telling = {word for word, n in counts.items() if 3 <= n <= 0.95 * len(rows)}
    return 2 * sum(not telling.isdisjoint(row) for row in rows) > sum(
        s is not None for s in stems.values
    )
