"""From a solved readout to a fitted model: its probabilities or intervals, and its score."""

import numpy as np
from sklearn.metrics import r2_score

from ulmus._data.columns.targets import MultilabelTargets, NumberTargets, Targets
from ulmus._data.sources import Batch
from ulmus._elm.readout.calibration import Calibration, calibrate
from ulmus._elm.readout.intervals import Intervals
from ulmus._fits.supervised.boxes import join_boxes
from ulmus._fits.supervised.problem import Problem, Solution
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.estimate.review import review
from ulmus._model.records.network import Fitted, Network
from ulmus._model.records.setup import CheckRows
from ulmus._types import Floats


def assess(
    problem: Problem, solution: Solution, n_rows: int, sample: Batch | None = None
) -> tuple[Fitted, LeftOut]:
    """Return the model, and the left-out predictions that it was judged by."""
    setup, check, kept = problem.setup, problem.check, solution.kept_nodes
    targets = setup.targets
    left_out: Floats = check.T + (check.optimism or 1.0) * (solution.left_out - check.T)
    layer = setup.layer if kept is None else setup.layer.take(kept)
    weights, note = solution.weights, setup.layer_note
    if joined := join_boxes(setup, check, layer, weights, left_out):
        layer, weights, left_out = joined.layer, joined.weights, joined.left_out
        note = f"{note} {joined.note}"
    has_units = isinstance(targets, NumberTargets)
    network = Network.of(setup.encoder, layer, weights, check.Z, has_units=has_units)
    uncertainty = _uncertainty(network, targets, check, left_out, joined is not None)
    P = uncertainty.probabilities(left_out) if isinstance(uncertainty, Calibration) else None
    checked = LeftOut(targets.decode(check.T), targets.decode(left_out), P)
    fitted = Fitted(
        network,
        targets,
        uncertainty,
        n_rows,
        note,
        solution.details,
        _score(targets, check, left_out),
        left_out_may_be_high=check.optimism is not None,
        review=review(setup.encoder, targets, network.importances, checked, n_rows, sample),
    )
    return fitted, checked


def _uncertainty(
    network: Network, targets: Targets, check: CheckRows, left_out: Floats, has_boxes: bool
) -> Calibration | Intervals:
    if isinstance(targets, NumberTargets):
        return Intervals.of(left_out, check.T, check.weights, network.reach(check.Z, check.T))
    is_multilabel = isinstance(targets, MultilabelTargets)
    return calibrate(
        left_out, check.T, check.weights, is_multilabel=is_multilabel, are_log_odds=has_boxes
    )


def _score(targets: Targets, check: CheckRows, left_out: Floats) -> float | None:
    if len(check.T) < 2:
        return None
    if isinstance(targets, NumberTargets):
        return float(r2_score(check.T, left_out, sample_weight=check.weights))
    right = targets.decode(left_out) == targets.decode(check.T)
    return float(np.average(right.reshape(len(right), -1).all(axis=1), weights=check.weights))
