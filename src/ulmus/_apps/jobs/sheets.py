"""Reading the sheets that ``suggest`` wrote, when they come back with answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.row_identity import typed_cells
from ulmus._apps.jobs.sheet_keys import Key, Keyed, find_keyed
from ulmus._apps.messages import ignore, warn
from ulmus._data.columns import Target, as_table, is_labeled
from ulmus._data.columns.cells import as_text
from ulmus._data.columns.tag_columns import TagsInColumns
from ulmus._data.columns.words import choose
from ulmus._data.tables import (
    FileRows,
    FileTable,
    ReadOptions,
    open_grid,
    survey,
)
from ulmus._labeling import Sitting
from ulmus._labeling.rows import NOT_FOUND, Cells
from ulmus._phrases import counted, first_few, listed, quoted
from ulmus._types import Ints, Values

_NAMED = 8
_ADDED = re.compile(r"(check|answers|person|key|row)(_\d+)?")


@dataclass(frozen=True, eq=False)
class Sheet:
    table: FileTable
    positions: tuple[int, ...]  # of the column of answers, or of those for tags
    key_position: int
    keys: list[Key]
    numbers: Ints  # of its own rows

    def find(self, sitting: Sitting) -> Keyed:
        names = self.table.grid.names
        is_added = (_ADDED.fullmatch(name) and name not in sitting.cells.names for name in names)
        added = [j for j, own in enumerate(is_added) if own]
        if self.table.grid.header is None:
            added = list(range(len(names))[-3 - (self.keys[0].extra is not None) :])
        cells = typed_cells(self.table, [*self.positions, *added])
        shown = as_table(cells if cells.num_columns else {"": [None] * len(self.keys)})
        return find_keyed(self.keys, Cells(shown), sitting.cells)

    @property
    def settles(self) -> bool:
        return self.keys[0].kind == "s"

    @property
    def position(self) -> int:
        return self.positions[0]

    def person(self) -> str | None:
        """The name in its column for that, which stands before the keys."""
        names, at = self.table.grid.names, self.key_position - 1
        is_named = self.keys[0].extra is not None and not self.settles
        if not (is_named and (self.table.grid.header is None or names[at].startswith("person"))):
            return None
        if len(people := set(_texts(self.table.rows(), at)) - {""}) > 1:
            raise ValueError(
                f"{self.table.grid.name} has several people in its column {quoted(names[at])}: "
                f"{listed(sorted(people))}. Give each a sheet of their own."
            )
        return next(iter(people), None)

    def read(self, sitting: Sitting, target: Target, dataset: Dataset) -> tuple[Keyed, Values]:
        """Return its rows in the table, and their answers."""
        name, keyed = self.table.grid.name, self.find(sitting)
        rows, source = keyed.positions, dataset.table
        if not (is_found := rows != NOT_FOUND).any():
            raise ValueError(
                f"no row of {name} is in this table. Give the table that the sheet was made "
                "from, with the same flags for reading it."
            )
        self._check_order(source, rows, keyed.view.layout.names)
        labels = np.concatenate([target.values(own) for own in self.table.rows()])
        is_answered = is_labeled(labels)
        if not is_answered.any():
            warn(f"{name} has no answer yet in its column {quoted(target.column.name)}.")
        if len(lost := np.flatnonzero(is_answered & ~is_found)):
            numbers = first_few(self.numbers[lost[:_NAMED]], len(lost))
            warn(
                f"left out {counted(len(lost), 'answer')} of {name}, in its row"
                f"{'s' * (len(lost) > 1)} {numbers}: the table's row is gone, or has changed "
                "beyond knowing."
            )
        return keyed, labels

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
        wanted = [name if grid.header is not None else str(last + 1)]
        if known is not None and isinstance(known.tags, TagsInColumns):
            wanted = [dataset.table.grid.names[j] for j in known.positions]
        at = tuple(choose(own, grid.names, owner=grid.name, noun="column") for own in wanted)
        yield _with_keys(survey(grid, options, ignore, tallied=at[0]), at)


def holds_new_answers(path: Path, dataset: Dataset, name: str, sitting: Sitting) -> bool:
    """Whether this file is a sheet with an answer for a row that has no label in the table."""
    with suppress(ValueError), open_sheet(path, dataset, name) as sheet:
        is_answered = _are_answered(list(sheet.table.rows()), sheet.positions)
        rows = sheet.find(sitting).positions[is_answered]
        return not ((rows != NOT_FOUND) & sitting.cells.is_given[rows]).all()
    return False


def _texts(pieces: Iterable[FileRows], position: int) -> list[str]:
    columns = (as_text(rows.column(position)).fill_null("") for rows in pieces)
    return [cell.strip() for column in columns for cell in column.to_pylist()]


def _are_answered(pieces: Sequence[FileRows], positions: Sequence[int]) -> list[bool]:
    return list(map(any, zip(*(_texts(pieces, j) for j in positions), strict=True)))


def _with_keys(table: FileTable, at: tuple[int, ...]) -> Sheet:
    def is_key(sample: pa.Array) -> bool:
        return any(Key.read(text) for text in as_text(sample[:5]).to_pylist())

    found = next((j for j in reversed(range(table.grid.width)) if is_key(table.samples[j])), None)
    if found is None:
        raise ValueError(
            f'{table.grid.name} has no column "key". --answers takes a sheet that ulmus suggest '
            "--target wrote, with that column kept, or the store of ulmus annotate."
        )
    keys, pieces = [], []
    for piece, rows in zip(table.pieces, table.rows(), strict=True):
        cells, is_answered = _texts([rows], found), _are_answered([rows], at)
        matches = [Key.read(text) for text in cells]
        for k, match in enumerate(matches):
            if match is None and is_answered[k]:
                raise ValueError(
                    f"{rows.place(k, table.grid.names[found])}: {quoted(cells[k])} is not a key, "
                    "so the answer beside it has no row. Restore the key, or delete the row."
                )
        keyless = rows.data[[match is None for match in matches]]
        keys += [match for match in matches if match]
        pieces.append(replace(piece, skipped=np.union1d(piece.skipped, keyless)))
    table = replace(table, pieces=pieces)
    return Sheet(table, at, found, keys, np.concatenate([rows.numbers for rows in table.rows()]))
