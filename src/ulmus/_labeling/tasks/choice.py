"""Which task some labels are for, if nobody has said."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ulmus._data.columns.tag_cells import TagCells
from ulmus._data.columns.tag_targets import (
    TagTargets,
    find_tags,
    is_collection,
    tag_values,
    tags_note,
)
from ulmus._data.columns.target_column import MOST_NUMBERED_CLASSES, are_codes
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.tasks.amounts import AMOUNTS, is_number
from ulmus._labeling.tasks.classes import CLASSES
from ulmus._labeling.tasks.tags import TAGS, Tags
from ulmus._labeling.tasks.task import Task

TASKS: dict[str, Task] = {task.name: task for task in (CLASSES, TAGS, AMOUNTS)}

_SEVERAL = 0.1  # of the guesses
_ENOUGH_ANSWERS = 20  # by then ten classes have repeated
_STEPS_TO_FIRST = 5  # n draws from 0 to m all lie above 5m/n once in 150 times


def task_of_y(y: Any, names: Sequence[Label]) -> tuple[Task | None, list[str]]:
    """Return the task if y's form tells it, and a note if that is a guess."""
    if y is None or (targets := find_tags(y, names)) is None:
        return None, []
    cure = " To keep each cell whole, use the task classification."
    return TAGS, [] if targets.cells is None else [tags_note(targets) + cure]


def task_of_guesses(
    guesses: Any, n_rows: int, names: Sequence[Label]
) -> tuple[Task | None, list[str]]:
    """The same, for a table that has guesses and no label. Names with commas are not split."""
    if guesses is None or isinstance(guesses, str):
        return None, []
    if isinstance(guesses, list | tuple) and len(guesses) != n_rows:
        if any(isinstance(own, str) for own in guesses):  # one column, and too short or long
            return None, []
        guesses = dict(enumerate(guesses))
    columns = guesses.values() if isinstance(guesses, Mapping) else [guesses]
    for own in (values for values in map(tag_values, columns) if values.ndim == 1):
        cells = Counter(cell for cell in own.tolist() if isinstance(cell, str) and cell.strip())
        if any(isinstance(cell, tuple) for cell in own):
            return TAGS, []
        if cells.keys() - set(names) and (form := TagCells.plainly(cells)) is not None:
            # A classifier's chatter has commas too, and now and then it names two classes.
            known = TagCells(form.form, tuple(map(str, names)) or form.names)
            tags = {cell: known.split(cell) for cell in cells}
            several = (c for c in cells if len(tags[c]) > 1 and {*tags[c]} <= {*known.names})
            if sum(map(cells.__getitem__, several)) > _SEVERAL * cells.total():
                note = (
                    "The guesses hold several tags in a cell. If not, use the task classification."
                )
                return Tags(TagTargets.named((), cells=TagCells(form.form))), [note]
    return None, []


def task_of_answers(labels: Any) -> Task | None:
    """Return the task if the form of the first answers tells it."""
    is_listed = is_collection(labels) or hasattr(labels, "to_list")
    return TAGS if is_listed and any(map(is_collection, labels)) else None


def task_of(evidence: Evidence) -> Task:
    """Read numbers as a file's are read, but wait for classes that come one by one."""
    used = np.flatnonzero(evidence.sizes)
    if not len(used) or not all(is_number(evidence.values[code]) for code in used):
        return CLASSES
    numbers = evidence.decode(used).astype(np.float64)
    if (numbers % 1).any():
        return AMOUNTS
    order, n = np.argsort(numbers), int(evidence.sizes.sum())
    low, high = numbers.min(), numbers.max()
    is_early = len(evidence.answered) == n < _ENOUGH_ANSWERS
    may_be_numbered = 0 <= low <= 1 + _STEPS_TO_FIRST * high / n and high < MOST_NUMBERED_CLASSES
    if len(used) < 2 or is_early or may_be_numbered:
        return CLASSES
    return CLASSES if are_codes(numbers[order], evidence.sizes[used][order]) else AMOUNTS
