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
# The skill that the fit needs, as one near chance would only prune the labels to suit itself; and
# the odds of a slip from which a label goes.
_USUAL, _EAGER, _WARY = (0.4, 1.0), (0.4, 0.3), (0.7, 3.0)


def credible_labels(
    inverses: Floats,
    weights: Floats,
    offsets: Floats,
    known: Known,
    *,
    T: Floats | None = None,
    is_wary: bool = False,
) -> Bools:
    """Mark the labels to keep, judged by ``offsets`` plus a weighted sum of kernel ridge fits to T.

    A wrong label makes its right neighbors look wrong too, so the worst one goes first and the
    rest are judged again. A class always keeps its last label. ``is_wary`` suits a fit that slips
    hardly move: it loses more by a hard label that is set aside than by a wrong one that stays.
    """
    T, codes = known.targets if T is None else T, known.codes
    least_skill, least_odds = _WARY if is_wary else _EAGER if len(codes) >= _PLENTY else _USUAL
    kept, offsets, model = np.ones(len(codes), bool), np.broadcast_to(offsets, T.shape), None
    coef, diagonals = inverses @ T, np.einsum("cii->ci", inverses).copy()
    # With some labels gone, the inverses are less the outer products of these rows.
    gone = np.empty((len(inverses), int(_MOST_DROPPED * len(codes)), len(codes)))
    for step in range(gone.shape[1]):
        rows = np.flatnonzero(kept)[can_judge(codes[kept])]
        if not len(rows):
            break
        left_out = T[rows] - coef[:, rows] / diagonals[:, rows, None]
        scores = np.tensordot(weights, left_out, 1) + offsets[rows]
        if model is None and _skill(scores, known.take(rows)) < least_skill:
            break
        sharpness, slip = model = model or _fit_slips(scores, known.take(rows))
        honest, slipped = _chances(sharpness * scores, known.take(rows), slip)
        if (slipped / honest).max() < least_odds:
            break
        worst = rows[(slipped / honest).argmax()]
        kept[worst] = False
        column = inverses[:, worst] - (gone[:, None, :step, worst] @ gone[:, :step])[:, 0]
        coef -= (column / column[:, [worst]])[:, :, None] * coef[:, None, worst]
        gone[:, step] = column / np.sqrt(column[:, [worst]])
        diagonals -= gone[:, step] ** 2
    return kept


def _skill(scores: Floats, known: Known) -> float:
    """Return how far the scores get on the way from chance to no miss."""
    chance = known.shares.max()
    return float((np.mean(scores.argmax(axis=1) == known.codes) - chance) / (1 - chance))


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
