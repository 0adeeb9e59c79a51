"""A file as the rows of a fit, read piece by piece as often as the fit needs."""

import functools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ulmus._data.columns import Schema, Table, Target, is_labeled
from ulmus._data.sources import Batch, Source, join_batches
from ulmus._data.sources.source import Summable
from ulmus._data.tables.pieces import FileRows, Piece, reading_ahead
from ulmus._data.tables.surveying import FileTable
from ulmus._types import Ints, Values


@dataclass(frozen=True, eq=False)
class Run:
    """The examples that one piece gives to a fit. It can be sent to a worker."""

    piece: Piece
    schema: Schema
    target: Target | None
    labeled_only: bool
    start: int
    n_rows: int

    def rows(self) -> FileRows:
        return self._used(self.piece.read())

    def _used(self, rows: FileRows) -> FileRows:
        if self.labeled_only and self.target is not None:
            return rows.only(np.flatnonzero(is_labeled(self.target.values(rows))))
        return rows

    def own(self, positions: Ints) -> Ints:
        """Those of some increasing positions that lie here, counted from this run's start."""
        ends = np.searchsorted(positions, [self.start, self.start + self.n_rows])
        return positions[slice(*ends)] - self.start

    def batch(self, positions: Ints | None = None) -> Batch:
        if positions is None:
            rows = self.rows()
        else:
            rows = self.rows().only(positions) if self.labeled_only else self.piece.pick(positions)
        y = None if self.target is None else self.target.values(rows)
        return Batch(self.schema.features(rows), y, None, self.start)

    def targets_alone(self) -> Values | None:
        if self.target is None:
            return None
        return self.target.values(self._used(self.piece.read_column(self.target.column.position)))


class _LazyBatch(Batch):
    """Reads its features on first use, as many passes look at the targets only."""

    def __init__(self, run: Run) -> None:
        self._run = run
        vars(self).update(y=run.targets_alone(), weights=None, start=run.start)

    @functools.cached_property
    def table(self) -> Table:
        return self._run.schema.features(self._run.rows())


def plan_runs(
    table: FileTable, schema: Schema, target: Target | None, *, labeled_only: bool = False
) -> list[Run]:
    sizes = [piece.n_rows for piece in table.pieces]
    if labeled_only and target is not None and target.n_labeled != table.n_rows:
        read = operator.methodcaller("read_column", target.column.position)
        pieces = reading_ahead(read, table.pieces, table.n_threads, "Reading")
        sizes = [int(is_labeled(target.values(rows)).sum()) for rows in pieces]
    starts = np.cumsum([0, *sizes]).tolist()
    return [
        Run(piece, schema, target, size < piece.n_rows, start, size)
        for piece, start, size in zip(table.pieces, starts, sizes, strict=False)
        if size
    ]


class FileSource(Source):
    def __init__(self, runs: list[Run], n_threads: int = 1) -> None:
        self.runs, self._n_threads = runs, n_threads

    @property
    def n_rows(self) -> int:
        return sum(run.n_rows for run in self.runs)

    def reduce(self, work: Callable[[Batch], Summable]) -> Summable:
        """The first piece shows whether the others' features are worth reading ahead."""
        total = work(first := _LazyBatch(self.runs[0]))
        read: Callable[[Run], Batch] = Run.batch if "table" in vars(first) else _LazyBatch
        del first
        return functools.reduce(operator.add, map(work, self.visit(read, self.runs[1:])), total)

    def take(self, positions: Ints) -> Batch:
        """Read only the rows that are asked for, and skip the pieces that have none."""
        runs = [run for run in self.runs if len(run.own(positions))]
        return join_batches(list(self.visit(lambda run: run.batch(run.own(positions)), runs)))

    def map(self, work: Callable[[Batch], Values], empty: Values) -> None:
        """Keep nothing for each row: it might not fit, and answers are written as they come."""

    def visit(self, read: Callable[[Run], Batch], runs: list[Run]) -> Iterator[Batch]:
        return reading_ahead(read, runs, self._n_threads, "Passing over the file")
