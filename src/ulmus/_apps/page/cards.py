"""A table's rows as the page shows them: pictures, texts, and the values that matter first."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ulmus._apps.page.relevance import by_relevance
from ulmus._apps.page.shown import Shown
from ulmus._data.columns.cells import as_text
from ulmus._data.encoders import thumbnail
from ulmus._types import Floats, Ints, Values

_MOST_VALUES = 12  # that show before the rest is unfolded
_BRIEF_VALUES, _BRIEF_CHARACTERS = 5, 400
_LEAD = 40  # characters before a word that was found deep in a text
_MOST_OTHERS = 500
_SIDES = {"brief": 320, "whole": 1024}
_QUANTILE_ROWS = 2000
_FEWEST_AMOUNTS = 10  # different numbers, below which a row's place among them says little


class Cards:
    def __init__(self, columns: Sequence[Shown], row_numbers: Ints) -> None:
        self.columns, self.row_numbers = list(columns), row_numbers
        self._values = self._with_role("value")
        self._ranked, self._n_ranked_on = self._values, 0
        self._quantiles: dict[int, Floats | None] = {}

    def whole(self, position: int) -> dict[str, Any]:
        first = self._values if len(self._values) <= _MOST_VALUES else self._ranked[:_MOST_VALUES]
        rest = sorted({*self._values, *self._with_role("other")} - set(first))
        others = [self._field(j, position, _BRIEF_CHARACTERS) for j in rest[:_MOST_OTHERS]]
        return {
            **self._card(position, "whole"),
            "values": [self._field(j, position) | self._place(j, position) for j in first],
            "others": [field for field in others if field["text"]],
        }

    def brief(self, position: int) -> dict[str, Any]:
        card = self._card(position, "brief")
        n_values = 2 if card["pictures"] or card["texts"] else _BRIEF_VALUES
        first = self._ranked[:n_values]
        first = sorted(first) if len(self._values) <= _MOST_VALUES else first  # as the whole row
        return card | {"values": [self._field(j, position, _BRIEF_CHARACTERS) for j in first]}

    def found(self, position: int, words: Sequence[str], columns: Sequence[int]) -> dict[str, Any]:
        """The brief card, made to show where these words are in those columns."""
        card, pattern = self.brief(position), re.compile("|".join(map(re.escape, words)), re.I)
        for j in columns[:_MOST_VALUES]:
            field, role = self._field(j, position), self.columns[j].role
            if match := pattern.search(text := field["text"]):
                start = 0 if match.end() < 2 * _LEAD else max(match.start() - _LEAD, 0)
                start = text.find(" ", start, match.start()) + 1 or start if start else 0
                field["text"] = "…" * (start > 0) + _cut(text[start:], _BRIEF_CHARACTERS)
                shown = card["texts" if role == "text" else "values"]
                at = next(
                    (k for k, own in enumerate(shown) if own["name"] == field["name"]), len(shown)
                )
                shown[at : at + 1] = [field]
        return card

    def addresses(self, position: int, size: str = "whole") -> Mapping[int, str]:
        """Where the page finds a row's pictures, by column. An address holds no path."""
        return {j: f"picture/{j}/{position}/{size}" for j in self._with_role("picture")}

    def picture(self, column: int, position: int, size: str) -> bytes:
        """A new JPEG of a picture that the table names. Anything else is a ValueError."""
        is_cell = column in self._with_role("picture") and position < len(self.row_numbers)
        if not is_cell or size not in _SIDES:
            raise ValueError("the table has no such picture.")
        return thumbnail(self.columns[column].typed[position] or "", _SIDES[size])

    def wants_ranking(self, n_labeled: int) -> bool:
        """Only each doubling of the labels reorders the values, so the eye can settle."""
        return len(self._values) > 2 and n_labeled >= max(2 * self._n_ranked_on, 10)

    def rank(self, positions: Ints, labels: Values, *, is_amounts: bool) -> None:
        self._n_ranked_on = len(positions)
        typed = [self.columns[j].typed for j in self._values]
        order = by_relevance(typed, positions, labels, is_amounts=is_amounts)
        self._ranked = [self._values[k] for k in order]

    def _with_role(self, role: str) -> list[int]:
        return [j for j, column in enumerate(self.columns) if column.role == role]

    def _card(self, position: int, size: str) -> dict[str, Any]:
        most = _BRIEF_CHARACTERS if size == "brief" else None
        return {
            "position": position,
            "number": int(self.row_numbers[position]),
            "pictures": [
                self._field(j, position) | {"address": address}
                for j, address in self.addresses(position, size).items()
            ],
            "texts": [self._field(j, position, most) for j in self._with_role("text")],
        }

    def _field(self, j: int, position: int, most: int | None = None) -> dict[str, Any]:
        column = self.columns[j]
        text = (as_text(column.cells.slice(position, 1).combine_chunks())[0].as_py() or "").strip()
        return {"name": column.name, "text": text if most is None else _cut(text, most)}

    def _place(self, j: int, position: int) -> dict[str, float]:
        """The share of a column's numbers that are lower than this row's."""
        typed = self.columns[j].typed
        if j not in self._quantiles:
            self._quantiles[j] = _sorted_sample(typed)
        if (sample := self._quantiles[j]) is None or np.isnan(typed[position]):
            return {}
        return {"place": round(float(np.searchsorted(sample, typed[position])) / len(sample), 3)}


def _cut(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)


def _sorted_sample(values: Values) -> Floats | None:
    if values.dtype.kind != "f":
        return None
    sample = values[:: math.ceil(len(values) / _QUANTILE_ROWS)]
    sample = np.sort(sample[np.isfinite(sample)])
    return sample if len(np.unique(sample)) >= _FEWEST_AMOUNTS else None
