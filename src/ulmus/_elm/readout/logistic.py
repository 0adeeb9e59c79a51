"""The logistic loss, by Newton's method with a line search."""

import warnings

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from ulmus._elm.readout.design import Design, Dual
from ulmus._types import Floats

_MAX_STEPS = 200
_DECREMENT = 1e-13
_LEAST_CURVATURE = 1e-12
_LENGTHS = 0.5 ** np.arange(40)


def solve_logistic(design: Design, signs: Floats, offsets: Floats, alpha: float) -> Dual:
    """Minimize Σ ln(1 + exp(−y (offset + Av))) + (alpha / 2) ‖v‖², where v = Aᵀc.

    It stops on the Newton decrement.
    """

    def cost(coefficients: Floats, shift: Floats) -> float:
        loss = np.logaddexp(0, -signs * (offsets + shift)).sum()
        return float(loss + alpha * (coefficients @ shift) / 2)

    coefficients: Floats = np.zeros(len(signs))
    shift: Floats = np.zeros(len(signs))
    for _ in range(_MAX_STEPS):
        doubt = expit(-signs * (offsets + shift))
        curvature = np.maximum(doubt * (1 - doubt), _LEAST_CURVATURE)
        violation = signs * doubt - alpha * coefficients
        step = design.factor(alpha / curvature).solve(violation / curvature)
        move = design.outputs(step)
        current, decrement = cost(coefficients, shift), violation @ move
        if decrement <= _DECREMENT * current:
            return Dual(coefficients + step, alpha / curvature)
        for length in _LENGTHS:
            gain = current - cost(coefficients + length * step, shift + length * move)
            if gain >= 0.1 * length * decrement:
                break
        else:  # Rounding hides any further gain.
            return Dual(coefficients, alpha / curvature)
        coefficients, shift = coefficients + length * step, shift + length * move
    warnings.warn(
        "The logistic loss stopped short of its optimum. Try a larger alpha.",
        ConvergenceWarning,
        stacklevel=2,
    )
    return Dual(coefficients, alpha / curvature)
