"""Reading a new table by the column types that a model remembers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import ulmus
from ulmus._apps.jobs.dataset import Dataset, find_columns, read_options, written_decimal
from ulmus._apps.jobs.unused_columns import starts_with_index
from ulmus._apps.messages import note, warn
from ulmus._apps.options import Reading
from ulmus._data.columns import ColumnType, Schema
from ulmus._data.columns.cells import as_text
from ulmus._data.columns.matching import no_column
from ulmus._data.columns.typer import FEW_WORDS
from ulmus._data.columns.words import find_name, fold, tally
from ulmus._data.tables import FileTable, Grid, open_grid, survey
from ulmus._data.tables.earlier_run.added_columns import as_before_predicting
from ulmus._data.tables.typed import typer_for
from ulmus._elm.moments import Engine
from ulmus._phrases import listed, quoted
from ulmus._types import Ints

_GLANCE = 200
_FEW_VALUES = 20  # with more, new ones are to be expected


def load_predictor(path: Path) -> Any:
    model = ulmus.load(path)
    if not hasattr(model, "predict"):
        raise ValueError(f'"{path}" holds a hidden layer only, which predicts nothing.')
    return model


@contextmanager
def open_for(
    known: Schema, path: str, reading: Reading, drop: Sequence[str], n_jobs: int | None = 1
) -> Iterator[Dataset]:
    """Read a table with the column types that a model learned."""
    expected = [
        column.name for column in (*known.columns, known.target) if column and known.has_names
    ]
    options = replace(read_options(reading, expected), likely_named=known.has_names)
    with open_grid(path, options, note) as grid:
        dropped, by_name = find_columns(grid, drop), known.has_names and grid.has_names
        places = (_named_places if by_name else _counted_places)(known, grid, dropped)
        name = known.target.name if known.target else "target"
        grid = as_before_predicting(grid, name, may_have_several=known.target is None)
        table = survey(grid, options, note, n_threads=Engine.create(n_jobs).n_threads)
        if not by_name and 0 not in dropped and starts_with_index(table):
            raise ValueError(
                f"the first column of {grid.name} looks like an index, which would shift the "
                "others. Skip it with --drop 1, or give it a name if the model needs it."
            )
        typer = typer_for(table, note)
        columns = tuple(map(typer.adapt, known.columns, places))
        typer.finish()
        target = known.target if grid.dialect.separator != "," else None
        habit = target.style.decimal if target else "."
        for column in columns:
            _refuse_another_kind(table, column)
        yield Dataset(table, typer, Schema(columns), None, written_decimal(grid, typer, habit))
        table.strays.tell(note)


def _refuse_another_kind(table: FileTable, column: ColumnType) -> None:
    """Stray cells are gaps, but many different ones, in most rows, are no slips."""
    sample, found = table.samples[column.position], list[Ints]()
    if not column.is_quantity or len(sample) <= FEW_WORDS:
        return
    glance = sample[:: 1 + len(sample) // _GLANCE]
    column.quantities(glance, found.append)
    strays = tally(as_text(glance.take(found[0]))) if found else Counter()
    if len(strays) > FEW_WORDS and 2 * strays.total() > len(glance):
        cell = next(iter(strays))
        raise ValueError(
            f"{table.locate(column.position, cell)}: {quoted(cell)} is not {column.wanted(cell)}, "
            "nor are most cells there. Write the column as the model learned it."
        )


def warn_of_new_values(model: Any, dataset: Dataset) -> None:
    """Point out categories that the new table spells another way, such as "M" for "male"."""
    kinds = {column["name"]: column["kind"] for column in model.summary().to_dict()["columns"]}
    for column in dataset.schema.columns:
        if kinds.get(column.name) == "category" and 0 < len(column.spellings) <= _FEW_VALUES:
            counts = tally(as_text(dataset.table.samples[column.position]))
            known = column.text_gaps.union(map(fold, column.spellings))
            new = [text for text, _ in counts.most_common() if fold(text) not in known]
            if 2 * sum(counts[text] for text in new) >= counts.total() > 0:
                warn(
                    f"the model knows nothing of {listed(new)} in {quoted(column.name)}. "
                    f"It learned {listed(column.spellings)}."
                )


def _named_places(known: Schema, grid: Grid, dropped: Sequence[int]) -> list[int]:
    """Where columns are matched by name, the model alone decides which are read."""
    places = {column.name: find_name(column.name, grid.names) for column in known.columns}
    if missing := [name for name, place in places.items() if place is None]:
        raise no_column(grid.name, missing, set(grid.names) - places.keys())
    if needed := [name for name, place in places.items() if place in dropped]:
        raise ValueError(
            f"the model needs {quoted(needed[0])}, so --drop cannot leave it out. "
            f"Fit a new model with --drop {quoted(needed[0])}."
        )
    if dropped:
        names = listed([grid.names[j] for j in dropped])
        note(f"the model does not use {names}, so --drop changes nothing. All columns are written.")
    return [place for place in places.values() if place is not None]


def _counted_places(known: Schema, grid: Grid, dropped: Sequence[int]) -> list[int]:
    """Match columns by position, in a table that may or may not have the target's column."""
    skipped = {*dropped, *grid.stored_index}
    present = [j for j in range(grid.width) if j not in skipped]
    if known.has_names or grid.has_names:
        note("the model and the table do not both have names, so columns are matched by position.")
    if (places := known.places(len(present))) is not None:
        return [present[place] for place in places]
    shorter = "" if known.target is None else f", or {known.width - 1} without the target"
    raise ValueError(
        f"{grid.name} has {len(present)} columns, and the model needs {known.width}{shorter}. "
        "Give it the same columns in the same order; --drop leaves out others."
    )
