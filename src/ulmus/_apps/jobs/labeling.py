"""A table together with answers that are kept apart from it: on sheets, or in a store."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._apps.jobs.answered import AnsweredTarget
from ulmus._apps.jobs.dataset import Dataset, checked_target, open_dataset
from ulmus._apps.jobs.encoding import offer_encoder
from ulmus._apps.jobs.results import judge_and_save, write_labeled
from ulmus._apps.jobs.sheets import Sheet, ignore, open_sheet, shown_task, type_answers
from ulmus._apps.messages import note, warn
from ulmus._apps.options import Columns, Reading
from ulmus._data.columns import ColumnType, as_table, is_labeled
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.tables import check_format
from ulmus._data.tables.folders import media_of
from ulmus._data.tables.reading import to_arrow
from ulmus._data.tables.typed import typer_for
from ulmus._estimators.access import fitted_of
from ulmus._labeling import Session
from ulmus._labeling.book import Snapshot
from ulmus._labeling.filling import Promise, check_max_error
from ulmus._labeling.fingerprints import Fingerprints, telling_names
from ulmus._labeling.labels import objects, spelling
from ulmus._labeling.store import Store, is_store, store_beside
from ulmus._types import Values


@dataclass(frozen=True, eq=False)
class Labeling:
    """``dataset`` is the table as it was read. It has no target if the column ``name`` is new."""

    dataset: Dataset
    name: str
    cells: pa.Table  # as read_table gives them, without the target
    given: Values | None  # the labels in the table itself
    store: Path | None
    book: Session  # for all that needs no model

    @cached_property
    def session(self) -> Session:
        """The same session, once its pool is built, which is slow."""
        self.book.start()
        return self.book

    def write(
        self,
        output: Path | None,
        max_error: float | None = None,
        model: Path | None = None,
        report: Path | None = None,
        **showing: Any,
    ) -> Promise | None:
        """Write the table, with the blanks filled as far as the promise reaches, if one is made.

        ``showing`` is for the `Answerer`.
        """
        check_format(output, self.dataset.table.grid, self.dataset.table.n_rows)
        # Mistakes are found before the slow part.
        is_numeric = checked_target(self.answered(self.book.snapshot())).is_numeric
        if max_error is not None:
            check_max_error(max_error, is_amounts=is_numeric)
        outcome = self.session.outcome()
        dataset = self.answered(outcome.snapshot)
        fillable, promise = None, None
        if max_error is not None:
            result = outcome.result(max_error)
            fillable = dataset.row_numbers(np.flatnonzero(result.source == "predicted"))
            promise = result.promise
        fitted = outcome.model()
        if dataset.offers_encoder and dataset.encoder is None:
            offer_encoder(fitted)
        judge_and_save(fitted, dataset, model, report)
        review = fitted_of(fitted).review
        if outcome.snapshot.labels.answered and review is not None and review.checked is None:
            warn("no check measures this table, so the estimate may be far off.")
        write_labeled(fitted, dataset, output, fillable=fillable, **showing)
        return promise

    def answered(self, snapshot: Snapshot) -> Dataset:
        """Return the dataset with these labels."""
        dataset, labels = self.dataset, snapshot.labels
        if snapshot.is_amounts:
            y, sizes = labels.decode(labels.codes).astype(np.float64), {}
        else:
            y = objects([*map(spelling, labels.values), None])[labels.codes]
            sizes = dict(Counter(y[labels.rows].tolist()))
        is_answer = np.isin(np.arange(len(y)), list(labels.answered))
        is_changed = is_answer.copy()
        if self.given is not None:
            is_changed |= is_labeled(self.given) & (self.given != y)
        rows = np.flatnonzero(is_changed)
        target = AnsweredTarget(
            _column(dataset, self.name, is_amounts=snapshot.is_amounts),
            len(labels.rows),
            sizes,
            dataset.row_numbers(rows),
            y[rows],
            is_answer[rows],
            is_new=dataset.target is None,
        )
        return replace(dataset, target=target)


@contextmanager
def open_labeling(
    table: str, target: str, reading: Reading, columns: Columns, **options: Any
) -> Iterator[Labeling]:
    """Read a table, whose ``target`` need not exist yet. See `join_answers` for the options."""
    with (
        open_dataset(table, target, reading, columns, filling=True, may_be_new=True) as dataset,
        join_answers(dataset, target, columns, **options) as labeling,
    ):
        yield labeling


@contextmanager
def open_answered(
    table: str,
    target: str,
    reading: Reading,
    columns: Columns,
    answers: Sequence[Path],
    *,
    filling: bool,
    set_aside: Sequence[str] = (),
    n_jobs: int | None = 1,
) -> Iterator[Dataset]:
    """Like `open_dataset`, for a command that takes answers as it takes any other labels."""
    with open_dataset(
        table,
        target,
        reading,
        columns,
        filling=filling or bool(answers),
        set_aside=set_aside,
        may_be_new=bool(answers),
        n_jobs=n_jobs,
    ) as dataset:
        if answers:
            with join_answers(dataset, target, columns, answers=answers) as labeling:
                dataset = replace(
                    labeling.answered(labeling.book.snapshot()), labeled_only=not filling
                )
            note(
                "answered rows were picked for being hard, so scores on them are likely too low. "
                "ulmus label --answers measures the accuracy on the random checks."
            )
        yield dataset


@contextmanager
def join_answers(
    dataset: Dataset,
    target: str,
    columns: Columns,
    *,
    answers: Sequence[Path] = (),
    keep: bool = False,
    seed: int = 0,
    background: bool = False,
    **options: Any,
) -> Iterator[Labeling]:
    """With ``keep``, answers are kept in the store beside the table.

    The files of ``answers`` are only read, and later ones win. Other options are `Session`'s.
    """
    name = target if dataset.target is None else dataset.target.column.name
    store = store_beside(dataset.table.grid.name, name) if keep else None
    stores = [path for path in answers if is_store(path)]
    if len(stores) > 1:
        raise ValueError("--answers takes any number of sheets, but only one store.")
    with ExitStack() as stack:
        kept = stack.enter_context(closing(Store.copy_of(stores[0]) if stores else Store(store)))
        sheets = [
            stack.enter_context(open_sheet(path, dataset, name))
            for path in answers
            if path not in stores
        ]
        task = columns.task or kept.setting("task") or shown_task(dataset.target)
        dataset, targets, task = type_answers(dataset, sheets, task, columns.unlabeled)
        dataset = _naming_target(dataset, name, is_amounts=task == "regression")
        cells, batch = _cells(dataset, sheets), dataset.source.take(np.arange(dataset.table.n_rows))
        if sheets:
            kept.settle("seed", sheets[0].seed)
        session = Session(
            batch.table,
            batch.y,
            store=kept,
            task=task or "auto",
            random_state=seed,
            background=background,
            cells=cells,
            start=False,
            **options | {"encoder": options.get("encoder") or dataset.encoder},
        )
        stack.callback(session.close)
        for sentence in session.notes:
            warn(sentence)
        for sheet, own in zip(sheets, targets, strict=True):
            sheet.tell(session, own, dataset.table)
        yield Labeling(dataset, name, cells, batch.y, store, session)


def _cells(dataset: Dataset, sheets: Sequence[Sheet]) -> pa.Table:
    """All that rows are known by. No flag for columns changes it, nor a column added since."""
    table, grid = dataset.table, dataset.table.grid
    target = [] if dataset.target is None else [dataset.target.column.position]
    ignored = dict.fromkeys([*target, *dataset.added], "dropped")
    cells = to_arrow(table, typer_for(table, ignore), ignored, None)
    if media_of(grid):  # a folder's files, however the folder itself is spelled
        files = [os.path.relpath(file, grid.name) for file in cells[0].to_pylist()]
        cells = cells.set_column(0, grid.names[0], [[Path(file).as_posix() for file in files]])
    shown = [name for name in cells.column_names if all(name in s.table.grid.names for s in sheets)]
    if grid.header is None or len(shown) in (0, cells.num_columns):
        return cells
    # Either the table has gained those columns, or they were cut from a sheet.
    own = as_table(cells)
    sums = Fingerprints(own, telling_names(own), np.zeros(own.n_rows, bool)).sums
    return cells if np.isin(sheets[0].sums, sums).any() else cells.select(shown)


def _column(dataset: Dataset, name: str, *, is_amounts: bool) -> ColumnType:
    known, kind = dataset.target, "number" if is_amounts else "category"
    if known is not None and known.is_numeric == is_amounts:
        return known.column
    position = dataset.table.grid.width if known is None else known.column.position
    missing = () if known is None else known.column.missing
    return ColumnType(name, position, kind, NumberStyle(dataset.decimal), missing=missing)


def _naming_target(dataset: Dataset, name: str, *, is_amounts: bool) -> Dataset:
    """Let a model remember what it predicts, also if that is a column after the last."""
    column = replace(_column(dataset, name, is_amounts=is_amounts), spellings=(), missing=())
    width = max(dataset.schema.width, column.position + 1)
    return replace(dataset, schema=replace(dataset.schema, target=column, width=width))
