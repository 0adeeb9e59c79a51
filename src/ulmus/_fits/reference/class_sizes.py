"""From scores to logits: a temperature, and an offset that sets the size of each class.

The kernels are centered, so left alone they make classes of about equal size. Four things
move the offsets: the left-out labels, the expected shares, a liking for boundaries that few rows
lie near, and a pull back to zero.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from ulmus._fits.reference.evidence import SLIP, can_judge, probabilities_of
from ulmus._fits.reference.known import Known
from ulmus._types import Floats

_ROWS = 600
_OFFSET_DEVIATION = 0.5
_VALLEY_WEIGHT = 6.0
_SHARP = 4.0


@dataclass(frozen=True, eq=False)
class Scaling:
    sharpness: float
    offsets: Floats

    def logits(self, scores: Floats) -> Floats:
        return (self.sharpness * (scores + self.offsets)).astype(np.float32)


def _some(rows: Floats) -> Floats:
    return rows[:: max(1, len(rows) // max(_ROWS, 10 * rows.shape[1]))]


def fit_scaling(scores: Floats, left_out: Floats, known: Known, *, seek_gaps: bool) -> Scaling:
    """Fit to the probe rows' ``scores``, of deviation about one. Shares that were given are met."""
    shares, n_classes, judged = known.shares, len(known.shares), can_judge(known.codes)
    rows, codes = scores.astype(np.float64), known.codes[judged]
    left_out, truth = left_out[judged], codes[:, None] == np.arange(n_classes)
    base, slips = np.log(shares / shares.max()), SLIP * truth @ shares[:, None]

    def cost(x: Floats) -> tuple[float, Floats]:
        sharpness, offsets = np.exp(x[0]), x[1:]
        value = (x[0] - 1) ** 2 / 2 + offsets @ offsets / (2 * _OFFSET_DEVIATION**2)
        gradient = np.append(x[0] - 1, offsets / _OFFSET_DEVIATION**2)

        def chain(by_logit: Floats, shifted: Floats) -> Floats:
            return sharpness * np.append(np.vdot(by_logit, shifted), by_logit.sum(axis=0))

        P = probabilities_of(sharpness * (left_out + offsets) + base)
        own = (1 - SLIP) * (P * truth).sum(axis=1, keepdims=True)
        likelihood = own + slips
        value -= np.log(likelihood).sum()
        gradient += chain(own / likelihood * (P - truth), left_out + offsets)

        P = probabilities_of(sharpness * (rows + offsets) + base)
        ratios, weight = shares / P.mean(axis=0), known.certainty
        value += weight * shares @ np.log(ratios)
        gradient += chain(weight / len(rows) * P * ((P @ ratios)[:, None] - ratios), rows + offsets)

        if not seek_gaps:
            return value, gradient
        P = probabilities_of(_SHARP * (rows + offsets))
        purity = (P * P).sum(axis=1, keepdims=True)
        doubt = 1.02 - purity.mean()
        value += _VALLEY_WEIGHT * np.log(doubt)
        gradient[1:] -= _VALLEY_WEIGHT / doubt * 2 * _SHARP * (P * (P - purity)).mean(axis=0)
        return value, gradient

    start, bounds = np.append(1.0, np.zeros(n_classes)), [(-4, 4)] + [(-20, 20)] * n_classes
    options = {"maxiter": 25, "ftol": 1e-5}
    best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    sharpness, offsets = float(np.exp(best[0])), best[1:] + base / np.exp(best[0])
    if known.are_shares_given:
        sharp = max(sharpness, _SHARP)
        offsets = offsets + balance(sharp * (scores + offsets), shares) / sharp
    return Scaling(sharpness, offsets)


def balance(logits: Floats, shares: Floats, stiffness: float = np.inf, rounds: int = 60) -> Floats:
    """Return offsets b = stiffness · ln(shares / the mean probabilities that b gives)."""
    rows, offsets = _some(logits), np.zeros(len(shares), np.float32)
    for _ in range(rounds):
        gaps = np.log(shares / (probabilities_of(rows + offsets).mean(axis=0) + 1e-6))
        offsets += (gaps - offsets / stiffness).astype(np.float32)
    return offsets
