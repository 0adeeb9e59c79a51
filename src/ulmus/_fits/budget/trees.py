"""One sum of small symmetric trees, at three bytes a question and a byte a leaf."""

from dataclasses import dataclass

import numpy as np

from ulmus._elm.boosting import Binner
from ulmus._elm.boosting.schedule import Pace, Schedule
from ulmus._elm.hidden import BoxGroup, HiddenLayer
from ulmus._fits.budget.rows import Rows
from ulmus._model.formulas.storage import rounded
from ulmus._types import Floats

_ENOUGH_TREES = 64  # they are made shallower, down to two questions, until so many fit
_FARTHEST = 15.0  # of a threshold: a farther one would coarsen the grid of all


@dataclass(frozen=True, eq=False)
class Trees:
    """The outputs are ``start`` and the sums."""

    group: BoxGroup
    start: Floats

    def __len__(self) -> int:
        return self.group.leaves.shape[1]

    def first(self, count: int) -> "Trees":
        return Trees(self.group.moved(lambda array: array[:, :count]), self.start)

    def outputs(self, Z: Floats) -> Floats:
        return self.start + HiddenLayer((self.group,)).activate(Z)


def grow(rows: Rows, count: int, depth: int, rate: float, rng: np.random.Generator) -> Trees | None:
    """Boost up to ``count`` trees."""
    from ulmus._elm.boosting.ensemble import Ensemble

    binner, k = Binner.of(rows.Z, ()), rows.T.shape[1]
    schedule = Schedule.of(len(rows), len(rows), k, rows.loss)
    count = min(count, schedule.most_trees)
    if count < 1 or not len(binner.columns):
        return None
    binned = binner.rows(rows.Z, rows.T, rows.weights)
    grown = Ensemble(binner, binned, np.arange(0), rows.loss, (count, depth), rng)
    grown.grow(count, Pace(rate, schedule.penalty_rows))
    edges = np.pad(grown.bins.edges, [(0, 0), (0, 1)], constant_values=_FARTHEST)
    thresholds = rounded(np.clip(edges[grown.columns, grown.cuts], -_FARTHEST, _FARTHEST), np.int16)
    columns, leaves = binner.columns[grown.columns], grown.leaves.swapaxes(0, 1)
    return Trees(BoxGroup(binner.n_inputs, columns[None], thresholds[None], leaves), grown.start)


def shape_for(rows: Rows, room: int) -> tuple[int, int]:
    """Return the most trees that could fit in so many bytes, and their depth."""
    k = rows.T.shape[1]
    for depth in range(Schedule.of(len(rows), len(rows), k, rows.loss).depth, 1, -1):
        if (count := room // (3 * depth + k * 2**depth)) >= _ENOUGH_TREES:
            break
    return count, depth
