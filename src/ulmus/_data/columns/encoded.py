"""A column of texts or pictures, as a pretrained model's vectors. A text keeps its words too."""

import os
import warnings
import zlib
from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.paths import first_faults
from ulmus._data.columns.table import Table
from ulmus._data.columns.text import TEXT_SIZE, Text, learn_text
from ulmus._data.encoders import Pretrained, embed, fill_cache
from ulmus._types import Floats, Ints, Precision

WORDS_SHARE = 0.3  # of a text's variance, until the labels say otherwise
_FEWEST_TEXTS = 30  # fewer share little but "the" and "my", which would outvote their meaning


class PictureWarning(UserWarning):
    """Some files of a column of pictures cannot be read."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """The column at ``position``: its vector's direction from ``center``, then its words.

    A gap, or a file that cannot be read, lies at the center.
    """

    position: int
    model: Pretrained
    center: Floats
    offset: Floats  # the mean direction
    words: Text | None

    @property
    def origins(self) -> Ints:
        return np.full(
            len(self.center) + (len(self.words.offset) if self.words else 0), self.position
        )

    @property
    def units(self) -> Floats:
        return np.ones(len(self.origins))

    def encode(self, table: Table, dtype: Precision) -> Floats:
        values = self._values(table)
        directions = _directions(embed(self.model, values).vectors, values, self.center)
        Z: Floats = np.asarray(TEXT_SIZE * (directions - self.offset), dtype)
        if self.words is None:
            return Z
        return np.hstack(
            [(1 - WORDS_SHARE) ** 0.5 * Z, WORDS_SHARE**0.5 * self.words.encode(table, dtype)]
        )

    def actions(self) -> dict[int, str]:
        action = f"{len(self.center)} numbers from {self.model.name}"
        words = self.words and self.words.actions()[self.position]
        return {self.position: f"{action}, and {words}" if words else action}

    def faults(self, table: Table) -> dict[int, str]:
        """Encode what the cache lacks, and say by row what is wrong with each unreadable file."""
        values = self._values(table)
        faults = fill_cache(self.model, values)
        return {
            row: f'"{name}" {faults[name]}' for row, name in enumerate(values) if name in faults
        }

    def _values(self, table: Table) -> list[str | None]:
        return values_of(table, self.position, self.model.medium)


@dataclass(frozen=True, eq=False)
class Scattered:
    """Stands in for pictures that are not read yet: each path is a point at random."""

    position: int

    @property
    def origins(self) -> Ints:
        return np.full(2, self.position)

    @property
    def units(self) -> Floats:
        return np.ones(2)

    def encode(self, table: Table, dtype: Precision) -> Floats:
        paths = values_of(table, self.position, "image")
        hashes = np.array([zlib.crc32(ascii(path).encode()) for path in paths])
        return np.asarray(np.column_stack(np.divmod(hashes, 2**16)) / 2**16 - 0.5, dtype)

    def actions(self) -> dict[int, str]:
        return {self.position: "not read yet"}


def learn_encoded(table: Table, position: int, model: Pretrained, seed: int) -> Encoded:
    values = values_of(table, position, model.medium)
    if not any(values):
        raise ValueError(f"{table.label(position)} is blank. Fill it in, or leave the column out.")
    embedded = embed(model, values)
    faults = [f'"{name}" {fault}' for name, fault in embedded.faults.items()]
    if not embedded.vectors:
        raise ValueError(
            f"none of the pictures in {table.label(position)} can be read: {faults[0]}. "
            "Give the paths of picture files, or leave the column out."
        )
    warn_of_faults(table, position, faults)
    center = np.mean([embedded.vectors[v] for v in values if v in embedded.vectors], axis=0)
    offset = _directions(embedded.vectors, values, center).mean(axis=0)
    has_words = model.medium == "text" and len(values) >= _FEWEST_TEXTS
    words = learn_text(position, np.array(values, object), seed) if has_words else None
    return Encoded(position, model, center, offset, words)


def warn_of_faults(table: Table, position: int, faults: list[str]) -> None:
    if faults := list(dict.fromkeys(faults)):
        warnings.warn(
            f"in {table.label(position)}, {first_faults(faults)}. Such a row counts as having no "
            "picture, so do not rely on its prediction.",
            PictureWarning,
            stacklevel=2,
        )


def values_of(table: Table, position: int, medium: str) -> list[str | None]:
    """Return a column's texts, or its paths."""
    column = table.column(position)
    if medium == "text":
        return list(column.strings())
    cells = column.values if column.kind == "object" else column.strings()
    for cell in cells:
        if not isinstance(cell, str | os.PathLike | None):
            raise TypeError(
                f"{table.label(position)} holds a {type(cell).__name__}. Give each picture as "
                "the path of its file."
            )
    return [cell and os.fspath(cell) for cell in cells]


def _directions(vectors: dict[str, Floats], values: list[str | None], center: Floats) -> Floats:
    centered = np.array([vectors.get(value or "", center) for value in values]) - center
    return centered / np.maximum(np.linalg.norm(centered, axis=1, keepdims=True), 1e-3)
