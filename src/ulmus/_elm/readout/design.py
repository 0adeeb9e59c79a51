"""The labeled rows as the biased step sees them: A = [H 1], and the kernel K = AAᵀ.

The constant column makes the intercept a weight like any other. Every loss has its optimum at
a shift Aᵀc from the reference, so the solvers work on the dual coefficients c, and need only
products with K and solves with K + diag(d). Those take place among the rows or among the
columns, whichever are fewer.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dtrtri

from ulmus._types import Floats

# Relative to the trace of K: the least diagonal that outweighs the rounding errors in K.
_LEAST_DIAGONAL = 1e-15


class Dual(NamedTuple):
    """One output's optimum, near which its loss acts as a ridge with ``diagonal`` for a penalty."""

    coefficients: Floats
    diagonal: Floats


class Design:
    """Hidden outputs with a constant column, in double precision."""

    def __init__(self, H: Floats) -> None:
        self.rows = np.ones((len(H), H.shape[1] + 1))
        self.rows[:, :-1] = H
        self.is_wide = len(H) <= H.shape[1] + 1

    @cached_property
    def gram(self) -> Floats:
        """The smaller of AAᵀ and AᵀA."""
        return self.rows @ self.rows.T if self.is_wide else self.rows.T @ self.rows

    def outputs(self, coefficients: Floats) -> Floats:
        """Return Kc."""
        if self.is_wide:
            return self.gram @ coefficients
        return self.rows @ (self.rows.T @ coefficients)

    def factor(self, diagonal: Floats | float) -> "Factor":
        """Factorize K + diag(d), for one number d or one a row."""
        d = np.maximum(diagonal, _LEAST_DIAGONAL * np.trace(self.gram))
        if self.is_wide:
            matrix = self.gram.copy()
        elif d.ndim == 0:
            matrix = self.gram / d
        else:
            scaled = self.rows / np.sqrt(d)[:, None]
            matrix = scaled.T @ scaled
        matrix.flat[:: len(matrix) + 1] += d if self.is_wide else 1.0
        lower = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
        return Factor(self, np.broadcast_to(d, len(self.rows)), lower)


@dataclass(frozen=True)
class Factor:
    """The Cholesky factor of K + diag(d) for a wide design, else of I + Aᵀ diag(1/d) A."""

    design: Design
    diagonal: Floats
    lower: Floats

    def solve(self, B: Floats) -> Floats:
        """Return (K + diag(d))⁻¹ B."""
        if self.design.is_wide:
            return cho_solve((self.lower, True), B, check_finite=False)
        return self._over_diagonal(B - self.design.rows @ self.shift(B))

    def shift(self, B: Floats) -> Floats:
        """Return Aᵀ (K + diag(d))⁻¹ B: the weights of a ridge fit to B."""
        A = self.design.rows
        if self.design.is_wide:
            return A.T @ self.solve(B)
        return cho_solve((self.lower, True), A.T @ self._over_diagonal(B), check_finite=False)

    def inverse_diagonal(self) -> Floats:
        """Return the diagonal of (K + diag(d))⁻¹."""
        if self.design.is_wide:
            inverse, _ = dtrtri(self.lower, lower=True)
            return np.einsum("ij,ij->j", inverse, inverse)
        half = solve_triangular(self.lower, self.design.rows.T, lower=True, check_finite=False)
        leverage = np.einsum("ij,ij->j", half, half) / self.diagonal
        return np.maximum(1 - leverage, np.finfo(float).eps) / self.diagonal

    def _over_diagonal(self, B: Floats) -> Floats:
        return (B.T / self.diagonal).T
