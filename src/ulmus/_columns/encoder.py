"""The fitted encoding of a table: its parts, side by side."""

import difflib
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ulmus._columns.categories import Categories
from ulmus._columns.column import Column
from ulmus._columns.dates import Dates
from ulmus._columns.numbers import Numbers
from ulmus._columns.table import Table
from ulmus._columns.text import Text
from ulmus._columns.wide import WideNumbers
from ulmus._types import Floats, Ints, Precision

Part: TypeAlias = Numbers | WideNumbers | Categories | Dates | Text

# Model files store places in this tuple: add to its end only.
KINDS = (
    *("number", "boolean", "duration", "date", "time", "category", "text"),
    *("identifier", "constant"),
)
_LEFT_OUT = {
    "identifier": "left out (a different value in every row)",
    "constant": "left out (the same value in every row)",
}


@dataclass(frozen=True)
class ColumnNote:
    """What was done with one of the user's columns. Unnamed columns are x0, x1 and so on."""

    name: str
    kind: str
    action: str


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns blocks of rows into centered, scaled and finite numbers."""

    names: tuple[str, ...] | None
    kinds: Ints  # for each of the user's columns, its place in KINDS
    parts: tuple[Part, ...]  # if there are none, the encoding is one column of zeros

    @property
    def n_columns(self) -> int:
        return len(self.kinds)

    @property
    def width(self) -> int:
        return len(self.origins)

    @property
    def origins(self) -> Ints:
        """The user's column behind each encoded one."""
        return np.concatenate([part.origins for part in self.parts] or [np.zeros(1, np.intp)])

    @property
    def units(self) -> Floats:
        """Factors that give the encoded columns their original relative sizes, the largest 1."""
        units = np.concatenate([part.units for part in self.parts] or [np.ones(1)])
        return units / units.max()

    @property
    def keeps_distances(self) -> bool:
        """Whether new rows lie as far from the training rows as those lie from each other."""
        return not any(isinstance(part, WideNumbers) and part.is_overfit for part in self.parts)

    def align(self, table: Table) -> Table:
        """Return the table with the columns of training, in their order.

        Named columns are matched by name: others are ignored, and unused ones may be absent.
        """
        if self.names is not None and table.names is not None:
            return table if table.names == self.names else self._by_name(table, self.names)
        if table.n_columns != self.n_columns:
            raise ValueError(
                f"X has {table.n_columns} features, but Ulmus is expecting {self.n_columns} "
                "features as input. Pass the columns that the model was fitted on."
            )
        return table if self.names is None else Table(table.cells, self.names)

    def encode(self, table: Table, dtype: Precision) -> Floats:
        """Return (rows, width) numbers for an aligned table."""
        if not self.parts or not table.n_rows:
            return np.zeros((table.n_rows, self.width), dtype)
        blocks = [part.encode(table, dtype) for part in self.parts]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

    def notes(self) -> tuple[ColumnNote, ...]:
        actions = {j: action for part in self.parts for j, action in part.actions().items()}
        names = self.names or [f"x{j}" for j in range(self.n_columns)]
        return tuple(
            ColumnNote(name, KINDS[code], actions.get(j) or _LEFT_OUT[KINDS[code]])
            for j, (name, code) in enumerate(zip(names, self.kinds.tolist(), strict=True))
        )

    def _by_name(self, table: Table, names: tuple[str, ...]) -> Table:
        place = {name: j for j, name in enumerate(table.names or ())}
        missing = [
            name
            for name, code in zip(names, self.kinds.tolist(), strict=True)
            if name not in place and KINDS[code] not in _LEFT_OUT
        ]
        if missing:
            spare = {name.lower(): name for name in place if name not in names}
            close = difflib.get_close_matches(missing[0].lower(), spare, n=1)
            more = f" (nor {len(missing) - 1} more)" if len(missing) > 1 else ""
            cure = f'Is it "{spare[close[0]]}"?' if close else "Add it; its cells may be blank."
            raise ValueError(
                f'X has no column "{missing[0]}"{more}, which the model was fitted on. {cure}'
            )
        blank = Column("number", np.broadcast_to(np.float32("nan"), table.n_rows))
        return Table(tuple(table.column(place[n]) if n in place else blank for n in names), names)
