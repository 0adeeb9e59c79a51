"""Experts on texts and pictures, from a space in which angles tell what is alike.

A kernel ridge fit to the rows and to the means of their neighbors gives a first guess. Its prior
mean comes from the classes' names and any guesses. Self-training refines it, and a fit to the
labels alone is its rival. docs/methods/meanings.md has the steps.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ulmus._elm.moments import Engine
from ulmus._fits.reference.blend import Blends, Expert, scaled_expert
from ulmus._fits.reference.evidence import deal_folds
from ulmus._fits.reference.kernel_ridge import Ridge, fit_ridge
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.landmarks import pick_landmarks
from ulmus._fits.reference.mislabels import credible_labels
from ulmus._fits.reference.panel import FirstGuess
from ulmus._fits.reference.priors import Hint, prior_mean, stand_in_for_labels
from ulmus._fits.reference.refinement import by_meaning
from ulmus._fits.reference.self_training import refined_experts
from ulmus._fits.reference.space import NOISE, Space, plain_kernel
from ulmus._types import Floats, Ints

# The labeled rows that span a fit. Its cost grows with their cube, and a quick one must not wait.
_MOST_COLUMNS, _QUICK_COLUMNS = 3000, 1500
_MOST_SCREENED = 1000  # among more labels, the slips average out

_BOOST = 2.5  # over the root of the labels a class: the fit shrinks hints' errors too little
_STAND_IN = 2.0  # it about restores the shares of the classes that have no label

# Log priors. A third goes to the least sharpness: the classes may have nothing to do with the rows.
_SHARPNESSES = {t: -2 * np.log(t) ** 2 for t in (0.35, 0.5, 0.7, 1.0, 1.4, 2.0)} | {0.05: 0.7}
_MIXES: dict[tuple[float, ...], float] = {
    (0, 1, 0): 0.0,
    (0.5, 0.5, 0): -3.0,
    (1, 0, 0): -7.0,
    (0, 0.5, 0.5): -9.0,
    (0, 0, 1): -12.0,
}


def consult_meanings(
    space: Space, known: Known, hints: Sequence[Hint], engine: Engine, *, quick: bool
) -> Blends:
    guess = first_guess(space, known, hints, engine, quick=quick)
    scores_at = guess.scores.__getitem__
    first, scaling = scaled_expert("guess", scores_at, guess.left_out, known, seek_gaps=True)
    experts = [replace(first, uses_unlabeled=True, sources={"graph": 1.0})]
    if quick:
        return Blends.by_prior(experts, {(1,): 0.0}, _SHARPNESSES, known)
    # Both are judged on the same folds, or the refined one would be judged with fewer labels.
    for held, scores in zip(guess.folds, guess.by_fold, strict=True):
        first.held_out[held] = scaling.logits(scores[known.rows[held]]) - known.own_pull[held]
    way = by_meaning(space.view, space.walk)
    experts += refined_experts([way], guess, scaling, known, {"graph": 1.0}, engine)
    if not known.has_label.all():  # The labels alone would rule out the other classes.
        mixes = {mix[:2]: prior for mix, prior in _MIXES.items() if not mix[2]}
        return Blends.by_prior(experts, mixes, _SHARPNESSES, known)
    return Blends.by_prior([*experts, _plain_expert(space, known)], _MIXES, _SHARPNESSES, known)


def first_guess(
    space: Space, known: Known, hints: Sequence[Hint], engine: Engine, *, quick: bool
) -> FirstGuess:
    """Fit from a prior mean. Unless ``quick``, also in folds, and without the likely slips."""
    if not len(known.rows):
        scores = np.sum([hint.scores for hint in hints], axis=0)
        scores /= scores.std() or 1
        return FirstGuess(scores, scores[:0], [], [], np.ones(0, bool), np.ones(1))
    seen = pick_landmarks(known.rows, known.codes, _QUICK_COLUMNS if quick else _MOST_COLUMNS)
    columns, T = space.kernel_columns(known.rows[seen]), known.targets / (known.targets.std() or 1)
    ridge = fit_ridge(columns[known.rows], seen, NOISE)
    mean = prior_mean(hints, ridge, known.rows, T)
    prior = mean * np.float32(1 + _BOOST * (T.shape[1] / len(T)) ** 0.5)
    rest, credible, nothing = T - mean[known.rows], np.ones(len(T), bool), np.arange(0)
    size = (prior[known.probe] + columns[known.probe] @ ridge.coef(rest, nothing)).std() or 1.0
    prior += _STAND_IN * size * stand_in_for_labels(mean, known)
    if isinstance(ridge, Ridge) and not quick and len(T) <= _MOST_SCREENED:
        weights, offsets = np.array([1 / size]), prior[known.rows] / size
        credible = credible_labels(
            ridge.inverse[None], weights, offsets, known, T=rest, is_wary=True
        )
    kept = np.flatnonzero(credible)
    if len(kept) < len(T):
        columns, rest = columns[:, kept], rest[kept]
        ridge = Ridge.of(columns[known.rows[kept]], NOISE)
    folds = [] if quick else deal_folds(known.codes[kept])
    scores, *by_fold = engine.map(
        lambda held: (prior + columns @ ridge.coef(rest, held)) / size, [nothing, *folds]
    )
    left_out = scores[known.rows]
    left_out[kept] = (ridge.left_out(rest) + prior[known.rows[kept]]) / size
    return FirstGuess(scores, left_out, [kept[own] for own in folds], by_fold, credible, np.ones(1))


def _plain_expert(space: Space, known: Known) -> Expert:
    """Fit without the neighbors and the names, which many labels may no longer need."""
    seen = pick_landmarks(known.rows, known.codes, _MOST_COLUMNS)
    basis = space.points[known.rows[seen]]

    def columns_at(rows: Ints | slice) -> Floats:
        return plain_kernel(space.points[rows] @ basis.T)

    ridge = fit_ridge(columns_at(known.rows), seen, NOISE)
    coef, held_out = ridge.coef(known.targets, np.arange(0)), ridge.left_out(known.targets)
    size = np.float32(held_out.std() or 1)
    expert, _ = scaled_expert(
        "plain", lambda rows: columns_at(rows) @ coef / size, held_out / size, known
    )
    return expert
