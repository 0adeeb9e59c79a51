"""Bounds that measure complexity by fitting noise: half-flipped labels, or random ones."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ulmus._checks import check_count
from ulmus._fits.bounds.problem import Bound, Problem, pose, sample_term
from ulmus._types import Floats


def maximal_discrepancy(
    H: ArrayLike,
    y: ArrayLike,
    *,
    alpha: float,
    trust: float = 1.0,
    reference: ArrayLike | None = None,
    delta: float = 0.05,
    n_draws: int = 20,
    random_state: Any = 0,
) -> Bound:
    """Estimate the Maximal Discrepancy bound.

    The complexity is 1 − 2e, where e is the training error with half the labels flipped. The
    theorem asks for the least such error, which a ridge fit need not find: hence an estimate.

    Parameters
    ----------
    H : array of shape (n_labeled, n_nodes)
        Hidden outputs of the labeled rows, as from ``ELMFeatures``.
    y : array of shape (n_labeled,)
        Their classes.
    alpha : float
        The strength of the pull toward the reference, λ₁. Infinity means the reference itself.
    trust : float, default=1.0
        The factor on the reference, λ₂.
    reference : array of shape (n_labeled, n_classes), optional
        The reference's outputs on these rows: about +1 for the class that it predicts and −1 for
        the others, such as ``2 * model.predict_proba(X) - 1``. For two classes, the second
        column alone will do. It should not have seen a row's own label. The default is the
        plain ridge ELM, which has no reference.
    delta : float, default=0.05
        The chance that the bound may fail.
    n_draws : int, default=20
        How many sets of noisy labels to average over. Each is also tried with its signs reversed.
    random_state : int, generator or None, default=0
        Seeds the noise.

    Returns
    -------
    Bound
    """
    problem = pose(H, y, reference, alpha=alpha, trust=trust, delta=delta)
    halves = np.resize([1.0, -1.0], len(problem.signs))
    rng = np.random.default_rng(random_state)
    noise = [rng.permutation(halves)[:, None] * problem.signs for _ in _draws(n_draws)]
    return _estimate(problem, np.stack(noise, axis=1), alpha, delta)


def rademacher(
    H: ArrayLike,
    y: ArrayLike,
    *,
    alpha: float,
    trust: float = 1.0,
    reference: ArrayLike | None = None,
    delta: float = 0.05,
    n_draws: int = 20,
    random_state: Any = 0,
) -> Bound:
    """Estimate the Rademacher bound.

    The complexity is 1 − 2e, where e is the training error on random labels. The parameters are
    those of ``maximal_discrepancy``, and this too is an estimate.

    Returns
    -------
    Bound
    """
    problem = pose(H, y, reference, alpha=alpha, trust=trust, delta=delta)
    rng = np.random.default_rng(random_state)
    noise = [rng.choice([-1.0, 1.0], problem.signs.shape) for _ in _draws(n_draws)]
    return _estimate(problem, np.stack(noise, axis=1), alpha, delta / 2)


def _draws(n_draws: int) -> range:
    return range(check_count("n_draws", n_draws))


def _estimate(problem: Problem, noise: Floats, alpha: float, delta: float) -> Bound:
    # With both signs of each draw, a model that cannot move has a complexity of exactly 0.
    signs = np.concatenate([problem.signs[:, None], noise, -noise], axis=1)  # (l, draws, k)
    outputs = np.broadcast_to(problem.offsets[:, None], signs.shape)
    if np.isfinite(alpha):
        residuals = (signs - outputs).reshape(len(signs), -1)
        fitted = problem.design.outputs(problem.design.factor(alpha).solve(residuals))
        outputs = outputs + fitted.reshape(signs.shape)
    errors = np.mean((outputs > 0) != (signs > 0), axis=0)
    return Bound(
        training_error=float(errors[0].sum()),
        complexity=float(np.maximum(1 - 2 * errors[1:].mean(axis=0), 0).sum()),
        sample_term=sample_term(problem.signs, delta),
        is_guarantee=False,
    )
