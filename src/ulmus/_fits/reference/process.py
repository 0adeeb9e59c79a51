"""A Gaussian process for one standardized output, averaged over its settings.

Its covariance is 1 + a · Matérn(s‖u − u′‖) + b · u·u′ + Σ cⱼ Kⱼ + noise. Here u is a row with a
weight on each column, and the Kⱼ are given kernels. Every setting has a log-normal prior. With a
few dozen labels their best values overfit, or miss the columns that matter; an average does not.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import logsumexp, softmax

from ulmus._fits.reference.hamiltonian import draw_settings
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

# The mean and deviation of each setting's logarithm.
_PRIOR = ((0.0, 1.5), (-1.0, 2.0), (-2.0, 2.0), (0.0, 1.0))  # a, b, noise, s²
_KERNEL_PRIOR = (-5.0, 2.5)
_COLUMN_PRIOR = (0.0, 2.0)
_LEAST_NOISE = 1e-5
_DRAWS = 16
_ROWS_FOR_SETTINGS = 150
_IMPOSSIBLE = 1e10


class Settings(NamedTuple):
    curved: float
    linear: float
    noise: float
    squared_scale: float
    kernels: Floats
    columns: Floats

    @classmethod
    def of(cls, logarithms: Floats, n_kernels: int) -> "Settings":
        values = np.exp(logarithms)
        curved, linear, noise, squared_scale = values[:4]
        columns = values[4 + n_kernels :]
        kernels = values[4 : 4 + n_kernels]
        return cls(curved, linear, noise, squared_scale, kernels, columns / len(columns))

    def covariance(self, U: Floats, V: Floats, kernels: Floats) -> tuple[Floats, ...]:
        """Return it without the noise, its Matérn part, and that part's slope in (s‖u − v‖)²."""
        products = U @ V.T
        squared = np.einsum("ij,ij->i", U, U)[:, None] + np.einsum("ij,ij->i", V, V) - 2 * products
        r = np.sqrt(self.squared_scale * np.maximum(squared, 0))
        decay = self.curved * np.exp(-np.minimum(r, 60))
        first = (1 + r) * decay
        matern = first + r * r / 3 * decay
        given = (self.kernels @ kernels.reshape(len(kernels), products.size)).reshape(r.shape)
        return 1 + matern + self.linear * products + given, matern, first / -6


@dataclass(frozen=True, eq=False)
class Process:
    outputs: Floats  # (n,)
    left_out: Floats  # (l,)
    fit: float  # the sum of the labels' leave-one-out log densities
    kernel_shares: Floats  # (j,) of the outputs' variation
    column_shares: Floats  # (d,) of the columns' weights


@limit_blas(1)  # These matrices are too small for BLAS's threads to pay.
def fit_process(
    points: Floats, kernels: Floats, labeled: Ints, t: Floats, rng: np.random.Generator
) -> Process:
    """Fit t on the rows ``labeled``. ``kernels`` holds those rows' columns, (j, n, l)."""
    grams = kernels[:, labeled].astype(np.float64)
    grams = (grams + grams.transpose(0, 2, 1)) / 2
    prior = np.array(_PRIOR + (_KERNEL_PRIOR,) * len(grams) + (_COLUMN_PRIOR,) * points.shape[1]).T
    few = rng.permutation(len(t))[:_ROWS_FOR_SETTINGS]
    few_grams = np.ascontiguousarray(grams[:, few][:, :, few])
    cost = partial(_cost, prior, points[labeled[few]], few_grams, t[few])

    draws = draw_settings(cost, prior.shape[1], _DRAWS, rng)

    outputs, parts = np.zeros(len(points)), np.zeros((len(kernels), len(t)))
    column_shares = np.zeros(points.shape[1])
    residuals, densities = np.empty((2, _DRAWS, len(t)))
    for draw, z in enumerate(draws):
        settings = Settings.of(prior[0] + prior[1] * z, len(grams))
        U = points * np.sqrt(settings.columns)
        gram = settings.covariance(U[labeled], U[labeled], grams)[0]
        inverse = np.linalg.inv(gram + (settings.noise + _LEAST_NOISE) * np.eye(len(t)))
        coef, precision = inverse @ t / _DRAWS, np.abs(np.diag(inverse))
        unmixed = settings._replace(kernels=np.empty(0))
        outputs += unmixed.covariance(U, U[labeled], kernels[:0])[0] @ coef
        parts += np.outer(settings.kernels, coef)
        column_shares += settings.columns / settings.columns.sum() / _DRAWS
        residuals[draw] = _DRAWS * coef / precision
        densities[draw] = (np.log(precision) - precision * residuals[draw] ** 2) / 2
    by_kernel = (kernels @ parts[:, :, None].astype(kernels.dtype))[:, :, 0]
    spreads = np.append(by_kernel.std(axis=1), outputs.std())

    # The settings have seen every label. Weighing draws by 1 / density takes a row back out.
    return Process(
        outputs + by_kernel.sum(axis=0),
        t - (softmax(-densities, axis=0) * residuals).sum(axis=0),
        float((np.log(_DRAWS) - logsumexp(-densities, axis=0)).sum()),
        spreads[:-1] / (spreads.sum() or 1.0),
        column_shares,
    )


def _cost(
    prior: Floats, points: Floats, grams: Floats, t: Floats, z: Floats
) -> tuple[float, Floats]:
    """Return minus the log marginal likelihood of t, and its gradient in z."""
    settings = Settings.of(prior[0] + prior[1] * z, len(grams))
    U = points * np.sqrt(settings.columns)
    gram, matern, slope = settings.covariance(U, U, grams)
    gram.flat[:: len(t) + 1] += settings.noise + _LEAST_NOISE
    factor, failed = lapack.dpotrf(gram.T, overwrite_a=True)
    if failed:
        return _IMPOSSIBLE, np.zeros_like(z)
    root, _ = lapack.dtrtri(factor)
    inverse = root @ root.T
    coef = inverse @ t
    by_entry = (inverse - np.outer(coef, coef)) / 2

    by_distance = by_entry * slope * settings.squared_scale
    curved = 2 * (by_distance.sum(axis=1) @ U**2 - np.einsum("ij,ij->j", by_distance @ U, U))
    linear = settings.linear * np.einsum("ij,ij->j", by_entry @ U, U)
    own = np.vdot(by_entry, matern), linear.sum(), settings.noise * np.trace(by_entry), curved.sum()
    by_kernel = settings.kernels * (grams.reshape(len(grams), by_entry.size) @ by_entry.ravel())
    gradient = np.concatenate([own, by_kernel, curved + linear])
    return float(t @ coef / 2 + np.log(np.diag(factor)).sum()), gradient * prior[1]
