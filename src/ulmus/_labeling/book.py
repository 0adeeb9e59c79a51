"""The half of a session that fits nothing: taking answers, and giving them back."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ulmus._checks import check_choice
from ulmus._data.columns import Table
from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.values import as_values, find_blanks
from ulmus._data.columns.written_targets import read_targets
from ulmus._data.sources.source import check_lengths
from ulmus._labeling.answers import Answers, Line, Undone
from ulmus._labeling.checks import next_checks
from ulmus._labeling.labels import Label, Labels, as_label, identity, spelling
from ulmus._labeling.store import Store
from ulmus._phrases import quoted
from ulmus._types import Ints, Values

_TASKS = ("auto", "classification", "regression")


class Question(NamedTuple):
    row: int
    is_check: bool


class Snapshot(NamedTuple):
    """The labels of one moment, for work that takes a while."""

    labels: Labels
    is_amounts: bool
    order: Ints  # of the checks
    revision: int


class Book:
    """A table's labels, given and answered. Any thread may call any method."""

    def __init__(
        self,
        table: Table,
        y: Any = None,
        *,
        classes: Iterable[Any] | None = None,
        store: Store | str | os.PathLike[str] | None = None,
        task: str = "auto",
        seed: int = 0,
    ) -> None:
        check_choice("task", task, _TASKS)
        named = _named_classes(classes, task)
        task = "classification" if named else task
        given = Labels.of(_given(y, table.n_rows, task), table.n_rows)
        self.n_rows = table.n_rows
        self._lock = threading.RLock()
        self._store = store if isinstance(store, Store) else Store(store)
        try:
            self.answers = Answers(self._store, table, given, seed)
            self._task = self._settle_task(task)
            known = set(map(identity, self.answers.declared()))
            self.answers.write([("declare", None, c) for c in named if identity(c) not in known])
        except BaseException:
            self._store.close()
            raise
        self._sizes: tuple[int, Ints] | None = None

    def close(self) -> None:
        with self._lock:
            self._store.close()

    @property
    def notes(self) -> list[str]:
        with self._now():
            if not (n := self.answers.n_lost):
                return []
        lost = "1 answer matches" if n == 1 else f"{n:,} answers match"
        return [f"{lost} no row: the row is gone, or a cell of it changed. Nothing is deleted."]

    @property
    def revision(self) -> int:
        """A number that changes with every answer, skip, undo or renaming, here or elsewhere."""
        with self._now():
            return self.answers.revision

    @property
    def is_amounts(self) -> bool:
        """Unless the task was named: whether all labels are numbers, and one is a fraction."""
        if self._task is not None:
            return self._task == "regression"
        with self._now() as labels:
            used = [labels.values[code] for code in np.flatnonzero(self._class_sizes())]
        return all(map(_is_amount, used)) and any(not float(x).is_integer() for x in used)

    def snapshot(self) -> Snapshot:
        with self._now() as labels:
            answers = self.answers
            return Snapshot(labels.copy(), self.is_amounts, answers.order, answers.revision)

    def checks(self, n: int) -> list[Question]:
        """Return the next checks: the same ones, until they are answered or skipped."""
        with self._now() as labels:
            rows = next_checks(self.answers.order, labels, n, set())
            self.mark_checks(rows)
        return [Question(row, True) for row in rows]

    def mark_checks(self, rows: Iterable[int]) -> None:
        """Note that these rows were drawn at random."""
        with self._now() as labels:
            self.answers.write([("check", row, None) for row in rows if row not in labels.checks])

    def tell(self, rows: Any, labels: Any) -> None:
        """Keep these answers, as one step. None takes a label back, or skips a row without one."""
        positions = self.positions(rows)
        values = _as_labels([labels] * len(positions) if _is_one(labels) else labels)
        if len(values) != len(positions):
            raise ValueError(
                f"got {len(values)} labels for {len(positions)} rows. Give one for each row."
            )
        if self._task == "regression":
            _check_amounts(value for value in values if value is not None)
        with self._now() as now:
            self._write([
                ("skip" if value is None and now.codes[row] == UNLABELED else "answer", row, value)
                for row, value in dict(zip(positions, values, strict=True)).items()
            ])  # fmt: skip

    def skip(self, rows: Any) -> None:
        with self._now() as labels:
            self._write(
                [("skip", row, None) for row in self.positions(rows) if labels.is_open(row)]
            )

    def undo(self) -> Undone | None:
        with self._lock:
            return self.answers.undo()

    def add_class(self, name: Any) -> None:
        with self._now():
            self._write([("class", None, self._class_name(name))])

    def rename(self, old: Any, new: Any) -> None:
        """Rename a class, or merge it into ``new`` if that exists."""
        with self._now() as labels:
            old, new = self._class_name(old), self._class_name(new)
            if labels.find(old) not in self._class_codes():
                raise ValueError(f"there is no class {quoted(old)}.")
            if spelling(old) != spelling(new):
                self._write([("rename", None, [old, new])])

    def labels_of(self, rows: Any) -> list[tuple[Label | None, str | None]]:
        """Return each row's label, and whether it was "given" or "answered"."""
        with self._now() as labels:
            return [
                (
                    None if (code := labels.codes[row]) < 0 else labels.values[code],
                    labels.source(row),
                )
                for row in self.positions(rows)
            ]

    def latest(self, n: int) -> list[int]:
        """Return the rows that were answered last, the latest first."""
        with self._now() as labels:
            return list(islice(reversed(labels.answered), n))

    def known(self) -> Values:
        """Return every row's label, or None."""
        with self._now() as labels:
            return labels.decode(labels.codes)

    def positions(self, rows: Any) -> list[int]:
        positions = np.atleast_1d(
            np.asarray(rows if np.ndim(rows) or np.isscalar(rows) else [*rows])
        )
        if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iu"):
            raise ValueError("rows must be positions: whole numbers from 0, as ask returns them.")
        if len(beyond := positions[(positions < 0) | (positions >= self.n_rows)]):
            raise ValueError(
                f"there is no row {beyond[0]}: positions run from 0 to {self.n_rows - 1}."
            )
        return positions.tolist()

    @contextmanager
    def _now(self) -> Iterator[Labels]:
        """Hold the labels still, with all that another process has added."""
        with self._lock:
            self.answers.refresh()
            yield self.answers.labels

    def _write(self, lines: Sequence[Line]) -> None:
        self.answers.write(lines)

    def _class_sizes(self) -> Ints:
        labels, revision = self.answers.labels, self.answers.revision
        if self._sizes is None or self._sizes[0] != revision:
            self._sizes = revision, np.bincount(labels.codes + 1, minlength=len(labels.values) + 1)
        return self._sizes[1][1:]

    def _class_codes(self) -> list[int]:
        return sorted(
            self.answers.labels.declared.union(np.flatnonzero(self._class_sizes()).tolist())
        )

    def _class_name(self, name: Any) -> Label:
        if self.is_amounts:
            raise ValueError("these labels are amounts, and have no classes.")
        if (label := as_label(name)) is None:
            raise ValueError("a class needs a name.")
        return label

    def _settle_task(self, task: str) -> str | None:
        store, labels = self._store, self.answers.labels
        if task == "regression" or (task == "auto" and store.setting("task") == "regression"):
            _check_amounts(labels.values[code] for code in np.unique(labels.codes[labels.rows]))
        if task == "auto":
            return store.setting("task")
        if (stored := store.settle("task", task, store.has_answers)) != task:
            raise ValueError(
                f'"{store.path}" holds answers for {stored}, not {task}. '
                "Use that task, or move the file away to start anew."
            )
        return task


