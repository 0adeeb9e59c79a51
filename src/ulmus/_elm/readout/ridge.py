"""Ridge regression from the moments: minimize Σ wᵢ ‖tᵢ − hᵢW − b‖² + alpha ‖W‖².

The intercept b is free. With ``alpha=0`` the solution is the Moore-Penrose one.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from ulmus._elm.moments import Moments
from ulmus._elm.readout.weights import Weights
from ulmus._types import Floats

# Rounding adds about (noise / smallest eigenvalue)² / 4 of the penalty to the loss.
NOISE_MARGIN = 8.0


@dataclass(frozen=True, eq=False)
class RidgeSolution:
    """The weights, and the factorization of gram + alpha I that gives leverages."""

    weights: Weights
    moments: Moments
    factor: Floats  # R with RᵀR = gram + alpha I, or else F with FFᵀ its pseudo-inverse
    is_triangular: bool

    def leverages(self, H: Floats, weights: Floats | None = None) -> Floats:
        """Return the hat matrix's diagonal at these training rows, in H's precision."""
        centered = H - self.moments.hidden_mean.astype(H.dtype)
        factor = self.factor.astype(H.dtype, copy=False)
        if self.is_triangular:
            solve = linalg.get_blas_funcs("trsm", (centered,))
            whitened = solve(1.0, factor, centered, side=1, overwrite_b=True)
        else:
            whitened = centered @ factor
        leverages = np.einsum("ij,ij->i", whitened, whitened) + 1 / self.moments.count
        return leverages if weights is None else leverages * weights


def left_out_outputs(outputs: Floats, T: Floats, leverages: Floats) -> Floats:
    """Return what a linear smoother would give each row if it had not been fitted to it."""
    return T - (T - outputs) / np.maximum(1 - leverages, 1e-6)[..., None]


def solve_ridge(moments: Moments, alpha: float) -> RidgeSolution | None:
    """Solve by Cholesky. Return None if the moments are too coarse for so small an ``alpha``."""
    shifted = moments.gram.copy().T  # the same matrix, in the order that LAPACK works in place on
    shifted.flat[:: len(shifted) + 1] += alpha
    factor, failed = linalg.lapack.dpotrf(shifted, overwrite_a=True, clean=False)
    floor = NOISE_MARGIN * moments.noise
    if failed or (alpha < floor and _smallest_eigenvalue(factor) < floor):
        return None
    coef = linalg.cho_solve((factor, False), moments.cross, check_finite=False)
    weights = Weights.through(coef, moments.hidden_mean, moments.target_mean)
    return RidgeSolution(weights, moments, factor, is_triangular=True)


def solve_pseudoinverse(moments: Moments, alpha: float = 0.0) -> RidgeSolution:
    """Solve by eigenvectors, leaving out the directions that rounding has drowned."""
    values, vectors = linalg.eigh(moments.gram, driver="evd", check_finite=False)
    kept = values > NOISE_MARGIN * moments.noise
    factor = vectors[:, kept] / np.sqrt(values[kept] + alpha)
    coef = factor @ (factor.T @ moments.cross)
    weights = Weights.through(coef, moments.hidden_mean, moments.target_mean)
    return RidgeSolution(weights, moments, factor, is_triangular=False)


def solve_anyhow(moments: Moments, alpha: float) -> RidgeSolution:
    """Solve by Cholesky or, if the moments are too coarse for that, by eigenvectors."""
    return solve_ridge(moments, alpha) or solve_pseudoinverse(moments, alpha)


def _smallest_eigenvalue(factor: Floats) -> float:
    """Estimate it, from above and within a small factor, by three inverse iterations."""
    vector = np.random.default_rng(0).standard_normal(len(factor))
    for _ in range(3):
        vector /= np.linalg.norm(vector)
        vector = linalg.cho_solve((factor, False), vector, check_finite=False)
    return 1 / float(np.linalg.norm(vector))
