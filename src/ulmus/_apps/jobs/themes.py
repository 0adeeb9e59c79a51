"""The job of ``themes``: a list of the groups in a table, or the table with each row's group."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.encoder_flag import offer_encoder
from ulmus._apps.jobs.row_words import rows_in_words
from ulmus._apps.jobs.table_and_answers import Labeling
from ulmus._apps.messages import note
from ulmus._data.tables import Answer, FileRows, NewCells, Output, check_format, write_table
from ulmus._data.tables.writers.figures import own_grid, write_figures
from ulmus._fits.themes import Theme
from ulmus._phrases import counted

_EXAMPLES, _DECIMALS = 3, 4


def write_themes(labeling: Labeling, n: int | None, path: Path | None, *, each_row: bool) -> None:
    dataset, sitting = labeling.dataset, labeling.sitting
    if each_row:
        check_format(path, dataset.table.grid, dataset.table.n_rows)
    themes, n_sampled = sitting.themes(n), len(sitting.start().pool.positions)
    if dataset.offers_encoder:
        offer_encoder(sitting.encoder())
    if not themes:
        note("the classes explain all groups of rows. To see all groups, leave out --target.")
        return
    if n_sampled < sitting.n_rows:
        note(f"the themes are of a sample of {n_sampled:,} rows.")
    if each_row:
        _write_rows(dataset, themes, path)
    else:
        examples = [
            " | ".join(rows_in_words(dataset, sitting.encoder(), own.examples[:_EXAMPLES]))
            for own in themes
        ]
        names = pa.table({"theme": [own.name for own in themes], "examples": examples})
        shares = np.array([len(own.rows) for own in themes]) / n_sampled
        figures = {"rows": (shares * sitting.n_rows).round(), "share": shares.round(_DECIMALS)}
        write_figures(own_grid(names, dataset.table.grid), figures, dataset.decimal, path)
    onward = "" if each_row or path is None else " Edit the list, and pass it with --classes."
    note(f"found {counted(len(themes), 'theme')}. For more or fewer, use -n.{onward}")


def _write_rows(dataset: Dataset, themes: list[Theme], path: Path | None) -> None:
    names, start = np.full(dataset.table.n_rows, None), 0
    for theme in themes:
        names[theme.rows] = theme.name

    def add(rows: FileRows) -> Answer:
        nonlocal start
        own = names[start : (start := start + len(rows))]
        return Answer(rows, [NewCells(pa.array(own, pa.string()))])

    answers = map(add, dataset.table.rows())
    write_table(Output(dataset.table.grid, answers, ["theme"], decimal=dataset.decimal), path)
