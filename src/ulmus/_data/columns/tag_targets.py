"""Tags as a caller gives them: 0/1 columns, lists, or cells such as "price; staff"."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import narwhals as nw
import numpy as np

from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.tag_cells import TagCells
from ulmus._data.columns.targets import MultilabelTargets
from ulmus._data.columns.values import as_numbers, as_values, find_blanks
from ulmus._data.columns.words import SURE_GAPS, fold
from ulmus._phrases import counted, listed, quoted
from ulmus._types import Bools, Floats, Values

MOST_TAGS = 1000
_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
_FLAGS = np.array([0, 1])


@dataclass(frozen=True)
class PartlyTagged:
    """A row of a file that leaves some of its 0/1 columns blank."""

    tags: tuple[str, ...]
    unknown: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class TagTargets(MultilabelTargets):
    """Predictions take the form that the labels had: ``cells``, lists, or else 0/1 columns."""

    names: tuple[Any, ...] = ()
    cells: TagCells | None = None
    are_lists: bool = False

    @classmethod
    def named(cls, names: Iterable[Any], **form: Any) -> "TagTargets":
        if len(names := tuple(names)) > MOST_TAGS:
            raise ValueError(
                f"there are {len(names):,} different tags, and the limit is {MOST_TAGS:,}. Check "
                "the target, or merge the rare tags."
            )
        return cls(len(names), form.pop("indicators", _FLAGS), names, **form)

    @property
    def are_columns(self) -> bool:
        return self.cells is None and not self.are_lists

    def renamed(self, names: Iterable[Any]) -> "TagTargets":
        """Return the same form for other tags."""
        names = tuple(names if self.cells is None else map(cell_text, names))
        cells = self.cells and replace(self.cells, names=names)
        return self.named(names, indicators=self.indicators, cells=cells, are_lists=self.are_lists)

    def is_labeled(self, y: Any) -> Bools:
        values = tag_values(y)
        if values.ndim == 2 or self.n_outputs:
            return np.asarray(~np.isnan(self.matrix(values)).all(axis=1))
        return ~find_blanks(values)

    def matrix(self, y: Any) -> Floats:
        """Return (rows, tags) of 0 and 1, with NaN where that is unknown."""
        values = tag_values(y)
        if values.ndim == 2 and (self.are_columns or values.shape[1] > 1):
            return _flags(values, self.n_outputs)
        values = np.where(find_blanks(values), np.array(None), values).ravel()
        column_of = {name: k for k, name in enumerate(self.names)}
        place_of = {own: j for j, own in enumerate(dict.fromkeys(values.tolist()))}
        distinct = np.zeros((len(place_of), self.n_outputs), np.float32)
        for own, j in place_of.items():
            tags = self.tags_in(own)
            unknown = self.names if tags is None else getattr(own, "unknown", ())
            for mark, marked in ((1, tags or ()), (np.nan, unknown)):
                distinct[j, [column_of[tag] for tag in marked if tag in column_of]] = mark
        return distinct[[place_of[own] for own in values.tolist()]]

    def tags_in(self, value: Any) -> Sequence[Any] | None:
        if isinstance(value, PartlyTagged):
            return value.tags
        if isinstance(value, str) and self.cells is not None:
            return None if fold(value) in SURE_GAPS else self.cells.split(value)
        return value if value is None or isinstance(value, tuple) else [value]

    def encode(self, y: Values) -> Floats:
        """What is unknown gets 0."""
        return np.nan_to_num(2 * self.matrix(y) - 1)

    def decode(self, outputs: Values) -> Values:
        if self.are_columns:
            return super().decode(outputs)
        sets, places = tag_sets(outputs > 0, self.names)
        if self.cells is None:
            return np.fromiter((list(sets[j]) for j in places), object, len(places))
        return np.fromiter(map(self.cells.join, sets), object, len(sets))[places]


def tag_sets(has: Bools, names: Sequence[Any]) -> tuple[list[tuple[Any, ...]], Values]:
    """Return the distinct rows of a (rows, tags) matrix as tuples, and each row's place."""
    packed = np.packbits(np.pad(has, ((0, 0), (0, 1))), axis=1)
    keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return [tuple(compress(names, has[row])) for row in first], places.ravel()


