"""Writing a sheet: rows of the table, with an empty column for the answers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.sheet_keys import write_keys
from ulmus._data.tables import Answer, FileRows, NewCells, Output, write_table
from ulmus._labeling import Sitting
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.notes import voices_of
from ulmus._labeling.questions import Question


def write_sheet(
    dataset: Dataset,
    name: str,
    sitting: Sitting,
    questions: Sequence[Question],
    path: Path | None,
    *,
    settles: bool = False,
) -> None:
    """One that ``settles`` conflicts shows everybody's answers."""
    grid, is_new, evidence = dataset.table.grid, dataset.target is None, sitting.evidence
    columns: dict[str, Sequence[str | None]] = {
        "check": ["check" if asked.is_check else None for asked in questions]
    }
    if settles:
        columns["answers"] = [voices_of(evidence, row) for row, _ in questions]
    elif evidence.person is not None:
        columns["person"] = [evidence.person] * len(questions)
    columns["key"] = write_keys(sitting, questions, settles=settles)
    remaining = [iter(cells) for cells in columns.values()]

    def add(rows: FileRows) -> Answer:
        texts = ([next(cells) for _ in range(len(rows))] for cells in remaining)
        added = [*(NewCells(pa.array(own, pa.string())) for own in texts), row_numbers(rows)]
        if is_new:
            return Answer(rows, [NewCells(pa.nulls(len(rows), pa.string())), *added])
        is_emptied = settles or grid.format == "text"
        return Answer(rows, added, NewCells(pa.array([""] * len(rows))) if is_emptied else None)

    answers = map(add, dataset.table.take(np.array([row for row, _ in questions])))
    fills = None if dataset.target is None else dataset.target.column.position
    names = [name] * is_new + [*columns, "row"]
    # Without a header, the answers are found again by their column's position.
    hidden = guess_positions(dataset, evidence) if grid.header is not None else []
    output = Output(grid, answers, names, fills, False, dataset.decimal, hidden=hidden)
    write_table(output, path)


def guess_positions(dataset: Dataset, evidence: Evidence) -> list[int]:
    """Return the columns that whoever answers must not see, or the checks would not be blind."""
    names = () if evidence.guesses is None else evidence.guesses.names
    return [j for j, name in enumerate(dataset.table.grid.names) if name in names]


def row_numbers(rows: FileRows) -> NewCells:
    numbers = pa.array(rows.numbers)
    return NewCells(numbers.cast(pa.string()), numbers)
