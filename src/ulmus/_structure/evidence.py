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


def label_evidence(left_out: Floats, codes: Ints) -> Floats:
    """Return each label's log-likelihood under (c, l, k) scores, as (temperatures, c, l).

    The scores should have a deviation of about one. A label that cannot be judged gives zero.
    """
    scores, rows = left_out.astype(np.float32), np.arange(len(codes))
    own = np.array([probabilities_of(t * scores)[:, rows, codes] for t in _SHARPNESSES])
    return np.log((1 - SLIP) * own + SLIP / scores.shape[-1]) * can_judge(codes)


def log_likelihood(left_out: Floats, codes: Ints) -> Floats:
    """Return the sum of ``label_evidence`` for each of the c, at its best temperature."""
    return label_evidence(left_out, codes).sum(axis=2).max(axis=0)


def deal_folds(codes: Ints, count: int) -> list[Ints]:
    """Deal the labels that can be judged into folds, each class as evenly as possible."""
    order = np.argsort(codes, kind="stable")
    order = order[can_judge(codes)[order]]
    return [order[fold::count] for fold in range(min(count, len(order)))]
