"""A pool's rows in small cells, whose means a model may keep. No label goes into them."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns.blocks import blocks_of, familiar_shares
from ulmus._data.sources.sampling import draw_positions
from ulmus._elm.hidden import distinct_rows
from ulmus._fits.few_labels.meanings import has_meanings, pool_space
from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.reference.space import unit
from ulmus._fits.structure.clusters import k_means, memberships
from ulmus._model.records.kinds import Cells
from ulmus._types import Floats, Ints

_ROWS_A_CELL, _MOST_CELLS, _MOST_MEANING_CELLS = 10, 150, 300
_LEAST_IN_CELL = 5  # distinct rows, so that none of them can be read from their mean
_COMPONENTS = 64
_ROWS_A_COMPONENT = 5  # of words: the later ones are the training texts' own
_BLUR = 0.01  # of the usual squared distance to a cell
_POWERS = 2.0, 30.0
_SAMPLE = 2000
_FEW_ROWS = 100  # so many show little of their tail, which is then taken to be twice as long


@dataclass(frozen=True, eq=False)
class Layout:
    """The cells, and where a sample of the pool's rows lies among them."""

    cells: Cells
    center: Floats  # of the cells' points
    rows: Ints
    memberships: Floats
    log_distances: Floats  # squared, to the nearest cell, had the row not been in it
    familiar: Floats  # the share of its words that the other rows have
    reach: float  # the log squared distance at which a row is as likely new as not


def lay_out(pool: Pool) -> Layout | None:
    """Return None if the distinct rows are too few for two cells."""
    geometry, by_angle = pool.geometry, has_meanings(pool)
    distinct, rng = geometry.distinct, geometry.rng("cells")
    # Near copies count once, or a cell of them would have their row for its mean.
    leaders, leader_of = distinct_rows(pool.Z[distinct.first])
    most = _MOST_MEANING_CELLS if by_angle else _MOST_CELLS
    if (count := min(len(leaders) // _ROWS_A_CELL, most)) < 2:
        return None
    view = pool_space(pool).view if by_angle else geometry.views[0]
    components, scale = view.components[leaders, :_COMPONENTS], view.scale.astype(np.float32)
    for block in blocks_of(pool.encoder):
        if block.name == "words":
            scale[block.columns][len(distinct.first) // _ROWS_A_COMPONENT :] = 0
    cell_of = k_means(unit(components) if by_angle else components, count, rng, 1)
    members, cells = memberships(cell_of), Cells(scale, scale[None], by_angle)
    sizes, points = members.sum(axis=0), cells.points(pool.Z[distinct.first])
    kept = sizes >= _LEAST_IN_CELL
    sums = members.T @ points[leaders]
    cells = replace(cells, centers=sums[kept] / sizes[kept, None])

    rows = draw_positions(len(pool.Z), _SAMPLE, rng)
    own, point = cell_of[leader_of[distinct.place[rows]]], points[distinct.place[rows]]
    others = cells.sized((sums[own] - point) / np.maximum(sizes[own, None] - 1, 1))
    familiar = familiar_shares(pool.encoder, pool.table.take(rows), are_own=True)
    squared = cells.squared_distances(pool.Z[rows], familiar)
    to_own = np.square(point - others).sum(axis=1)
    if by_angle:
        to_own = 2 - (2 - to_own) * np.sqrt(familiar)
    apart = np.where(own[:, None] == np.flatnonzero(kept), to_own[:, None], squared).min(axis=1)
    blur = _BLUR * float(np.median(apart)) + 1e-6
    log_distances = np.log(apart + blur)
    # The odds of being new grow ninefold from the last tenth of the rows to the last hundredth.
    usual, rare = np.quantile(log_distances, [0.9, 0.99]).tolist()
    power = float(np.clip(np.log(9) / (rare - usual + 1e-9), *_POWERS))
    # Numbers have long tails. Angles have none, and little room beyond the rare ones.
    reach = rare if by_angle else rare + float(np.log(9)) / power * (1 + _FEW_ROWS / len(rows))
    cells = replace(cells, blur=blur, power=power)
    in_cells = cells.memberships(cells.squared_distances(pool.Z[rows], np.ones(len(rows))))
    return Layout(cells, points.mean(axis=0), rows, in_cells, log_distances, familiar, reach)
