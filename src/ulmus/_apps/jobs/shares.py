"""The job of ``shares``: each class's share by a column's segments, as a table and as a page."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ulmus._apps.jobs.dataset import Dataset, find_columns
from ulmus._apps.messages import ignore, note, uncapitalized, warn
from ulmus._data.tables import Grid
from ulmus._data.tables.arrow_table import to_arrow
from ulmus._data.tables.typed import typer_for
from ulmus._data.tables.writers.figures import own_grid, write_figures
from ulmus._labeling import Sitting
from ulmus._labeling.counting import Segments, Shares
from ulmus._labeling.counting.shares import USUAL_CHECKS
from ulmus._phrases import quoted

_FIGURES = ("share", "low", "high")


@dataclass(frozen=True)
class Split:
    """The columns that hold the segments and the weights, as the user names them."""

    by: str | None = None
    weight: str | None = None

    def segments(self, dataset: Dataset, sitting: Sitting) -> Segments:
        grid, target = dataset.table.grid, dataset.target
        places = [_place(grid, own) for own in (self.by, self.weight)]
        if target is not None and not set(places).isdisjoint(target.positions):
            raise ValueError(f"{quoted(target.column.name)} is the target. Name another column.")
        cells = typed_columns(dataset, {own for own in places if own is not None})
        by, weight = (None if own is None else grid.names[own] for own in places)
        return sitting.segments(by, weight, cells if cells.num_columns else None)


def _place(grid: Grid, wanted: str | None) -> int | None:
    if wanted is None:
        return None
    if len(places := find_columns(grid, [wanted])) > 1:
        raise ValueError(f"{quoted(wanted)} names several columns. Give one.")
    return places[0]


def typed_columns(dataset: Dataset, places: set[int]) -> pa.Table:
    """Read columns that the model may have left out. Spellings that differ in case are one."""
    table = dataset.table
    others = dict.fromkeys(set(range(table.grid.width)) - places, "dropped")
    return to_arrow(table, typer_for(table, ignore), others, None)


def write_shares(shares: Shares, dataset: Dataset, path: Path | None) -> None:
    table = shares.table()
    figures = {name: table[name].to_numpy().round(shares.decimals + 1) for name in _FIGURES}
    grid = own_grid(table.drop_columns(list(_FIGURES)), dataset.table.grid)
    write_figures(grid, figures, dataset.decimal, path)


def tell_shares(shares: Shares) -> None:
    draw = "To draw them, run ulmus suggest with --checks -n {}."
    if shares.needs_checks:
        warn(f"{uncapitalized(shares.basis)} {draw.format(USUAL_CHECKS)}")
    else:
        note(uncapitalized(shares.basis))
    for sentence in shares.cautions:
        warn(uncapitalized(sentence))
    for sentence in shares.comparisons():
        note(uncapitalized(sentence))
    if offers := shares.offers():
        note(f"{uncapitalized(shares.spell_offers(offers))} {draw.format(offers[0].n_checks)}")
