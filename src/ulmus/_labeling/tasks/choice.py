"""Which task some labels are for, if nobody has said."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ulmus._data.columns.tag_targets import find_tags, is_collection, tags_note
from ulmus._data.columns.target_column import MOST_NUMBERED_CLASSES, are_codes
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.tasks.amounts import AMOUNTS, is_number
from ulmus._labeling.tasks.classes import CLASSES
from ulmus._labeling.tasks.tags import TAGS
from ulmus._labeling.tasks.task import Task

TASKS: dict[str, Task] = {task.name: task for task in (CLASSES, TAGS, AMOUNTS)}

_ENOUGH_ANSWERS = 20  # by then ten classes have repeated
_STEPS_TO_FIRST = 5  # n draws from 0 to m all lie above 5m/n once in 150 times


def task_of_y(y: Any, names: Sequence[Label]) -> tuple[Task | None, list[str]]:
    """Return the task if y's form tells it, and a note if that is a guess."""
    if y is None or (targets := find_tags(y, names)) is None:
        return None, []
    cure = " To keep each cell whole, use the task classification."
    return TAGS, [] if targets.cells is None else [tags_note(targets) + cure]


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
