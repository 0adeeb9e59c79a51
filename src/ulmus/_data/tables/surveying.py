"""One pass over a file: which rows are data, and a sample of each column from end to end."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_text, has_blanks, is_text
from ulmus._data.columns.labels import MOST_CLASSES
from ulmus._data.columns.words import tally
from ulmus._data.tables.formula_guard import are_formulas
from ulmus._data.tables.grid import Cells, Grid, Part
from ulmus._data.tables.layout.contents import Contents
from ulmus._data.tables.layout.damage import Damage
from ulmus._data.tables.layout.row_notes import Kind, RowNotes
from ulmus._data.tables.layout.set_aside import sort_rows
from ulmus._data.tables.layout.summaries import Summaries
from ulmus._data.tables.opening import blaming
from ulmus._data.tables.options import Note, ReadOptions
from ulmus._data.tables.pieces import FileRows, Piece, reading_ahead
from ulmus._data.tables.strays import Strays
from ulmus._phrases import quoted
from ulmus._types import Ints

CACHE_BYTES = 64_000_000  # cells up to this size are kept, and larger files read again
_TARGET_BYTES = 16_000_000  # the same for the target's cells alone, by runs of equal ones
_SAMPLE_ROWS = 50_000
_SAMPLE_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class FileTable:
    grid: Grid
    options: ReadOptions
    pieces: list[Piece]
    samples: list[pa.Array]  # of each column's filled cells
    counts: Counter[str] | None  # of the tallied column's cells, unless too many differ
    pointed: set[int]  # columns whose decimal mark is a point by the format, whatever the locale
    strays: Strays
    n_threads: int = 1  # that may read

    @property
    def n_rows(self) -> int:
        return sum(piece.n_rows for piece in self.pieces)

    def rows(self, doing: str = "Reading") -> Iterator[FileRows]:
        return reading_ahead(Piece.read, self.pieces, self.n_threads, doing)

    def take(self, positions: Ints) -> Iterator[FileRows]:
        """Yield the examples at ``positions``, in that order, in runs that share a piece."""
        owners = np.searchsorted([p.start + p.n_rows for p in self.pieces], positions, side="right")
        for run in np.split(np.arange(len(positions)), np.flatnonzero(np.diff(owners)) + 1):
            if len(run):
                piece = self.pieces[owners[run[0]]]
                yield piece.read().only(positions[run] - piece.start)

    def locate(self, position: int, text: str) -> str:
        """Say where a column first holds ``text``."""
        for rows in self.rows():
            if (at := pc.index(as_text(rows.column(position)), text).as_py()) >= 0:
                return rows.place(at, self.grid.names[position])
        return f"{self.grid.name}, column {quoted(self.grid.names[position])}"


def survey(
    grid: Grid, options: ReadOptions, note: Note, *, tallied: int | None = None, n_threads: int = 1
) -> FileTable:
    """Read the whole file once, and refuse it if its rows are broken. ``tallied`` is the target."""
    quota = max(8, min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(grid.width, 1)) // (len(grid.parts) or 1))
    pieces: list[Piece] = []
    kept: list[Cells] = []
    samples: list[list[pa.Array]] = [[] for _ in range(grid.width)]
    counts = None if tallied is None else Counter[str]()
    sieve = _Sieve(grid, options, tallied, pieces)
    pointed = set(range(grid.width) if grid.format == "arff" else ())
    first_row, start, n_bytes = grid.first_row, 0, 0
    targets, strays, formulas = _Targets(tallied), Strays(), set[str]()
    early = _read_early if grid.format == "text" else lambda part: None
    loaded = reading_ahead(early, grid.parts, n_threads, "Reading")
    with closing(loaded):
        for cells, part in zip(loaded, grid.parts, strict=True):
            with blaming(grid.name):
                cells = part.read(first_row) if cells is None else cells
            skipped = sieve.skipped(cells, first_row)
            data = np.delete(np.arange(len(cells)), skipped)
            rows = FileRows(grid.name, cells, first_row, data, start, strays)
            pieces.append(Piece(grid.name, part, first_row, skipped, start, len(rows), strays))
            for j, sample in enumerate(samples):
                sample.append(_spread(rows.column(j), quota))
            pointed |= cells.with_fractions()
            if counts is not None and tallied is not None:
                counts += tally(as_text(rows.column(tallied)))
                counts = counts if len(counts) <= 3 * MOST_CLASSES else None
                if grid.format == "text":
                    labels = pc.unique(cells.as_saved(tallied))
                    formulas.update(labels.filter(are_formulas(labels)).to_pylist())
            n_bytes += sum(column.nbytes for column in cells.columns)
            kept = [*kept, cells] if n_bytes <= CACHE_BYTES else []
            first_row, start = first_row + len(cells), start + len(rows)
            targets.add(cells)
    sieve.notes.tell(note)
    if not start:
        raise ValueError(f"{grid.name} has no rows of data.")
    sieve.damage.finish(note)
    for i, cells in enumerate(kept):
        pieces[i] = replace(pieces[i], part=cells)
    for i, target in enumerate([] if kept else targets.kept):
        pieces[i] = replace(pieces[i], target=target)
    joined = list(map(pa.concat_arrays, samples))
    grid = replace(grid, formula_labels=frozenset(formulas))
    return FileTable(grid, options, pieces, joined, counts, pointed, strays, n_threads)


def _read_early(part: Part) -> Cells | None:
    """Read text before the number of its first row is known, which only an error needs."""
    try:
        return part.read(0)
    except ValueError:
        return None


class _Targets:
    """Keeps the target's cells of the first parts. A few labels among blanks take no room."""

    def __init__(self, position: int | None) -> None:
        self._position, self._room = position, _TARGET_BYTES
        self.kept: list[tuple[int, pa.RunEndEncodedArray] | None] = []

    def add(self, cells: Cells) -> None:
        if self._position is None or self._room <= 0:
            return
        column = cells.columns[self._position]
        if cells.numbers is None and is_text(column):
            runs = pc.run_end_encode(column)
            self.kept.append((self._position, runs))
            self._room -= runs.nbytes
        else:
            self.kept.append(None)


