"""Opening a table with what there is to start from: classes, guesses, and earlier work."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from ulmus._apps.jobs.class_list import class_list
from ulmus._apps.jobs.dataset import Dataset, find_columns, open_dataset
from ulmus._apps.jobs.earlier import guesses_of_earlier
from ulmus._apps.jobs.stored_encoder import with_stored_encoder
from ulmus._apps.jobs.table_and_answers import Labeling, join_answers
from ulmus._apps.options import FROM_LABELS, Columns, Reading, Start
from ulmus._data.columns.cells import as_text
from ulmus._data.columns.words import fold
from ulmus._phrases import quoted
from ulmus._types import Values


@contextmanager
def open_started(
    table: str,
    target: str,
    reading: Reading,
    columns: Columns,
    start: Start = FROM_LABELS,
    **options: Any,
) -> Iterator[Labeling]:
    """Like `open_labeling`, with a ``start``."""
    answers = options.get("answers", ())
    with (
        open_beside_guesses(table, target, reading, columns, start, answers) as dataset,
        join_started(dataset, target, reading, columns, start, **options) as labeling,
    ):
        yield labeling


@contextmanager
def open_beside_guesses(
    table: str,
    target: str | None,
    reading: Reading,
    columns: Columns,
    start: Start,
    answers: Sequence[Path],
) -> Iterator[Dataset]:
    """The model does not read the guesses as a column, so new rows need none."""
    if target is not None and fold(target) in map(fold, start.guesses):
        raise ValueError(
            f"{quoted(target)} holds the guesses. Name a new column for the labels with --target."
        )
    columns = with_stored_encoder(columns, answers)
    with open_dataset(
        table, target, reading, columns, filling=True, may_be_new=True, set_aside=start.guesses
    ) as dataset:
        yield dataset


@contextmanager
def join_started(
    dataset: Dataset, target: str, reading: Reading, columns: Columns, start: Start, **options: Any
) -> Iterator[Labeling]:
    grid, classes = dataset.table.grid, class_list(start.classes or "", target)
    guesses = {grid.names[j]: _cells(dataset, j) for j in find_columns(grid, start.guesses)}
    name = target if dataset.target is None else dataset.target.column.name
    for path in start.earlier:
        known, guesses[str(path)] = guesses_of_earlier(path, dataset, name, reading, columns)
        if isinstance(guesses[str(path)][0], tuple):
            columns = replace(columns, task=columns.task or "tags")
        classes = classes if start.classes else known | classes
    options = {"classes": classes, "guesses": guesses or None} | options
    with join_answers(dataset, target, columns, **options) as labeling:
        yield labeling


def _cells(dataset: Dataset, position: int) -> Values:
    pieces = [as_text(rows.column(position)) for rows in dataset.table.rows() if len(rows)]
    return pa.chunked_array(pieces, pa.string()).to_numpy()
