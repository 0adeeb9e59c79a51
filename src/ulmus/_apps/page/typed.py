"""Reading what a person has typed: a class's name, or an amount."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._apps.page.refusals import Unclear
from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.tag_cells import means_no_tag
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._phrases import quoted

_MOST_NAME, _MOST_DESCRIPTION = 200, 1000
_MARKS = {".": "point", ",": "comma"}


def class_named(typed: Any, known: Mapping[str, Any]) -> Any:
    """Return the class of this name, or else the name of a new one."""
    if not isinstance(typed, str) or not typed.strip():
        raise ValueError("a class needs a name.")
    if typed in known:
        return known[typed]
    name = _line(typed, "name", _MOST_NAME)
    return known.get(name, name)


def tags_named(typed: Any, known: Mapping[str, Any]) -> list[Any]:
    if not isinstance(typed, list):
        raise ValueError("give a list of tags.")
    return [tag_named(own, known) for own in typed]


def tag_named(typed: Any, known: Mapping[str, Any]) -> Any:
    """A new name must not read back from a cell as no tag, or as several."""
    name = class_named(typed, known)
    if name not in known.values() and (means_no_tag(name) or ";" in name):
        raise ValueError(
            f"a tag cannot be called {quoted(name)}. Add tags one by one, and tick none for no tag."
        )
    return name


def description(typed: Any) -> str:
    return _line(typed if isinstance(typed, str) else "", "description", _MOST_DESCRIPTION)


def note_text(typed: Any) -> str:
    return _line(typed if isinstance(typed, str) else "", "note", _MOST_DESCRIPTION)


def _line(typed: str, noun: str, most: int) -> str:
    if len(line := " ".join(typed.split())) > most:
        raise ValueError(f"a {noun} may have at most {most:,} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in line):
        raise ValueError(f"that {noun} has a character that cannot be written. Type it again.")
    return line


@dataclass
class Amounts:
    """Reads either decimal mark, and asks where that makes a difference, as in 2,125.

    The reply holds for the same mark, until the person types an amount that speaks against it.
    """

    style: NumberStyle  # the table's, with the decimal mark that was last seen
    _replies: dict[str, str] = field(default_factory=dict)  # by the mark that was in doubt

    def read(self, typed: Any, decimal: Any = None) -> float:
        text = str(typed).strip()
        currency = next((own for own in text if unicodedata.category(own) == "Sc"), "")
        style = replace(self.style, unit=self.style.unit or currency)
        tried = {mark: replace(style, decimal=mark).read(pa.array([text]))[0] for mark in _MARKS}
        amounts = {mark: float(amount) for mark, amount in tried.items() if np.isfinite(amount)}
        if not amounts:
            unit = f" in {self.style.unit}" * bool(self.style.unit)
            raise ValueError(f"{quoted(typed)} is not a number{unit}. Type one, or skip the row.")
        if len(amounts) == 1:
            (evident,) = amounts
            self.style = replace(self.style, decimal=evident)
            self._replies = {mark: own for mark, own in self._replies.items() if own == evident}
        if len(set(amounts.values())) == 1:
            return next(iter(amounts.values()))
        mark, other = ".," if "." in text else ",."
        if decimal in (mark, other):
            self._replies[mark] = decimal
        elif currency:  # money seldom has three decimals
            decimal = other if other == self.style.decimal else None
        else:
            decimal = self._replies.get(mark)
        if decimal is not None:
            return amounts[decimal]
        whole, small = cell_text(amounts[other]), round(amounts[mark])
        choices = {
            f"About {small}: the {_MARKS[mark]} starts the decimals": {"decimal": mark},
            f"{whole}: the {_MARKS[mark]} marks thousands": {"decimal": other},
        }
        raise Unclear(f"Which is {text}?", "Amounts like it will then be read alike.", choices)
