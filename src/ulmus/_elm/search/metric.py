"""Learn how distance between rows is measured, by gradient descent on a small ELM's error.

The metric is u = (x · exp(s)) (I + A): a weight for each column, then a mixing of the columns.
Each step draws fresh rows and fresh Laplace nodes, solves their readout exactly, and moves s and
A down the gradient of ln(squared error) plus a Gaussian prior. No node is trained or kept.
"""

from dataclasses import dataclass

import numpy as np

from ulmus._elm.search.sample import Sample
from ulmus._types import Floats

_STEPS_FOR_FEW_ROWS, _STEPS = 20, 30
_BATCH_ROWS = 1000
_NODES = 160
_PENALTY = 3e-4  # relative to the Gram matrix's mean eigenvalue
_WEIGHT_RATE, _MIXING_RATE = 0.2, 0.2
_WEIGHT_PRIOR, _MIXING_PRIOR = 5.0, 12.0
_MOST_MIXED_COLUMNS = 256


@dataclass(frozen=True, eq=False)
class Metric:
    log_weights: Floats  # s, (d,)
    mixing: Floats | None = None  # A, (d, d)

    @property
    def weights(self) -> Floats:
        return np.exp(self.log_weights)

    def as_array(self) -> Floats:
        """Return the metric in the form that nodes take."""
        if self.mixing is None:
            return self.weights
        return self.weights[:, None] * (np.eye(len(self.mixing), dtype=np.float32) + self.mixing)


def learn_metric(sample: Sample, rng: np.random.Generator) -> Metric:
    """Descend from equal weights and no mixing, toward which the prior pulls as well."""
    n, d = sample.Z.shape
    n_nodes = min(_NODES, n // 4)
    n_steps = _STEPS if n > _BATCH_ROWS / 2 else _STEPS_FOR_FEW_ROWS
    log_weights = np.zeros(d, np.float32)
    mixing = np.zeros((d, d), np.float32) if d <= _MOST_MIXED_COLUMNS else None
    weight_steps, mixing_steps = _Adam(shared_scale=False), _Adam(shared_scale=True)
    for step in range(n_steps):
        batch = sample[rng.choice(n, min(n, _BATCH_ROWS + n_nodes), replace=False)]
        weighted = batch.Z * np.exp(log_weights)
        slowing = min(1.0, 2 * (1 - step / n_steps))
        if mixing is None:
            slope = loss_gradient(weighted, batch[n_nodes:])
        else:
            by_mixed = loss_gradient(weighted + weighted @ mixing, batch[n_nodes:])
            slope = by_mixed + by_mixed @ mixing.T
            pull = weighted.T @ by_mixed + _MIXING_PRIOR * d / n * mixing
            mixing -= _MIXING_RATE * slowing / d**0.5 * mixing_steps.next(pull)
        pull = np.einsum("ij,ij->j", slope, weighted)
        pull += _WEIGHT_PRIOR / n * (log_weights - log_weights.mean())
        log_weights -= _WEIGHT_RATE * slowing * weight_steps.next(pull)
    return Metric(log_weights, mixing)


def loss_gradient(U: Floats, fitted: Sample) -> Floats:
    """Return the gradient by U of √k/2 · ln(ridge loss), for the k outputs of ``fitted``.

    U holds the nodes' centers, then the rows of ``fitted``. The nodes' radius follows U's spread.
    """
    U = U - U.mean(axis=0)
    squares = np.einsum("ij,ij->i", U, U)
    radius = float(np.sqrt(2 * squares.mean())) or 1.0
    U /= radius
    squares /= radius**2
    m = len(U) - len(fitted)
    centers, rows = U[:m], U[m:]
    ones = np.ones_like(squares)
    distances = (
        np.column_stack([rows, squares[m:], ones[m:]])
        @ np.column_stack([-2 * centers, ones[:m], squares[:m] + 1e-4]).T
    )
    np.sqrt(np.abs(distances, out=distances), out=distances)
    H = np.exp(-distances)

    pulls, loss = _ridge_pulls(H, fitted)
    pulls *= H
    pulls /= distances + 1e-6
    by_centers = (ones[m:] @ pulls)[:, None] * centers - pulls.T @ rows
    by_rows = (pulls @ ones[:m])[:, None] * rows - pulls @ centers
    gradient = np.vstack([by_centers, by_rows])
    gradient -= U * (2 * np.vdot(gradient, U) / len(U))  # stretching all of U changes nothing
    return gradient * (fitted.T.shape[1] ** 0.5 / (loss * radius))


def _ridge_pulls(H: Floats, fitted: Sample) -> tuple[Floats, float]:
    """Return minus half the gradient by H of the least ridge loss, and that loss."""
    weights = (np.ones(len(H)) if fitted.weights is None else fitted.weights).astype(H.dtype)
    shares, roots = weights / weights.sum(), np.sqrt(weights)[:, None]
    centered, T = H - shares @ H, (roots * (fitted.T - shares @ fitted.T)).astype(H.dtype)
    if fitted.weights is not None:
        centered *= roots
    gram = (centered.T @ centered).astype(np.float64)
    gram.flat[:: len(gram) + 1] += _PENALTY * np.trace(gram) / len(gram) + 1e-12
    coef = np.linalg.solve(gram, centered.T @ T).astype(H.dtype)
    residuals = T - centered @ coef
    return np.dot(residuals * roots, coef.T), float(np.vdot(residuals, residuals)) + 1e-12


class _Adam:
    """Steps of about unit size, for each number or for all together."""

    def __init__(self, *, shared_scale: bool) -> None:
        self.shared_scale = shared_scale
        self.count = 0
        self.mean: Floats | float = 0.0
        self.square: Floats | float = 0.0

    def next(self, gradient: Floats) -> Floats:
        self.count += 1
        square = np.mean(gradient**2) if self.shared_scale else gradient**2
        self.mean = 0.7 * self.mean + 0.3 * gradient
        self.square = 0.9 * self.square + 0.1 * square
        size = np.sqrt(self.square / (1 - 0.9**self.count)) + 1e-7
        return self.mean / (1 - 0.7**self.count) / size
