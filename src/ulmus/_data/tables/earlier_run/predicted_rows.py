"""The rows that an earlier run predicted, read as blank unless a person has plainly changed one."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns import Typer
from ulmus._data.columns.cells import as_text, is_text
from ulmus._data.columns.words import GAPS, SURE_GAPS, are_among, fold, respell, tally
from ulmus._data.tables.grid import Cells, EarlierLabels, Part
from ulmus._data.tables.label_sources import GIVEN, PREDICTED, SKIPPED, SOURCES, UNREAD
from ulmus._types import Bools, Floats

# From the middle of its interval, as shares of the width: a prediction as it was written lies
# within the first, and one that a spreadsheet has rounded a little within the second.
_AS_WRITTEN, _ROUNDED = 0.001, 0.02


@dataclass(frozen=True)
class Unpredicted:
    part: Part
    target: int
    sources: list[int]  # release 0.2 added one with every run
    figures: dict[str, int]  # the positions of "low", "probability_rose" and so on

    def read(self, first_row: int) -> Cells:
        cells = self.part.read(first_row)
        labels, sources = cells.columns[self.target], np.full(len(cells), "", object)
        for j in self.sources:
            own = respell(as_text(cells.columns[j]).fill_null(""), SOURCES, frozenset())
            sources = np.where((own == GIVEN) & (sources != ""), sources, own)
        is_predicted = (sources == PREDICTED) & ~self._corrected(cells, sources == PREDICTED)
        is_blank = is_predicted | _marked_unlabeled(labels, sources == "")
        earlier = EarlierLabels(
            pc.if_else(is_predicted, as_text(labels), None),
            pa.array(sources, pa.string(), mask=np.isin(sources, [PREDICTED, SKIPPED, UNREAD, ""])),
        )
        columns, saved = list(cells.columns), dict(cells.saved)
        columns[self.target] = _blanked(labels, is_blank)
        if self.target in saved:
            saved[self.target] = _blanked(saved[self.target], is_blank)
        native = cells.native and [
            [*row[: self.target], None, *row[self.target + 1 :]] if blank else row
            for row, blank in zip(cells.native, is_blank, strict=True)
        ]
        return replace(cells, columns=columns, saved=saved, native=native, earlier=earlier)

    def _corrected(self, cells: Cells, is_predicted: Bools) -> Bools:
        """An amount off the middle of its interval, or a class that was not the likeliest."""
        if {"low", "high"} <= self.figures.keys():
            value, low, high = _numbers(
                cells, [self.target, self.figures["low"], self.figures["high"]]
            )
            off, width = np.abs(value - (low + high) / 2), high - low
            # Otherwise the whole column was rounded or converted, and proves nothing.
            is_as_written = (
                2 * (off <= _AS_WRITTEN * width)[is_predicted].sum() > is_predicted.sum()
            )
            return np.asarray(is_as_written & (off > _ROUNDED * width) & (width > 0))
        classes = {
            fold(end.removeprefix("probability_")): j
            for end, j in self.figures.items()
            if end.startswith("probability_")
        }
        is_corrected = np.zeros(len(cells), bool)
        shares = _numbers(cells, list(classes.values())) if classes else np.zeros((0, len(cells)))
        if (
            2 * np.isclose(shares.sum(axis=0), 1, atol=1e-3)[is_predicted].sum()
            < is_predicted.sum()
        ):
            return is_corrected  # they are of tags, and a row's one tag need not be its likeliest
        for label, own in zip(classes, shares, strict=True):
            is_label = are_among(cells.columns[self.target], frozenset([label]))
            is_corrected |= is_label & (own < shares.max(axis=0))
        return is_corrected


def _numbers(cells: Cells, positions: list[int]) -> Floats:
    """Return (columns, rows), read in the one style that they were written in."""
    text = pa.concat_arrays([as_text(cells.columns[j]) for j in positions])
    numbers = Typer([""], {0: text.drop_null()}).declare(0, "number").parse(text)
    return numbers.reshape(len(positions), -1)


def _marked_unlabeled(labels: pa.Array, has_no_source: Bools) -> Bools:
    """Cells such as R's NA, which the earlier run took for blanks, and left as they were."""
    text = as_text(labels)
    left, labeled = (tally(text.filter(rows)) for rows in (has_no_source, ~has_no_source))
    marks = {fold(word) for word, n in left.items() if 2 * n > has_no_source.sum()}
    marks = (marks & GAPS) - SURE_GAPS - set(map(fold, labeled))
    return are_among(text, frozenset(marks)) & bool(marks)


def _blanked(column: pa.Array, rows: Bools) -> pa.Array:
    if is_text(column):  # a null would be a row that ends early
        return pc.if_else(pc.and_(rows, column.is_valid()), "", column)
    return column.take(pa.array(np.arange(len(column)), mask=rows))
