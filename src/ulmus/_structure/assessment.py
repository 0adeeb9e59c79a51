"""What left-out outputs say of the model, and of the labels themselves."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.stats import beta

from ulmus._structure.evidence import can_judge, probabilities_of
from ulmus._types import Bools, Floats, Ints

_PRIOR_LABELS = 20  # the model's own confidence counts for this many labels
# The best of many models looks better than it is, the more so with few labels and much doubt.
_BOAST, _BOAST_HALVED_AT = 1.2, 10
_LABEL_DISCOUNT, _DISCOUNT_HALVED_AT = 0.5, 1000
_DOUBTFUL_ODDS = 0.2
_LOG_SHARPNESS = (-3.0, 4.0)


@dataclass(frozen=True)
class Accuracy:
    """An estimate of the accuracy on unlabeled rows, with a 90% interval."""

    estimate: float
    low: float
    high: float

    def allowing(self, loss: float) -> "Accuracy":
        """Widen the interval by a ``loss`` on sampled rows, which may be double on the others."""
        return replace(self, low=max(self.low - 2 * loss, 0.0))


def are_right(left_out: Floats, codes: Ints) -> Bools:
    """Say, for each label that can be judged, whether its left-out outputs predict it."""
    return (left_out.argmax(axis=1) == codes)[can_judge(codes)]


def is_better(right: Bools, other: Bools) -> bool:
    """Say whether one model beats another on the same rows by more than a standard error."""
    wins, losses = np.count_nonzero(right & ~other), np.count_nonzero(other & ~right)
    return bool(wins - losses > np.sqrt(wins + losses))


def estimate_accuracy(right: Bools, confidence: float, n_labels: int, n_classes: int) -> Accuracy:
    """Blend the left-out results with the model's mean ``confidence`` on the unlabeled rows.

    The labels also chose the model, so each counts for less than one in the interval.
    """
    seeming = (right.sum() + _PRIOR_LABELS * confidence) / (len(right) + _PRIOR_LABELS)
    boast = _BOAST / (1 + n_labels / _BOAST_HALVED_AT) * np.sqrt(max(1 - seeming, 1e-3))
    estimate = seeming - boast * (seeming - 1 / n_classes)
    count = (1 - _LABEL_DISCOUNT / (1 + n_labels / _DISCOUNT_HALVED_AT)) * len(right) + 2
    low, high = beta.ppf([0.05, 0.95], estimate * count + 0.5, (1 - estimate) * count + 0.5)
    high = 1.0 if right.all() else max(high, estimate)
    return Accuracy(float(estimate), float(min(low, estimate)), float(high))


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
    doubted = np.flatnonzero((odds < _DOUBTFUL_ODDS) & can_judge(codes))
    return doubted[np.argsort(odds[doubted], kind="stable")]
