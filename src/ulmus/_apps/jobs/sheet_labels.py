"""Reading the labels of a table and of its sheets alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.sheets import Sheet
from ulmus._apps.messages import ignore, note
from ulmus._apps.options import Columns
from ulmus._data.columns import ColumnType, Target, learn_target
from ulmus._data.columns.tag_cells import TagCells
from ulmus._data.columns.tag_columns import TagsInCells, TagsInColumns
from ulmus._data.columns.tags import tag_form
from ulmus._data.columns.words import SURE_GAPS, fold
from ulmus._data.tables import FileTable
from ulmus._data.tables.options import Note
from ulmus._data.tables.typed import typer_for
from ulmus._labeling.evidence import Store
from ulmus._labeling.tasks import TAGS


def type_answers(
    dataset: Dataset, sheets: Sequence[Sheet], task: str | None, unlabeled: tuple[str, ...]
) -> tuple[Dataset, list[Target], str | None]:
    """Read the table's labels and the sheets' as one column: one task, and one spelling a class.

    Return the dataset, how to read each sheet, and the task if it can be told.
    """

    def learn(table: FileTable, at: int, counts: Any, say: Note = ignore) -> Target:
        return _learn(dataset, table, at, counts, say, task=task, unlabeled=unlabeled)

    def placed(target: Target, at: int, *missing: str) -> Target:
        column = replace(target.column, position=at, missing=(*target.column.missing, *missing))
        return replace(target, column=column)

    known, table, targets = dataset.target, dataset.table, []
    if known is not None and isinstance(flags := known.tags, TagsInColumns):
        own_flags = (replace(flags, positions=own.positions, marks=("", "1")) for own in sheets)
        return dataset, [replace(known, tags=own) for own in own_flags], known.task
    cells = [
        cell for own in (table, *(sheet.table for sheet in sheets)) for cell in own.counts or ()
    ]
    if task is None and sheets and tag_form(c for c in cells if fold(c) not in SURE_GAPS):
        note("the sheets hold several tags in a cell. If not, use --task classification.")
        task = "tags"
    if known is not None and task is not None and (known.tags is None) == (task == "tags"):
        known = learn(table, known.column.position, table.counts)
    if task == "tags":
        return replace(dataset, target=known), [_cells(own, unlabeled) for own in sheets], task
    if sheets:
        counts = Counter({} if known is None else known.class_sizes)
        given = {} if table.options.exact_case else {fold(text): text for text in counts}
        for text, count in (pair for own in sheets for pair in (own.table.counts or {}).items()):
            counts[given.get(fold(text), text)] += count  # the table's cells keep their spelling
        last, samples = sheets[-1], list(sheets[-1].table.samples)
        samples[last.position] = pa.array([text for text in counts if text.strip()], pa.string())
        whole = learn(replace(last.table, samples=samples), last.position, counts, note)
        task = task or _shown_task(whole)
        targets = [placed(whole, own.position) for own in sheets]
        if known is not None:
            known = placed(whole, known.column.position, *known.column.missing)
    if task == "regression":  # each file has its own way to write a number
        targets = [learn(own.table, own.position, own.table.counts) for own in sheets]
        known = dataset.target
    if known is not None and task is not None and known.is_numeric != (task == "regression"):
        known = learn(table, known.column.position, table.counts)
    return replace(dataset, target=known), targets, task


def with_names(dataset: Dataset, names: Sequence[str], columns: Columns) -> Dataset:
    """Read the table's tags again: a listed name is never split, and sets the spelling."""
    known, table = dataset.target, dataset.table
    if not names or known is None or known.tags is None or isinstance(known.tags, TagsInColumns):
        return dataset
    reading = {"task": columns.task, "unlabeled": columns.unlabeled, "names": names}
    target = _learn(dataset, table, known.column.position, table.counts, ignore, **reading)
    return replace(dataset, target=target)


def _learn(
    dataset: Dataset, table: FileTable, at: int, counts: Any, say: Note, **reading: Any
) -> Target:
    typer, n_rows, form = typer_for(table, say), dataset.table.n_rows, table.grid.listed.get(at)
    return learn_target(typer, at, counts, n_rows, filling=True, form=form, **reading)


def tags_form(dataset: Dataset, sheets: Sequence[Target]) -> TagsInCells:
    """How tags are written: as in the table, or else as on the sheets."""
    known = dataset.target
    if (
        known
        and known.tags
        and (known.n_labeled or known.tags.targets.are_columns or dataset.table.grid.listed)
    ):
        return known.tags
    typed = TagCells.of(Counter(text for own in sheets for text in own.column.spellings))
    return TagsInCells.of(replace(typed, names=()))


def _cells(sheet: Sheet, unlabeled: Sequence[str]) -> Target:
    """Read a sheet's answers as they were typed."""
    gaps = SURE_GAPS.union(map(fold, (*unlabeled, *sheet.table.options.missing)))
    texts = tuple(text.strip() for text in sheet.table.counts or () if fold(text) not in gaps)
    name = sheet.table.grid.names[sheet.position]
    return Target(
        ColumnType(name, sheet.position, "category", spellings=texts, missing=(*gaps,)), None, {}
    )


def known_task(dataset: Dataset, store: Store, sheets: Sequence[Sheet], find: Any) -> str | None:
    shown = _shown_task(dataset.target)
    if any(key.is_for_tags for sheet in sheets for key in sheet.keys[:1]):
        return TAGS.name
    if find and shown != TAGS.name:
        return "classification"
    # A store of tags says so. Any other has taken these cells whole.
    is_whole = shown == TAGS.name and store.has_answers()
    return store.setting("task") or ("classification" if is_whole else shown)


def _shown_task(target: Target | None) -> str | None:
    """The task, if the labels are enough to tell."""
    if target is None or (target.task == "classification" and len(target.class_sizes) < 2):
        return None
    return target.task
