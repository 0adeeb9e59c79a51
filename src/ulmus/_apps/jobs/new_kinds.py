"""Telling that a new table has more rows of no known class than a model's own had."""

from typing import Any

import numpy as np

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.encoder_flag import naming_faults_later
from ulmus._apps.jobs.row_words import rows_in_words
from ulmus._apps.messages import tell, warn
from ulmus._data.columns import concat_tables
from ulmus._data.sources.sampling import draw_positions
from ulmus._estimators.access import fitted_of, growth_of_new_kinds
from ulmus._phrases import percent, quoted

_SAMPLE = 2000  # more rows would sharpen the test little, and they are read twice


def warn_of_new_kinds(model: Any, dataset: Dataset) -> None:
    if (fitted := fitted_of(model)).kinds is None or not dataset.table.n_rows:
        return
    positions = draw_positions(dataset.table.n_rows, _SAMPLE, np.random.default_rng(0))
    pieces = list(dataset.table.take(positions))
    with naming_faults_later():
        growth = growth_of_new_kinds(model, concat_tables([*map(dataset.schema.features, pieces)]))
    if growth is None:
        return
    warn(
        f"about {percent(growth.share)} of these rows, or more, are unlike those that the model "
        "learned from. A class may be new, or the rows have changed, so its accuracy may not hold. "
        "ulmus annotate with --earlier measures and mends that. For example:"
    )
    numbers = np.concatenate([rows.numbers for rows in pieces])[growth.examples]
    said = rows_in_words(dataset, fitted.network.encoder, positions[growth.examples])
    for number, words in zip(numbers, said, strict=True):
        tell(f"  row {number}: {quoted(words)}")
