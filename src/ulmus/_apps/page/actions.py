"""What the page can change. Each action is on disk when it returns, and says what it did."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from ulmus._apps.page.sitting import Sitting
from ulmus._data.columns.cells import cell_text
from ulmus._phrases import quoted

Details: TypeAlias = Mapping[str, Any]
Said: TypeAlias = tuple[str, str]

_MOST_CHARACTERS = 200


def perform(sitting: Sitting, details: Details) -> None:
    if (action := _ACTIONS.get(str(details.get("action")))) is None:
        raise ValueError("the page asked for something unknown. Reload it.")
    if (said := action(sitting, details)) is not None:
        sitting.last = sitting.session.revision, said


def _answer(sitting: Sitting, details: Details) -> Said:
    said = _label(sitting, {"rows": [details.get("row")], "label": details.get("label")})
    sitting.checks_left = max(sitting.checks_left - 1, 0)
    return said


def _label(sitting: Sitting, details: Details) -> Said:
    if not isinstance(given := details.get("rows"), list) or not given:
        raise ValueError("no row is selected.")
    rows = [sitting.position(row) for row in given]
    read = _amount if sitting.session.is_amounts else _class
    label = read(sitting, details.get("label"))
    sitting.session.tell(rows, [label] * len(rows))
    return "Saved", f"{_named(sitting, rows)} as {cell_text(label)}"


def _skip(sitting: Sitting, details: Details) -> Said:
    rows = [sitting.position(details.get("row"))]
    sitting.session.skip(rows)
    sitting.checks_left = max(sitting.checks_left - 1, 0)
    return "Skipped", _named(sitting, rows)


def _rename(sitting: Sitting, details: Details) -> Said:
    old, new = (_class(sitting, details.get(end)) for end in ("old", "new"))
    is_merge = any(size.label == new for size in sitting.session.classes())
    sitting.session.rename(old, new)
    verb, link = ("Merged", "into") if is_merge else ("Renamed", "to")
    return verb, f"{cell_text(old)} {link} {cell_text(new)}"


def _undo(sitting: Sitting, _: Details) -> Said:
    if (undone := sitting.session.undo()) is None:
        return "Nothing", "is left to undo"
    if not undone.rows:
        return "Undid", "the change to the classes"
    sitting.checks_left += sitting.checks_left > 0
    what = "skipping" if undone.what == "skip" else "the answer to"
    return "Undid", f"{what} {_named(sitting, undone.rows)}"


def _checks(sitting: Sitting, details: Details) -> None:
    if type(count := details.get("count")) is not int or count < 0:
        raise ValueError("give the number of checks.")
    sitting.checks_left = count


_ACTIONS: dict[str, Callable[[Sitting, Details], Said | None]] = {
    "answer": _answer,
    "label": _label,
    "skip": _skip,
    "rename": _rename,
    "undo": _undo,
    "checks": _checks,
}


def _named(sitting: Sitting, rows: list[int]) -> str:
    if len(rows) > 1:
        return f"{len(rows):,} rows"
    return f"row {sitting.cards.row_numbers[rows[0]]:,}"


def _class(sitting: Sitting, typed: Any) -> Any:
    """The class of this name, or else the name of a new one."""
    if not isinstance(typed, str) or not typed.strip():
        raise ValueError("a class needs a name.")
    known = {cell_text(size.label): size.label for size in sitting.session.classes()}
    if typed in known:
        return known[typed]
    name = " ".join(typed.split())
    if len(name) > _MOST_CHARACTERS:
        raise ValueError(f"a class's name may have at most {_MOST_CHARACTERS} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ValueError("that name has a character that cannot be written. Type it again.")
    return known.get(name, name)


def _amount(sitting: Sitting, typed: Any) -> float:
    """Read with the table's decimal mark, or else with the other one."""
    own, cell = sitting.style, pa.array([str(typed).strip()])
    for style in (own, replace(own, decimal="." if own.decimal == "," else ",")):
        if np.isfinite(amount := style.read(cell)[0]):
            return float(amount)
    raise ValueError(f"{quoted(typed)} is not a number. Type one, or skip the row.")
