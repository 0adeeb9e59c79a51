"""Kernel ridge fits to the labels, one for each kernel and for each useful pair.

Labels enter linearly, so leave-one-out outputs are exact and cost nothing more. Nothing here
knows the task: targets are any columns that are about zero on average.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ulmus._elm.moments import Engine
from ulmus._fits.reference.kernel_ridge import leave_each_out
from ulmus._fits.structure.kernels import Kernel
from ulmus._progress import task
from ulmus._types import Floats, Ints

NOISES = np.array([0.01, 0.1, 0.5, 2.0])
_PARTNERS = ("distance", "linear", "k-means")
_PARTNER_SHARES = (0.2, 0.6)
_LINEAR_SHARE = 0.3  # beside a single column


@dataclass(frozen=True, eq=False)
class Candidates:
    """c fits to l labeled rows with k targets, from mixtures of j kernels."""

    columns: list[Floats]  # j of (n, l), each with a mean diagonal of one
    mixtures: Floats  # (c, j)
    inverses: Floats  # (c, l, l): (K + noise · I)⁻¹
    coef: Floats  # (c, l, k)
    left_out: Floats  # (c, l, k)

    def outputs(self, weights: Floats, without: Ints | None = None) -> Floats:
        """Return the candidates' weighted sum on all rows, as if some labels were not given."""
        coef = self.coef
        if without is not None:
            own = self.inverses[:, :, without]
            coef = coef - own @ np.linalg.solve(own[:, without], coef[:, without])
        by_kernel = np.tensordot(weights * self.mixtures.T, coef, 1).astype(np.float32)
        return np.sum([K @ own for K, own in zip(self.columns, by_kernel, strict=True)], axis=0)

    def take(self, kept: Ints) -> "Candidates":
        """Return only these candidates, and the kernels that they use."""
        used = np.flatnonzero(self.mixtures[kept].any(axis=0))
        columns, mixtures = [self.columns[j] for j in used], self.mixtures[np.ix_(kept, used)]
        return Candidates(
            columns, mixtures, self.inverses[kept], self.coef[kept], self.left_out[kept]
        )

    def outputs_at(self, rows: Ints) -> Floats:
        """Return each candidate's outputs on a few rows, (c, rows, k)."""
        outputs = np.zeros((len(self.coef), len(rows), self.coef.shape[2]), np.float32)
        for K, shares in zip(self.columns, self.mixtures.T, strict=True):
            users = np.flatnonzero(shares)
            outputs[users] += K[rows] @ (shares[users, None, None] * self.coef[users]).astype("f4")
        return outputs


def label_columns(kernels: Sequence[Kernel], labeled: Ints, engine: Engine) -> list[Floats]:
    """Return each kernel's columns at these distinct rows, scaled to a mean diagonal of one."""
    with task("Spreading the labels", 1):
        return engine.map(lambda kernel: kernel.unit_columns(labeled), kernels)


def fit_candidates(
    kernels: Sequence[Kernel], columns: list[Floats], labeled: Ints, T: Floats, engine: Engine
) -> Candidates:
    """Fit T, (l, k). The cost grows as l³, so keep l to hundreds."""
    grams = np.array([K[labeled] for K in columns], dtype=np.float64)
    grams = (grams + grams.transpose(0, 2, 1)) / 2
    mixtures = _mixtures(kernels)

    def invert(mixture: Floats) -> Floats:
        used = np.flatnonzero(mixture)
        return _likeliest_inverse(np.tensordot(mixture[used], grams[used], 1), T)

    inverses = np.array(engine.map(invert, mixtures))
    return Candidates(columns, mixtures, inverses, inverses @ T, leave_each_out(inverses, T))


def _mixtures(kernels: Sequence[Kernel]) -> Floats:
    """Each kernel alone, and each learned one with a share of a partner from its own view."""
    alone = np.eye(len(kernels))
    pairs = [
        (1 - share) * alone[i] + share * alone[j]
        for i, kernel in enumerate(kernels)
        for j, partner in enumerate(kernels)
        if kernel.family != "plain" and partner.name in _PARTNERS
        if i != j and kernel.view == partner.view
        for share in _PARTNER_SHARES
    ]
    linear = alone[[kernel.name for kernel in kernels].index("linear")]
    pairs += [
        (1 - _LINEAR_SHARE) * alone[i] + _LINEAR_SHARE * linear
        for i, kernel in enumerate(kernels)
        if kernel.name == "column"
    ]
    return np.vstack([alone, *pairs])


def _likeliest_inverse(gram: Floats, T: Floats) -> Floats:
    """Return (K + noise · I)⁻¹, at the noise of the highest marginal likelihood."""
    least, best = np.inf, np.eye(len(T))
    for noise in NOISES[::-1]:
        shifted = gram.copy()
        shifted.flat[:: len(T) + 1] += noise
        factor, failed = lapack.dpotrf(shifted.T, overwrite_a=True)
        if failed:  # Rounding has left the kernel a little short of positive.
            break
        energy = np.square(lapack.dtrtrs(factor, T, trans=1)[0]).sum()
        cost = len(T) * np.log(energy + 1e-300) + 2 * np.log(np.diag(factor)).sum()
        if cost > least:
            break
        least, best = cost, factor
    root = lapack.dtrtri(best)[0]
    return root @ root.T
