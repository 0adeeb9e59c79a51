"""Gathering a file's headings and totals part by part, to tell the user of them once."""

from dataclasses import dataclass, field

import numpy as np

from ulmus._tables.grid import Cells
from ulmus._tables.headings import find_headings
from ulmus._tables.options import Note
from ulmus._tables.phrases import quoted
from ulmus._tables.totals import find_totals
from ulmus._types import Ints


@dataclass
class Asides:
    target: int | None
    is_whole: bool  # whether the file has one part
    _headings: list[str] = field(default_factory=list)
    _totals: list[str] = field(default_factory=list)
    _doubtful: list[str] = field(default_factory=list)

    def find(self, cells: Cells, data: Ints, first_row: int) -> Ints:
        """The rows of ``data`` that are no examples."""

        def named(row: int) -> str:
            text = "".join(column[row].as_py() or "" for column in cells.columns)
            return f"row {first_row + row} ({quoted(text.strip())})"

        headings, doubtful = find_headings(cells, data, self.target)
        rest = data[~np.isin(data, headings)]
        totals = find_totals(cells, rest, self.target, is_whole=self.is_whole)
        self._headings += map(named, headings)
        self._totals += (f"row {first_row + row}" for row in totals)
        self._doubtful += map(named, np.setdiff1d(doubtful, totals))
        return np.union1d(headings, totals)

    def tell(self, note: Note) -> None:
        if self._headings:
            note(f"read {_some(self._headings)} as a heading. If it is data, use --all-rows.")
        if self._totals:
            note(f"left out {_some(self._totals)} as totals. If they are data, use --all-rows.")
        if self._doubtful:
            note(
                f"read {_some(self._doubtful)} as data, with only the first cell filled. "
                "If that is a heading, delete it."
            )


def _some(rows: list[str]) -> str:
    return rows[0] + f" and {len(rows) - 1:,} more like it" * (len(rows) > 1)
