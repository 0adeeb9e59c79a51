"""All that a squared-loss readout needs to know of the rows. Moments add."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._types import Floats, Ints


def rounding_noise(trace: float, n_nodes: int, n_sums: int, epsilon: float) -> float:
    """Estimate how far rounding has moved the eigenvalues of a Gram matrix.

    Its entries err independently, so the error's norm grows with the root of the number of nodes.
    It shrinks, relative to the matrix, with the root of the number of separately rounded sums.
    """
    return 2 * epsilon * trace / np.sqrt(max(n_nodes, 1) * n_sums)


@dataclass(frozen=True, eq=False)
class Moments:
    """Weighted means of H and T, and sums of products about those means, in float64."""

    n_rows: int  # rows of positive weight
    count: float  # the sum of their weights
    hidden_mean: Floats  # (L,)
    target_mean: Floats  # (k,)
    gram: Floats  # (L, L)
    cross: Floats  # (L, k)
    target_squares: Floats  # (k,)
    noise: float  # see rounding_noise

    @classmethod
    def of(cls, H: Floats, T: Floats, weights: Floats | None = None) -> "Moments":
        """Compute the moments of an H that is already in memory."""
        centered = Centered.of(H, T, weights)
        gram = centered.H.T @ centered.H
        return cls(
            n_rows=int(np.count_nonzero(centered.roots)),
            count=float(centered.roots @ centered.roots),
            hidden_mean=centered.hidden_mean,
            target_mean=centered.target_mean,
            gram=gram,
            cross=centered.H.T @ centered.T,
            target_squares=np.einsum("ij,ij->j", centered.T, centered.T),
            noise=rounding_noise(np.trace(gram), len(gram), 1, 16 * np.finfo(float).eps),
        )

    def __add__(self, other: "Moments") -> "Moments":
        if not (self.count and other.count):
            return self if self.count else other
        count = self.count + other.count
        share = other.count / count
        hidden_gap = other.hidden_mean - self.hidden_mean
        target_gap = other.target_mean - self.target_mean
        between = self.count * share
        gram = np.outer(hidden_gap * between**0.5, hidden_gap * between**0.5)
        gram += self.gram
        gram += other.gram
        return Moments(
            n_rows=self.n_rows + other.n_rows,
            count=count,
            hidden_mean=self.hidden_mean + share * hidden_gap,
            target_mean=self.target_mean + share * target_gap,
            gram=gram,
            cross=self.cross + other.cross + between * np.outer(hidden_gap, target_gap),
            target_squares=self.target_squares + other.target_squares + between * target_gap**2,
            noise=float(np.hypot(self.noise, other.noise)),
        )

    def times(self, factor: float) -> "Moments":
        """Return the moments of the same rows, each with its weight times ``factor``."""
        sums = ("count", "gram", "cross", "target_squares", "noise")
        return replace(self, **{name: factor * getattr(self, name) for name in sums})

    def take(self, nodes: Ints) -> "Moments":
        """Return the moments of only these nodes."""
        return replace(
            self,
            hidden_mean=self.hidden_mean[nodes],
            gram=self.gram[np.ix_(nodes, nodes)],
            cross=self.cross[nodes],
        )


@dataclass(frozen=True, eq=False)
class Centered:
    """H and T less their weighted means, each row times the root of its weight."""

    H: Floats
    T: Floats
    roots: Floats
    hidden_mean: Floats
    target_mean: Floats

    @classmethod
    def of(cls, H: Floats, T: Floats, weights: Floats | None) -> "Centered":
        weights = np.ones(len(H)) if weights is None else np.asarray(weights, dtype=np.float64)
        shares = weights / (weights.sum() or 1.0)
        hidden_mean, target_mean, roots = shares @ H, shares @ T, np.sqrt(weights)
        H, T = (H - hidden_mean) * roots[:, None], (T - target_mean) * roots[:, None]
        return cls(H, T, roots, hidden_mean, target_mean)
