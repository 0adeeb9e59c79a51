"""What the page can change. Each action is on disk when it returns, and says what it did."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from ulmus._apps.page.screen import Screen
from ulmus._data.columns.cells import cell_text
from ulmus._phrases import quoted

Details: TypeAlias = Mapping[str, Any]
Said: TypeAlias = tuple[str, str]

_MOST_CHARACTERS = 200


def perform(screen: Screen, details: Details) -> None:
    if (action := _ACTIONS.get(str(details.get("action")))) is None:
        raise ValueError("the page asked for something unknown. Reload it.")
    if (said := action(screen, details)) is not None:
        screen.last = screen.sitting.evidence.revision, said


def _answer(screen: Screen, details: Details) -> Said:
    said = _label(screen, {"rows": [details.get("row")], "label": details.get("label")})
    screen.checks_left = max(screen.checks_left - 1, 0)
    return said


def _label(screen: Screen, details: Details) -> Said:
    if not isinstance(given := details.get("rows"), list) or not given:
        raise ValueError("no row is selected.")
    rows = [screen.position(row) for row in given]
    read = _class if screen.sitting.task.has_classes else _amount
    label = read(screen, details.get("label"))
    screen.sitting.tell(rows, [label] * len(rows), "review" if len(rows) > 1 else "own")
    return "Saved", f"{_named(screen, rows)} as {cell_text(label)}"


def _skip(screen: Screen, details: Details) -> Said:
    rows = [screen.position(details.get("row"))]
    screen.sitting.skip(rows)
    screen.checks_left = max(screen.checks_left - 1, 0)
    return "Skipped", _named(screen, rows)


def _rename(screen: Screen, details: Details) -> Said:
    old, new = (_class(screen, details.get(end)) for end in ("old", "new"))
    is_merge = new in screen.classes().values()
    screen.sitting.rename(old, new)
    verb, link = ("Merged", "into") if is_merge else ("Renamed", "to")
    return verb, f"{cell_text(old)} {link} {cell_text(new)}"


def _undo(screen: Screen, _: Details) -> Said:
    if (undone := screen.sitting.undo()) is None:
        return "Nothing", "is left to undo"
    if not undone.rows:
        return "Undid", "the change to the classes"
    screen.checks_left += screen.checks_left > 0
    what = "skipping" if undone.what == "skip" else "the answer to"
    return "Undid", f"{what} {_named(screen, undone.rows)}"


def _checks(screen: Screen, details: Details) -> None:
    if type(count := details.get("count")) is not int or count < 0:
        raise ValueError("give the number of checks.")
    screen.checks_left = count


_ACTIONS: dict[str, Callable[[Screen, Details], Said | None]] = {
    "answer": _answer,
    "label": _label,
    "skip": _skip,
    "rename": _rename,
    "undo": _undo,
    "checks": _checks,
}


def _named(screen: Screen, rows: list[int]) -> str:
    if len(rows) > 1:
        return f"{len(rows):,} rows"
    return f"row {screen.cards.row_numbers[rows[0]]:,}"


def _class(screen: Screen, typed: Any) -> Any:
    """The class of this name, or else the name of a new one."""
    if not isinstance(typed, str) or not typed.strip():
        raise ValueError("a class needs a name.")
    known = screen.classes()
    if typed in known:
        return known[typed]
    name = " ".join(typed.split())
    if len(name) > _MOST_CHARACTERS:
        raise ValueError(f"a class's name may have at most {_MOST_CHARACTERS} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ValueError("that name has a character that cannot be written. Type it again.")
    return known.get(name, name)


def _amount(screen: Screen, typed: Any) -> float:
    """Read with the table's decimal mark, or else with the other one."""
    own, cell = screen.style, pa.array([str(typed).strip()])
    for style in (own, replace(own, decimal="." if own.decimal == "," else ",")):
        if np.isfinite(amount := style.read(cell)[0]):
            return float(amount)
    raise ValueError(f"{quoted(typed)} is not a number. Type one, or skip the row.")
