"""A file's target, with answers from elsewhere laid over it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._apps.jobs.dataset import Dataset
from ulmus._data.columns import Target, is_labeled
from ulmus._data.columns.table import CellRows
from ulmus._data.columns.tag_columns import TagsInCells, TagsInColumns
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.tables import FileRows, NewCells
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import objects, spelling
from ulmus._labeling.tasks import Task
from ulmus._labeling.tasks.tags import Tags
from ulmus._types import Bools, Ints, Values


@dataclass(frozen=True, eq=False)
class AnsweredTarget(Target):
    """The rows ``numbers`` have ``labels`` instead of their cells: answers, or renamed classes."""

    numbers: Ints  # as a spreadsheet shows them, ascending
    labels: Values
    is_answer: Bools
    is_disputed: Bools  # a model learns from its first answer, which is not written
    is_new: bool  # the file has no such column

    def values(self, rows: CellRows) -> Values:
        assert isinstance(rows, FileRows)
        blank = np.nan if self.is_numeric else None
        values = np.full(len(rows), blank) if self.is_new else super().values(rows)
        is_changed, own = self._find(rows)
        values[is_changed] = self.labels[own]
        return values

    def written(self, rows: FileRows, predicted: NewCells, style: NumberStyle) -> NewCells:
        """Return the cells to write over the file's own: these labels, and else the predictions."""
        values = self.values(rows)
        is_changed, is_disputed = self._find(rows)[0], self.disputed(rows)
        is_own = is_changed & is_labeled(values) & ~is_disputed
        if self.tags is not None:
            values[is_own] = list(map(self.tags.cells.join, values[is_own]))
            values[~is_own] = None
        if not self.is_numeric:
            text = pc.if_else(is_own, pa.array(values, pa.string()), predicted.text)
            return NewCells(pc.if_else(is_changed, text.fill_null(""), text))  # a removed class
        text = pc.if_else(is_own, style.write(values), predicted.text)
        text = pc.if_else(is_disputed, "", text)
        return NewCells(text, pc.if_else(is_own, values, predicted.typed))

    def answered(self, rows: FileRows) -> Bools:
        return self._marked(rows, self.is_answer)

    def disputed(self, rows: FileRows) -> Bools:
        return self._marked(rows, self.is_disputed)

    def _marked(self, rows: FileRows, marks: Bools) -> Bools:
        is_marked, own = self._find(rows)
        is_marked[is_marked] = marks[own]
        return is_marked

    def _find(self, rows: FileRows) -> tuple[Bools, Ints]:
        is_changed = np.isin(rows.numbers, self.numbers)
        return is_changed, np.searchsorted(self.numbers, rows.numbers[is_changed])


def spelled(labels: Sequence[Label]) -> Values:
    """Return labels as text, or as tuples of it, and then None for the code of a blank."""
    texts = (
        tuple(map(spelling, own)) if isinstance(own, tuple) else spelling(own) for own in labels
    )
    return objects([*texts, None])


def tags_of(dataset: Dataset, task: Task, evidence: Evidence) -> TagsInCells | None:
    if not isinstance(task, Tags):
        return None
    if dataset.target is not None and isinstance(dataset.target.tags, TagsInColumns):
        return dataset.target.tags
    return TagsInCells(task.form.renamed(task.columns(evidence)))