class _Sieve:
    """Finds the rows to skip in each part in turn, given the ``pieces`` before it."""

    def __init__(
        self, grid: Grid, options: ReadOptions, target: int | None, pieces: list[Piece]
    ) -> None:
        self._grid, self._options, self._target, self._pieces = grid, options, target, pieces
        self._summaries, self._n_summed = Summaries(), 0
        self.notes, self.damage = RowNotes(), Damage(grid)

    def skipped(self, cells: Cells, first_row: int) -> Ints:
        places = np.arange(len(cells))
        found = self._sort(cells) if self._grid.is_free_form and len(cells) else {}
        aside = np.sort(
            np.concatenate([places[:0], *(found[k] for k in found if k != Kind.DOUBTFUL)])
        )
        self.damage.check(cells, np.delete(places, aside), cells.row_numbers(first_row))
        if not found:
            return aside
        is_line = cells.empty_lines()
        if self._options.all_rows:
            return places[is_line]
        is_ending = np.logical_and.accumulate(is_line[::-1])[::-1]  # of no account to anyone
        for kind, rows in found.items():
            self.notes.add(kind, cells, rows[~is_ending[rows]], first_row)
        return aside

    def _sort(self, cells: Cells) -> dict[Kind, Ints]:
        n_before, missing = len(self._pieces), self._options.missing
        is_end = n_before + 1 == len(self._grid.parts)
        table = Contents(cells, np.arange(len(cells)), missing, self._target, n_before == 0, is_end)
        return sort_rows(table, self._grid.header or [], self._summaries, self._unsummed())

    def _unsummed(self) -> Iterator[Contents]:
        """The earlier parts again, as far as they had no need of sums themselves."""
        pieces, self._n_summed = self._pieces[self._n_summed :], len(self._pieces) + 1
        for rows in map(Piece.read, pieces):
            yield Contents(rows.cells, rows.data, self._options.missing)


def _spread(column: pa.Array, quota: int) -> pa.Array:
    """Up to ``quota`` filled cells from all over a column."""
    if not has_blanks(column):
        filled = np.arange(len(column))
    else:
        has = pc.not_equal(column, "") if is_text(column) else column.is_valid()
        filled = pc.indices_nonzero(has).to_numpy()
    if len(filled) > quota:
        filled = filled[_drawn(len(filled), quota)]
    return column.take(filled)


@lru_cache(maxsize=8)  # the full columns of a part all ask for the same
def _drawn(n_cells: int, quota: int) -> Ints:
    return np.sort(np.random.default_rng(0).choice(n_cells, quota, replace=False))
