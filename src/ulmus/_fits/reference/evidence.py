"""How well left-out scores explain the labels."""

import numpy as np

from ulmus._fits.reference.known import Known
from ulmus._types import Bools, Floats, Ints

SLIP = 0.02  # the chance that a label is unrelated to its row: no one label can veto a model
_MANY_CLASSES = 32
_FOLDS = 5


def probabilities_of(logits: Floats) -> Floats:
    """Return the softmax over the last axis, free of the subnormal numbers that slow products."""
    # NumPy is slow to reduce a short axis, unless that is the outermost one in memory.
    odds = np.array(logits, order="F" if logits.shape[-1] < _MANY_CLASSES else "K")
    odds -= odds.max(axis=-1, keepdims=True)
    np.exp(np.maximum(odds, -30, out=odds), out=odds)
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def can_judge(codes: Ints) -> Bools:
    """Mark the labels whose class has another. No model can get a class's only row right."""
    return np.bincount(codes)[codes] > 1


def label_evidence(logits: Floats, known: Known) -> Floats:
    """Return each label's log-likelihood under (c, l, k) logits; zero if it cannot be judged.

    A slip falls on each class as often as its rows do, so a rare label is not taken for one.
    """
    codes = known.codes
    own = probabilities_of(logits)[:, np.arange(len(codes)), codes]
    return np.log((1 - SLIP) * own + SLIP * known.shares[codes]) * can_judge(codes)


def deal_folds(codes: Ints) -> list[Ints]:
    """Deal the labels that can be judged into folds, each class as evenly as possible."""
    order = np.argsort(codes, kind="stable")
    order = order[can_judge(codes)[order]]
    return [order[fold::_FOLDS] for fold in range(min(_FOLDS, len(order)))]
