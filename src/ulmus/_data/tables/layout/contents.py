"""What the cells of a text file or a sheet hold, as far as it shows before columns are typed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools, matching
from ulmus._data.columns.quantities import are_quantities, read_amounts
from ulmus._data.columns.words import GAPS, fold
from ulmus._data.tables.grid import JUDGED_COLUMNS, Cells, text_bytes
from ulmus._types import Bools, Floats, Ints

SAMPLE_ROWS = 200
_CAPTION_COLUMNS = 4


def are_filled(cells: pa.Array) -> Bools:
    return as_bools(pc.and_not(pc.not_equal(cells, ""), pc.utf8_is_space(cells)))


def last_places(values: Floats) -> Floats:
    """What each number's last digit is worth: 0.1 for 2.5, and 1 for a whole number or a gap."""
    places = np.full(values.shape, 1e-9)
    for digits in reversed(range(9)):
        places[~(np.abs(values.round(digits) - values) > 1e-10)] = 10.0**-digits
    return places


@dataclass(frozen=True)
class Contents:
    """Cells, of which only ``rows`` count. ``missing`` holds the user's own words for a gap."""

    cells: Cells
    rows: Ints
    missing: Sequence[str]
    target: int | None = None
    is_start: bool = False  # whether the body starts with these cells
    is_end: bool = False

    @property
    def columns(self) -> list[pa.Array]:
        return self.cells.columns[:JUDGED_COLUMNS]

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that mostly hold numbers, dates or times."""
        sample = self.rows[:: 1 + len(self.rows) // SAMPLE_ROWS]
        cells = pa.concat_arrays([column.take(sample) for column in self.columns])
        is_value = are_quantities(cells)
        votes = is_value.astype(int)
        votes[~is_value] -= ~self.are_gaps(cells.filter(~is_value))
        by_column = votes.reshape(len(self.columns), len(sample))
        return np.flatnonzero(by_column.sum(axis=1) > 0).tolist()

    @cached_property
    def is_row(self) -> Bools:
        return np.bincount(self.rows, minlength=len(self.cells)) > 0

    @cached_property
    def is_bare(self) -> Bools:
        """Which rows have no value in any numeric column."""
        is_bare = self.is_row.copy()
        for j in self.numeric:
            if len(bare := np.flatnonzero(is_bare)):
                is_bare[bare] = ~are_quantities(self.columns[j].take(bare))
        return is_bare

    @cached_property
    def n_words(self) -> Ints:
        """How many words each bare row has in numeric columns."""
        counts, bare = np.zeros(len(self.cells), int), np.flatnonzero(self.is_bare)
        for j in self.numeric if len(bare) else []:
            counts[bare] += ~self.are_gaps(self.columns[j].take(bare))
        return counts

    @cached_property
    def filled(self) -> Bools:
        """(rows, columns)"""
        return np.array(list(map(are_filled, self.columns))).T

    def without(self, rows: Ints) -> "Contents":
        return replace(self, rows=self.rows[~np.isin(self.rows, rows)]) if len(rows) else self

    def amounts(self, rows: Ints) -> Floats:
        """(rows, columns), NaN for all but the numbers of the numeric columns."""
        amounts = np.full((len(rows), len(self.columns)), np.nan)
        for j in self.numeric:
            amounts[:, j] = read_amounts(self.columns[j].take(rows))
        return amounts

    def captions(self, words: str, start: int = 0) -> dict[int, str]:
        """The rows where one of the first cells starts or ends with such a word, with its text."""
        found, pattern = dict[int, str](), rf"^\s*({words})($|[\s:.])|\s({words})[:.]?\s*$"
        columns = [column[start:] for column in self.columns[:_CAPTION_COLUMNS] if self.numeric]
        # One search of a column's whole text is much quicker than one of each cell.
        wholes = pa.array([text_bytes(column).decode() for column in columns], pa.string())
        for column in compress(columns, matching(wholes, words, ignore_case=True)):
            rows = np.flatnonzero(matching(column, pattern, ignore_case=True) & self.is_row[start:])
            texts = map(fold, column.take(rows).to_pylist())
            found |= zip((start + rows).tolist(), texts, strict=True)
        return found

    def has_label(self, row: int, is_computed: Bools) -> bool:
        """Whether the target's cell is filled, and not by a number that ``is_computed``."""
        if self.target is None or is_computed[self.target :][:1].any():
            return False
        return not self.are_gaps(self.cells.columns[self.target][row : row + 1])[0]

    def are_gaps(self, cells: pa.Array) -> Bools:
        coded, gaps = cells.fill_null("").dictionary_encode(), GAPS | set(map(fold, self.missing))
        found = [len(text) < 100 and fold(text) in gaps for text in coded.dictionary.to_pylist()]
        return np.array(found, bool)[coded.indices.to_numpy()]

    def are_known(self, rows: Ints, others: Ints) -> Bools:
        """Which ``rows`` have a label, category or text that one of the ``others`` has too."""
        found = np.zeros(len(rows), bool)
        for j, column in enumerate(self.columns if len(rows) else []):
            own, known = (
                pc.utf8_lower(pc.utf8_trim_whitespace(column.take(at))) for at in (rows, others)
            )
            counts = ~self.are_gaps(own) if j in self.numeric else are_filled(own)
            found |= counts & as_bools(pc.is_in(own, known))
        return found
