"""The fitted encoding of a table: its parts, side by side."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ulmus._data.columns.categories import Categories
from ulmus._data.columns.column import QUANTITIES
from ulmus._data.columns.column_type import ColumnType
from ulmus._data.columns.dates import Dates
from ulmus._data.columns.encoded import Encoded, Scattered, warn_of_faults
from ulmus._data.columns.frames import read_as
from ulmus._data.columns.matching import named_like, select
from ulmus._data.columns.numbers import Numbers
from ulmus._data.columns.stems import Stems
from ulmus._data.columns.table import Schema, Table
from ulmus._data.columns.text import Text
from ulmus._data.columns.wide import WideNumbers
from ulmus._data.columns.words import respell
from ulmus._types import Bools, Floats, Ints, Precision

Part: TypeAlias = Numbers | WideNumbers | Categories | Dates | Text | Stems | Encoded | Scattered

# Model files store places in this tuple: add to its end only.
KINDS = (
    *("number", "boolean", "duration", "date", "time", "category", "text"),
    *("identifier", "constant", "dropped", "image", "unneeded"),
)
LEFT_OUT = {
    "identifier": "a different value in every row",
    "constant": "the same value in every row",
    "dropped": "as asked",
    "unneeded": "not worth its bytes",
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
    schema: Schema | None = None  # None where no column needed reading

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

    @cached_property
    def is_used(self) -> Bools:
        return ~np.isin(self.kinds, [KINDS.index(kind) for kind in LEFT_OUT])

    @cached_property
    def used_schema(self) -> Schema:
        """The types of the columns that a new table must have: at least one, to count its rows."""
        schema = self.schema or Schema()
        stored = {name: column for column in schema.columns for name in column.outputs}
        levels = {p.position: p.levels for p in self.parts if isinstance(p, Categories)}
        every, used = dict[str, ColumnType](), dict[str, ColumnType]()
        for j, (name, code) in enumerate(zip(self._names, self.kinds.tolist(), strict=True)):
            kind = KINDS[code] if KINDS[code] in QUANTITIES else "string"
            spellings = tuple(filter(None, levels.get(j, ())))
            own = stored.get(name) or ColumnType(name, len(every), kind, spellings=spellings)
            every[own.name] = own
            used |= {own.name: own} if self.is_used[j] else {}
        if schema.target is None:
            schema = replace(schema, width=len(every), has_names=self.names is not None)
        return replace(schema, columns=tuple(used.values()) or (*schema.columns, own)[:1])

    def align(self, table: Table) -> Table:
        """Return the table with the columns of training, in their order and read by their types.

        Named columns are matched by name: others are ignored, and unused ones may be absent.
        """
        is_alike = table.n_columns == self.n_columns and table.names in (None, self.names)
        if is_alike and (table.schema or (table.is_matrix and self._takes_matrices)):
            return replace(table, names=self.names)
        if table.schema is None or table.names is None:
            table = named_like(table, self.used_schema, self._names)
        if table.schema is None:
            # Models of format 1 that were fitted in Python take their strings as they are.
            types = [c for c in self.used_schema.columns if self.schema or c.is_quantity]
            table = read_as(table, types if self.parts else [])
        return replace(select(table, self._names, self.is_used), names=self.names)

    def encode(self, table: Table, dtype: Precision) -> Floats:
        """Return (rows, width) numbers. To encode a table slice by slice, align it first."""
        table = self.align(table) if table.schema is None else table
        if not self.parts or not table.n_rows:
            return np.zeros((table.n_rows, self.width), dtype)
        blocks = [part.encode(table, dtype) for part in self.parts]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

    def empty_rows(self, table: Table) -> Bools:
        """Mark the rows that give a model of texts or pictures nothing at all to go on."""
        if not np.isin(self.kinds, [KINDS.index("image"), KINDS.index("text")]).any():
            return np.zeros(table.n_rows, bool)
        table = self.align(table)
        return np.logical_and.reduce([table.column(j).gaps() for j in np.unique(self.origins)])

    def unread_rows(self, table: Table) -> Bools:
        """Mark the rows that are empty, or have a picture that cannot be read."""
        is_unread = self.empty_rows(table)
        is_unread[list(self.picture_faults(table))] = True
        return is_unread

    def picture_faults(self, table: Table) -> dict[int, str]:
        """Say, by row, what is wrong with each file that cannot be read."""
        faults = dict[int, str]()
        for part in self.parts:
            if isinstance(part, Encoded) and part.model.medium == "image":
                faults |= part.faults(self.align(table))
        return dict(sorted(faults.items()))

    def spellings(self, part: Categories) -> list[list[str]]:
        """For each level, the texts that are known to be read as it. A gap is empty."""
        texts = {level: [level or ""] for level in part.ranked}
        for own in self.used_schema.columns:
            if own.name == self._names[part.position]:
                variants = np.array(own.variants, object)
                levels = respell(variants, own.spellings, own.text_gaps)
                for text, level in zip(variants, levels, strict=True):
                    texts.get(level, []).append(text)
        if part.gap_level:
            texts[part.gap_level].append("")
        elif "None" not in texts:
            texts.get(None, []).append("None")
        return list(texts.values())

    def prepare(self, table: Table) -> None:
        """Run the pretrained models over an aligned table, so that its slices find it cached."""
        for part in self.parts:
            if isinstance(part, Encoded):
                warn_of_faults(table, part.position, list(part.faults(table).values()))

    def notes(self) -> tuple[ColumnNote, ...]:
        actions = {j: action for part in self.parts for j, action in part.actions().items()}
        return tuple(
            ColumnNote(name, KINDS[code], actions.get(j) or f"left out ({LEFT_OUT[KINDS[code]]})")
            for j, (name, code) in enumerate(zip(self._names, self.kinds.tolist(), strict=True))
        )

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return self.names or tuple(f"x{j}" for j in range(self.n_columns))

    @cached_property
    def _takes_matrices(self) -> bool:
        """Whether numbers need no reading: no column holds times, or has its own mark for a gap."""
        is_timed = np.isin(self.kinds, [KINDS.index(k) for k in ("duration", "date", "time")]).any()
        return not is_timed and not any(c.missing for c in (self.schema or Schema()).columns)
