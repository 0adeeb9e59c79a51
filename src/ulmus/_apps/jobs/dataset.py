"""From a command's arguments to a typed table with its target."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np

from ulmus._apps.jobs.encoder_flag import chosen_encoder, media_columns
from ulmus._apps.jobs.tag_flags import STEM, flag_columns, learn_flags
from ulmus._apps.jobs.unused_columns import incidental_columns, index_columns, margin_columns
from ulmus._apps.messages import note
from ulmus._apps.options import Columns, Reading
from ulmus._data.columns import Schema, Target, Typer, learn_target
from ulmus._data.columns.words import choose, find_name
from ulmus._data.sources import Source, join_batches
from ulmus._data.sources.source import MemorySource
from ulmus._data.tables import FileTable, Grid, ReadOptions, open_grid, survey
from ulmus._data.tables.earlier_run.added_columns import added_columns, as_before_labeling
from ulmus._data.tables.file_source import FileSource, Run, plan_runs
from ulmus._data.tables.formats.folders import is_media_folder
from ulmus._data.tables.listed_labels import with_plain_labels
from ulmus._data.tables.typed import learn_schema, typer_for
from ulmus._elm.moments import Engine
from ulmus._phrases import listed, quoted
from ulmus._types import Ints

MEMORY_BYTES = 128_000_000  # a typed table up to this size is held, and a larger one streamed
_TASKS = {"category": "classification", "number": "regression"}


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that a model learns from: all of them, or the labeled ones only."""

    table: FileTable
    typer: Typer
    schema: Schema
    target: Target | None
    decimal: str
    labeled_only: bool = False
    encoder: str | None = None  # as the estimators take it
    offers_encoder: bool = False  # whether there is none, and the user has not declined one
    added: tuple[int, ...] = ()  # the positions of the columns that Ulmus itself added

    @property
    def title(self) -> str:
        """The file's name, without the folders, which a report's readers need not know."""
        return Path(self.table.grid.name).name

    @cached_property
    def runs(self) -> list[Run]:
        return plan_runs(self.table, self.schema, self.target, labeled_only=self.labeled_only)

    @cached_property
    def source(self) -> Source:
        streamed = FileSource(self.runs, self.table.n_threads)
        if 8 * streamed.n_rows * len(self.schema.names) > MEMORY_BYTES:
            return streamed
        rows = join_batches(list(streamed.visit(Run.batch, self.runs)))
        self.table.strays.tell(note)
        return MemorySource(rows)

    def row_numbers(self, positions: Ints) -> Ints:
        """The file's row numbers of these positions in ``source``, in the same order."""
        positions, numbers = np.asarray(positions, np.intp), np.zeros(len(positions), np.intp)
        for run in self.runs:
            own = (positions >= run.start) & (positions < run.start + run.n_rows)
            if own.any():
                numbers[own] = run.rows().numbers[positions[own] - run.start]
        return numbers


def read_options(reading: Reading, expected: Sequence[str] = ()) -> ReadOptions:
    if reading.no_header and reading.header is not None:
        raise ValueError("--header and --no-header contradict each other. Give one.")
    return ReadOptions(
        sheet=reading.sheet,
        separator=reading.separator,
        encoding=reading.encoding,
        header=0 if reading.no_header else reading.header,
        header_rows=reading.header_rows,
        all_rows=reading.all_rows,
        decimal={"point": ".", "comma": ",", None: None}[reading.decimal],
        day_first=None if reading.dates is None else reading.dates == "day-first",
        missing=reading.missing,
        exact_case=reading.exact_case,
        labels=reading.labels,
        expected=tuple(expected),
    )


def find_columns(grid: Grid, wanted: Sequence[str]) -> list[int]:
    """The positions of columns as the user names them. Commas separate, unless in a name."""
    names = [
        name.strip()
        for given in wanted
        for name in ([given] if find_name(given, grid.names) is not None else given.split(","))
    ]
    return [_find_column(grid, name) for name in names]


def _find_column(grid: Grid, wanted: str) -> int:
    if wanted.lower() == "last" and find_name(wanted, grid.names) is None:
        # Parquet has the index last, where pandas shows it first.
        spare = {*grid.stored_index, *added_columns(grid)}
        return max(set(range(grid.width)) - spare, default=grid.width - 1)
    return choose(wanted, grid.names, owner=grid.name, noun="column")


def require_target(target: str | None, reading: Reading, table: str = "-") -> str:
    """The labels of a .npy file, and the subfolders of a folder, are the column "label"."""
    if target is None and reading.labels is None and not is_media_folder(table):
        raise ValueError("name the column to predict with --target; for a .npy file, use --labels.")
    return "label" if target is None else target


