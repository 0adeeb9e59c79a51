"""Decide what each column holds, from a sample that spans the file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._tables.column import Column, as_lists, is_date_type, is_number_type
from ulmus._tables.dates import date_order, read_dates
from ulmus._tables.grid import as_text
from ulmus._tables.numbers import NumberEvidence, NumberStyle, is_plainly_numeric
from ulmus._tables.options import Note, listed, quoted
from ulmus._tables.table import FileTable
from ulmus._tables.words import GAPS, TEXT_GAPS, fold, tally, usual_spellings
from ulmus._types import Bools

_MARKS = {".": "point", ",": "comma"}
_MOST_SPELLINGS = 1000
_GLANCE = 200  # cells that are enough to rule a kind out


class Guesser:
    """Types the columns of one file. Each column can lean on the conventions of the others."""

    def __init__(self, table: FileTable, note: Note) -> None:
        self._table, self._note = table, note
        self._texts: dict[int, pa.Array] = {}
        self._evidence: dict[int, NumberEvidence] = {}
        self._doubted: list[tuple[str, str, str]] = []

    def guess(self, position: int, *, quiet: bool = False) -> Column | None:
        """The column's type; None if it is empty."""
        sample, name = self._table.samples[position], self._table.grid.names[position]
        column = Column(name, position, "number", missing=self._table.options.missing)
        if not len(sample):
            return None
        if position in self._table.grid.categorical:
            return self.as_kind(replace(column, kind="category"))
        if is_number_type(sample.type) or pa.types.is_duration(sample.type):
            return column
        if is_date_type(sample.type):
            return replace(column, kind="date")
        if is_plainly_numeric(sample) and self._has_points:
            return column
        cells = self._text(position)
        if not len(cells):
            return None
        if size := _vector_size(cells):
            return replace(column, kind="vector", size=size)
        glance = cells[:: 1 + len(cells) // _GLANCE] if len(cells) > _GLANCE else cells
        if {fold(text) for text in pc.unique(glance).to_pylist()} <= {"true", "false"}:
            column = replace(column, kind="boolean")
        elif 2 * pc.match_substring_regex(glance, r"[\d０-９]").true_count <= len(glance):
            return self._as_text(column, None)
        elif _are_dates(glance):
            column = self.as_kind(replace(column, kind="date"))
        else:
            column = replace(column, style=self._style(column, None, speak=False))
        is_stray = np.isnan(column.parse(cells))
        if not _are_slips(cells, is_stray):
            example = cells.filter(is_stray)[0].as_py() if is_stray.mean() < 0.5 else None
            return self._as_text(column, None if quiet else example)
        return self.as_kind(column) if column.kind == "number" and not quiet else column

    def as_kind(self, column: Column, learned: Column | None = None) -> Column:
        """Settle how this file writes a column of a known kind. ``learned`` breaks ties."""
        if column.kind == "number" and not is_number_type(
            self._table.samples[column.position].type
        ):
            return replace(column, style=self._style(column, learned, speak=True))
        if column.kind == "date" and not is_date_type(self._table.samples[column.position].type):
            return replace(column, day_first=self._day_first(column, learned))
        if column.kind in ("text", "category") and learned is None:
            return replace(column, spellings=self._spellings(column))
        return column

    def finish(self) -> None:
        """Tell of the decimal marks that were guessed."""
        for mark, other in (".,", ",."):
            if doubted := [(name, cell) for name, cell, used in self._doubted if used == mark]:
                value = NumberStyle(mark).read(pa.array([doubted[0][1]]))[0]
                reading = "" if np.isnan(value) else f" ({quoted(doubted[0][1])} is {value:.10g})"
                self._note(
                    f"read {listed([name for name, _ in doubted])} with a decimal "
                    f"{_MARKS[mark]}{reading}. If that is wrong, use --decimal {_MARKS[other]}."
                )
        self._doubted.clear()

    def _text(self, position: int) -> pa.Array:
        """The sample as text, without its gaps."""
        if position not in self._texts:
            cells = as_text(self._table.samples[position])
            own = {fold(word) for word in self._table.options.missing}
            wordy = cells if own else cells.filter(pc.match_substring_regex(cells, r"^\D*0?\D*$"))
            gaps = [text for text in pc.unique(wordy).to_pylist() if fold(text) in GAPS | own]
            is_gap = pc.is_in(cells, pa.array(gaps, pa.string()))
            self._texts[position] = cells.filter(pc.invert(is_gap))
        return self._texts[position]

    def _as_text(self, column: Column, example: str | None) -> Column:
        if example is not None:
            self._note(
                f"read {quoted(column.name)} as text: it is mostly {column.kind}s, but many cells "
                f"are not, such as {quoted(example)}. If those are gaps, use --missing."
            )
        return self.as_kind(Column(column.name, column.position, "text", missing=column.missing))

    def _spellings(self, column: Column) -> tuple[str, ...]:
        counts = tally(as_text(self._table.samples[column.position]))
        if len(counts) > 10 * _MOST_SPELLINGS:
            return ()
        usual = usual_spellings(counts, exact=self._table.options.exact_case)
        # Spellings are saved with the model, which has no need of people's names.
        few = len(usual) <= 20 and usual.total() > 2 * len(usual)
        common = [text for text, n in usual.most_common(_MOST_SPELLINGS) if n > 1 or few]
        return tuple(text for text in common if fold(text) not in TEXT_GAPS)

    def _numbers(self, position: int) -> NumberEvidence:
        if position not in self._evidence:
            self._evidence[position] = NumberEvidence.of(self._text(position))
        return self._evidence[position]

    def _text_columns(self, pattern: str) -> Sequence[int]:
        """The columns in which most cells match."""
        return [
            j
            for j, sample in enumerate(self._table.samples)
            if sample.type == pa.string()
            and 2 * pc.match_substring_regex(sample, pattern).true_count > len(sample)
        ]

    @cached_property
    def _has_points(self) -> bool:
        """Whether nothing suggests decimal commas, so that 1.234 needs no second look."""
        if self._table.options.decimal or self._table.grid.format != "text":
            return self.decimal == "."
        texts = pa.concat_arrays(self._table.samples)
        has_commas = pc.match_substring_regex(
            texts, r"^[^A-Za-z,]*\d,\d[^,]*$|\d\.\d{3}\.\d{3}"
        ).true_count
        return not has_commas and self._table.grid.dialect.separator != ";"

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark of the file as a whole, if it shows one."""
        if self._table.options.decimal:
            return self._table.options.decimal
        if self._table.grid.format != "text":
            return "."
        numeric = self._text_columns(r"^[^A-Za-z]*\d[^A-Za-z]*$")
        if self._has_points:
            return "." if any(self._numbers(j).decimal == "." for j in numeric) else None
        marks = {self._numbers(j).decimal for j in numeric} - {None}
        return marks.pop() if len(marks) == 1 else None

    def _style(self, column: Column, learned: Column | None, *, speak: bool) -> NumberStyle:
        found = self._numbers(column.position)
        decimal = self._table.options.decimal or found.decimal or self.decimal
        if decimal is None:
            commas = self._table.grid.dialect.separator == ";"
            usual = "," if commas and "," in (found.doubtful or "") else "."
            decimal = learned.style.decimal if learned else usual
            plain = decimal == "." and not commas and "," not in (found.doubtful or "")
            if found.doubtful and speak and not plain:
                self._doubted.append((column.name, found.doubtful, decimal))
        if learned is None:
            return NumberStyle(decimal, found.unit, found.unit_first)
        known = learned.style.unit
        if (known == "%") != (found.unit == "%") and len(self._text(column.position)):
            self._note(
                f"{quoted(column.name)} has % in only one of the files; 12% is read as 0.12."
            )
        # Cells in another unit than the model learned are errors, never converted.
        is_same = known not in ("", "%") or found.unit[:1].isalpha()
        return NumberStyle(decimal, known if is_same else found.unit, learned.style.unit_first)

    @cached_property
    def _file_day_first(self) -> bool | None:
        dated = self._text_columns(r"^\s*\d\d?[-/.]\d\d?[-/.]\d\d")
        orders = {date_order(self._text(j))[0] for j in dated} - {None}
        return orders.pop() if len(orders) == 1 else None

    def _day_first(self, column: Column, learned: Column | None) -> bool | None:
        if self._table.options.day_first is not None:
            return self._table.options.day_first
        own, doubtful = date_order(self._text(column.position))
        for order in (own, self._file_day_first, learned and learned.day_first):
            if isinstance(order, bool):
                return order
        if doubtful is None:
            return None
        raise ValueError(
            f"{self._table.locate(column.position, doubtful)}: {quoted(doubtful)} could have the "
            "day or the month first. Use --dates day-first or --dates month-first."
        )


def _are_dates(cells: pa.Array) -> bool:
    if not pc.match_substring_regex(
        cells, r"\d[-/.] ?\d+[-/.]|\d{4}[-/]\d\d|[A-Za-z]{3}"
    ).true_count:
        return False
    unread = np.isnat(read_dates(cells, day_first=True)) & np.isnat(
        read_dates(cells, day_first=False)
    )
    return bool(unread.mean() < 0.5)


def _are_slips(cells: pa.Array, is_stray: Bools) -> bool:
    """Whether the cells that do not fit are mistakes, and not a sign that all is text."""
    n_strays = int(is_stray.sum())
    if 2 * n_strays >= len(cells):
        return False
    if n_strays <= max(2, len(cells) // 20):
        return True
    n_words, n_values = (len(pc.unique(cells.filter(part))) for part in (is_stray, ~is_stray))
    return n_words <= 3 and n_values >= 20


def _vector_size(cells: pa.Array) -> int:
    """The length of the lists of numbers that the cells hold, if they do."""
    if not cells[0].as_py().lstrip().startswith("["):
        return 0
    some = cells[:_GLANCE]
    sizes = tally(pc.list_value_length(as_lists(some)).cast(pa.string()))
    if not sizes or sizes.most_common(1)[0][1] < 0.9 * len(some):
        return 0
    size = int(sizes.most_common(1)[0][0])
    return size if np.isfinite(Column("", 0, "vector", size=size).parse(some)).mean() > 0.9 else 0
