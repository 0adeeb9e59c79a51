"""The column to predict: classes or numbers, and which rows have none."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ulmus._columns.labels import MOST_CLASSES
from ulmus._tables.column import Column
from ulmus._tables.grid import as_text
from ulmus._tables.guessing import Guesser
from ulmus._tables.options import Note, listed, quoted
from ulmus._tables.table import FileTable, Rows
from ulmus._tables.words import GAPS, SURE_GAPS, fold, respell, usual_spellings
from ulmus._types import Bools, Values

_FEW_CLASSES = 10


@dataclass(frozen=True)
class Target:
    """``column.missing`` holds all that means "unlabeled", and for classes ``spellings`` them."""

    column: Column
    n_labeled: int | None  # None where there were too many different numbers to count
    class_sizes: dict[str, int]

    @property
    def is_numeric(self) -> bool:
        return self.column.kind == "number"

    def values(self, rows: Rows) -> Values:
        """Numbers with NaN, or text with None, where a row is unlabeled."""
        if self.is_numeric:
            return self.column.quantities(rows).astype(np.float64)
        cells = as_text(rows.column(self.column.position))
        coded = respell(cells, self.column.spellings, frozenset(self.column.missing))
        coded = coded.dictionary_encode()
        # Rows share their class's one string, so millions of them stay small.
        classes = np.array([*coded.dictionary.to_pylist(), None], dtype=object)
        return classes[coded.indices.fill_null(-1).to_numpy()]


def is_labeled(values: Values) -> Bools:
    return np.not_equal(values, np.array(None)) if values.dtype == object else ~np.isnan(values)


def learn_target(
    table: FileTable,
    guesser: Guesser,
    position: int,
    note: Note,
    *,
    task: str | None,
    unlabeled: tuple[str, ...],
    filling: bool,
) -> Target:
    """Read the tallied column as a target. ``filling`` says that blanks are expected."""
    name = table.grid.names[position]
    own = frozenset(map(fold, unlabeled + table.options.missing))
    counts = table.counts
    if counts is not None:
        counts = Counter({text: n for text, n in counts.items() if fold(text) not in own})
    number = Column(name, position, "number", missing=tuple(own))
    number = replace(number, cure="Correct it, or use --unlabeled {} or --task classification.")
    if task is None and (counts is None or any(fold(text) not in GAPS for text in counts)):
        task = _guess_task(table, guesser, position, counts, note)
    if task == "regression":
        n_labeled = counts and sum(n for text, n in counts.items() if fold(text) not in GAPS)
        number = guesser.as_kind(number)
        guesser.finish()
        return Target(number, None if counts is None else n_labeled or 0, {})
    if counts is None or len({fold(text) for text in counts}) > MOST_CLASSES:
        raise ValueError(
            f"column {quoted(name)} has over {MOST_CLASSES:,} different values, the limit on "
            "classes. Check --target, or merge the rare classes."
        )
    gaps = own | SURE_GAPS
    sizes = Counter[str]()
    for text, count in counts.items():
        if fold(text) not in gaps:
            sizes[fold(text)] += count
    usual = usual_spellings(counts)
    doubtful = [key for key in sizes if key in GAPS]
    words = listed([usual[key] for key in doubtful])
    n_doubtful = sum(sizes[key] for key in doubtful)
    if doubtful and filling and not unlabeled and 2 * n_doubtful > table.n_rows:
        note(f'{words} in {quoted(name)} means unlabeled. If it is a class, use --unlabeled "".')
        gaps |= frozenset(doubtful)
    elif doubtful and not unlabeled:
        note(
            f"{words} in {quoted(name)} is read as a class. "
            f"If it means unlabeled, use --unlabeled {quoted(usual[doubtful[0]])}."
        )
    classes = {usual[key]: count for key, count in sizes.items() if key not in gaps}
    variants = {text.strip() for text in counts if fold(text) not in gaps} - set(classes)
    if variants:
        example = min(variants)
        note(f"labels such as {quoted(example)} and {quoted(usual[fold(example)])} are one class.")
    column = Column(name, position, "category", spellings=tuple(classes), missing=tuple(gaps))
    return Target(column, sum(classes.values()), classes)


def _guess_task(
    table: FileTable, guesser: Guesser, position: int, counts: Counter[str] | None, note: Note
) -> str:
    column = guesser.guess(position, quiet=True)
    name = quoted(table.grid.names[position])
    if column is None or column.kind != "number":
        return "classification"
    if counts is not None:
        values = column.parse(pa.array(list(counts), pa.string()))
        sizes = np.array(list(counts.values()))[~np.isnan(values)]
        values = values[~np.isnan(values)]
        is_padded = any(re.fullmatch(r"\s*0\d+\s*", text) for text in counts)
        if _are_codes(values, int(sizes.sum())) or (is_padded and 2 * len(values) <= sizes.sum()):
            note(
                f"{name} holds {len(set(values))} different numbers, read as classes. "
                "If they are amounts, use --task regression."
            )
            return "classification"
    note(f"{name} is read as amounts. If its numbers name classes, use --task classification.")
    return "regression"


def _are_codes(values: np.ndarray, n_labeled: int) -> bool:
    """Whether numbers name classes: few and repeated, or counting up from 0 or 1."""
    distinct = np.unique(values)
    if len(distinct) <= 2:
        return n_labeled > 2 or bool((distinct % 1 == 0).all())
    if (distinct % 1 != 0).any():
        return False
    if len(distinct) <= _FEW_CLASSES and n_labeled >= 2 * len(distinct):
        return True
    is_run = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    return bool(is_run and len(distinct) <= 100)
