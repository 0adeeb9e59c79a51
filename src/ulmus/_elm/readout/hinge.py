"""The hinge loss, by an interior-point method on its dual.

Hidden nodes are so correlated that coordinate descent crawls; this takes some 15 factorizations
whatever the conditioning.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ulmus._elm.readout.design import Design, Dual, Factor
from ulmus._types import Floats

_MAX_STEPS = 100
_GAP = 1e-10
_ROUGH_GAP = 1e-4
_TO_BOUNDARY = 0.995


def solve_hinge(design: Design, signs: Floats, offsets: Floats, alpha: float) -> Dual:
    """Minimize Σ max(0, 1 − y (offset + Av)) + (alpha / 2) ‖v‖², where v = Aᵀc.

    The dual has c = y a / alpha with a in [0, 1]. It stops on the duality gap.
    """
    # a and 1 − a, and their multipliers: how far a margin lies above 1, and how far below.
    slack = np.full((2, len(signs)), 0.5)
    excess = signs * (offsets + design.outputs(signs * slack[0] / alpha)) - 1
    price = np.maximum([excess, -excess], 0) + 1 + np.abs(excess).mean()
    best, least_gap = Dual(signs * slack[0] / alpha, np.ones(len(signs))), np.inf
    for _ in range(_MAX_STEPS):
        coefficients = signs * slack[0] / alpha
        shift = design.outputs(coefficients)
        excess = signs * (offsets + shift) - 1
        loss = np.maximum(-excess, 0).sum()
        # The floor stands for a cost of zero, where the reference has every margin already.
        scale = max(loss + alpha * (coefficients @ shift) / 2, alpha / np.trace(design.gram))
        gap = (loss + slack[0] @ excess) / scale
        diagonal = alpha * (price / slack).sum(axis=0)
        if gap < least_gap:
            best, least_gap = Dual(coefficients, diagonal), gap
        if gap < _GAP or np.vdot(slack, price) < 0.01 * _GAP * scale:
            break
        slack, price = _advance(design.factor(diagonal), signs, alpha, excess, slack, price)
    if least_gap > _ROUGH_GAP:
        warnings.warn(
            f"The hinge loss stopped {least_gap:.1e} short of its optimum. Try a larger alpha.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return best


def _advance(
    factor: Factor, signs: Floats, alpha: float, excess: Floats, slack: Floats, price: Floats
) -> tuple[Floats, Floats]:
    """Take one of Mehrotra's predictor-corrector steps."""

    def newton(products: Floats, damping: float) -> tuple[Floats, Floats]:
        pull = products / slack
        move = alpha * signs * factor.solve(signs * (pull[0] - pull[1] - excess))
        d_slack = np.array([move, -move])
        d_price = pull - price - price * d_slack / slack
        fall = -min((d_slack / slack).min(), (d_price / price).min())
        length = damping / max(fall, damping)
        return length * d_slack, length * d_price

    mean = np.mean(slack * price)
    d_slack, d_price = newton(np.zeros_like(slack), 1.0)
    centering = (np.mean((slack + d_slack) * (price + d_price)) / mean) ** 3
    d_slack, d_price = newton(centering * mean - d_slack * d_price, _TO_BOUNDARY)
    return slack + d_slack, price + d_price
