"""Threshold nodes at the jumps that a smooth fit has missed."""

import numpy as np

from ulmus._elm.hidden import HiddenLayer, NodeGroup
from ulmus._elm.moments import Moments
from ulmus._elm.readout.ridge import solve_pseudoinverse
from ulmus._elm.search.recipe import View
from ulmus._elm.search.sample import Sample
from ulmus._types import Floats

_CLEAR_SWING = 0.85
_MOST_COLUMNS = 16
_SMOOTH_NODES = 48
_MOST_ROWS = 3000
_ROUNDS = 3
_LEAST_GAP = 1e-4  # between closer values, rounding could put a row on either side


def first_steps(rows: Sample, view: View) -> NodeGroup:
    """Return the steps that a small smooth fit calls for, refitting as they are found."""
    steps = NodeGroup("threshold", rows.Z[:0], np.empty(0))
    rows = rows[:_MOST_ROWS]
    smooth = view.on_rows("laplace", rows.Z[: min(_SMOOTH_NODES, len(rows) // 8 + 1)], 2.0)
    for _ in range(_ROUNDS if len(rows) else 0):
        H = HiddenLayer((smooth, steps)).activate(rows.Z)
        moments = Moments.of(H, rows.T, rows.weights)
        fit = solve_pseudoinverse(moments, 1e-5 * len(rows)).weights
        more = find_steps(rows, fit.outputs(H), view)
        if not len(more.offsets):
            break
        weights, offsets = np.vstack([steps.weights, more.weights]), [*steps.offsets, *more.offsets]
        steps = NodeGroup("threshold", weights, np.array(offsets))
    return steps


def find_steps(rows: Sample, outputs: Floats, view: View) -> NodeGroup:
    """Return a node for each of the view's main columns along which the residuals jump.

    A smooth fit is too high on one side of a jump and too low on the other, so the running sum of
    its residuals peaks there. By chance it seldom nears the root of the sum of their squares.
    """
    residuals = (rows.T - outputs) * (1 if rows.weights is None else rows.weights[:, None])
    residuals -= residuals.mean(axis=0)
    clear = _CLEAR_SWING**2 * np.vdot(residuals, residuals)
    found, cuts = [], []
    for column in np.argsort(-view.relevance)[:_MOST_COLUMNS]:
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
