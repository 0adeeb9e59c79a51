"""Ridge regression through the rows × rows matrix, for when there are few rows.

The objective is that of ``ridge``. Leave-one-out residuals come exactly, for every penalty.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from ulmus._elm.moments.moments import Centered
from ulmus._elm.readout.gcv import best_penalty, penalty_grid
from ulmus._elm.readout.weights import Weights
from ulmus._types import Floats


@dataclass(frozen=True, eq=False)
class DualSolution:
    weights: Weights
    alpha: float
    left_out: Floats  # (n, k): each row's output from the fit to all the others


def solve_dual(H: Floats, T: Floats, weights: Floats | None, alpha: float | None) -> DualSolution:
    """Solve for ``alpha``; None chooses it by leave-one-out. ``weights`` must be positive."""
    centered = Centered.of(H, T, weights)
    dual, left_out, alpha = _solve(centered.H @ centered.H.T, centered, T, alpha)
    solution = Weights.through(centered.H.T @ dual, centered.hidden_mean, centered.target_mean)
    return DualSolution(solution, alpha, left_out)


def solve_kernel(K: Floats, T: Floats, weights: Floats | None, alpha: float | None) -> DualSolution:
    """Minimize Σ wᵢ ‖tᵢ − kᵢW − b‖² + alpha tr(WᵀKW), for a kernel K of the rows themselves."""
    centered = Centered.of(K, T, weights)
    kernel, roots = centered.H, centered.roots
    kernel -= (kernel @ roots**2 / (roots @ roots))[:, None]
    kernel *= roots
    dual, left_out, alpha = _solve(kernel, centered, T, alpha)
    coef = dual * roots[:, None]
    return DualSolution(
        Weights.through(coef, centered.hidden_mean, centered.target_mean), alpha, left_out
    )


def _solve(
    kernel: Floats, centered: Centered, T: Floats, alpha: float | None
) -> tuple[Floats, Floats, float]:
    """Return the dual coefficients, the left-out outputs and the penalty, using up ``kernel``."""
    if len(T) == 1:
        return np.zeros(T.shape), T, alpha or 0.0
    size = float(np.trace(kernel)) or 1.0
    # The intercept's direction has a zero eigenvalue. Lifted above the rest, it is easy to drop.
    constant = centered.roots / np.linalg.norm(centered.roots)
    kernel += 2 * size * np.outer(constant, constant)
    floor = 8 * np.finfo(float).eps * size

    if alpha is not None and alpha > 1e3 * floor:
        dual, residuals = _by_cholesky(kernel, centered.T, constant, 2 * size, alpha)
    else:
        dual, residuals, alpha = _by_eigenvectors(kernel, centered.T, floor, alpha)
    return dual, T - residuals / centered.roots[:, None], alpha


def _by_cholesky(
    kernel: Floats, T: Floats, constant: Floats, lift: float, alpha: float
) -> tuple[Floats, Floats]:
    kernel.flat[:: len(kernel) + 1] += alpha
    factor = linalg.cholesky(kernel.T, overwrite_a=True, check_finite=False)
    dual = linalg.cho_solve((factor, False), T, check_finite=False)
    root, _ = linalg.lapack.dtrtri(factor, overwrite_c=True)
    diagonal = np.einsum("ij,ij->i", root, root) - constant**2 / (lift + alpha)
    return dual, dual / np.maximum(diagonal, np.finfo(float).tiny)[:, None]


def _by_eigenvectors(
    kernel: Floats, T: Floats, floor: float, alpha: float | None
) -> tuple[Floats, Floats, float]:
    values, vectors = linalg.eigh(kernel.T, driver="evd", overwrite_a=True, check_finite=False)
    values, vectors = np.where(values > floor, values, 0)[:-1], vectors[:, :-1]
    rotated, squares = vectors.T @ T, vectors**2

    def left_out_residuals(penalty: float) -> Floats:
        inverse = 1 / (values + max(penalty, floor))
        return vectors @ (inverse[:, None] * rotated) / (squares @ inverse)[:, None]

    if alpha is None:
        grid = penalty_grid(values)
        errors = np.array([(left_out_residuals(penalty) ** 2).sum(axis=0) for penalty in grid])
        alpha = best_penalty(grid, errors)
    inverse = 1 / np.where(values > 0, values + alpha, np.inf)
    return vectors @ (inverse[:, None] * rotated), left_out_residuals(alpha), alpha
