"""Choosing ridge's penalty by generalized cross-validation, from the moments alone.

GCV(alpha) = RSS / (1 − df / n)². One reduction of the Gram matrix to tridiagonal form gives the
whole curve, at a fraction of the cost of its eigenvectors.
"""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from ulmus._elm.moments import Moments
from ulmus._types import Floats

_RELATIVE_PENALTIES = np.logspace(-9, 4, 40)
_TOLERANCE = 1e-3


def penalty_grid(eigenvalues: Floats) -> Floats:
    """Return the penalties worth trying on a Gram matrix with this spectrum, smallest first."""
    return _RELATIVE_PENALTIES * (max(float(eigenvalues.mean()), 0.0) or 1.0)


def best_penalty(grid: Floats, squared_errors: Floats) -> float:
    """Return the largest penalty that is as good as the best. Errors are (penalties, outputs).

    Outputs count by relative error, so their units do not matter.
    """
    scores = np.log(np.maximum(squared_errors, np.finfo(float).tiny)).mean(axis=1)
    return float(grid[scores <= scores.min() + _TOLERANCE][-1])


def gcv_penalty(moments: Moments) -> float:
    """Return the best penalty of those that keep the computed Gram matrix positive definite."""
    diagonal, off_diagonal, cross = _tridiagonalize(moments.gram, moments.cross)
    eigenvalues = linalg.eigvalsh_tridiagonal(diagonal, off_diagonal, lapack_driver="sterf")
    grid = penalty_grid(eigenvalues)
    grid = grid[grid > -2 * eigenvalues[0]]
    errors = np.empty((len(grid), cross.shape[1]))
    bands = np.array([np.r_[0, off_diagonal], diagonal, np.r_[off_diagonal, 0]])
    for row, alpha in enumerate(grid):
        bands[1] = diagonal + alpha
        coef = linalg.solve_banded((1, 1), bands, cross, check_finite=False)
        residual = moments.target_squares - np.einsum("ij,ij->j", coef, cross + alpha * coef)
        # Below its rounding error a residual says nothing, and must not look like a perfect fit.
        resolution = moments.noise * (coef**2).sum(axis=0) / len(coef) ** 0.5
        freedom = 1 + np.sum(eigenvalues / (eigenvalues + alpha))
        spare = max(1 - freedom / moments.n_rows, 1e-9)
        errors[row] = (np.maximum(residual, 0) + resolution) / spare**2
    return best_penalty(grid, errors)


def _tridiagonalize(gram: Floats, cross: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the two diagonals of QᵀGQ, and Qᵀ cross."""
    if len(gram) == 1:
        return gram[0], np.empty(0), cross
    size, _ = lapack.dsytrd_lwork(len(gram), lower=True)
    packed, diagonal, off_diagonal, tau, _ = lapack.dsytrd(gram.T, lower=True, lwork=int(size))
    rotated = cross.copy()
    workspace = 64 * cross.shape[1] + 4160
    rotated[1:] = lapack.dormqr("L", "T", packed[1:, :-1], tau, cross[1:], workspace)[0]
    return diagonal, off_diagonal, rotated
