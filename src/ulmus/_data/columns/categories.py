"""Categories, as one indicator column for each level.

    z = HEIGHT · ((1 if the value is this level, else 0) - the level's share)

A rare or unseen value is none of the levels. A gap is a level if training had gaps.

Where there are too many levels for that, one more column tells them all apart, for box nodes to
read: a level's rank by frequency, from -½ to ½. An unseen value ranks last.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.table import Table
from ulmus._types import Floats, Ints, Precision

HEIGHT = 2**0.5  # two levels then lie as far apart as true and false do
_MOST_LEVELS = 255
_FEW_LEVELS = 20
_LONG_SAMPLE = 10_000  # it may stand for many more rows, so a level seen once can be common


@dataclass(frozen=True, eq=False)
class Categories:
    """The column at ``position``. None among the ``levels`` stands for a gap."""

    position: int
    levels: tuple[str | None, ...]
    shares: Floats
    n_rare: int
    gap_level: str | None = None  # what a gap counts as, where training had none
    further: tuple[str | None, ...] = ()  # the next levels, which have a rank and no indicator

    @property
    def origins(self) -> Ints:
        return np.full(len(self.levels) + bool(self.further), self.position)

    @property
    def units(self) -> Floats:
        return np.full(len(self.origins), 1 / HEIGHT)

    @property
    def ranked(self) -> tuple[str | None, ...]:
        return self.levels + self.further

    @property
    def decoding(self) -> tuple[Floats, float, int]:
        """Weights and an offset that turn the columns into a level's code, and how many there are.

        The code is the level's place in ``ranked``, or for an unknown value the next one.
        """
        last = len(self.ranked)
        if self.further:
            return np.r_[np.zeros(len(self.levels)), last], last / 2, last + 1
        steps = np.arange(last) - last
        return steps / HEIGHT, last + float(steps @ self.shares), last + 1

    def codes(self, table: Table) -> Ints:
        """Return each row's place in ``ranked``, or -1."""
        strings = table.column(self.position).strings()
        code_of = {level: code for code, level in enumerate(self.ranked)}
        code_of.setdefault(None, code_of.get(self.gap_level, -1))
        code_of.setdefault("None", code_of[None])  # pandas may have made gaps of it in training
        if unseen := set(strings) - code_of.keys():
            # Readers type a column by what is in it, so "01" may come back as 1 or "1.0".
            by_value = {_value(level): code for level, code in reversed(code_of.items())}
            by_value.pop(None, None)
            code_of |= {text: by_value.get(_value(text), -1) for text in unseen}
        return np.fromiter(map(code_of.__getitem__, strings), np.intp, len(strings))

    def with_look_alikes(self, own: Ints) -> Ints:
        """Add the levels that ``codes`` would take for one of these, if they were unseen."""
        keys = [_value(level) if level not in (None, "None") else "gap" for level in self.levels]
        wanted = {keys[j] for j in own} - {None}
        return np.union1d(own, np.flatnonzero([key in wanted for key in keys]))

    def encode(self, table: Table, dtype: Precision) -> Floats:
        codes = self.codes(table)
        Z = np.tile((-HEIGHT * self.shares).astype(dtype), (len(codes), 1))
        known = np.flatnonzero((codes >= 0) & (codes < len(self.levels)))
        Z[known, codes[known]] += HEIGHT
        if not self.further:
            return Z
        ranks = np.where(codes < 0, 1, codes / len(self.ranked)) - 0.5
        return np.hstack([Z, ranks[:, None]], dtype=dtype)

    def actions(self) -> dict[int, str]:
        action = f"one-hot, {len(self.levels) - (None in self.levels)} levels"
        action += f", and {len(self.further):,} more by rank" if self.further else ""
        action += f" ({self.n_rare:,} rarer ones pooled)" if self.n_rare else ""
        action += "; gaps are a level" if None in self.ranked else ""
        return {self.position: action}


def learn_categories(position: int, counts: Counter[str | None]) -> Categories:
    """Keep the most frequent levels, in an order that does not depend on that of the rows."""
    ranked = sorted(counts, key=lambda level: (-counts[level], level or ""))
    levels, further = ranked[:_MOST_LEVELS], ranked[_MOST_LEVELS:]
    if len(levels) > _FEW_LEVELS:
        levels = [level for level in levels if counts[level] > 1] or levels
    if counts.total() < _LONG_SAMPLE:
        further = [level for level in further if counts[level] > 1]
    elif further:
        further = ranked[len(levels) :]
    shares = np.array([counts[level] for level in levels]) / counts.total()
    # pandas reads the word None as a gap, so that is how a file's level comes back from it.
    gap_level = "None" if "None" in levels + further and None not in counts else None
    n_rare = len(counts) - len(levels) - len(further)
    return Categories(position, tuple(levels), shares, n_rare, gap_level, tuple(further))


def _value(text: str | None) -> float | None:
    """The number that pandas would make of a level. It leaves the code "1_2" alone."""
    try:
        value = float({"true": 1, "false": 0}.get((text or "").lower(), text or ""))
    except ValueError:
        return None
    # Longer codes would round to each other.
    return value if abs(value) < 2**53 and "_" not in (text or "") else None
