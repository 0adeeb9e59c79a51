"""Which column of today's table each field of a layout is, after columns were renamed."""

import numpy as np

from ulmus._labeling.rows.hashes import Cells, Hashes
from ulmus._labeling.rows.layout import Layout
from ulmus._labeling.rows.sketches import Rows

_LEAST_FIT = 0.2  # the share of the sketched cells that a column must still hold, beyond chance
_CLEAR_LEAD = 0.1
_MOST_PAIRS = 2_500  # of fields and columns to try, at a pass over a column each


def aligned(layout: Layout, stored: Hashes, cells: Cells) -> Rows:
    """``stored`` has some rows' hashes. A field keeps its namesake, or takes a column that fits."""
    rows = Rows(layout, cells)
    gone = np.flatnonzero(~rows.is_present).tolist()
    new = [name for name in cells.telling_names if name not in set(layout.names)]
    if not (gone and new and len(stored)):
        return rows
    if len(gone) == len(new):
        in_place = _with(rows, dict(zip(gone, new, strict=True)))
        if 2 * np.count_nonzero(in_place.count(in_place.sums_of(stored))) > len(stored):
            return in_place
    if len(gone) * len(new) > _MOST_PAIRS:
        return rows
    fits = np.array([[_fit(layout, j, stored, cells, name) for name in new] for j in gone])
    # Two columns of yes and no fit each other's field. Then neither is taken.
    is_best = (fits > fits.max(axis=0) - _CLEAR_LEAD) & (fits >= _LEAST_FIT)
    is_best &= fits > fits.max(axis=1, keepdims=True) - _CLEAR_LEAD
    is_best &= (is_best.sum(axis=0) == 1) & (is_best.sum(axis=1, keepdims=True) == 1)
    return _with(rows, {gone[j]: new[k] for j, k in np.argwhere(is_best)})


def _with(rows: Rows, renamed: dict[int, str]) -> Rows:
    return Rows(rows.layout, rows.cells, [renamed.get(j, own) for j, own in enumerate(rows.names)])


def _fit(layout: Layout, j: int, stored: Hashes, cells: Cells, name: str) -> float:
    field = layout.fields[j]
    present = np.unique(field.hashes(cells, name))
    chance = min(len(present) / 2**field.bits, 1.0)
    return float(np.isin(np.unique(stored[:, j]), present).mean() - chance)
