"""A step in words that follow "Saved", "Undo" and "Undid"."""

from collections.abc import Callable

from ulmus._apps.page.cards import Cards
from ulmus._apps.page.labels import worded
from ulmus._data.columns.cells import cell_text
from ulmus._labeling.evidence import Step


def _answer(step: Step, rows: str) -> str:
    label, *others = {worded(entry.value) for entry in step.entries}
    if step.entries[0].chosen == "conflict":
        rows = f"the settling of {rows}"
    return f"the answer to {rows}" if others or not label else f"{rows} as {label}"


def _rename(step: Step, _: str) -> str:
    entry = step.entries[0]
    old, new = map(cell_text, entry.value)
    is_merge = entry.details.get("merge")
    return f"the merge of {old} into {new}" if is_merge else f"the renaming of {old} to {new}"


def _class(step: Step, _: str) -> str:
    (entry,) = step.entries
    what = "the description of" if "description" in entry.details else "the class"
    return f"{what} {cell_text(entry.value)}"


_WORDS: dict[str, Callable[[Step, str], str]] = {
    "answer": _answer,
    "skip": lambda _, rows: f"the skip of {rows}",
    "rename": _rename,
    "remove": lambda step, _: f"the removal of {cell_text(step.entries[0].value)}",
    "class": _class,
}


def in_words(step: Step, cards: Cards) -> str:
    rows = step.rows
    named = f"row {cards.row_numbers[rows[0]]:,}" if len(rows) == 1 else f"{len(rows):,} rows"
    return _WORDS[step.what](step, named)
