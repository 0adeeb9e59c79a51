"""Weigh the smooth nodes' outputs against the box nodes', on rows that shaped neither.

The blend is (1 − share) · smooth + share · boxes. The share rests on its posterior mean, not its
best value, so that a few rows cannot swing it to an end. For classes both are log odds: the boxes'
as they come, the smooth ones' after a fitted factor and a shift for each class.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ulmus._elm.readout.calibration import calibrate, per_class
from ulmus._types import Floats

_SHARE_SPREAD = 0.25  # of its prior, about ½
# The rows judge single sums of trees. The nodes are averages of them, which deserve more: the
# share's odds are multiplied by these. They did best on new rows of the benchmark's tables.
_FAVOR_FOR_NUMBERS, _FAVOR_FOR_CLASSES = 1.5, 2.0
# For classes the odds are first raised to this power: the side that leads does better on new rows
# than its share of the log loss says, be it the trees or, on a small smooth table, the other.
_LEAD_FOR_CLASSES = 1.5
_SHIFT_PRECISION = 8.0  # of the prior on the shifts, and on the factor's logarithm
_SHARES = np.linspace(0, 1, 41)


@dataclass(frozen=True, eq=False)
class Blend:
    """Each output is ``smooth`` times the smooth one, ``boxes`` times the boxes', and ``shift``."""

    smooth: Floats
    boxes: Floats
    shift: Floats

    def outputs(self, smooth: Floats, boxes: Floats) -> Floats:
        return self.smooth * smooth + self.boxes * boxes + self.shift


def blend_numbers(smooth: Floats, boxes: Floats, T: Floats, weights: Floats) -> Blend:
    """Blend each output alone. All three are (rows, outputs), and the weights have mean 1."""
    misses, gaps = T - smooth, boxes - smooth
    size = np.abs(misses).max(axis=0) + np.abs(gaps).max(axis=0) + np.finfo(float).tiny
    squares = np.array([weights @ ((misses - share * gaps) / size) ** 2 for share in _SHARES])
    shares = _share(-len(T) / 2 * np.log(squares + np.finfo(float).tiny), _FAVOR_FOR_NUMBERS)
    return Blend(1 - shares, shares, np.zeros_like(shares))


def blend_classes(smooth: Floats, boxes: Floats, T: Floats, weights: Floats) -> Blend:
    """Blend all classes alike. T is ±1, with one column for two classes."""
    truth = weights[:, None] * (per_class(T) == per_class(T).max(axis=1, keepdims=True))
    factor, shift = _as_log_odds(smooth, T, truth, weights)
    start, end = per_class(factor * smooth + shift), per_class(boxes)
    logits = start + _SHARES[:, None, None] * (end - start)
    log_likelihoods = (log_softmax(logits, axis=2) * truth).sum(axis=(1, 2))
    share = _share(log_likelihoods[:, None], _FAVOR_FOR_CLASSES, _LEAD_FOR_CLASSES)
    ones = np.ones(T.shape[1])
    return Blend((1 - share) * factor * ones, share * ones, (1 - share) * shift)


def blend_labels(smooth: Floats, boxes: Floats, T: Floats, weights: Floats) -> Blend:
    """Blend each label of a multilabel target alone."""
    each = [
        blend_classes(smooth[:, [j]], boxes[:, [j]], T[:, [j]], weights) for j in range(len(T.T))
    ]
    return Blend(*map(np.concatenate, zip(*(vars(own).values() for own in each), strict=True)))


def _share(log_likelihoods: Floats, favor: float, power: float = 1.0) -> Floats:
    prior = -0.5 * ((_SHARES[:, None] - 0.5) / _SHARE_SPREAD) ** 2
    shares = _SHARES @ softmax(log_likelihoods + prior, axis=0)
    boxes, smooth = favor * shares**power, np.maximum(1 - shares, 0) ** power
    return boxes / (boxes + smooth)


def _as_log_odds(
    outputs: Floats, T: Floats, truth: Floats, weights: Floats
) -> tuple[float, Floats]:
    """Return the likeliest factor and shifts, which a prior holds near the plain temperature's."""
    sharpness, k = float(calibrate(outputs, T, weights).sharpness[0]), T.shape[1]

    def loss(unknowns: Floats) -> tuple[float, Floats]:
        scaled = sharpness * np.exp(unknowns[0]) * outputs
        logs = log_softmax(per_class(scaled + unknowns[1:]), axis=1)
        excess = (weights[:, None] * np.exp(logs) - truth)[:, -k:]
        slope = np.r_[np.vdot(excess, scaled), excess.sum(axis=0)] + _SHIFT_PRECISION * unknowns
        return _SHIFT_PRECISION / 2 * unknowns @ unknowns - np.vdot(logs, truth), slope

    best = minimize(loss, np.zeros(1 + k), jac=True, method="L-BFGS-B", tol=1e-5).x
    return sharpness * float(np.exp(best[0])), best[1:]
