"""The first guess's prior mean: what names and guesses say of texts before any label is seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import softmax

from ulmus._fits.reference.kernel_ridge import Ridge, SpanRidge
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.refinement import by_meaning
from ulmus._fits.reference.space import Space
from ulmus._types import Floats, Ints

# How far a hint foretells the classes, as a correlation, and how often that is so.
_OF_NAMES = {0.0: 0.25, 0.15: 0.15, 0.3: 0.4, 0.5: 0.2}
_OF_GUESSES = {0.0: 0.1, 0.15: 0.2, 0.3: 0.35, 0.5: 0.25, 0.8: 0.1}
_ROUNDS, _MEMORY = 6, 0.5  # of self-training from names alone
_PEAK = 2.0  # from a hint of deviation one to logits


@dataclass(frozen=True, eq=False)
class Hint:
    scores: Floats  # (n, k), with a deviation of one at most
    strengths: dict[float, float]


def hint_of_names(space: Space, likeness: Floats, *, is_alone: bool) -> Hint:
    """``likeness`` is each row's to each name. Where labels are missing, it trains itself first."""
    scores = _standardized(likeness + space.walk @ likeness)
    if is_alone and scores.any():
        way = replace(by_meaning(space.view, space.walk), rounds=_ROUNDS, memory=_MEMORY)
        logits = way.run(scores, np.arange(0), np.arange(0), keep_sizes=False)
        scores = _standardized(logits)
    return Hint(scores, _OF_NAMES)


def hint_of_guesses(logits: Floats) -> Hint:
    """``logits`` foretell each row's guess from the other rows'. Flat ones stay flat."""
    scores = logits - logits.mean(axis=0)
    scores -= scores.mean(axis=1, keepdims=True)
    return Hint(scores / max(scores.std(), np.float32(1)), _OF_GUESSES)


def prior_mean(hints: Sequence[Hint], ridge: Ridge | SpanRidge, rows: Ints, T: Floats) -> Floats:
    """Add up the hints, each at the posterior mean of b, where T − Σ b · hint is the process."""
    own = np.array([hint.scores[rows] for hint in hints])
    pulled = np.array([ridge.solve(scores) for scores in own])
    b = np.array(list(product(*(hint.strengths for hint in hints))))
    prior = np.log(list(product(*(hint.strengths.values() for hint in hints)))).sum(axis=1)
    gains = b @ np.einsum("hlk,lk->h", pulled, T)
    gains -= np.einsum("ch,hg,cg->c", b, np.einsum("hlk,glk->hg", pulled, own), b) / 2
    variance = np.vdot(T, ridge.solve(T)) / max(T.size, 1) or 1.0
    # A row's targets add up to zero, so one of them says nothing new.
    strengths = softmax(prior + gains / variance * (1 - 1 / T.shape[1])) @ b
    return np.tensordot(strengths.astype(np.float32), [hint.scores for hint in hints], 1)


def stand_in_for_labels(mean: Floats, known: Known) -> Floats:
    """Return the peak that labels would give a class that has none, as far as the hints hold.

    Hints are broad, and without this each labeled class would take its neighbors' rows.
    """
    if known.has_label.all() or not (strength := mean.std()):
        return np.zeros_like(mean)
    P = softmax(_PEAK * mean / strength, axis=1)
    return (strength * mean.shape[1] ** 0.5 * P * ~known.has_label).astype(np.float32)


def in_deviations(likeness: Floats) -> Floats:
    """Give each name the same spread over the rows. One that all rows are alike to gets none."""
    spreads = likeness.std(axis=0)
    return (likeness - likeness.mean(axis=0)) / np.where(spreads > 1e-5, spreads, np.inf)


def _standardized(likeness: Floats) -> Floats:
    """Also give each row a sum of zero."""
    scores = in_deviations(likeness)
    scores -= scores.mean(axis=1, keepdims=True)
    return (scores / (scores.std() or 1)).astype(np.float32)
