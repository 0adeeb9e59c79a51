"""Estimates from random checks, each predicted by the model as if it had no label."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import stats

from ulmus._model.estimate.estimate import TAILS, Estimate, Finds
from ulmus._types import Bools, Floats, Ints, Values

LEAST_CHECKS = 10  # with fewer, the interval spans half of the scale
_LEAST_AMOUNTS = 5  # fewer checks say nothing about a ratio of variances
# The model's own doubt counts for so many checks. More would do better still on the benchmark's
# sets, and worse for a model whose confidence is off.
_DOUBT_WORTH = 40
_UNSEEN_FACTOR = 0.5  # picks seek out new classes, so half as many are left as their count suggests
_NOTABLE_ASIDE, _NOTABLE_UNKNOWN = 0.1, 0.05
# For a class's recall, in checks: the model's own account, a label that is no check, and all those.
# benchmarks/labeling.py shows that the ranges then hold.
_RECALL_WORTH, _PICK_WORTH, _MOST_PICK_WORTH = 4.0, 0.25, 4.0


class Outcomes(NamedTuple):
    """For each class or tag, the rows that have it and get it, that have it, and that get it."""

    right: Values
    true: Values
    predicted: Values


@dataclass(frozen=True, eq=False)
class Judged:
    """Labeled rows, and the classes' probabilities had each not been labeled."""

    truth: Ints
    probabilities: Floats
    is_right: Bools

    def take(self, some: Bools) -> "Judged":
        return Judged(self.truth[some], self.probabilities[some], self.is_right[some])

    def outcomes(self) -> Outcomes:
        k, said = self.probabilities.shape[1], self.probabilities.argmax(axis=1)
        said = np.where(self.is_right, self.truth, said)
        right = np.bincount(self.truth, self.is_right, k)
        return Outcomes(right, np.bincount(self.truth, minlength=k), np.bincount(said, minlength=k))


class Aside(NamedTuple):
    """The labeled rows that are no checks."""

    n_among: int = 0  # within the checks' sample
    n_wrong_among: int = 0
    share: float = 0.0  # of the rows outside it
    wrong_share: float = 0.0


def unseen_share(sizes: Ints) -> float:
    """The share of rows whose class has no label, from the classes with one (Good and Turing)."""
    return _UNSEEN_FACTOR * np.count_nonzero(sizes == 1) / max(int(sizes.sum()), 1)


def of_classes(
    checks: Judged,
    blank: Floats,
    *,
    unseen: float = 0.0,
    unknown: float = 0.0,
    n_unknown: int = 0,
    aside: Aside | None = None,
    is_modest: bool = False,
) -> Estimate | None:
    """The model's mean doubt about the ``blank`` rows, corrected by the checks.

    ``unseen`` is the share of rows whose class has no label, beyond the ``unknown`` share by
    which the model has lowered its own probabilities. The interval rests on the checks
    alone. It is Clopper and Pearson's, with an unknown check wrong at one end and right at the
    other. A model that ``is_modest`` doubts on principle, so there the checks alone count.
    """
    if not len(checks.truth):
        return None
    sure, sure_of_checks = ((1 - unseen) * P.max(axis=1) for P in (blank, checks.probabilities))
    if unknown > _NOTABLE_UNKNOWN:
        # A labeled row never looks new, so the checks' own doubt is not that of the blank rows.
        sure_of_checks = np.full(len(sure_of_checks), sure.mean())
    own = of_outcomes(checks.is_right, sure_of_checks, sure, n_unknown, aside)
    if is_modest:
        right = (checks.is_right.sum() + 1) / (len(checks.truth) + 2)  # Laplace's rule
        own = replace(own, estimate=float(np.clip(right, own.low, own.high)))
    return replace(own, baseline=_commonest_share(checks, blank))


def of_outcomes(
    is_right: Bools, sure_of_checks: Floats, sure: Floats, n_unknown: int, aside: Aside | None
) -> Estimate:
    """``sure`` is the model's chance of being right, on each of a sample of the blank rows."""
    n, hits = len(is_right), int(is_right.sum())
    errors = _error_range(n - hits, hits, n_unknown)
    if aside is not None and aside.share > _NOTABLE_ASIDE:
        # Whoever labels the easy rows, or the hard ones, leaves others than the checks stood for.
        misses = n - hits + aside.n_wrong_among
        in_all = _error_range(misses, n + aside.n_among - misses, n_unknown)
        errors = np.append(errors, (in_all - aside.wrong_share) / max(1 - aside.share, 1e-9))
    low, high = (1 - float(np.clip(error, 0, 1)) for error in (errors.max(), errors.min()))
    estimate = corrected_mean(hits, sure_of_checks.sum(), n, sure.mean())
    return Estimate(min(max(estimate, low), high), low, high)


