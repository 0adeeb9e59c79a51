"""A file's column to predict: classes, tags or numbers, and which rows have none."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from ulmus._data.columns.advice import Advice
from ulmus._data.columns.cells import as_text
from ulmus._data.columns.column_type import ColumnType
from ulmus._data.columns.labels import MOST_CLASSES
from ulmus._data.columns.table import CellRows, quantities_of
from ulmus._data.columns.tag_cells import TagCells, means_no_tag
from ulmus._data.columns.tag_columns import TagsInCells, TagsInColumns
from ulmus._data.columns.tag_targets import tags_note
from ulmus._data.columns.tags import TagForm, tag_form
from ulmus._data.columns.typer import Typer
from ulmus._data.columns.words import GAPS, SURE_GAPS, fold, respell, usual_spellings
from ulmus._phrases import listed, quoted
from ulmus._types import Bools, Floats, Values

_CURE = "Correct it, or use --unlabeled {cell} or --task classification."
_FEW_CLASSES = 10
_MOST_SINGLES = 50  # classes with one row, beyond which the column hardly holds classes
MOST_NUMBERED_CLASSES = 200


@dataclass(frozen=True)
class Target:
    """``column.missing`` holds all that means "unlabeled", and for classes ``spellings`` them."""

    column: ColumnType
    n_labeled: int | None  # None where there were too many different numbers to count
    class_sizes: dict[str, int]
    tags: TagsInCells | None = field(default=None, kw_only=True)

    @property
    def positions(self) -> tuple[int, ...]:
        tags = self.tags
        return tags.positions if isinstance(tags, TagsInColumns) else (self.column.position,)

    @property
    def task(self) -> str:
        return "regression" if self.is_numeric else "tags" if self.tags else "classification"

    @property
    def is_numeric(self) -> bool:
        return self.column.kind == "number"

    def values(self, rows: CellRows) -> Values:
        """Numbers with NaN, or else text or tuples of tags with None, where a row is unlabeled."""
        if self.tags is not None:
            return self.tags.read(rows, self.column)
        if self.is_numeric:
            return quantities_of(self.column, rows, _CURE).astype(np.float64)
        cells = as_text(rows.column(self.column.position))
        return respell(cells, self.column.spellings, frozenset(self.column.missing))


def is_labeled(values: Values) -> Bools:
    return np.not_equal(values, np.array(None)) if values.dtype == object else ~np.isnan(values)


def class_values(labels: list[str]) -> pa.Array | None:
    """Classes as the booleans or integers that they spell, if all do: 007 spells none."""
    if set(labels) <= {"true", "false"}:
        return pa.array([label == "true" for label in labels], pa.bool_())
    if all(re.fullmatch(r"0|-?[1-9]\d{0,14}", label) for label in labels):
        return pa.array(map(int, labels))
    return None


def learn_target(
    typer: Typer,
    position: int,
    counts: Counter[str] | None,
    n_rows: int,
    *,
    filling: bool,
    task: str | None = None,
    unlabeled: tuple[str, ...] = (),
    names: Sequence[str] = (),
    form: TagForm | None = None,
) -> Target:
    """``counts`` tallies all cells, unless too many differ. ``filling`` says to expect blanks.

    Tags may have ``names`` that are known beforehand, and a ``form`` that the cells do not show.
    """
    name, own = typer.names[position], frozenset(map(fold, unlabeled + typer.missing))
    if counts is not None:
        counts = Counter({text: n for text, n in counts.items() if fold(text) not in own})
    texts = [text for text in counts or () if fold(text) not in SURE_GAPS]
    is_listed = position in typer.levels or {*map(fold, names)}.issuperset(map(fold, texts))
    if is_guessed := task is None and not is_listed and tag_form(texts) is not None:
        task = "tags"
    if task is None and (counts is None or any(fold(text) not in GAPS for text in counts)):
        task = _guess_task(typer, position, counts)
    if task == "regression":
        n_labeled = counts and sum(n for text, n in counts.items() if fold(text) not in GAPS)
        number = replace(typer.declare(position, "number"), missing=tuple(sorted(own)))
        typer.finish()
        return Target(number, None if counts is None else n_labeled or 0, {})
    if counts is None or (task != "tags" and len(set(map(fold, counts))) > MOST_CLASSES):
        raise ValueError(
            f"column {quoted(name)} has over {MOST_CLASSES:,} different values, the limit on "
            "classes. Check --target, or merge the rare classes."
        )
    is_declared, gaps = position in typer.levels, own | SURE_GAPS
    sizes = usual_spellings(counts, exact=typer.exact_case or is_declared)
    doubtful = [text for text in sizes if fold(text) in GAPS - gaps]
    doubtful = [text for text in doubtful if not (task == "tags" and means_no_tag(text))]
    if doubtful and not (unlabeled or is_declared):
        # Beside blanks, "NA" is a class. R writes it for every blank, and then it is on most rows.
        marks = [text for text in doubtful if 2 * sizes[text] > n_rows] or doubtful
        if filling and 2 * sum(sizes[text] for text in marks) > n_rows:
            typer.advice.tell("gap label", f"{listed(marks)} in {quoted(name)} means unlabeled.")
            gaps |= frozenset(map(fold, marks))
        if words := [text for text in doubtful if fold(text) not in gaps]:
            fact = f"{listed(words)} in {quoted(name)} is read as a class."
            typer.advice.tell("class label", fact, label=quoted(words[0]))
    if task == "tags":
        cells = {text: count for text, count in counts.items() if fold(text) not in gaps}
        read = TagCells.of(cells, names, exact=typer.exact_case)
        tags = TagsInCells.of(replace(read, form=form or read.form))
        if is_guessed:
            typer.advice.tell("tags", tags_note(tags.targets, quoted(name)))
        _tell_of_odd_labels(typer.advice, name, tag_sizes := tags.sizes(cells), set())
        column = ColumnType(name, position, "category", missing=tuple(sorted(gaps)))
        return Target(column, sum(cells.values()), tag_sizes, tags=tags)
    classes = {text: count for text, count in sizes.items() if fold(text) not in gaps}
    _tell_of_odd_labels(
        typer.advice, name, classes, {t.strip() for t in counts if fold(t) not in gaps}
    )
    column = ColumnType(
        name, position, "category", spellings=tuple(classes), missing=tuple(sorted(gaps))
    )
    return Target(column, sum(classes.values()), classes)


def _tell_of_odd_labels(
    advice: Advice, name: str, classes: dict[str, int], spelled: set[str]
) -> None:
    if variants := spelled - set(classes):
        usual = next(text for text in classes if fold(text) == fold(min(variants)))
        advice.tell(
            "case", f"labels such as {quoted(min(variants))} and {quoted(usual)} are one class."
        )
    n_single = sum(size == 1 for size in classes.values())
    if n_single > max(_MOST_SINGLES, len(classes) / 2):
        fact = f"{n_single:,} of the {len(classes):,} classes in {quoted(name)} have one row only."
        advice.tell("single labels", fact)
    for rare, common in _likely_typos(classes) if n_single <= _MOST_SINGLES else []:
        fact = f"the label {quoted(rare)} is used once, as a class of its own."
        advice.tell("other", f"{fact} Is it {quoted(common)}?")


def _likely_typos(classes: dict[str, int]) -> list[tuple[str, str]]:
    common = [text for text, count in classes.items() if count > 1][:100]
    rare = [text for text, n in classes.items() if n == 1 and not re.search(r"\d", text)][:100]
    close = ((text, difflib.get_close_matches(text, common, 1, 0.8)) for text in rare)
    return [(text, matches[0]) for text, matches in close if matches][:3]


def _guess_task(typer: Typer, position: int, counts: Counter[str] | None) -> str:
    column, name = typer.guess(position, quiet=True), quoted(typer.names[position])
    tell = typer.advice.tell
    if column is None or column.kind != "number":
        return "classification"
    if counts is not None:
        values = column.parse(pa.array(list(counts), pa.string()))
        is_number = ~np.isnan(values)
        distinct, places = np.unique(values[is_number], return_inverse=True)
        sizes = np.bincount(places, np.array(list(counts.values()))[is_number])
        is_padded = any(re.fullmatch(r"\s*0\d+\s*", text) for text in counts)
        if len(distinct) < 2:
            return "classification"  # too little for either task
        if are_codes(distinct, sizes) or (is_padded and sizes.mean() >= 2):
            tell("classes", f"{name} holds {len(distinct)} different numbers, read as classes.")
            words = [text for text, fits in zip(counts, is_number, strict=True) if not fits]
            if words := [word for word in words if fold(word) not in GAPS]:
                tell("other", f"{name} also holds {listed(words)}. Each is a class of its own.")
            return "classification"
    tell("amounts", f"{name} is read as amounts.")
    return "regression"


def are_codes(distinct: Floats, sizes: Values) -> bool:
    """Whether numbers name classes: digits, few and repeated, or counting evenly from 0 or 1."""
    are_whole = bool((distinct % 1 == 0).all())
    if len(distinct) == 2:
        return are_whole or sizes.sum() > 2
    if not are_whole or len(distinct) > MOST_NUMBERED_CLASSES:
        return False
    # With few labels, none need repeat. A scale may run from -1 to 1.
    are_digits = np.abs(distinct).max() <= 9 and np.ptp(distinct) <= 9
    if are_digits or (len(distinct) <= _FEW_CLASSES and sizes.mean() >= 2):
        return True
    is_run = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    # Counts also run up from 0, but they thin out toward the top.
    return bool(is_run and sizes.max() <= 10 * sizes.min())
