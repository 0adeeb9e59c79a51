"""Outputs → probabilities, by a temperature fitted to outputs that the readout has not seen.

The order of the classes is kept, so the most probable class is always the predicted one.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, softmax

from ulmus._types import Bools, Floats

_LOG_ODDS_PRECISION = 16.0  # log odds are seldom off by a factor beyond exp(±½)
_LEAST_LOG = -5.0


def per_class(outputs: Floats) -> Floats:
    """Give two classes a column each, so that their softmax is the output's logistic."""
    return np.column_stack([np.zeros_like(outputs), outputs]) if outputs.shape[1] == 1 else outputs


@dataclass(frozen=True, eq=False)
class Calibration:
    """Probabilities are softmax(sharpness · outputs); for two classes or labels, its logistic."""

    sharpness: Floats  # one number, or one for each label
    is_multilabel: bool = False
    offsets: Floats | None = None  # each tag's log odds at its cut, where its output is 0
    power: float = 1.0  # under 1 where a row's wrong tags come together

    def confidence(self, P: Floats, has: Bools) -> Floats:
        """Return the probability that a row has just these tags."""
        return np.where(has, P, 1 - P).prod(axis=1) ** self.power

    def probabilities(self, outputs: Floats) -> Floats:
        logits = outputs * self.sharpness + (0 if self.offsets is None else self.offsets)
        return expit(logits) if self.is_multilabel else softmax(per_class(logits), axis=1)


def calibrate(
    left_out: Floats,
    T: Floats,
    weights: Floats | None = None,
    *,
    is_multilabel: bool = False,
    are_log_odds: bool = False,
) -> Calibration:
    """Maximize the likelihood of the ±1 targets T, given left-out outputs of the same shape.

    Outputs that are log odds already get a sharpness near 1, unless the rows insist on another.
    """
    columns = np.arange(T.shape[1])
    groups = columns[:, None] if is_multilabel else [columns]
    shares = np.ones(len(T)) if weights is None else weights / weights.mean()
    sharpness = [
        _best_sharpness(left_out[:, own], T[:, own], shares, are_log_odds) for own in groups
    ]
    return Calibration(np.array(sharpness), is_multilabel)


def _best_sharpness(outputs: Floats, T: Floats, shares: Floats, are_log_odds: bool) -> float:
    logits, truth = per_class(outputs), per_class(T).argmax(axis=1)
    # One imagined error, as in Platt's method, keeps a faultless sample from giving certainty.
    doubt = 1 / (len(T) + 2)

    def loss(log_sharpness: float) -> float:
        logs = log_softmax(np.exp(log_sharpness) * logits, axis=1)
        own = logs[np.arange(len(T)), truth]
        prior = 0.0
        if are_log_odds:  # Clear rows have huge ones, and the imagined error would blunt the rest.
            prior, logs = _LOG_ODDS_PRECISION / 2 * log_sharpness**2, np.maximum(logs, _LEAST_LOG)
        return prior - float(shares @ ((1 - doubt) * own + doubt * logs.mean(axis=1)))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 5), options={"xatol": 0.01}).x))
