"""How good a model of tags is. A row is right if all of its tags are, as far as they are known."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from ulmus._model.estimate.checked import (
    Aside,
    Outcomes,
    corrected_mean,
    finds_from,
    of_outcomes,
)
from ulmus._model.estimate.estimate import TAILS, Estimate, Finds
from ulmus._types import Bools, Floats, Ints, Values

_CLEARLY_WRONG = 0.02


@dataclass(frozen=True, eq=False)
class Tagged:
    """What a model says of some rows: of labeled ones, had each not been labeled."""

    has: Bools  # (rows, tags)
    probabilities: Floats
    confidence: Floats  # that a row is right
    truth: Floats | None = None  # 0, 1, or NaN where it is unknown

    @property
    def is_right(self) -> Bools:
        assert self.truth is not None
        return np.asarray(((self.truth == self.has) | np.isnan(self.truth)).all(axis=1))

    def take(self, some: Values | slice) -> "Tagged":
        truth = None if self.truth is None else self.truth[some]
        return Tagged(self.has[some], self.probabilities[some], self.confidence[some], truth)

    def put(self, some: Values, other: "Tagged") -> None:
        """Let another model's word stand for some rows."""
        self.has[some], self.probabilities[some] = other.has, other.probabilities
        self.confidence[some] = other.confidence

    def outcomes(self) -> Outcomes:
        if self.truth is None:  # by the model's own account
            P = self.probabilities.astype(np.float64)
            return Outcomes((P * self.has).sum(axis=0), P.sum(axis=0), self.has.sum(axis=0))
        is_there, is_given = self.truth == 1, self.has & ~np.isnan(self.truth)
        return Outcomes(*(own.sum(axis=0) for own in (is_there & is_given, is_there, is_given)))


def label_chances(own: Tagged) -> Floats:
    """Return the probability of each label that the model goes against, and 1 for the others.

    A tag is not unlikely merely for being rare, so its probability counts against its share.
    """
    Y, P = own.truth, own.probabilities
    assert Y is not None
    shares = np.maximum(P.sum(axis=0) / max(len(P), 1), 1e-9)
    return np.where(Y + own.has == 1, np.where(Y == 1, np.minimum(P / shares, 1), 1 - P), 1)


def clearly_wrong(own: Tagged) -> Ints:
    """Return the rows whose labels the model speaks clearly against, the worst first."""
    chances = label_chances(own).min(axis=1)
    return np.argsort(chances, kind="stable")[: np.count_nonzero(chances < _CLEARLY_WRONG)]


def of_tags(
    checks: Tagged, blank: Tagged, *, n_unknown: int = 0, aside: Aside | None = None
) -> Estimate | None:
    """The share of rows that are right, with the precision and recall of all tags together."""
    if checks.truth is None or not len(checks.truth):
        return None
    own = of_outcomes(checks.is_right, checks.confidence, blank.confidence, n_unknown, aside)
    answers = np.unique(checks.truth == 1, axis=0, return_counts=True)[1]
    seen, forecast, whole = (
        np.sum(rows.outcomes(), axis=1) for rows in (checks, replace(checks, truth=None), blank)
    )
    hits, true, given = (
        max(corrected_mean(seen[k], forecast[k], len(checks.has), whole[k] / len(blank.has)), 0.0)
        for k in range(len(seen))
    )
    return replace(
        own,
        baseline=float(answers.max() - 1) / len(checks.truth),  # it was the commonest by luck, too
        precision=min(hits / given, 1.0) if given else None,
        recall=min(hits / true, 1.0) if true else None,
    )


def finds_of_tags(checks: Tagged, others: Tagged, blank: Tagged, n_blank: int) -> Finds:
    """``blank`` is a sample of the ``n_blank`` rows."""
    forecast = Outcomes(*(n_blank / len(blank.has) * own for own in blank.outcomes()))
    own = finds_from(forecast, checks.outcomes(), others.outcomes(), n_blank)
    assert own.precision is not None
    recall, precision = _among(own.recall, forecast.true), _among(own.precision, forecast.predicted)
    return replace(own, recall=recall, precision=precision)


def _among(rates: Floats, counts: Values) -> Floats:
    """Widen the ranges of rates to those of the shares among so many rows.

    Of a rare tag's twenty rows the model may well find all, though its rate is lower.
    """
    counts = np.maximum(np.round(counts), 1)
    spreads = stats.binom.ppf(TAILS[:, None], counts, rates[0]) / counts - rates[0]
    ends = rates[0] + np.array([[-1], [1]]) * np.hypot(rates[1:] - rates[0], spreads)
    return np.vstack([rates[0], ends.clip(0, 1)])
