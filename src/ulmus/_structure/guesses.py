"""The first guess at every row's class, linear in the labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import softmax

from ulmus._moments import Engine, Moments
from ulmus._readout.gcv import gcv_penalty
from ulmus._readout.ridge import left_out_outputs, solve_pseudoinverse, solve_ridge
from ulmus._structure.candidates import fit_candidates
from ulmus._structure.evidence import decisiveness, log_likelihood
from ulmus._structure.kernels import Kernel
from ulmus._types import Floats, Ints

_DECISIVENESS_WEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class Guess:
    """Scores of deviation about one, and what they would be without some of the labels."""

    scores: Floats  # (n, k)
    without: Callable[[Ints], Floats]
    left_out: Floats  # (l, k)
    labels_alone: Floats  # (l, k): left-out scores that owe nothing to graphs or clusters
    kernel_shares: Floats  # all zero if no kernel took part


def weigh_kernels(
    kernels: list[Kernel], labeled: Ints, T: Floats, n_rows: int, engine: Engine
) -> Guess:
    """Average the candidates, each weighted by how well it predicts left-out labels."""
    candidates = fit_candidates(kernels, labeled, T, engine)
    unlabeled = np.setdiff1d(np.arange(n_rows), labeled)
    sample = candidates.sample_outputs(unlabeled if len(unlabeled) > 5 else np.arange(n_rows))
    deviations = sample.std(axis=(1, 2))
    # A kernel that gives all rows the same scores has nothing to scale up.
    scales = np.where(deviations > 1e-6, 1 / np.maximum(deviations, 1e-6), 0)
    left_out = candidates.left_out * scales[:, None, None]

    def share_of(family: str) -> Floats:
        return candidates.mixtures @ [kernel.family == family for kernel in kernels]

    merits = log_likelihood(left_out, T.argmax(axis=1)) / 2 + (share_of("graph") > 0.7)
    merits += _DECISIVENESS_WEIGHT * decisiveness(sample * scales[:, None, None])
    weights = softmax(merits)
    plain_weights = softmax(np.where(share_of("plain") == 1, merits, -np.inf))
    return Guess(
        candidates.outputs(weights * scales),
        partial(candidates.outputs, weights * scales),
        np.tensordot(weights, left_out, 1),
        np.tensordot(plain_weights, left_out, 1),
        weights @ candidates.mixtures,
    )


def fit_features(H: Floats, labeled: Ints, T: Floats, n_kernels: int) -> Guess:
    """Fit a ridge to the hidden outputs H, for more labels than the kernels can afford."""
    own = H[labeled].astype(np.float64)
    moments = Moments.of(own, T)
    alpha = gcv_penalty(moments)
    solved = solve_ridge(moments, alpha) or solve_pseudoinverse(moments, alpha)

    def outputs(coef: Floats, intercept: Floats) -> Floats:
        return H @ coef.astype(np.float32) + intercept.astype(np.float32)

    scores = outputs(solved.weights.coef, solved.weights.intercept)
    scale = np.float32(1 / (scores.std() or 1.0))

    def without(held: Ints) -> Floats:
        rest = Moments.of(np.delete(own, held, axis=0), np.delete(T, held, axis=0))
        weights = (solve_ridge(rest, alpha) or solve_pseudoinverse(rest, alpha)).weights
        return scale * outputs(weights.coef, weights.intercept)

    left_out = scale * left_out_outputs(scores[labeled], T, solved.leverages(H[labeled]))
    return Guess(scale * scores, without, left_out, left_out, np.zeros(n_kernels))
