"""Labels as plain values."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from ulmus._data.columns.tag_cells import NO_TAG
from ulmus._data.columns.values import find_blanks
from ulmus._types import Values

Label: TypeAlias = str | int | float | bool | tuple[Any, ...]  # a tuple holds a row's tags

ONE_LABEL = 'For any number of tags a row, use the task "tags" from the start.'


def as_label(value: Any) -> Label | None:
    """Return a label as a value that JSON keeps, or None for a blank."""
    value = value[()] if isinstance(value, np.ndarray) and not value.ndim else value
    value = value.as_py() if hasattr(value, "as_py") else value
    if isinstance(value, list | tuple | set | frozenset | dict | np.ndarray):
        raise ValueError(f"{value!r} is several labels. {ONE_LABEL}")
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


def as_tags(tags: Iterable[Label | None]) -> tuple[Label, ...]:
    """Return tags in the one order in which equal sets are equal labels."""
    own = {identity(tag): tag for tag in tags if tag is not None}
    return tuple(own[key] for key in sorted(own))


def spelling(label: Label) -> str:
    """Return a label as a cell shows it."""
    if isinstance(label, tuple | list):  # the store gives tags as a list
        return "; ".join(map(spelling, label)) or NO_TAG
    if isinstance(label, bool):
        return str(label).lower()
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def identity(label: Label) -> str:
    """Return what makes labels the same. A page types "1" or "TRUE" for Python's 1.0 or True."""
    if isinstance(label, tuple | list):
        return "\0" + "\0".join(sorted(map(identity, label)))
    text = spelling(label)
    return text.lower() if text.lower() in ("true", "false") else text


def is_of_tags(key: str) -> bool:
    """Whether an `identity` is that of a set of tags."""
    return key.startswith("\0")


def objects(values: Iterable[Any]) -> Values:
    return np.fromiter(values, dtype=object)
