"""What left-out outputs say of the model, and of the labels themselves."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.stats import beta

from ulmus._structure.evidence import can_judge, probabilities_of
from ulmus._types import Floats, Ints

_LOG_SHARPNESS = (-3.0, 4.0)


@dataclass(frozen=True)
class Accuracy:
    """An estimate of the accuracy on unlabeled rows, with a 90% interval."""

    estimate: float
    low: float
    high: float


def n_right(left_out: Floats, codes: Ints) -> int:
    return int(np.count_nonzero((left_out.argmax(axis=1) == codes) & can_judge(codes)))


def estimate_accuracy(left_out: Floats, codes: Ints) -> Accuracy:
    right, judged = n_right(left_out, codes), np.count_nonzero(can_judge(codes))
    hits, misses = right + 1, judged - right + 1
    low, high = beta.ppf([0.05, 0.95], 0.7 * hits, 0.7 * misses)
    return Accuracy(hits / (hits + misses), float(low), float(high))


def matching_sharpness(outputs: Floats, accuracy: float) -> float:
    """Return the factor on the outputs at which the mean confidence equals ``accuracy``."""

    def excess(log_sharpness: float) -> float:
        return probabilities_of(np.exp(log_sharpness) * outputs).max(axis=1).mean() - accuracy

    low, high = _LOG_SHARPNESS
    if excess(low) >= 0 or excess(high) <= 0:
        return float(np.exp(low if excess(low) >= 0 else high))
    return float(np.exp(brentq(excess, low, high, xtol=0.01)))


def doubtful_labels(probabilities: Floats, codes: Ints) -> Ints:
    """Return the labels that left-out probabilities speak clearly against, the worst first."""
    own = probabilities[np.arange(len(codes)), codes]
    odds = own / probabilities.max(axis=1)
    doubted = np.flatnonzero((odds < 0.2) & can_judge(codes))
    return doubted[np.argsort(odds[doubted], kind="stable")]
