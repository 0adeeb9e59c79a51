"""Kernel ridge fits to labeled rows, and what they would say without some of the labels.

`Ridge` is exact. `SpanRidge` keeps to the span of some rows' columns (Nyström), so that its cost
grows with the labels and not with their cube. The two agree while the span has every labeled row.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from ulmus._types import Floats, Ints

_JITTER = 1e-3  # beside a diagonal of one; equal rows would make the kernel singular


def leave_each_out(inverses: Floats, T: Floats) -> Floats:
    """Return (..., l, k) outputs, given inverses (..., l, l) of the kernels plus their noise."""
    return _left_out(T, inverses @ T, inverses.sum(axis=-1), np.einsum("...ii->...i", inverses))


def _left_out(T: Floats, of_targets: Floats, of_ones: Floats, diagonals: Floats) -> Floats:
    """Each labeled row's outputs without its label, less what they gain by counting the others.

    A centered kernel holds that the targets add up to zero over all rows. If nearly all rows are
    labeled, it gives the other labels a negative weight in all, and so reads a hidden label off
    their sum: of 20 heads and 20 tails, 19 heads are left. No new row can be foretold in that way.
    """
    on_others = (1 - of_ones / diagonals).mean(axis=-1)[..., None, None]
    counted = np.maximum(-on_others, 0) * (T - T.mean(axis=0)) / max(len(T) - 1, 1)
    return T - of_targets / diagonals[..., None] - counted


@dataclass(frozen=True, eq=False)
class Ridge:
    inverse: Floats  # (l, l), of the labeled rows' kernel plus the noise

    @classmethod
    def of(cls, kernel: Floats, noise: float) -> "Ridge":
        """The kernel's diagonal is about one, so that with the noise float32 is exact enough."""
        shifted = np.array(kernel, np.float32, order="F")
        shifted[np.diag_indices(len(kernel))] += noise
        # The upper triangle: inverting the lower one crashes OpenBLAS's kernel for old processors.
        factor = linalg.lapack.spotrf(shifted, overwrite_a=True)[0]
        upper = linalg.lapack.spotri(factor, overwrite_c=True)[0]
        return cls(upper + np.triu(upper, 1).T)

    def solve(self, T: Floats) -> Floats:
        """Return (kernel + noise · I)⁻¹ T."""
        return self.inverse @ T.astype(np.float32)

    @property
    def diagonal(self) -> Floats:
        return np.diag(self.inverse)

    def inverse_columns(self, rows: Ints) -> Floats:
        return self.inverse[:, rows]

    def left_out(self, T: Floats) -> Floats:
        return leave_each_out(self.inverse, T.astype(np.float32))

    def coef(self, T: Floats, without: Ints) -> Floats:
        """Return the weights of the kernel's columns, as if some labels were not given."""
        coef, own = self.solve(T), self.inverse[:, without]
        return coef - own @ np.linalg.solve(own[without], coef[without])


@dataclass(frozen=True, eq=False)
class SpanRidge:
    """The fitted values are ``smoother`` · ``smoother``ᵀ · T."""

    whitening: Floats  # (m, r): from columns to features whose products are the kernel
    factor: Floats  # (r, r): Cholesky's, of those features' Gram matrix plus the noise
    smoother: Floats  # (l, r)
    noise: float

    @classmethod
    def of(cls, whitening: Floats, features: Floats, gram: Floats, noise: float) -> "SpanRidge":
        factor = linalg.cholesky(gram + noise * np.eye(len(gram), dtype=gram.dtype), lower=True)
        smoother = linalg.solve_triangular(factor, features.T, lower=True, check_finite=False).T
        return cls(whitening, factor, smoother, noise)

    def solve(self, T: Floats) -> Floats:
        return (T - self.smoother @ (self.smoother.T @ T.astype(self.smoother.dtype))) / self.noise

    @property
    def diagonal(self) -> Floats:
        """Of the inverse of the kernel plus the noise, as are ``inverse_columns``."""
        return (1 - np.einsum("ij,ij->i", self.smoother, self.smoother)) / self.noise

    def inverse_columns(self, rows: Ints) -> Floats:
        columns = -self.smoother @ self.smoother[rows].T
        columns[rows, np.arange(len(rows))] += 1
        return columns / self.noise

    def left_out(self, T: Floats) -> Floats:
        return _left_out(T, self.solve(T), self.solve(np.ones(len(T))), self.diagonal)

    def coef(self, T: Floats, without: Ints) -> Floats:
        T, own = T.astype(self.smoother.dtype), self.smoother[without]
        cross = self.smoother.T @ T - own.T @ T[without]
        if len(without):
            rest = np.eye(own.shape[1], dtype=own.dtype) - own.T @ own
            cross = linalg.cho_solve(linalg.cho_factor(rest, overwrite_a=True), cross)
        weights = linalg.solve_triangular(self.factor, cross, lower=True, trans="T")
        return (self.whitening @ weights).astype(np.float32)


def fit_ridge(columns: Floats, basis: Ints, noise: float) -> Ridge | SpanRidge:
    """Fit a positive kernel, given on the labeled rows by its columns at the places ``basis``."""
    if len(basis) == len(columns):
        return Ridge.of(columns, noise)
    factor = linalg.cholesky(columns[basis] + _JITTER * np.eye(len(basis), dtype=np.float32))
    features = linalg.solve_triangular(factor, columns.T, trans="T", check_finite=False).T
    return SpanRidge.of(linalg.lapack.strtri(factor)[0], features, features.T @ features, noise)
