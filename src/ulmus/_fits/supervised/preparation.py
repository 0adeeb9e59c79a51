"""All that comes before the pass: the columns, the nodes, and the rows that will judge the fit."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.sources import Batch, Source
from ulmus._data.sources.sampling import SAMPLE_ROWS, draw_positions, sample_with_positions
from ulmus._data.sources.source import MemorySource
from ulmus._elm.moments import Engine
from ulmus._elm.search import Choice
from ulmus._fits.supervised.boxes import add_boxes, expected_targets
from ulmus._fits.supervised.copies import merge_source
from ulmus._fits.supervised.plan import Plan, search_nodes, set_up_columns
from ulmus._model.records.setup import CHECK_ROWS, CheckRows, Setup

_STREAM_ROWS = 10_000  # a first batch picks a layer for at least so many rows, as more will come
_NOTABLE = 0.01  # the share of copies that is worth a pass over all rows


class Prepared(NamedTuple):
    setup: Setup
    choice: Choice
    source: Source  # with copies of a row merged
    sample: Batch  # as it was drawn
    check: CheckRows
    is_whole: bool  # whether ``check`` holds every row


def prepare(
    plan: Plan, source: Source, engine: Engine, rng: np.random.Generator, *, is_first: bool = False
) -> Prepared:
    """Prepare for the source's rows or, if they are a stream's first, for more like them."""
    drawn, positions = sample_with_positions(source, rng)
    setup, sample = set_up_columns(plan, source, drawn, engine, rng)
    seen, n_copies = drawn, drawn.table.n_rows - sample.table.n_rows
    # A sample holds both of a pair of rows far less often than it holds one of them.
    if len(positions) < source.n_rows and n_copies * source.n_rows > _NOTABLE * len(positions) ** 2:
        source = merge_source(source, drawn, setup.encoder)
        drawn, positions = sample_with_positions(source, rng)
        sample = drawn
    n_rows = max(source.n_rows, _STREAM_ROWS) if is_first else source.n_rows
    is_all, held_out, rival = len(positions) == source.n_rows, None, None
    if plan.method.takes_boxes and is_auto(plan.layer.nodes) and is_auto(plan.layer.n_nodes):
        drawn_from = None if is_all else (source, positions)
        setup, held_out = add_boxes(setup, sample, drawn_from, engine, rng)
    # Later batches teach only the smooth nodes, so a stream's are sized as if they stood alone.
    if held_out is not None and not is_first:
        rival = expected_targets(setup.targets, held_out)
    n_distinct = n_rows * sample.table.n_rows // len(positions)
    choice = search_nodes(plan, setup, sample, rival, n_distinct, engine, rng)
    setup = replace(setup, layer=choice.layer, layer_note=choice.note)

    if is_all and sample is not drawn:
        source = MemorySource(sample)
    is_whole = source.n_rows <= min(SAMPLE_ROWS, max(CHECK_ROWS, setup.layer.n_nodes))
    checked, optimism = np.arange(sample.table.n_rows), choice.optimism
    if not is_whole:
        if choice.unseen is not None:
            checked, optimism = np.sort(choice.unseen), None
        checked = checked[draw_positions(len(checked), CHECK_ROWS, rng)]
    check = setup.check_rows(
        sample if is_whole else sample.take(checked),
        optimism,
        None if held_out is None else held_out[checked],
    )
    return Prepared(setup, choice, source, seen, check, is_whole)
