"""How well left-out scores explain the labels."""

import numpy as np

from ulmus._types import Bools, Floats, Ints

SLIP = 0.02  # the chance that a label is unrelated to its row: no one label can veto a model
_SHARPNESSES = (0.5, 1.0, 2.0, 4.0, 8.0)


def probabilities_of(logits: Floats) -> Floats:
    """Return the softmax over the last axis, free of the subnormal numbers that slow products."""
    odds = np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -30))
    return odds / odds.sum(axis=-1, keepdims=True)


def can_judge(codes: Ints) -> Bools:
    """Mark the labels whose class has another. No model can get a class's only row right."""
    return np.bincount(codes)[codes] > 1


def log_likelihood(left_out: Floats, codes: Ints) -> Floats:
    """Return the labels' log-likelihood under (..., l, k) scores, at their best temperature.

    The scores should have a deviation of about one.
    """
    rows = np.flatnonzero(can_judge(codes))
    scores = left_out[..., rows, :].astype(np.float32)
    totals = []
    for sharpness in _SHARPNESSES:
        own = probabilities_of(sharpness * scores)[..., np.arange(len(rows)), codes[rows]]
        totals.append(np.log((1 - SLIP) * own + SLIP / scores.shape[-1]).sum(axis=-1))
    return np.max(totals, axis=0)


def deal_folds(codes: Ints, count: int) -> list[Ints]:
    """Deal the labels that can be judged into folds, each class as evenly as possible."""
    order = np.argsort(codes, kind="stable")
    order = order[can_judge(codes)[order]]
    return [order[fold::count] for fold in range(min(count, len(order)))]
