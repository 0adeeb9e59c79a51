"""What left-out outputs say of the model, and of the labels themselves."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import brentq
from scipy.stats import beta

from ulmus._fits.reference.evidence import can_judge, probabilities_of
from ulmus._fits.reference.fitted_weights import WEIGHTS
from ulmus._fits.reference.known import expected_shares
from ulmus._fits.reference.weighing import weighted_sum
from ulmus._model.estimate.estimate import Estimate
from ulmus._types import Bools, Floats, Ints

_FEW_LABELS = 20  # with so many, the features for few labels count by half
_LABEL_WORTH = 0.5  # in the interval; benchmarks/few_labels_tables.py shows that it then holds
_SURE = 1.96  # standard errors
_DOUBTFUL_ODDS = 0.2
# A right label's row is this much rarer in its class than in the others, at most this often.
_DOUBTFUL_RATIO = 0.1
# With no label, the mean confidence is at most halfway from chance to certain.
_UNTESTED_DOUBT = 0.5
_MODESTY_ROWS = 1000
_LOG_SHARPNESS = (-3.0, 4.0)


def are_right(left_out: Floats, codes: Ints) -> Bools:
    """Say, for each label that can be judged, whether its left-out outputs predict it."""
    return (left_out.argmax(axis=1) == codes)[can_judge(codes)]


def is_better(right: Bools, other: Bools, errors: float = _SURE) -> bool:
    """Say whether one model beats another on the same rows by so many standard errors."""
    wins, losses = np.count_nonzero(right & ~other), np.count_nonzero(other & ~right)
    return bool(wins - losses > errors * np.sqrt(wins + losses))


def accuracy_features(right: Bools, confidence: float, n_classes: int) -> dict[str, float]:
    """Return the left-out accuracy, as "seeming", and the features that correct it."""
    seeming = float(right.mean()) if len(right) else confidence
    few = _FEW_LABELS / (_FEW_LABELS + len(right))
    some = few**0.5 * (1 - few)
    # The best of many models looks better than it is, the more so the more doubt there is.
    gain = (seeming + confidence) / 2 - 1 / n_classes
    doubt = (1 - confidence) / (1 - 1 / n_classes)
    return {
        "seeming": seeming,
        "confidence, few labels": few * (confidence - seeming),
        "confidence, some labels": some * (confidence - seeming),
        "luck, few labels": few * gain * doubt**2,
    }


def estimate_accuracy(
    right: Bools,
    confidence: float,
    n_classes: int,
    weights: Mapping[str, float] = WEIGHTS["accuracy"],
) -> Estimate:
    """Blend the left-out results with the model's mean ``confidence`` on the unlabeled rows.

    The labels also chose the model, so each counts for less than one in the interval.
    """
    features = accuracy_features(right, confidence, n_classes)
    estimate = np.clip(features["seeming"] + weighted_sum(features, weights), 0, 1)
    count = _LABEL_WORTH * len(right) + 2
    # What was put down to luck may have been real.
    centers = np.array([estimate, max(estimate, min(features["seeming"], confidence))])
    low, high = beta.ppf([0.05, 0.95], centers * count + 0.5, (1 - centers) * count + 0.5)
    high = 1.0 if right.all() else max(high, estimate)
    return Estimate(float(estimate), float(min(low, estimate)), float(high))


def matching_sharpness(outputs: Floats, accuracy: float) -> float:
    """Return the factor on the outputs at which the mean confidence equals ``accuracy``."""

    def excess(log_sharpness: float) -> float:
        return probabilities_of(np.exp(log_sharpness) * outputs).max(axis=1).mean() - accuracy

    low, high = _LOG_SHARPNESS
    if excess(low) >= 0 or excess(high) <= 0:
        return float(np.exp(low if excess(low) >= 0 else high))
    return float(np.exp(brentq(excess, low, high, xtol=0.01)))


def tested_share(codes: Ints) -> float:
    """How far these labels can judge the confidence that names or guesses give, from 0 to 1."""
    return min(float(can_judge(codes).sum()) / _FEW_LABELS, 1)


def modesty(logits: Floats, codes: Ints) -> float:
    """Return a factor up to one, which keeps the mean confidence low until labels can judge it."""
    if not (doubt := _UNTESTED_DOUBT * (1 - tested_share(codes))):
        return 1.0
    some = logits[:: len(logits) // _MODESTY_ROWS + 1]
    return min(matching_sharpness(some, 1 - doubt * (1 - 1 / logits.shape[1])), 1.0)


def doubtful_labels(probabilities: Floats, codes: Ints) -> Ints:
    """Return the labels that left-out probabilities speak clearly against, the worst first.

    A class is not unlikely merely for being rare: the row must also be unlike the class.
    """
    shares = expected_shares(np.bincount(codes, minlength=probabilities.shape[1]))[0][codes]
    own = probabilities[np.arange(len(codes)), codes]
    odds = own / probabilities.max(axis=1)
    is_unlike = own * (1 - shares) < _DOUBTFUL_RATIO * (1 - own) * shares
    doubted = np.flatnonzero((odds < _DOUBTFUL_ODDS) & is_unlike & can_judge(codes))
    return doubted[np.argsort(odds[doubted], kind="stable")]
