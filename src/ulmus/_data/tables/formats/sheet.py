"""A sheet's cells as rows of values, at a cost that follows the number of filled ones."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from ulmus._data.tables.formats.sparse_sheets import Places, check_span, with_short_gaps
from ulmus._data.tables.grid import Clock

FAR_ROWS, FAR_COLUMNS = 1000, 100  # longer gaps are nobody's layout, and shrink to one
_MOST_STRAYS = 3  # rows in a run; more of them are a table of one column

Place: TypeAlias = tuple[int, int]  # row and column, from 0


@dataclass(frozen=True)
class Sheet:
    rows: list[list[Any]]
    places: Places

    @classmethod
    def of(cls, values: list[list[Any]], places: Places, errors: Mapping[Place, str]) -> "Sheet":
        """From what calamine gives, in which ``errors`` are blanks."""
        filled = {places.rows[i]: row for i, row in enumerate(values) if _n_filled(row)}
        columns = zip(places.columns, zip(*filled.values(), strict=True), strict=False)
        sources = {place: j for j, (place, column) in enumerate(columns) if _n_filled(column)}
        shown = Places(
            with_short_gaps({*filled, *(i for i, _ in errors)}, FAR_ROWS),
            with_short_gaps({*sources, *(j for _, j in errors)}, FAR_COLUMNS),
        )
        n_filled = sum(map(_n_filled, filled.values())) + len(errors)
        check_span(len(shown.rows), len(shown.columns), n_filled)
        picks = [sources.get(place, -1) for place in shown.columns]
        rows = [filled.get(place) for place in shown.rows]
        return cls([[row[j] if row and j >= 0 else "" for j in picks] for row in rows], shown)

    @cached_property
    def numbers(self) -> list[int]:
        return [place + 1 for place in self.places.rows]

    @cached_property
    def row_at(self) -> dict[int, list[Any]]:
        return dict(zip(self.places.rows, self.rows, strict=True))

    @cached_property
    def column_at(self) -> dict[int, int]:
        return {place: j for j, place in enumerate(self.places.columns)}

    def without_strays(self) -> tuple["Sheet", dict[int, list[Any]]]:
        """Take off single cells that lie far below the table, or below and beside it."""
        counts = list(map(_n_filled, self.rows))
        wide = [row for row, count in zip(self.rows, counts, strict=True) if count > 1]
        end = len(self.rows)
        while 0 in counts[max(0, end - _MOST_STRAYS - 1) : end] and counts[end - 1] == 1:
            start = end - counts[:end][::-1].index(0)
            is_far = self.numbers[start] - self.numbers[start - 1] > 1
            is_beside = len(wide) > 1 and all(
                _width([row]) > _width(wide) for row in self.rows[start:end]
            )
            if max(counts[start:end]) > 1 or not any(counts[:start]) or not (is_far or is_beside):
                break
            end = max(i for i in range(start) if counts[i]) + 1
        if end == len(self.rows):
            return self, {}
        width = _width(self.rows[:end])
        strays = {self.numbers[i]: self.rows[i] for i in range(end, len(counts)) if counts[i]}
        places = Places(self.places.rows[:end], self.places.columns[:width])
        return Sheet([row[:width] for row in self.rows[:end]], places), strays

    def unmerge(self, merged: Sequence[tuple[Place, Place]], first: int) -> None:
        """Give a cell that is merged downward to each row beside it, from row ``first`` on."""
        for (top, left), (bottom, right) in merged:
            if left == right and top >= first and top in self.row_at and left in self.column_at:
                j, last = self.column_at[left], min(bottom, self.places.rows[-1])
                for row in filter(None, map(self.row_at.get, range(top + 1, last + 1))):
                    if _n_filled(row):
                        row[j] = self.row_at[top][j]

    def mend_hours(self, first: int) -> None:
        """Under the format hh:mm, 36:00 comes as noon on the first day of the calendar."""
        for j, column in enumerate(zip(*self.rows[first:], strict=True)):
            dates = [value for value in column if isinstance(value, datetime.date)]
            if dates and max(value.year for value in dates) in _FIRST_DAYS:
                has_hours = {datetime.time, datetime.datetime} & set(map(type, column))
                for row in self.rows[first:] if has_hours else []:
                    row[j] = _as_hours(row[j]) if isinstance(row[j], datetime.date) else row[j]


# Day 0 of the two calendars. The usual one counts a 29 February 1900, which did not exist.
_FIRST_DAYS = {1900: datetime.datetime(1899, 12, 31), 1904: datetime.datetime(1904, 1, 1)}


def _as_hours(day: datetime.date) -> Clock:
    moment = datetime.datetime.fromisoformat(day.isoformat())
    first = _FIRST_DAYS[1904 if day.year == 1904 else 1900]
    leap = datetime.timedelta(days=day.year == 1900 and day.month > 2)
    minutes, seconds = divmod(round((moment - first + leap).total_seconds()), 60)
    return Clock(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}")


def _n_filled(cells: Sequence[Any]) -> int:
    return len(cells) - cells.count("")


def _width(rows: Sequence[Sequence[Any]]) -> int:
    return max(j + 1 for j, column in enumerate(zip(*rows, strict=True)) if _n_filled(column))
