"""Labels as plain values, and each row's label as things stand."""

import math
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.values import find_blanks
from ulmus._types import Ints, Values

Label: TypeAlias = str | int | float | bool

_ONE_LABEL = "A row takes one label: for several tags, label a yes-or-no column for each."


def as_label(value: Any) -> Label | None:
    """Return a label as a value that JSON keeps, or None for a blank."""
    value = value[()] if isinstance(value, np.ndarray) and not value.ndim else value
    value = value.as_py() if hasattr(value, "as_py") else value
    if isinstance(value, list | tuple | set | frozenset | dict | np.ndarray):
        raise ValueError(f"{value!r} is several labels. {_ONE_LABEL}")
    if find_blanks(objects([value]))[0]:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str):
        return str(value).strip()
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise ValueError(f"a label must be text, a finite number or a boolean, not {value!r}.")


def spelling(label: Label) -> str:
    """Return a label as a cell shows it."""
    if isinstance(label, bool):
        return str(label).lower()
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def identity(label: Label) -> str:
    """Return what makes labels the same. A page types "1" or "TRUE" for Python's 1.0 or True."""
    text = spelling(label)
    return text.lower() if text.lower() in ("true", "false") else text


def objects(values: Iterable[Any]) -> Values:
    return np.fromiter(values, dtype=object)


@dataclass(eq=False)
class Labels:
    """The state that a log leads to. A label's code is its place in ``values``."""

    given: Ints  # each row's code in the table itself, or UNLABELED
    codes: Ints  # and now
    values: list[Label] = field(default_factory=list)
    code_of: dict[str, int] = field(default_factory=dict)  # by identity
    declared: set[int] = field(default_factory=set)  # classes even without a row
    told: list[tuple[int, int, int]] = field(default_factory=list)  # (step, row, code), in order
    answered: dict[int, None] = field(default_factory=dict)  # rows, the latest last
    skipped: set[int] = field(default_factory=set)
    confirmed: set[int] = field(default_factory=set)  # told the label that they had
    checks: dict[int, int | None] = field(default_factory=dict)  # row: the step that first met it
    since_check: int = 0  # the other answers since the last check

    @classmethod
    def of(cls, y: Values | None, n_rows: int) -> "Labels":
        labels = cls(np.full(n_rows, UNLABELED, np.int32), np.empty(0, np.int32))
        if y is not None:
            rows = np.flatnonzero(~find_blanks(y))
            cells = y[rows].tolist()
            try:
                codes = {cell: labels.code(as_label(cell)) for cell in dict.fromkeys(cells)}
            except TypeError:
                raise ValueError(f"y holds several values in a cell. {_ONE_LABEL}") from None
            labels.given[rows] = [codes[cell] for cell in cells]
        labels.codes = labels.given.copy()
        return labels

    @property
    def rows(self) -> Ints:
        """The labeled rows."""
        return np.flatnonzero(self.codes != UNLABELED)

    def lessons(self, until: float = math.inf) -> Ints:
        """Return each row's code as it was after some step, with no check labeled."""
        codes = self.given.copy()
        for step, row, code in self.told:
            if step <= until:
                codes[row] = code
        codes[list(self.checks)] = UNLABELED
        return codes

    def is_open(self, row: int) -> bool:
        return bool(self.codes[row] == UNLABELED) and row not in self.skipped

    def source(self, row: int) -> str | None:
        if row in self.answered:
            return "answered"
        return None if self.codes[row] == UNLABELED else "given"

    def decode(self, codes: Ints) -> Values:
        """Return the labels of these codes, with None for UNLABELED."""
        return objects([*self.values, None])[codes]

    def copy(self) -> "Labels":
        return Labels(**{name: copy(value) for name, value in vars(self).items()})

    def find(self, label: Label) -> int | None:
        """Return a label's code, unless it is unknown, or was renamed."""
        return self.code_of.get(identity(label))

    def code(self, label: Label | None) -> int:
        if label is None:
            return UNLABELED
        code = self.code_of.setdefault(identity(label), len(self.values))
        if code == len(self.values):
            self.values.append(label)
        return code

    def answer(self, row: int, label: Label | None, step: int) -> None:
        code = self.code(label)
        is_new, is_same = self.codes[row] == UNLABELED, self.codes[row] == code
        self.codes[row] = code
        self.told.append((step, row, code))
        self.skipped.discard(row)
        self.confirmed.discard(row)
        if not is_same:
            self.answered.pop(row, None)
        if label is not None:
            self.answered[row] = None
            if is_same:
                self.confirmed.add(row)
            if is_new or self.checks.get(row, step) is None:
                self._meet(row, step)

    def skip(self, row: int, step: int) -> None:
        if self.codes[row] == UNLABELED:
            self.skipped.add(row)
            self._meet(row, step)

    def rename(self, old: Label, new: Label) -> None:
        """Rename a class, or merge it into ``new`` if there is one of that name."""
        if (code := self.code_of.pop(identity(old), None)) is None:
            return
        if (other := self.code_of.setdefault(identity(new), code)) == code:
            self.values[code] = new
            return
        self.codes[self.codes == code] = self.given[self.given == code] = other
        self.told = [(step, row, other if own == code else own) for step, row, own in self.told]
        if code in self.declared:
            self.declared = self.declared - {code} | {other}

    def _meet(self, row: int, step: int) -> None:
        self.since_check = 0 if row in self.checks else self.since_check + 1
        if row in self.checks and self.checks[row] is None:
            self.checks[row] = step
