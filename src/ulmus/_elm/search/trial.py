"""Score a small layer by exact leave-one-out error, at every penalty from one decomposition."""

import numpy as np

from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments.moments import Centered
from ulmus._elm.readout.ridge import left_out_outputs
from ulmus._elm.search.sample import Sample
from ulmus._types import Floats

# Penalties are these numbers times the sum of the nodes' variances.
PENALTIES = np.logspace(-7, 3, 21)
_OUTPUTS_AT_ONCE = 2**16


def left_out_losses(layer: HiddenLayer, sample: Sample, n_scored: int, n_centers: int) -> Floats:
    """Return (penalties, n_scored): the loss of each of the last rows, when it is left out.

    The first ``n_centers`` nodes are centered on the first rows. Such a row is left out with its
    node, as a new row has none: among many columns, keeping it would flatter radial nodes.
    """
    n = len(sample)
    centered = Centered.of(layer.activate(sample.Z), sample.T, sample.weights)
    scored, owned = slice(n - n_scored, n), slice(n - n_scored, n_centers)
    values, scores, cross, loadings = _decompose(centered, scored, owned)
    penalties = PENALTIES * max(float(values.sum()) / n, 1e-12)
    inverses = 1 / (values + penalties[:, None])  # (penalties, directions)

    roots, checked = centered.roots[scored], sample[scored]
    leverages = inverses @ (scores**2).T + roots**2 / (centered.roots @ centered.roots)
    # With A = (HᵀH + penalty I)⁻¹, these are (A hᵢ)ᵢ and Aᵢᵢ for row i and its own node.
    own = slice(len(loadings))
    links = inverses @ (loadings * scores[own]).T
    unexplained = np.maximum(1 - (loadings**2).sum(axis=1), 0)
    spreads = inverses @ (loadings**2).T + unexplained / penalties[:, None]
    leverages[:, own] -= links**2 / spreads

    losses = np.empty(leverages.shape)
    together = max(1, _OUTPUTS_AT_ONCE // checked.T.size)
    for start in range(0, len(penalties), together):
        some = slice(start, start + together)
        coef = inverses[some, None, :] * cross.T  # (penalties, outputs, directions)
        fitted = np.tensordot(coef, scores, (2, 1))
        fitted[..., own] -= (links[some] / spreads[some])[:, None, :] * (coef @ loadings.T)
        outputs = (fitted / roots).swapaxes(1, 2) + centered.target_mean
        losses[some] = checked.losses(left_out_outputs(outputs, checked.T, leverages[some]))
    return losses


def _decompose(
    centered: Centered, rows: slice, nodes: slice
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the eigenvalues of HᵀH and, with V its eigenvectors, (HV)[rows], VᵀHᵀT, V[nodes]."""
    H = centered.H
    if H.shape[1] < len(H):
        values, vectors = np.linalg.eigh(H.T @ H)
        cross = vectors.T @ (H.T @ centered.T)
        return np.maximum(values, 0), H[rows] @ vectors, cross, vectors[nodes]
    values, vectors = np.linalg.eigh(H @ H.T)
    kept = values > 1e-13 * max(values[-1], 0)
    values, vectors = values[kept], vectors[:, kept]
    scores = vectors * np.sqrt(values)
    return values, scores[rows], scores.T @ centered.T, H[:, nodes].T @ scores / values
