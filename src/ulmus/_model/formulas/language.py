"""The small language in which a model is described once, to be rendered as ONNX and as C.

A formula gives a vector of ``width`` numbers for one row. A width of one is broadcast. Truth is
1 or 0. Formulas that read a whole vector take it from a ``Step``, where it has been stored.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ulmus._types import Floats, Ints

Operand: TypeAlias = "Formula | float"


class Formula:
    @property
    def width(self) -> int:
        raise NotImplementedError

    def __add__(self, other: Operand) -> "Formula":
        return apply("add", self, other)

    def __sub__(self, other: Operand) -> "Formula":
        return apply("subtract", self, other)

    def __mul__(self, other: Operand) -> "Formula":
        return apply("multiply", self, other)

    def __truediv__(self, other: Operand) -> "Formula":
        return apply("divide", self, other)

    def __neg__(self) -> "Formula":
        return apply("negate", self)


@dataclass(frozen=True, eq=False)
class Constant(Formula):
    """Two names need no storage: a "literal" is part of a formula, and "count" is 0, 1, 2 …"""

    name: str
    values: Floats

    @property
    def width(self) -> int:
        return len(self.values)


@dataclass(frozen=True, eq=False)
class Apply(Formula):
    """A function of each entry in turn."""

    function: str
    arguments: tuple[Formula, ...]

    @property
    def width(self) -> int:
        return max(argument.width for argument in self.arguments)


@dataclass(frozen=True, eq=False)
class NumberInput(Formula):
    """The input ``numbers``."""

    count: int

    @property
    def width(self) -> int:
        return self.count


@dataclass(frozen=True, eq=False)
class LevelCode(Formula):
    """The code of the level that the input ``categories`` holds at ``place``."""

    place: int
    codes: dict[str, int]  # they count up from 0, and several spellings may share one

    @property
    def unknown(self) -> int:
        return max(self.codes.values()) + 1

    @property
    def width(self) -> int:
        return 1


@dataclass(frozen=True, eq=False)
class Step(Formula):
    """Its parts end to end, computed once. The name and comment are never the user's text."""

    name: str
    parts: tuple[Formula, ...]
    comment: str = ""

    @property
    def width(self) -> int:
        return sum(part.width for part in self.parts)


@dataclass(frozen=True, eq=False)
class Take(Formula):
    source: Step | NumberInput
    places: Ints
    name: str = "places"

    @property
    def width(self) -> int:
        return len(self.places)


@dataclass(frozen=True, eq=False)
class Product(Formula):
    """``matrix @ source``."""

    name: str
    matrix: Floats
    source: Step

    @property
    def width(self) -> int:
        return len(self.matrix)


@dataclass(frozen=True, eq=False)
class Distances(Formula):
    """The Euclidean distance from ``source`` to each row of ``centers``."""

    centers: Floats
    source: Step

    @property
    def width(self) -> int:
        return len(self.centers)


@dataclass(frozen=True, eq=False)
class Lookup(Formula):
    """The row of ``table`` whose number is the whole part of the one entry of ``source``."""

    table: Floats
    source: Step

    @property
    def width(self) -> int:
        return self.table.shape[1]


@dataclass(frozen=True, eq=False)
class Trees(Formula):
    """Sums of symmetric trees that share their questions of ``source``. See ``BoxGroup``."""

    columns: Ints  # (trees, depth)
    thresholds: Floats  # (trees, depth)
    leaves: Floats  # (trees, 2 ** depth, sums)
    source: Step

    @property
    def width(self) -> int:
        return self.leaves.shape[2]


@dataclass(frozen=True, eq=False)
class Reduce(Formula):
    """The ``"sum"`` or the ``"max"`` of a vector."""

    function: str
    source: Step

    @property
    def width(self) -> int:
        return 1


def apply(function: str, *arguments: Operand) -> Formula:
    """Apply a function that both renderers know by this name."""
    each = (a if isinstance(a, Formula) else Constant("literal", np.array([a])) for a in arguments)
    return Apply(function, tuple(each))


def clip(value: Formula, low: float, high: float) -> Formula:
    return apply("min", apply("max", value, low), high)
