"""Threshold nodes at the jumps that a smooth fit has missed."""

import numpy as np

from ulmus._hidden import NodeGroup
from ulmus._search.rows import Sample
from ulmus._types import Floats, Ints

_CLEAR_SWING = 0.85
_LEAST_GAP = 1e-4  # between closer values, rounding could put a row on either side


def find_steps(rows: Sample, outputs: Floats, columns: Ints) -> NodeGroup:
    """Return a node for each of these columns along which the residuals jump.

    A smooth fit is too high on one side of a jump and too low on the other, so the running sum of
    its residuals peaks there. By chance it seldom nears the root of the sum of their squares.
    """
    residuals = (rows.T - outputs) * (1 if rows.weights is None else rows.weights[:, None])
    residuals -= residuals.mean(axis=0)
    clear = _CLEAR_SWING**2 * np.vdot(residuals, residuals)
    found, cuts = [], []
    for column in columns:
        order = np.argsort(rows.Z[:, column])
        values = rows.Z[order, column].astype(np.float64)
        swings = (np.cumsum(residuals[order], axis=0)[:-1] ** 2).sum(axis=1)
        swings[np.diff(values) < _LEAST_GAP] = 0
        if swings[best := swings.argmax()] > clear:
            found.append(column)
            cuts.append((values[best] + values[best + 1]) / 2)
    weights = np.zeros((len(found), rows.Z.shape[1]), np.float32)
    weights[np.arange(len(found)), found] = 1
    return NodeGroup("threshold", weights, -np.array(cuts))
