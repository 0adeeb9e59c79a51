"""Decide what each column holds, and how it is written, from a sample of its cells."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.advice import Advice
from ulmus._data.columns.cells import as_text, is_date_type, is_number_type, is_text, matching
from ulmus._data.columns.column_type import ColumnType, vector_size
from ulmus._data.columns.words import (
    GAPS,
    SURE_GAPS,
    TEXT_GAPS,
    fold,
    respell,
    tally,
    usual_spellings,
)
from ulmus._data.columns.written_dates import are_dates, date_order, read_clock
from ulmus._data.columns.written_numbers import (
    OTHER_DIGITS,
    SCALES,
    NumberEvidence,
    NumberStyle,
    are_lettered_codes,
    are_long_codes,
    are_padded_codes,
    is_measure,
    is_plainly_numeric,
)
from ulmus._phrases import listed, quoted
from ulmus._types import Bools

FEW_WORDS = 3  # so many different ones among numbers are marks for a gap

_MARKS = {".": "point", ",": "comma"}
_COMMA_SIGNS = r"^[^A-Za-z,]*\d,\d[^,]*$|\d\.\d{3}\.\d{3}"  # as in 1,5 and 1.234.567
_FIGURES = r"^[^A-Za-z]*\d[^A-Za-z]*$"
_MOST_SPELLINGS = 1000
_MOST_VARIANTS = 50
_GLANCE = 200  # cells that are enough to rule a kind out
_DAY = 86_400


@dataclass(eq=False)
class Typer:
    """Types the columns of one table. Each column can lean on the conventions of the others."""

    names: Sequence[str]
    samples: Mapping[int, pa.Array]  # by position, filled cells from all over each column
    advice: Advice = field(default_factory=Advice)
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    exact_case: bool = False
    has_semicolons: bool = False  # between its cells, as where decimals have commas
    pointed: Collection[int] = ()  # columns whose format gives them a decimal point
    leveled: Collection[int] = ()  # columns that are stored as categories
    levels: Mapping[int, Sequence[str]] = field(default_factory=dict)  # where they are declared

    def __post_init__(self) -> None:
        self._texts: dict[int, pa.Array] = {}
        self._evidence: dict[int, NumberEvidence] = {}
        self._plain: dict[int, bool] = {}
        self._doubted: list[tuple[str, str, str]] = []

    def declare(self, position: int, kind: str) -> ColumnType:
        """The type of a column whose kind is known."""
        column = ColumnType(self.names[position], position, kind, missing=self.missing)
        return self._settle(replace(column, is_kept=True))

    def guess(self, position: int, *, quiet: bool = False) -> ColumnType | None:
        """The column's type; None if it is empty. If ``quiet``, codes pass for numbers."""
        sample = self.samples[position]
        column = ColumnType(self.names[position], position, "number", missing=self.missing)
        if not len(sample):
            return None
        if position in self.leveled:
            return self.declare(position, "string")
        if are_long_codes(sample):
            return self._as_codes(column, "as numbers, some would be equal", quiet=quiet)
        if is_number_type(sample.type) or (quiet and pa.types.is_duration(sample.type)):
            return column
        if is_date_type(sample.type) or pa.types.is_duration(sample.type):
            return replace(column, kind="date" if is_date_type(sample.type) else "duration")
        if size := vector_size(sample[:_GLANCE]):
            return replace(column, kind="vector", size=size)
        if not quiet and are_padded_codes(as_text(sample)):
            return self._as_codes(column, "it has leading zeros", quiet=quiet)
        if self._is_plain(position) and (self._has_points or position in self.pointed):
            return column
        if not len(cells := self._text(position)):
            # Words that are gaps only beside numbers, such as "None" and "unknown", are values.
            words = {fold(text) for text in tally(as_text(sample))} - column.text_gaps
            return self._settle(replace(column, kind="string")) if words else None
        column = self._likeliest(column, cells)
        if column.style.is_scaled and are_lettered_codes(cells):
            return self._as_codes(column, "it has a few values with letters", quiet=quiet)
        strays = None if column.kind == "string" else np.isnan(column.parse(cells))
        if strays is not None and not _are_slips(cells, strays):
            if not quiet:
                self._tell_of_words(column, cells, strays)
            column = ColumnType(column.name, position, "string", missing=self.missing)
        return column if quiet and column.kind != "date" else self._settle(column)

    def keep(self, column: ColumnType) -> ColumnType:
        """Use a column that may look like an identifier. Codes that never repeat can only count."""
        if column.kind == "string" and column.position not in self.leveled:
            cells = self._text(column.position)
            if matching(cells, r"^ *\d+ *$").all() and 0 < len(cells) == len(pc.unique(cells)):
                return self.declare(column.position, "number")
        return replace(column, is_kept=True)

    def adapt(self, learned: ColumnType, position: int) -> ColumnType:
        """Settle how this table writes a column that a model has learned from another."""
        column = replace(learned, position=position, missing=learned.missing + self.missing)
        return self._settle(column, learned) if column.is_quantity else column

    def finish(self) -> None:
        """Tell of the decimal marks that were guessed."""
        for mark, other in (".,", ",."):
            if doubted := [(name, cell) for name, cell, used in self._doubted if used == mark]:
                value = NumberStyle(mark).read(pa.array([doubted[0][1]]))[0]
                reading = "" if np.isnan(value) else f" ({quoted(doubted[0][1])} is {value:.10g})"
                names = listed([name for name, _ in doubted])
                fact = f"read {names} with a decimal {_MARKS[mark]}{reading}."
                self.advice.tell("decimal", fact, mark=_MARKS[other])
        self._doubted.clear()

    @cached_property
    def shown_decimal(self) -> str | None:
        """The decimal mark of the table as a whole, if it shows one."""
        if self.decimal:
            return self.decimal
        numeric = (j for j in self._text_columns(_FIGURES) if j not in self.pointed)
        if self._has_points:
            return "." if any(self._numbers(j).decimal == "." for j in numeric) else None
        marks = {self._numbers(j).decimal for j in numeric} - {None}
        return marks.pop() if len(marks) == 1 else None

    def _as_codes(self, column: ColumnType, reason: str, *, quiet: bool) -> ColumnType:
        sample, name = self.samples[column.position], quoted(column.name)
        if not quiet and len(pc.unique(sample)) < len(sample):  # or it is left out, with a note
            self.advice.tell("codes", f"read {name} as codes: {reason}.", name=name)
        return self._settle(replace(column, kind="string", style=NumberStyle()))

    def _likeliest(self, column: ColumnType, cells: pa.Array) -> ColumnType:
        # The different cells too, in case a common word hides the numbers.
        glances = (some[:: 1 + len(some) // _GLANCE] for some in (cells, pc.unique(cells)))
        glance = max(glances, key=_share_with_digits)
        if {fold(text) for text in pc.unique(glance).to_pylist()} <= {"true", "false"}:
            return replace(column, kind="boolean")
        if glance[0].as_py().startswith('{"'):
            fact = f"{quoted(column.name)} holds nested objects, which are read as text."
            self.advice.tell("other", f"{fact} Give each key its own column.")
        if _share_with_digits(glance) <= 0.5:
            return replace(column, kind="string")
        if np.isnan(read_clock(glance)).mean() < 0.5:
            return replace(column, kind="duration" if (read_clock(cells) > _DAY).any() else "time")
        if are_dates(glance):
            return replace(column, kind="date", day_first=self._day_first(column.position, None))
        return replace(column, style=self._style(column, None, speak=False))

    def _settle(self, column: ColumnType, learned: ColumnType | None = None) -> ColumnType:
        stored = self.samples[column.position].type
        if column.kind == "number" and not is_number_type(stored):
            return replace(column, style=self._style(column, learned, speak=True))
        if column.kind == "date" and not is_date_type(stored):
            day_first = self._day_first(column.position, learned)
            if day_first is None and (doubtful := date_order(self._text(column.position))[1]):
                self.advice.ambiguous_date(column.name, column.position, doubtful)
                day_first = False
            return replace(column, day_first=day_first)
        if column.kind in ("string", "category"):
            return self._with_spellings(column)
        return column

    def _text(self, position: int) -> pa.Array:
        """The sample as text, without its gaps."""
        if position not in self._texts:
            cells, own = as_text(self.samples[position]), set(map(fold, self.missing))
            wordy = cells if own else cells.filter(matching(cells, r"^\D*0?\D*$"))
            known = GAPS | own
            gaps = [text for text in pc.unique(wordy).to_pylist() if fold(text) in known]
            is_gap = pc.is_in(cells, pa.array(gaps, pa.string()))
            self._texts[position] = cells.filter(pc.invert(is_gap))
        return self._texts[position]

    def _text_columns(self, pattern: str) -> Iterator[int]:
        """The columns in which most cells match."""
        texts = ((j, sample) for j, sample in self.samples.items() if is_text(sample))
        return (j for j, sample in texts if 2 * matching(sample, pattern).sum() > len(sample))

    def _tell_of_words(self, column: ColumnType, cells: pa.Array, is_stray: Bools) -> None:
        n_words, n_values = _count_different(cells, is_stray)
        name, example = quoted(column.name), cells.filter(is_stray)[0].as_py()
        fact = f"read {name} as text: it holds {column.kind}s, but also many cells such as "
        fact += f"{quoted(example)}."
        own, other = column.style.unit, NumberEvidence.of(pa.array([example] * 2)).unit
        are_few = is_stray.mean() < 0.5 or n_words < n_values
        is_mixed = own != other and is_measure(own) and is_measure(other)
        if is_mixed and (are_few or not (len(own) == 1 and own.isupper())):  # 34G and 34L are codes
            self.advice.tell("other", f"{fact} To use it, convert all to {own}.")
        elif are_few and column.kind == "number":
            self.advice.tell("words", fact, name=name)
        elif are_few or column.kind == "date":
            self.advice.tell("other", f"{fact} To use it, correct or blank those.")

    def _with_spellings(self, column: ColumnType) -> ColumnType:
        counts = tally(as_text(self.samples[column.position]))
        if len(counts) > 10 * _MOST_SPELLINGS:
            return column
        is_leveled = column.position in self.leveled
        usual = usual_spellings(counts, exact=self.exact_case or is_leveled)
        # Spellings are saved with the model, which has no need of people's names.
        few = is_leveled or (len(usual) <= 20 and usual.total() > 2 * len(usual))
        common = [text for text, n in usual.most_common(_MOST_SPELLINGS) if n > 1 or few]
        gaps = SURE_GAPS if is_leveled else TEXT_GAPS
        spellings = self.levels.get(column.position) or [t for t in common if fold(t) not in gaps]
        column = replace(column, spellings=tuple(spellings))
        exact = set(spellings)
        others = [text for text, _ in counts.most_common(_MOST_SPELLINGS) if text not in exact]
        read = respell(pa.array(others, pa.string()), spellings, column.text_gaps)
        variants = {text: to for text, to in zip(others, read, strict=True) if to != text.strip()}
        for text, to in variants.items():
            # "GREEN" beside "Green" is a slip, but "aa" beside "Aa" may be a genotype.
            if to and len(to) <= 3 and text.lower() == to.lower() and counts[text] > 1:
                pair = f"{quoted(text)} and {quoted(to)} in {quoted(column.name)}"
                self.advice.tell("case", f"{pair} are read as one value.")
                break
        return replace(column, variants=tuple(variants)[:_MOST_VARIANTS])

    def _is_plain(self, position: int) -> bool:
        if position not in self._plain:
            self._plain[position] = is_plainly_numeric(self.samples[position])
        return self._plain[position]

    def _numbers(self, position: int) -> NumberEvidence:
        if position not in self._evidence:
            self._evidence[position] = NumberEvidence.of(self._text(position))
        return self._evidence[position]

    @cached_property
    def _has_points(self) -> bool:
        """Whether nothing suggests decimal commas, so that 1.234 needs no second look."""
        if self.decimal:
            return self.decimal == "."
        texts = (own for j, own in self.samples.items() if is_text(own) and not self._is_plain(j))
        has_commas = any(matching(own, _COMMA_SIGNS).any() for own in texts)
        return not has_commas and not self.has_semicolons

    def _style(self, column: ColumnType, learned: ColumnType | None, *, speak: bool) -> NumberStyle:
        found = self._numbers(column.position)
        decimal = self.decimal or found.decimal or self.shown_decimal
        if column.position in self.pointed:
            decimal = "."
        elif decimal is None:
            has_comma = "," in (found.doubtful or "")
            usual = "," if self.has_semicolons and has_comma else "."
            decimal = learned.style.decimal if learned else usual
            # $1,200 is not in doubt: money has no third decimal.
            is_clear = found.style.unit_first or not (has_comma or self.has_semicolons)
            if found.doubtful and speak and not (decimal == "." and is_clear):
                self._doubted.append((column.name, found.doubtful, decimal))
        style = replace(found.style, decimal=decimal)
        if learned is None or not len(self._text(column.position)):
            return style
        known, name = learned.style, quoted(column.name)
        # Cells in another unit than the model learned are strays, never converted.
        if known.unit not in ("", "%") or (known.is_scaled and style.unit in ("", *SCALES)):
            return replace(known, decimal=decimal)
        if (known.unit == "%") != (style.unit == "%"):
            self.advice.tell("other", f"{name} has % in only one of the tables; 12% is 0.12.")
        elif style.unit[:1].isalpha():
            fact = f"{name} is in {style.unit}, and the model learned it without a unit."
            self.advice.tell("other", f"{fact} If that was another, convert it.")
        return replace(known, decimal=decimal) if known.unit and style.unit[:1].isalpha() else style

    @cached_property
    def _shown_day_first(self) -> bool | None:
        dated = self._text_columns(r"^\s*\d\d?[-/.]\d\d?[-/.]\d\d")
        orders = {date_order(self._text(j))[0] for j in dated} - {None}
        return orders.pop() if len(orders) == 1 else None

    def _day_first(self, position: int, learned: ColumnType | None) -> bool | None:
        if self.day_first is not None:
            return self.day_first
        own = date_order(self._text(position))[0]
        shown = self._shown_day_first if own is None else own
        return learned.day_first if shown is None and learned else shown


def _share_with_digits(cells: pa.Array) -> float:
    return float(matching(cells, rf"[\d０-９{OTHER_DIGITS}]").mean())


def _are_slips(cells: pa.Array, is_stray: Bools) -> bool:
    """Whether the cells that do not fit are mistakes, and not a sign that all is text."""
    n_strays = int(is_stray.sum())
    if 2 * n_strays < len(cells) and n_strays <= max(2, len(cells) // 20):
        return True
    n_words, n_values = _count_different(cells, is_stray)
    return n_words <= FEW_WORDS and n_values >= 20


def _count_different(cells: pa.Array, is_stray: Bools) -> tuple[int, int]:
    """How many different cells do not fit, and how many do."""
    return len(pc.unique(cells.filter(is_stray))), len(pc.unique(cells.filter(~is_stray)))
