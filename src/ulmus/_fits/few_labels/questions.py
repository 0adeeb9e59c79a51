"""Which rows of a pool to ask about."""

from collections.abc import Sequence

import numpy as np

from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.reference.picking import Chart, pick_rows
from ulmus._progress import task
from ulmus._threads import limit_blas
from ulmus._types import Ints


def pick_next(
    pool: Pool,
    positions: Ints,
    count: int,
    *,
    codes: Ints | None = None,
    exclude: Sequence[int] | Ints = (),
) -> Ints:
    """Return the positions of up to ``count`` sampled rows, the most worth labeling first.

    ``positions`` are labeled, and ``codes`` are their classes, or negative where that is not yet
    known. No pick equals a labeled row, an excluded one or another pick.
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
        picks = pick_rows(chart, labeled, codes[rows.kept], barred, count, rng)
    return pool.positions[own.first[picks]]


def _chart(pool: Pool) -> Chart:
    with task("Comparing rows", 1):
        structure = pool.with_labels(np.arange(0)).structure("none", 0)
        neighbors = [structure.neighbors(view.name) for view in structure.views]
        copies = np.bincount(structure.distinct.place)
        return Chart.of(structure.views, neighbors, copies, pool.geometry.rng("chart"))