def _given(y: Any, n_rows: int, task: str) -> Values | None:
    if y is None:
        return None
    values = read_targets(y) if task == "regression" else as_values(y)
    check_lengths(n_rows, len(values))
    if values.size > len(values):
        raise ValueError("y has several columns, and a row takes one label. Label one at a time.")
    values = values.ravel()
    # scikit-learn's mark for no class, as in the estimators
    is_whole = (
        values.dtype.kind in "if" and not find_blanks(values).any() and not (values % 1).any()
    )
    if is_whole and task != "regression":
        return np.where(values == -1, np.array(None), values)
    return values


def _named_classes(classes: Iterable[Any] | None, task: str) -> list[Label]:
    if classes is not None and _is_one(classes):
        raise ValueError(f"classes must be a list of names, not {quoted(classes)}.")
    named = [] if classes is None else _as_labels(classes)
    if None in named:
        raise ValueError("a class needs a name.")
    if named and task == "regression":
        raise ValueError("amounts have no classes. Give either classes or the task regression.")
    return [label for label in named if label is not None]


def _is_one(labels: Any) -> bool:
    return isinstance(labels, str | bytes) or not np.iterable(labels)


def _as_labels(labels: Iterable[Any]) -> list[Label | None]:
    return [as_label(label) for label in labels]


def _is_amount(label: Label) -> bool:
    return not isinstance(label, str | bool)


def _check_amounts(labels: Iterable[Label]) -> None:
    for label in labels:
        if not _is_amount(label):
            raise ValueError(f"{quoted(label)} is not a number, and these labels are amounts.")
