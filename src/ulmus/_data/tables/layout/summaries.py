"""Rows whose numbers are the sums or statistics of the rows above."""

import re
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from ulmus._data.tables.layout.contents import SAMPLE_ROWS, Contents, last_places
from ulmus._types import Bools, Floats, Ints

_SUM = r"(sub-?|zwischen|gesamt)?(total[se]?|totaal|sum|summe|gesamt|ergebnis|итого|[合小][计計])"
_STATISTICS = {"average|avg|mean": np.mean, "median": np.median, "count": len}
_STATISTICS |= {"min(imum)?": np.min, "max(imum)?": np.max, "variance": lambda x: x.var(ddof=1)}
_STATISTICS |= {r"(sd|std|standard)[. ]*(d?ev(iation)?)?": lambda x: x.std(ddof=1)}
_MOST_SLACK = 0.03  # of a sum whose terms were rounded after it was taken
_MOST_BREAKS = 200  # from which a subtotal may count


class Summaries:
    """Keeps the running sums of a file's columns, and what they were at its latest breaks."""

    def __init__(self) -> None:
        self._sums, self._breaks = np.zeros(1), deque[Floats](maxlen=_MOST_BREAKS)

    def find(self, table: Contents, unsummed: Iterable[Contents]) -> tuple[Ints, Ints]:
        """The summaries, and the rows that look like such but stay. Few files need ``unsummed``."""
        rows, (captions, used, end) = table.rows, _suspects(table)
        if not captions:
            return rows[:0], rows[:0]
        self._sums = self._sums + sum(np.nansum(t.amounts(t.rows), axis=0) for t in unsummed)
        amounts, is_suspect = table.amounts(rows), np.isin(rows, [*captions])
        terms, data = np.nan_to_num(amounts), amounts[~is_suspect]
        heights = np.abs(terms) / np.nanmax(np.abs(data), axis=0, initial=1e-100)  # 1: the largest
        step = last_places(data[-SAMPLE_ROWS:]).min(axis=0, initial=1)

        def agreeing_digits(i: int) -> float:
            """0 if they are too few to rule out chance, and infinite for a sum that towers."""
            row, own, places = rows[i], terms[i], last_places(terms[i])
            if is_sum := row == end or bool(re.search(_SUM, captions[row])):
                rounding = np.maximum(step * len(rows) ** 0.5, 1e-3 * np.abs(own))
                slack = (heights[i] > 1) * np.minimum(rounding, _MOST_SLACK * np.abs(own))
                sums = self._sums - np.array([0 * self._sums, *self._breaks])
                same = max(np.isclose(sums, own, rtol=1e-9, atol=slack) & (own != 0), key=np.sum)
            else:
                same = _are_statistics(own, data, step, captions[row])
            if (heights[i][same] > 2).any() and len(data) > 1:
                return np.inf
            # A label shows data, unless no row of data is as large or has as many decimals.
            is_data = table.has_label(row, same) and not ((heights[i] > 1) | (places < step)).any()
            is_most = 2 * same.sum() > np.count_nonzero(own)
            n_digits = np.log10(10 * np.abs(own / places)[same]).astype(int).sum()
            needed = 1 if row > end and (is_sum or end < rows[-2]) else 2 if is_sum else 3
            return n_digits if is_most and n_digits >= needed and row != end and not is_data else 0

        digits, done, follows_gap = np.zeros(len(rows)), 0, ~np.isin(rows - 1, rows)
        for i in np.flatnonzero(is_suspect | follows_gap).tolist():
            self._sums, done = self._sums + terms[done:i].sum(axis=0), i
            if follows_gap[i]:
                self._breaks.append(self._sums)
            if is_suspect[i] and (captions[rows[i]] not in used or heights[i].max() > 2):
                digits[i] = agreeing_digits(i)
                if digits[i]:
                    done += 1
                    self._breaks.append(self._sums)
                else:
                    used.add(captions[rows[i]])
        self._sums = self._sums + terms[done:].sum(axis=0)
        is_found = digits > (4 if used - {""} else 0)  # such captions may be data too
        is_odd = is_suspect & (rows != end) & ((heights > 2).any(axis=1) | (rows > end))
        return rows[is_found], rows[is_odd & ~is_found]


def _suspects(table: Contents) -> tuple[dict[int, str], set[str], int]:
    """The rows to check with their captions, the captions that data use, and the data's end."""
    totals, words = table.captions(_SUM), "|".join(_STATISTICS)
    tail = table.rows[-SAMPLE_ROWS:].min(initial=len(table.cells))
    others = table.captions(words) if table.is_end and table.captions(words, tail) else {}
    usual = table.without(np.array([*totals, *others])).rows
    end = usual[-1] if table.is_end and len(usual) > 1 else len(table.cells)
    captions = totals | {row: text for row, text in others.items() if row > end}
    if end < len(table.cells) and table.numeric:  # a last row that towers needs no caption
        *above, last = np.abs(np.nan_to_num(table.amounts(usual[-SAMPLE_ROWS:])))
        if 2 * (last > 2 * np.max(above, axis=0)).sum() >= np.count_nonzero(last) > 0:
            captions[end] = ""
    return captions, {text for row, text in others.items() if row not in captions}, end


def _are_statistics(own: Floats, data: Floats, step: Floats, caption: str) -> Bools:
    """Which of a row's numbers are what its caption says, to the digits that they show."""
    statistic: Any = next((f for word, f in _STATISTICS.items() if re.search(word, caption)), len)
    columns = (column[np.isfinite(column)] for column in data.T)
    true = np.array([statistic(column) if len(column) > 1 else np.nan for column in columns])
    rounding = (last_places(own) < step) * step / max(len(data), 1) ** 0.5  # of the rows above
    return (np.abs(true - own) <= 0.501 * last_places(own) + rounding) & (own != 0)