def corrected_mean(seen: float, forecast: float, n_checks: int, mean: float) -> float:
    """Correct the model's ``mean`` over the blank rows by its miss of the checks' total."""
    return float(mean + (seen - forecast) / (n_checks + _DOUBT_WORTH))


def _error_range(misses: int, hits: int, n_unknown: int) -> Floats:
    least = stats.beta.ppf(TAILS[0], misses, hits + n_unknown + 1) if misses else 0.0
    most = stats.beta.ppf(TAILS[1], misses + n_unknown + 1, hits) if hits else 1.0
    return np.array([least, most])


def _commonest_share(checks: Judged, blank: Floats) -> float:
    """The classes' shares of the blank rows, corrected as the accuracy is."""
    counts = np.bincount(checks.truth, minlength=blank.shape[1])
    surplus = counts - checks.probabilities.sum(axis=0)
    shares = blank.mean(axis=0) + surplus / (len(checks.truth) + _DOUBT_WORTH)
    return min(float(shares.max()), 1.0)


def finds_of(checks: Judged, others: Judged, blank: Floats, n_blank: int, error: float) -> Finds:
    """``blank`` has the probabilities of a sample of the ``n_blank`` rows."""
    k, scale, best = blank.shape[1], n_blank / len(blank), blank.argmax(axis=1)
    forecast = Outcomes(
        scale * np.bincount(best, blank.max(axis=1), k),
        scale * blank.sum(axis=0, dtype=np.float64),
        scale * np.bincount(best, minlength=k),
    )
    return finds_from(forecast, checks.outcomes(), others.outcomes(), n_blank, error * n_blank)


def finds_from(
    forecast: Outcomes,
    checks: Outcomes,
    others: Outcomes,
    n_blank: int,
    n_missed: float | None = None,
) -> Finds:
    """The model's own ``forecast`` for the blank rows is a weak prior.

    Checks count in full, and ``others``, which are no fair sample, for less. ``n_missed`` is what
    the misses of all classes add up to, if that is known.
    """

    def share(of: str) -> Floats:
        prior = np.clip(forecast.right / np.maximum(getattr(forecast, of), 1e-9), 0, 1)
        weight = np.minimum(_PICK_WORTH, _MOST_PICK_WORTH / np.maximum(getattr(others, of), 1))
        hits = _RECALL_WORTH * prior + 0.25 + checks.right + weight * others.right
        total = _RECALL_WORTH + 0.5 + getattr(checks, of) + weight * getattr(others, of)
        return np.vstack([hits / total, stats.beta.ppf(TAILS[:, None], hits, total - hits)])

    recall, precision = share("true"), share("predicted")
    founds, odds = forecast.predicted * precision, (1 - recall) / recall
    missed = np.maximum(founds[0], recall[0] * (forecast.true + 1e-9)) * odds[[0, 2, 1]]
    if n_missed is not None:
        missed[0] = np.clip(missed[0] * n_missed / missed[0].sum(), *missed[1:])
    return Finds(founds, np.minimum(missed, n_blank - forecast.predicted), recall, precision)


def of_amounts(truth: Floats, predicted: Floats) -> Estimate | None:
    """R², with a jackknife interval on log(1 − R²), which is nearly symmetric."""
    n = len(truth)
    if n < _LEAST_AMOUNTS:
        return None
    squares, deviations = (truth - predicted) ** 2, (truth - truth.mean()) ** 2
    variances = (deviations.sum() - deviations * n / (n - 1)) / (n - 2)  # each without one row
    if variances.min() <= 1e-12 * variances.max():
        return None
    tiny = 1e-12 * variances.max()
    logs = np.log((np.maximum(squares.sum() - squares, 0) / (n - 1) + tiny) / variances)
    center = math.log((squares.mean() + tiny) / truth.var(ddof=1))
    # A few large errors carry the jackknife's variance, so it has few degrees of freedom.
    pulls = (logs - logs.mean()) ** 2
    freedom = np.clip(pulls.sum() ** 2 / (np.square(pulls).sum() or 1.0), 2, n - 1)
    reach = stats.t.ppf(TAILS[1], freedom) * math.sqrt((n - 1) * pulls.mean())
    estimate, low, high = (1 - math.exp(center + shift) for shift in (0, reach, -reach))
    return Estimate(estimate, low, high, 0.0, float(np.abs(truth - predicted).mean()))
