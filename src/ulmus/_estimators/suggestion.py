"""``suggest``: the rows most worth labeling next."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ulmus._checks import check_choice, check_count, generator, is_integer
from ulmus._data.columns.labels import UNLABELED, Classes, Tally, markers_of
from ulmus._data.columns.markers import without_marker
from ulmus._data.columns.tag_targets import tag_values
from ulmus._data.columns.values import as_numbers, find_blanks
from ulmus._data.columns.written_targets import read_targets
from ulmus._data.sources import Batch, Source, open_source
from ulmus._data.sources.source import is_dask
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, pick_next
from ulmus._fits.few_labels.labels import Labels
from ulmus._progress import showing
from ulmus._threads import limit_blas
from ulmus._types import Ints, Values

MOST_SUGGESTIONS = 1_000


def suggest(
    X: Any,
    y: Any = None,
    n: int = 10,
    *,
    task: str = "auto",
    unlabeled: Any = "auto",
    columns: Any = None,
    encoder: Any = None,
    random_state: Any = 0,
) -> Ints:
    """Return the positions of the rows most worth labeling next, the most useful first.

    The batch is varied, and a well-parted cluster with no label comes first. Label it, and call
    again: a few small rounds teach more than one large one.

    Parameters
    ----------
    X : array, sparse matrix, or pandas, polars, Arrow or Dask table
        All rows, labeled or not. Of a large table, a sample of about 12,000 is considered.
    y : array or series, optional
        The classes or numbers so far, blank (None, NaN, NA or "") where they are unknown.
    n : int
        How many rows to pick, up to 1,000.
    task : "auto", "classification" or "regression"
        ``"auto"`` is regression if y holds a fraction or has several columns.
    unlabeled : "auto", None or a value
        What marks an unlabeled row besides a blank. ``"auto"`` is -1, for classes with no blank.
    columns, encoder
        See `ELMFeatures`.
    random_state : int, generator or None
        Seeds all random draws.

    Returns
    -------
    ndarray of int
        Positions from 0, as for ``iloc``. None is labeled, or repeats a labeled row or another
        pick, so there are fewer than ``n`` if too few rows remain.
    """
    if is_integer(y):
        raise ValueError(f"y must hold a label or a blank for each row. For {y} rows, pass n={y}.")
    check_count("n", n, most=MOST_SUGGESTIONS)
    check_choice("task", task, ("auto", "classification", "regression"))
    engine, rng = Engine.create(None, "cpu"), generator(random_state)
    with showing("auto"), limit_blas(engine.n_threads):
        source = open_source(X, y if y is None or is_dask(y) else tag_values(y))
        first = source.take(np.arange(1)).y
        positions: Ints = np.arange(0)
        groups = positions
        if first is not None:
            groups_of = _grouping(source, first.size > 1, task, unlabeled)
            labels = Labels.read(source, lambda y: groups_of(y) != UNLABELED)
            positions, groups = labels.positions, groups_of(labels.values)
        seed = int(rng.integers(2**31))
        pool = Pool(
            source, engine=engine, seed=seed, columns=columns, encoder=encoder, unlabeled=unlabeled
        )
        return pick_next(pool, positions, n, codes=groups)


def _grouping(
    source: Source, has_columns: bool, task: str, unlabeled: Any
) -> Callable[[Values], Ints]:
    """Return what gives each row of y its class number, 0 for a number, or UNLABELED."""
    if task == "classification" and has_columns:
        raise ValueError("y has several columns. Give one column of classes.")
    if task == "regression" or has_columns or (task == "auto" and source.reduce(_count_fractions)):

        def has_number(y: Values) -> Ints:
            numbers = as_numbers(read_targets(without_marker(y, unlabeled)))
            return np.where(np.isnan(numbers).all(axis=1), UNLABELED, 0)

        return has_number

    tally = source.reduce(lambda batch: Tally.of(np.asarray(batch.y)))
    markers = markers_of(tally, unlabeled)
    names = [name for name in tally.rows if name not in markers]
    return Classes(np.fromiter(names, object), markers).codes


def _count_fractions(batch: Batch) -> int:
    y = np.asarray(batch.y)
    given = y[~find_blanks(y)]
    if given.dtype == object:
        given = np.array([value for value in given if isinstance(value, float | np.floating)])
    return int(np.count_nonzero(given != given.round())) if given.dtype.kind == "f" else 0
