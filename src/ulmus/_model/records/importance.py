"""How much a model's outputs depend on each of the user's columns."""

import numpy as np

from ulmus._data.columns import Encoder
from ulmus._elm.hidden import HiddenLayer
from ulmus._types import Floats

_MOST_SWAPPED_COLUMNS = 64


def importances(encoder: Encoder, layer: HiddenLayer, coef: Floats, Z: Floats) -> Floats:
    """Return each column's share of the squared change in H @ coef when it alone is shuffled.

    In a wide table that would cost a prediction for each column, so slopes stand in for it.
    """
    rng, coef = np.random.default_rng(0), coef.astype(Z.dtype)
    origins, effects = encoder.origins, np.zeros(encoder.n_columns)
    Z = Z[rng.permutation(len(Z))]
    steps = np.roll(Z, 1, axis=0) - Z
    if len(used := np.unique(origins)) <= _MOST_SWAPPED_COLUMNS:
        outputs = layer.activate(Z) @ coef
        for column in used:
            changes = layer.activate(Z + steps * (origins == column)) @ coef - outputs
            effects[column] = np.square(changes, dtype=np.float64).sum()
    else:
        # A random signed sum of the outputs has the same expected squared slope as all of them.
        signs = rng.choice([-1.0, 1.0], size=(len(Z), coef.shape[1]))
        slopes = layer.changes(Z, steps, signs @ coef.T)
        np.add.at(effects, origins, np.square(slopes, dtype=np.float64).sum(axis=0))
    return effects / (effects.sum() or 1.0)
