"""One symmetric product gives every moment.

Each block is laid out as the rows [H − shift; (T − shift) / scale; 1], times the root of the sample
weights. Its product with itself holds HᵀH, HᵀT, TᵀT, the sums and the count. The shifts are first
estimates of the means, so that little cancels when the true means are taken out.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ulmus._elm.hidden import AnyStage, HiddenLayer, run_stages
from ulmus._elm.moments.blocks import Rows, even_spans
from ulmus._elm.moments.moments import Moments, rounding_noise
from ulmus._threads import limit_blas
from ulmus._types import Floats, Precision

_ROWS_FOR_SHIFT = 128
_ROWS_A_RUN = 25_000
_MOST_RUNS = 4
_STRIP = 64
_LEAST_SHARE_OF_BOUND = 1e-6  # a far smaller target needs a scale of its own, or would underflow


def fill_block(
    xp: Any, stages: list[AnyStage], shift: Any, Z: Any, tail: Any, weighted: bool, out: Any
) -> None:
    """Write one block. ``tail`` is the rows' part of ``Layout.tail``."""
    hidden = out[: len(shift)]
    run_stages(xp, stages, Z, hidden, shift)
    out[len(shift) :] = tail.T
    if weighted:
        hidden *= out[-1]


@dataclass(frozen=True, eq=False)
class Layout:
    """The shifts and scales of one pass."""

    hidden_shift: Floats  # (L, 1), in working precision
    target_shift: Floats  # (k,)
    target_scale: Floats  # (k,)
    weight_scale: float

    @classmethod
    def estimate(
        cls, layer: HiddenLayer, Z: Rows, T: Rows, weights: Floats | None, dtype: Precision
    ) -> "Layout":
        runs = _typical_runs(len(Z), weights)
        own = None if weights is None else np.concatenate([weights[run] for run in runs])
        counted = own > 0 if own is not None and own.any() else slice(None)
        with limit_blas(1):  # Once woken, BLAS's threads would spin beside those of the pass.
            hidden = layer.activate(np.vstack([Z[run] for run in runs])[counted].astype(dtype))
        targets = np.vstack([T[run] for run in runs])[counted].astype(np.float64)
        largest = _largest(T, weights, np.abs(targets).max(axis=0))
        return cls(
            hidden_shift=hidden.mean(axis=0)[:, None],
            target_shift=targets.mean(axis=0),
            target_scale=np.where(largest > 1e-300, largest, 1.0),
            weight_scale=1.0 if weights is None else float(weights.max()) or 1.0,
        )

    @property
    def height(self) -> int:
        return len(self.hidden_shift) + len(self.target_shift) + 1

    def tail(self, T: Floats, weights: Floats | None) -> Floats:
        """Return the columns that follow H: the targets and the constant, weighted."""
        # NumPy is far quicker along the rows than across a few targets.
        tail = np.ones((T.shape[1] + 1, len(T)), dtype=self.hidden_shift.dtype)
        shifted = np.subtract(T.T, self.target_shift[:, None], order="C")
        np.multiply(shifted, 1 / self.target_scale[:, None], out=tail[:-1], casting="same_kind")
        if weights is not None:
            tail *= np.sqrt(weights / self.weight_scale).astype(tail.dtype)
        return tail.T

    def moments(self, products: Floats, n_rows: int, n_sums: int, epsilon: float) -> Moments:
        """Turn the upper triangle of the summed products into moments, using up its memory."""
        n_nodes, scale = len(self.hidden_shift), self.weight_scale
        count = float(products[-1, -1])
        means = products[:-1, -1] / (count or 1.0)
        hidden, targets = slice(0, n_nodes), slice(n_nodes, -1)
        hidden_mean, target_mean = means[hidden], means[n_nodes:]
        cross = products[hidden, targets] - count * np.outer(hidden_mean, target_mean)
        squares = np.maximum(products.diagonal()[targets] - count * target_mean**2, 0)
        trace = float(products.diagonal()[hidden].sum())
        return Moments(
            n_rows=n_rows,
            count=count * scale,
            hidden_mean=self.hidden_shift[:, 0] + hidden_mean,
            target_mean=self.target_shift + target_mean * self.target_scale,
            gram=_centered_gram(products, hidden_mean * count**0.5, scale),
            cross=cross * (scale * self.target_scale),
            target_squares=squares * (scale * self.target_scale**2),
            noise=rounding_noise(trace * scale, n_nodes, n_sums, epsilon),
        )


def _largest(T: Rows, weights: Floats | None, typical: Floats) -> Floats:
    """Bound each target's size. Typical rows may miss one whose square would overflow."""
    bound = getattr(T, "bound", None)
    if bound is not None and (typical > _LEAST_SHARE_OF_BOUND * bound).all():
        return np.full(len(typical), bound)
    sizes = [
        np.abs(T[span] if weights is None else T[span][weights[span] > 0]).max(axis=0, initial=0)
        for span in even_spans(len(T), 1 + len(T) // _ROWS_A_RUN)
    ]
    return np.max(sizes, axis=0).astype(np.float64)


def _typical_runs(n_rows: int, weights: Floats | None) -> list[slice]:
    """Return a few runs of rows, evenly spread by weight. A table's ends are its oddest rows."""
    n_runs = min(_MOST_RUNS, 1 + n_rows // _ROWS_A_RUN)
    length, shares = min(n_rows, _ROWS_FOR_SHIFT // n_runs), (np.arange(n_runs) + 0.5) / n_runs
    if weights is None:
        starts = (shares * n_rows).astype(int)
    else:
        running = np.cumsum(weights, dtype=np.float64)
        starts = np.searchsorted(running, shares * running[-1])
    return [slice(start, start + length) for start in np.minimum(starts, n_rows - length).tolist()]


def _centered_gram(products: Floats, sums: Floats, scale: float) -> Floats:
    """Return scale · (HᵀH − sums sumsᵀ), symmetric, at the start of the products' own memory."""
    size = len(sums)
    gram = products.reshape(-1)[: size * size].reshape(size, size)
    # A strip is written at or before where it was read, and mirrors only rows that are finished.
    for start in range(0, size, _STRIP):
        own = slice(start, min(start + _STRIP, size))
        strip = np.outer(-sums[own], sums[start:])
        strip += products[own, start:size]
        strip *= scale
        corner = strip[:, : len(strip)]
        corner[...] = np.triu(corner) + np.triu(corner, 1).T
        gram[own, start:] = strip
        gram[own, :start] = gram[:start, own].T
    return gram