@contextmanager
def open_dataset(
    path: str,
    target: str | None,
    reading: Reading,
    columns: Columns,
    *,
    filling: bool,
    set_aside: Sequence[str] = (),
    may_be_new: bool = False,
    n_jobs: int | None = 1,
) -> Iterator[Dataset]:
    """Read and type a table.

    ``filling`` says that unlabeled rows are expected and learned from; otherwise they are left
    out. ``set_aside`` names further columns that the model must not see. With ``may_be_new``,
    a target that the table lacks gives a dataset without one.
    """
    is_name = target is not None and target.lower() not in ("first", "last")
    options = read_options(reading, [target] if target is not None and is_name else [])
    with open_grid(path, options, note) as grid:
        _check_is_split(grid, target)
        flags = flag_columns(grid, target)
        is_absent = target is None or flags or (may_be_new and is_name and _is_new(grid, target))
        at = None if target is None or is_absent else _find_column(grid, target)
        dropped, kept, categorical, numeric = (
            find_columns(grid, names)
            for names in (
                [*columns.drop, *set_aside],
                columns.keep,
                columns.categorical,
                columns.numeric,
            )
        )
        declared = dict.fromkeys(numeric, "number") | dict.fromkeys(categorical, "category")
        if clash := set(dropped) & {at, *flags, *kept}:
            raise ValueError(f"{quoted(grid.names[min(clash)])} is both used and left out.")
        if at is not None:
            grid = as_before_labeling(with_plain_labels(grid, at), grid.names[at], [at], kept, note)
        elif flags:
            grid = as_before_labeling(grid, STEM, flags, kept, note)
        added = tuple(j for j in added_columns(grid) if j != at)
        dropped += [j for j in added if j not in kept]
        table = survey(grid, options, note, tallied=at, n_threads=Engine.create(n_jobs).n_threads)
        typer, learned = typer_for(table, note), None
        if at is not None:
            task = columns.task or _TASKS.get(declared.get(at, ""))
            learned = learn_target(
                typer,
                at,
                table.counts,
                table.n_rows,
                filling=filling,
                task=task,
                unlabeled=columns.unlabeled,
                form=grid.listed.get(at),
            )
        elif flags:
            learned = learn_flags(table, flags, columns.task, columns.unlabeled)
        dropped += learned.positions if learned else ()
        dropped += incidental_columns(table, [*dropped, *kept, *declared])
        dropped += index_columns(table, [*dropped, *kept, *declared])
        dropped += margin_columns(table, [*dropped, *kept, *declared])
        declared |= media_columns(columns.encoder, table, {*dropped, *declared})
        schema = learn_schema(table, typer, declared | dict.fromkeys(dropped, "dropped"), kept)
        schema = _with_layout(schema, grid, learned)
        decimal = written_decimal(grid, typer, ".")
        encoder = chosen_encoder(columns.encoder, table)
        offers = encoder is None and columns.encoder is None
        yield Dataset(table, typer, schema, learned, decimal, not filling, encoder, offers, added)
        table.strays.tell(note)


def _is_new(grid: Grid, name: str) -> bool:
    """Whether a name is meant for a column to be made, rather than mistyped."""
    if name.isdecimal() or not name.strip() or find_name(name, grid.names) is not None:
        return False
    if close := get_close_matches(name, grid.names, n=1, cutoff=0.85):
        raise ValueError(
            f"{grid.name} has no column {quoted(name)}. Did you mean {quoted(close[0])}? "
            "For a new column, choose a name that is less like it."
        )
    return True


def _with_layout(schema: Schema, grid: Grid, target: Target | None) -> Schema:
    """Add what a model must know to match a table that has no names."""
    own = replace(target.column, spellings=(), missing=()) if target else None
    # Such a table has no place for the index that ends a Parquet file, nor for an earlier run.
    spare = {*grid.stored_index, *grid.earlier.positions}
    spare -= {c.position for c in (*schema.columns, own) if c}
    width = 1 + max(set(range(grid.width)) - spare)
    return replace(schema, target=own, width=width, has_names=grid.has_names)


def written_decimal(grid: Grid, typer: Typer, habit: str) -> str:
    """The mark for new numbers: a text file's own, or ``habit`` if it shows none."""
    return (typer.shown_decimal or habit) if grid.format == "text" else "."


def _check_is_split(grid: Grid, target: str | None) -> None:
    """Excel puts each line in one cell when it expects another separator, and saves it so."""
    names = re.split(r'"?[,;|]"?', grid.names[0])
    if target and grid.width == 1 and len(names) > 1 and find_name(target, names) is not None:
        raise ValueError(
            f"{grid.name} has each whole row in one cell, as {quoted(grid.names[0])}. "
            "Split the cells in a spreadsheet (Data, Text to Columns), or check --separator."
        )


def checked_target(dataset: Dataset) -> Target:
    """The target, if it has enough labels to learn from."""
    target = dataset.target
    assert target is not None
    name = quoted(target.column.name)
    if target.is_numeric:
        if target.n_labeled is not None and target.n_labeled < 2:
            raise ValueError(f"column {name} needs at least two values. Fill in a few more rows.")
    elif target.tags is not None:
        if not any(target.class_sizes.values()) or (target.n_labeled or 0) < 2:
            raise ValueError(f"too few rows have a tag in {name}. ulmus suggest picks good ones.")
    elif len(target.class_sizes) < 2:
        known = f"only {listed(list(target.class_sizes))}" if target.class_sizes else "no row"
        raise ValueError(
            f"{known} is labeled in column {name}. Label at least one row of each class; "
            "ulmus suggest picks good ones."
        )
    return target


def unlabeled_hint(target: Target | None) -> str:
    """What to try when no row is blank. A mark for "unlabeled" would be the commonest label."""
    sizes = {} if target is None or target.tags else target.class_sizes
    commonest = max(sizes, key=sizes.__getitem__, default=None)
    if commonest is None or 2 * sizes[commonest] <= sum(sizes.values()):
        return "If a value marks the unlabeled rows, name it with --unlabeled."
    return f"If {quoted(commonest)} means unlabeled, use --unlabeled {quoted(commonest)}."
