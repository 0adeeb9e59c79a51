"""Which task a sitting has: the one that was named, stored, or shown by the first labels."""

from typing import Any

import numpy as np

from ulmus._checks import check_choice
from ulmus._data.columns.values import as_values, find_blanks
from ulmus._labeling.evidence import Evidence, Label, Store
from ulmus._labeling.tasks import (
    CLASSES,
    TAGS,
    TASKS,
    Task,
    task_of,
    task_of_answers,
    task_of_guesses,
    task_of_y,
)


class TaskChoice:
    """Until the task is ``fixed``, it is read anew from the labels so far."""

    def __init__(self, task: str | Task, names: list[Label]) -> None:
        if not isinstance(task, Task):
            check_choice("task", task, ("auto", *TASKS))
        self.fixed = task if isinstance(task, Task) else TASKS.get(task)
        if names and self.fixed is not None and not self.fixed.has_classes:
            raise ValueError("amounts have no classes. Give either classes or the task regression.")
        self.notes: list[str] = []
        self._names, self._is_open = names, task == "auto"
        self._read: tuple[int, Task] = (-1, CLASSES)  # with its revision

    def read_from(self, evidence: Evidence) -> Task:
        if self._read[0] != evidence.revision:
            self._read = evidence.revision, task_of(evidence)
        return self._read[1]

    def read_given(
        self, y: Any, guesses: Any, n_rows: int, store: Store, *, is_search: bool
    ) -> Evidence:
        """Return the table's own labels, and fix the task where they show it."""
        if self.fixed is None and not is_search:
            if store.setting("task") == TAGS.name:
                self.fixed = TAGS
            elif not store.has_answers():
                self.fixed, self.notes = task_of_y(y, self._names)
                if self.fixed is None and (y is None or find_blanks(as_values(y)).all()):
                    self.fixed, self.notes = task_of_guesses(guesses, n_rows, self._names)
        if self.fixed is None and (self._names or is_search):
            self.fixed = CLASSES
        task, given = (self.fixed or CLASSES).given(y, n_rows, self._names)
        self.fixed = self.fixed and task
        return given

    def shown_by(self, labels: Any, evidence: Evidence) -> Task | None:
        """Return the task that these answers show, if they are the first labels of all."""
        is_first = self._is_open and not (evidence.told or len(evidence.rows))
        return task_of_answers(labels) if is_first and self.fixed in (None, CLASSES) else None

    def settle(self, store: Store, evidence: Evidence) -> None:
        """Take the store's task, or else give it this one."""
        named, self.fixed = self.fixed, self.fixed or TASKS.get(store.setting("task"))
        if self.fixed is not None:
            for code in np.flatnonzero(evidence.sizes):
                self.fixed.check(evidence.values[code])
        if named and (stored := store.settle("task", named.name, store.has_answers)) != named.name:
            raise ValueError(
                f"{store.name} holds answers for {stored}, not {named.name}. "
                "Use that task, or move the file away to start anew."
            )
