"""Which rows of a pool to ask about."""

from collections.abc import Sequence

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.reference.picking import Chart, pick_rows
from ulmus._progress import task
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints


def pick_next(
    pool: Pool,
    positions: Ints,
    count: int,
    *,
    codes: Ints | None = None,
    exclude: Sequence[int] | Ints = (),
    doubt: Floats | None = None,
) -> Ints:
    """Return the positions of up to ``count`` sampled rows, the most worth labeling first.

    ``positions`` are labeled, and ``codes`` are their classes, or negative where that is not yet
    known. No pick equals a labeled row, an excluded one or another pick. With a ``doubt`` for
    each of the pool's rows, such as ``doubt_of_guesses`` gives, picks go where that is high.
    """
    codes = np.full(len(positions), -1) if codes is None else codes
    rows, own = pool.with_labels(np.asarray(positions, np.intp)), pool.geometry.distinct
    structure, n_own = rows.structure("none", 0), len(own.first)
    labeled = structure.distinct.place[rows.labeled]
    excluded = pool.places(np.asarray(exclude, np.intp))
    barred = np.union1d(labeled, own.place[excluded[excluded >= 0]])
    free = np.setdiff1d(np.arange(n_own), barred)
    if len(free) < 2 or n_own < 3:
        return pool.positions[own.first[free[:count]]]
    if (is_guest := labeled >= n_own).any():  # it counts as the sampled row that is nearest
        nearest = structure.neighbors(structure.views[0].name).positions
        labeled[is_guest] = nearest[labeled[is_guest], 0]
    chart = pool.geometry.kept("chart", lambda: _chart(pool))
    rng = pool.geometry.rng(f"picks after {len(labeled)}")
    with limit_blas(1):  # These matrices are too small for BLAS's threads to pay.
        picks = pick_rows(
            chart,
            labeled,
            codes[rows.kept],
            barred,
            count,
            rng,
            None if doubt is None else doubt[own.first],
        )
    return pool.positions[own.first[picks]]


def doubt_of_guesses(probabilities: Floats, guesses: Ints) -> Floats:
    """Return the chance that each row's guesses are wrong, or without any, that its class is.

    ``probabilities`` are those of ``classify``, and ``guesses`` those of the same rows.
    """
    is_given = guesses != UNLABELED
    right = (np.take_along_axis(probabilities, guesses, axis=1) * is_given).sum(axis=1)
    counts = is_given.sum(axis=1)
    return 1 - np.where(counts > 0, right / np.maximum(counts, 1), probabilities.max(axis=1))


def _chart(pool: Pool) -> Chart:
    with task("Comparing rows", 1):
        structure = pool.with_labels(np.arange(0)).structure("none", 0)
        neighbors = [structure.neighbors(view.name) for view in structure.views]
        copies = np.bincount(structure.distinct.place)
        return Chart.of(structure.views, neighbors, copies, pool.geometry.rng("chart"))
