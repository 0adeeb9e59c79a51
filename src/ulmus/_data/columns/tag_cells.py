"""A column of cells that hold tags: which tags there are, and reading and writing a cell."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ulmus._data.columns.tags import Listed, Separated, TagForm, listed_items, tag_form
from ulmus._data.columns.words import fold, usual_spellings

NO_TAG = "none"  # an empty cell is no answer
_NO_TAG_WORDS = frozenset({NO_TAG, "no tag", "no tags", "[]"})
_MARKS = ("\n", ";", "|", ",", "#")


@dataclass(frozen=True)
class TagCells:
    form: TagForm
    names: tuple[str, ...] = ()  # in their usual spellings
    no_tag: str = NO_TAG

    @classmethod
    def plainly(cls, counts: Mapping[str, int], *, exact: bool = False) -> "TagCells | None":
        """Return None unless these cells, none of them blank, plainly hold several tags."""
        return None if tag_form(counts) is None else cls.of(counts, exact=exact)

    @classmethod
    def of(
        cls, counts: Mapping[str, int], known: Collection[str] = (), *, exact: bool = False
    ) -> "TagCells":
        """Read cells that are known to hold tags. ``known`` names are never split or respelled."""
        whole = cls(Separated(), tuple(known))
        form = tag_form(counts) or _likeliest_form([c for c in counts if not whole._name(c)])
        parts, own = Counter[str](), cls(form, whole.names)
        for cell, count in counts.items():
            parts.update(dict.fromkeys(own.split(cell), count))
        # People change their separator halfway, and "a, b" among "a; b" is no third tag.
        own = cls(form, (*known, *parts))
        new = {p: n for p, n in parts.items() if not whole._name(p) and not own._pieces(p)}
        plain = set(map(fold, new))  # a list may end with a period
        new = {p: n for p, n in new.items() if not (p.endswith(".") and fold(p[:-1]) in plain)}
        words = [cell.strip() for cell in counts if means_no_tag(cell)]
        names = sorted({*known, *usual_spellings(new, exact=exact)})
        return cls(form, tuple(names), next(iter(words), NO_TAG))

    def split(self, cell: str) -> list[str]:
        if name := self._name(cell):
            return [name]
        parts = (self.form if listed_items(cell) is None else Listed()).split(cell)
        tags: list[str] = []
        for part in (part for part in parts if self._name(part) or not means_no_tag(part)):
            tags += [name] if (name := self._name(part)) else self._pieces(part) or [part]
        return list(dict.fromkeys(tags))

    def join(self, tags: Sequence[str]) -> str:
        if not tags:
            return "[]" if isinstance(self.form, Listed) else self.no_tag
        cell = self.form.join(tags)
        # A tag's name may hold the separator.
        return cell if self.split(cell) == list(tags) else Listed().join(tags)

    def _name(self, text: str) -> str | None:
        return self._usual.get(text.strip()) or self._usual.get(fold(text).rstrip("."))

    def _pieces(self, part: str) -> list[str]:
        """Return the tags that another separator parts this into, if it does."""
        for mark in _MARKS:
            names = [self._name(piece) for piece in Separated(mark).split(part)]
            if len(names) > 1 and all(names):
                return [name for name in names if name]
        return []

    @cached_property
    def _usual(self) -> dict[str, str]:
        return {fold(name).rstrip("."): name for name in self.names} | {
            name: name for name in self.names
        }


def means_no_tag(text: str) -> bool:
    return fold(text).rstrip(".") in _NO_TAG_WORDS


def _likeliest_form(cells: Collection[str]) -> TagForm:
    if any(listed_items(cell) is not None for cell in cells):
        return Listed.of(cells)
    mark = next((mark for mark in _MARKS if _parts_any(mark, cells)), None)
    if mark is None:
        return Separated()
    return Separated(f"{mark} " if any(f"{mark} " in cell for cell in cells) else mark)


def _parts_any(mark: str, cells: Iterable[str]) -> bool:
    return any(len(Separated(mark).split(cell)) > 1 for cell in cells)