def find_tags(y: Any, names: Sequence[Any] = (), *, are_sure: bool = False) -> TagTargets | None:
    """Return None if y has one class a row, unless it is sure to hold tags.

    ``names`` are tags known beforehand. They name a matrix's columns, if nothing else does.
    """
    values = tag_values(y)
    if values.ndim == 2 and (values.shape[1] > 1 or (are_sure and values.dtype.kind in "biuf")):
        return _of_columns(y, values, names)
    if values.dtype.kind not in "OU" and not are_sure:
        return None
    try:
        counts = Counter(values.ravel().tolist())
    except TypeError:  # whoever reads classes will say what is wrong
        return None
    blanks = find_blanks(np.fromiter(counts, object, len(counts)))
    counts = Counter(dict(compress(counts.items(), ~blanks)))
    if counts and all(isinstance(own, str) for own in counts):
        texts = {text: n for text, n in counts.items() if fold(text) not in SURE_GAPS}
        if are_sure or (not set(names).issuperset(texts) and TagCells.plainly(texts)):
            cells = TagCells.of(texts, list(map(str, names)))
            return TagTargets.named(cells.names, cells=cells)
    if not (are_sure or any(isinstance(own, tuple) for own in counts)):
        return None
    tags = {tag for own in counts for tag in (own if isinstance(own, tuple) else [own])}
    order = sorted(tags.union(names), key=lambda tag: (isinstance(tag, str), tag))
    return TagTargets.named(order, are_lists=True)


def tags_note(targets: TagTargets, whose: str = "y") -> str:
    count = counted(targets.n_outputs, "tag")
    return f"{whose} holds several tags in a cell, and is read as {count}: {listed(targets.names)}."


def is_collection(value: Any) -> bool:
    return isinstance(value, _COLLECTIONS) and getattr(value, "ndim", 1) > 0


def tag_values(y: Any) -> Values:
    """Like ``as_values``, but a row may be a list, which becomes a tuple."""
    is_listed = isinstance(y, list | tuple) and any(map(is_collection, y)) and not _is_matrix(y)
    values = np.fromiter(y, object, len(y)) if is_listed else as_values(y)
    if values.ndim == 2 or values.dtype != object:
        return values
    if not any(issubclass(own, _COLLECTIONS) for own in set(map(type, values))):
        return values
    return np.fromiter((_plain(v) if is_collection(v) else v for v in values), object, len(values))


def _plain(tags: Any) -> tuple[Any, ...]:
    own = np.fromiter((tag.item() if isinstance(tag, np.generic) else tag for tag in tags), object)
    if any(map(is_collection, own)):
        raise ValueError(f"{quoted(tags)} holds a list within a list. Give each row one of tags.")
    return tuple(tag.strip() if isinstance(tag, str) else tag for tag in own[~find_blanks(own)])


def _is_matrix(rows: Sequence[Any]) -> bool:
    if not all(is_collection(row) and len(row) == len(rows[0]) > 0 for row in rows):
        return False
    cells = np.fromiter((cell for row in rows for cell in row), object)
    return len(rows[0]) == 1 or all(cell in (0, 1, -1) for cell in cells[~find_blanks(cells)])


def _of_columns(y: Any, values: Values, names: Sequence[Any]) -> TagTargets:
    frame = nw.from_native(y, eager_only=True, pass_through=True)
    own = list(frame.columns) if isinstance(frame, nw.DataFrame) else []
    width = values.shape[1]
    if names and (len(names) != width or (own and set(names) != set(own))):
        raise ValueError(
            f"classes must name the {width} columns of y, one for each tag, and has "
            f"{listed(names)}. For a new tag, add a blank column."
        )
    _flags(values, width)
    flags = _FLAGS.astype(values.dtype) if values.dtype.kind in "biuf" else _FLAGS
    return TagTargets.named(own or names or range(width), indicators=flags)


def _flags(values: Values, width: int) -> Floats:
    if values.shape[1] != width:
        raise ValueError(f"y has {values.shape[1]} columns, and the model has {width} tags.")
    try:
        Y = as_numbers(values).astype(np.float32)
    except ValueError:
        Y = np.full((1, 1), np.inf)
    Y[(Y == -1).all(axis=1) & (Y == 0).any()] = np.nan  # scikit-learn's mark for no label
    if not np.isin(Y[~np.isnan(Y)], _FLAGS).all():
        raise ValueError(
            "a y of several columns must hold only 0, 1 and blanks, one column for each tag. "
            "For several multiclass outputs, fit one model for each."
        )
    return Y
