"""Sheets: the questions that ``suggest`` writes, and that come back with answers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.messages import counted, note, warn
from ulmus._data.columns import Target, is_labeled, learn_target
from ulmus._data.columns.cells import as_text
from ulmus._data.columns.words import choose, fold
from ulmus._data.tables import (
    Answer,
    FileRows,
    FileTable,
    NewCells,
    Output,
    ReadOptions,
    open_grid,
    survey,
    write_table,
)
from ulmus._data.tables.options import Note
from ulmus._data.tables.typed import typer_for
from ulmus._labeling.book import Book, Question
from ulmus._labeling.fingerprints import NOT_FOUND, Hashes
from ulmus._phrases import quoted
from ulmus._types import Ints

# A row's hash, its number among equal rows, the seed of the checks, and whether it is one. The
# first letter keeps a spreadsheet from taking it for a number or a date.
_KEY = re.compile(r"([qc])([0-9a-f]{16})-(\d{1,15})-(\d{1,20})")


def write_sheet(
    dataset: Dataset, name: str, book: Book, questions: Sequence[Question], path: Path | None
) -> None:
    """Write the rows as they are, with an empty column for the answers."""
    grid, prints, seed = dataset.table.grid, book.answers.fingerprints, book.answers.seed
    remaining, is_new = iter(questions), dataset.target is None

    def add(rows: FileRows) -> Answer:
        own, blank = [next(remaining) for _ in range(len(rows))], pa.array([""] * len(rows))
        keys = [
            f"{'qc'[is_check]}{prints.sums[row]:016x}-{prints.copies[row]}-{seed}"
            for row, is_check in own
        ]
        marks = pa.array(["check" if is_check else None for _, is_check in own], pa.string())
        added = [NewCells(marks), NewCells(pa.array(keys)), row_numbers(rows)]
        if is_new:
            return Answer(rows, [NewCells(pa.nulls(len(rows), pa.string())), *added])
        return Answer(rows, added, NewCells(blank) if grid.format == "text" else None)

    answers = map(add, dataset.table.take(np.array([row for row, _ in questions])))
    fills = None if dataset.target is None else dataset.target.column.position
    names = [name] * is_new + ["check", "key", "row"]
    write_table(Output(grid, answers, names, fills, whole=False, decimal=dataset.decimal), path)


def row_numbers(rows: FileRows) -> NewCells:
    numbers = pa.array(rows.numbers)
    return NewCells(numbers.cast(pa.string()), numbers)


@dataclass(frozen=True, eq=False)
class Sheet:
    table: FileTable
    position: int  # of the column of answers
    keys: list[re.Match[str]]

    @property
    def seed(self) -> int:
        return int(self.keys[0][4])

    @property
    def sums(self) -> Hashes:
        return np.array([int(key[2], 16) for key in self.keys], np.uint64)

    def tell(self, book: Book, target: Target, source: FileTable) -> None:
        """Enter the checks and the answers. A blank one is still to be answered."""
        name = self.table.grid.name
        rows = book.answers.fingerprints.find_sums(
            self.sums, np.array([int(k[3]) for k in self.keys])
        )
        if not (is_found := rows != NOT_FOUND).any():
            raise ValueError(
                f"no row of {name} is in this table. Give the table that the sheet was made "
                "from, with the same flags for reading it. A row is known by all its cells, so no "
                "column may be removed or changed, as when codes lose their leading zeros."
            )
        self._check_order(source, rows, book.answers.fingerprints.names)
        labels = np.concatenate([target.values(own) for own in self.table.rows()])
        is_answered = is_labeled(labels)
        if not is_answered.any():
            warn(f"{name} has no answer yet in its column {quoted(target.column.name)}.")
        if n_lost := int(np.count_nonzero(is_answered & ~is_found)):
            warn(
                f"left out {counted(n_lost, 'answer')} of {name}: the row is gone, or has changed."
            )
        book.mark_checks(rows[is_found & [key[1] == "c" for key in self.keys]].tolist())
        book.tell(rows[is_found & is_answered], labels[is_found & is_answered])

    def _check_order(self, source: FileTable, rows: Ints, keyed: Sequence[str]) -> None:
        """Refuse a sheet in which one of the ``keyed`` columns was sorted without the keys.

        A spreadsheet may spell cells anew, so only the same cells in another order prove it.
        """
        order = np.argsort(rows)[np.count_nonzero(rows == NOT_FOUND) :]
        own, theirs = list(self.table.rows()), list(source.take(rows[order]))
        names = self.table.grid.names
        for name in (name for name in keyed if name in names and name in source.grid.names):
            cells, meant = (
                _texts(own, names.index(name)),
                _texts(theirs, source.grid.names.index(name)),
            )
            if (seen := [cells[k] for k in order]) != meant and sorted(seen) == sorted(meant):
                raise ValueError(
                    f"in {self.table.grid.name}, the cells of {quoted(name)} no longer stand "
                    'beside their "key", so the answers would go to other rows. Undo the sorting, '
                    "and sort all columns together."
                )


def type_answers(
    dataset: Dataset, sheets: Sequence[Sheet], task: str | None, unlabeled: tuple[str, ...]
) -> tuple[Dataset, list[Target], str | None]:
    """Read the table's labels and the sheets' as one column: one task, and one spelling a class.

    Return the dataset, how to read each sheet, and the task if it can be told.
    """

    def learn(table: FileTable, at: int, counts: Any, say: Note = ignore) -> Target:
        typer, n_rows = typer_for(table, say), dataset.table.n_rows
        return learn_target(typer, at, counts, n_rows, filling=True, task=task, unlabeled=unlabeled)

    def placed(target: Target, at: int, *missing: str) -> Target:
        column = replace(target.column, position=at, missing=(*target.column.missing, *missing))
        return replace(target, column=column)

    known, table, targets = dataset.target, dataset.table, []
    if sheets:
        counts = Counter({} if known is None else known.class_sizes)
        given = {} if table.options.exact_case else {fold(text): text for text in counts}
        for text, count in (pair for own in sheets for pair in (own.table.counts or {}).items()):
            counts[given.get(fold(text), text)] += count  # the table's cells keep their spelling
        last, samples = sheets[-1], list(sheets[-1].table.samples)
        samples[last.position] = pa.array([text for text in counts if text.strip()], pa.string())
        whole = learn(replace(last.table, samples=samples), last.position, counts, note)
        task = task or shown_task(whole)
        targets = [placed(whole, own.position) for own in sheets]
        if known is not None:
            known = placed(whole, known.column.position, *known.column.missing)
    if task == "regression":  # each file has its own way to write a number
        targets = [learn(own.table, own.position, own.table.counts) for own in sheets]
        known = dataset.target
    if known is not None and task is not None and known.is_numeric != (task == "regression"):
        known = learn(table, known.column.position, table.counts)
    return replace(dataset, target=known), targets, task


def shown_task(target: Target | None) -> str | None:
    """The task, if the labels are enough to tell."""
    if target is not None and target.is_numeric:
        return "regression"
    return "classification" if target is not None and len(target.class_sizes) > 1 else None


@contextmanager
def open_sheet(path: Path, dataset: Dataset, name: str) -> Iterator[Sheet]:
    # A spreadsheet may have saved it in another form than the table has.
    options = ReadOptions(
        header=0 if dataset.table.grid.header is None else None,
        all_rows=True,
        missing=dataset.table.options.missing,
        exact_case=dataset.table.options.exact_case,
        expected=(name, "key"),
    )
    with open_grid(str(path), options, ignore) as grid:
        known = dataset.target
        last = dataset.table.grid.width if known is None else known.column.position
        wanted = name if grid.header is not None else str(last + 1)
        at = choose(wanted, grid.names, owner=grid.name, noun="column")
        table = survey(grid, options, ignore, tallied=at)
        yield _with_keys(table, at)


def holds_new_answers(path: Path, dataset: Dataset, name: str, given: Hashes) -> bool:
    """Whether this file is a sheet with an answer for a row whose hash is not among ``given``."""
    with suppress(ValueError), open_sheet(path, dataset, name) as sheet:
        is_answered = [bool(cell) for cell in _texts(sheet.table.rows(), sheet.position)]
        return not np.isin(sheet.sums[is_answered], given).all()
    return False


def _texts(pieces: Iterable[FileRows], position: int) -> list[str]:
    columns = (as_text(rows.column(position)).fill_null("") for rows in pieces)
    return [cell.strip() for column in columns for cell in column.to_pylist()]


def _with_keys(table: FileTable, at: int) -> Sheet:
    def is_key(sample: pa.Array) -> bool:
        return any(_KEY.fullmatch(text.strip()) for text in as_text(sample[:5]).to_pylist())

    found = next((j for j in reversed(range(table.grid.width)) if is_key(table.samples[j])), None)
    if found is None:
        raise ValueError(
            f'{table.grid.name} has no column "key". --answers takes a sheet that ulmus suggest '
            "--target wrote, with that column kept, or the store of ulmus annotate."
        )
    keys, pieces = [], []
    for piece, rows in zip(table.pieces, table.rows(), strict=True):
        cells, answers = (as_text(rows.column(j)).fill_null("").to_pylist() for j in (found, at))
        matches = [_KEY.fullmatch(text.strip()) for text in cells]
        for k, match in enumerate(matches):
            if match is None and answers[k].strip():
                raise ValueError(
                    f"{rows.place(k, table.grid.names[found])}: {quoted(cells[k])} is not a key, "
                    "so the answer beside it has no row. Restore the key, or delete the row."
                )
        keyless = rows.data[[match is None for match in matches]]
        keys += [match for match in matches if match]
        pieces.append(replace(piece, skipped=np.union1d(piece.skipped, keyless)))
    return Sheet(replace(table, pieces=pieces), at, keys)


def ignore(note: str) -> None:
    """Drop a note that repeats what was said of the table."""
