"""A net and trees together, and the rounded layer and readout that they come to."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._elm.boosting import Loss
from ulmus._elm.hidden import BoxGroup, HiddenLayer, NodeGroup
from ulmus._elm.readout.weights import Weights
from ulmus._fits.budget.net import Net
from ulmus._fits.budget.rows import Rows
from ulmus._fits.budget.trees import Trees
from ulmus._model.formulas.storage import grid_unit, rounded
from ulmus._types import Floats


@dataclass(frozen=True, eq=False)
class Mix:
    """The outputs are (1 − share) · the net's + share · the trees'. Without either, a constant."""

    net: Net | None = None
    trees: Trees | None = None
    share: float = 0.0

    def network(self, rows: Rows) -> tuple[HiddenLayer, Weights]:
        """Return the model, in the targets' own units."""
        units, groups = rows.units, list[NodeGroup | BoxGroup]()
        coef: Floats = np.zeros((0, len(units)))
        intercept = rows.constant
        if self.net is not None:
            groups += self.net.layer(rows.Z.shape[1]).groups
            coef = (1 - self.share) * self.net.arrays.coef.T * units
            intercept = self.net.arrays.intercept[:, 0]
        if (units == units[0]).all():  # outputs in different units cannot share a grid
            coef = rounded(coef, np.int16 if rows.loss is Loss.SQUARED else np.int8)
        if self.trees is not None:
            # A weight that lies on the readout's grid, so that only the leaves need rounding.
            gain, boxes = 64 * grid_unit(coef if coef.any() else units[:1]), self.trees.group
            leaves = rounded(boxes.leaves * np.float32(self.share * units[0] / gain))
            groups.append(replace(boxes, leaves=leaves))
            coef = np.vstack([coef, np.diag(gain * (units / units[0]))])
            intercept = intercept + self.share * (self.trees.start - intercept)
        return HiddenLayer(tuple(groups)), Weights(coef, rows.center + units * intercept)
