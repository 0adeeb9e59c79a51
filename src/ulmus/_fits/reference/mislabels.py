"""Setting aside the labels that are likelier to be slips than to be right."""

import numpy as np

from ulmus._fits.reference.evidence import can_judge, probabilities_of
from ulmus._fits.reference.known import Known
from ulmus._types import Bools, Floats

_SLIPS = np.array([0.01, 0.05, 0.1, 0.2])
_SLIP_LOG_PRIORS = np.log([0.6, 0.2, 0.15, 0.05])
_SHARPNESSES = np.array([0.5, 1, 1.5, 2, 3, 4, 6, 8])
_LOG_SHARPNESS_DEVIATION = 0.5
_PLENTY = 80  # with this many labels, losing a right one costs less than keeping a wrong one
_MOST_DROPPED = 0.25
_LEAST_SKILL = 0.4  # of the way from chance to no miss


def credible_labels(inverses: Floats, weights: Floats, offsets: Floats, known: Known) -> Bools:
    """Mark the labels to keep, judged by a weighted sum of kernel ridge fits.

    A wrong label makes its right neighbors look wrong too, so the worst one goes first and the
    rest are judged again. A class always keeps its last label.
    """
    T, codes = known.targets, known.codes
    kept, inverses = np.ones(len(codes), bool), inverses.copy()
    coef, model = inverses @ T, None
    for _ in range(int(_MOST_DROPPED * len(codes))):
        rows = np.flatnonzero(kept)[can_judge(codes[kept])]
        if not len(rows):
            break
        left_out = T[rows] - coef[:, rows] / inverses[:, rows, rows][:, :, None]
        scores = np.tensordot(weights, left_out, 1) + offsets
        if model is None and not _can_overrule(scores, known.take(rows)):
            break
        sharpness, slip = model = model or _fit_slips(scores, known.take(rows))
        honest, slipped = _chances(sharpness * scores, known.take(rows), slip)
        if (slipped / honest).max() < (0.3 if len(codes) >= _PLENTY else 1):
            break
        worst = rows[(slipped / honest).argmax()]
        kept[worst] = False
        pull = inverses[:, :, worst, None] / inverses[:, worst, worst, None, None]
        coef -= pull * coef[:, None, worst]
        inverses -= pull * inverses[:, None, worst]
    return kept


def _can_overrule(scores: Floats, known: Known) -> bool:
    """A model near chance would only prune the labels to suit itself, and then look good."""
    chance, codes = known.shares.max(), known.codes
    return bool(np.mean(scores.argmax(axis=1) == codes) - chance >= _LEAST_SKILL * (1 - chance))


def _chances(logits: Floats, known: Known, slip: float | Floats) -> tuple[Floats, Floats]:
    """Return the chance of each label arising honestly, and by a slip from another class."""
    codes, shares = known.codes, known.shares
    P = probabilities_of(logits)
    # A slip falls on the other classes in proportion to their sizes: seldom on a rare one.
    own = P[..., np.arange(len(codes)), codes]
    strays = np.maximum(P @ (1 / (1 - shares)) - own / (1 - shares[codes]), 0)
    return (1 - slip) * own, slip * shares[codes] * strays


def _fit_slips(scores: Floats, known: Known) -> tuple[float, float]:
    """Return the most probable sharpness, and share of wrong labels."""
    honest, slipped = _chances(_SHARPNESSES[:, None, None] * scores, known, _SLIPS[:, None, None])
    posteriors = np.log(honest + slipped).sum(axis=2) + _SLIP_LOG_PRIORS[:, None]
    # Unsure scores and wrong labels explain the same misses. Scores that fall into tight heaps
    # are not unsure.
    gaps = np.diff(np.partition(scores, -2, axis=1)[:, -2:], axis=1)
    expected = np.clip(gaps.mean() / (gaps.var() + 1e-9), _SHARPNESSES[0], _SHARPNESSES[-1])
    posteriors -= np.log(_SHARPNESSES / expected) ** 2 / (2 * _LOG_SHARPNESS_DEVIATION**2)
    slip, sharpness = np.unravel_index(posteriors.argmax(), posteriors.shape)
    return _SHARPNESSES[sharpness], _SLIPS[slip]
