"""Cells that hold several tags: whether a column's do, and how they are written."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ulmus._data.columns.words import fold

# In this order, since a tag's own name may hold the later ones. doccano writes "#".
_SEPARATORS = ("\n", ";", "|", "#", ",")
_LIST_START = re.compile(r'\s*(\[|\{\s*"choices")')


@dataclass(frozen=True)
class Separated:
    """As in ``a; b``."""

    separator: str = "; "  # with the spaces that the column puts round it

    def split(self, cell: str) -> list[str]:
        return _distinct(cell.split(self.separator.strip(" ")))

    def join(self, tags: Sequence[str]) -> str:
        return self.separator.join(tags)


@dataclass(frozen=True)
class Listed:
    """As in ``["a", "b"]``, pandas' ``['a', 'b']`` and Label Studio's ``{"choices": ["a", "b"]}``.

    Any other cell is one tag.
    """

    syntax: Literal["json", "python", "choices"] = "json"
    has_numbers: bool = False  # as in [1, 3]

    def split(self, cell: str) -> list[str]:
        items = listed_items(cell)
        return _distinct([cell] if items is None else map(str, items))

    def join(self, tags: Sequence[str]) -> str:
        items = [int(tag) if self.has_numbers and tag.isdecimal() else tag for tag in tags]
        if self.syntax == "choices":
            return tags[0] if len(tags) == 1 else json.dumps({"choices": items}, ensure_ascii=False)
        return repr(items) if self.syntax == "python" else json.dumps(items, ensure_ascii=False)

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Listed":
        starts = {re.sub(r"\s", "", cell)[:2] for cell in cells}
        if '{"' in starts:
            return cls("choices")
        has_numbers = any(start[0] == "[" and start[1:].isdigit() for start in filter(None, starts))
        return cls("python" if "['" in starts else "json", has_numbers)


TagForm = Separated | Listed


def tag_form(cells: Iterable[str]) -> TagForm | None:
    """How these cells hold several tags, or None unless they plainly do."""
    texts = sorted({cell.strip() for cell in cells} - {""})
    lists = [items for items in map(listed_items, texts) if items is not None]
    several = [items for items in lists if len(items) > 1]
    # A range such as [0, 10] is a class.
    if any(isinstance(items[0], str) for items in several) or (
        several and len(lists) == len(texts) and len(set(map(len, lists))) > 1
    ):
        return Listed.of(texts)
    if all(re.fullmatch(r"-?[\d.]+(,\d+)?", text) for text in texts):
        return None  # amounts with decimal commas
    for mark in _SEPARATORS:
        if _are_tags([list(map(fold, Separated(mark).split(text))) for text in texts], mark):
            written = [found for text in texts for found in re.findall(f" ?[{mark}] ?", text)]
            return Separated(max(sorted(set(written)), key=written.count))
    return None


def listed_items(cell: str) -> list[str | int] | None:
    """The words or whole numbers of a cell that spells a list of them."""
    for parse in (json.loads, ast.literal_eval) if _LIST_START.match(cell) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = parse(cell.strip())
            items = value.get("choices") if isinstance(value, dict) else value
            is_flat = isinstance(items, list) and all(isinstance(v, str | int) for v in items)
            return items if is_flat else None
    return None


def _are_tags(cells: Sequence[list[str]], mark: str) -> bool:
    """A tag leads one cell and follows in another. The parts of a class's name keep their places,
    in "Food, drink" as in "Nurse, senior" and "Sports|Tennis"."""
    places = defaultdict[str, set[bool]](set)
    for parts in cells:
        for k, part in enumerate(parts):
            places[part].add(k == 0)
    free = {part for part, seen in places.items() if len(seen) == 2}
    alone = {parts[0] for parts in cells if len(parts) == 1}
    several = [parts for parts in cells if len(parts) > 1]
    n_mixes = sum(alone.issuperset(parts) for parts in several)
    n_with_free = sum(not free.isdisjoint(parts) for parts in several)
    # Names often have commas, so one word may do so by chance, as in "Other" and "Health, other".
    are_free = len(free) > (mark == ",") and 4 * n_with_free >= len(several)
    return are_free or 2 * n_mixes > len(several)


def _distinct(tags: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, tags))))
