"""The interval for a mean that random checks correct, against closed forms and by simulation."""

import numpy as np
import pytest
from scipy import stats

from ulmus._model.estimate.shares import Blank, Residuals, tempered

TAIL = np.array([0.05])


def limits(P, Y, checks, weights=None, tails=TAIL):
    """Of the rows that are no checks. Each column is a trial of its own."""
    weights, rest = np.ones_like(P) if weights is None else weights, slice(checks, None)
    blank = Blank(P[rest], weights[rest], weights[rest].sum(axis=0))
    residuals = Residuals(np.array([(Y - P)[:checks]] * 3), weights[:checks])
    return residuals.limits(blank, blank.surprises(), tails)[:, 0]


@pytest.mark.parametrize("n", [20, 200])
def test_without_a_model_it_is_jeffreyss_interval(n):
    hits = np.array([0, 1, 3, n // 2, n - 1])
    Y = np.zeros((100_000, len(hits))) + (np.arange(100_000)[:, None] < hits)
    expected = stats.beta.ppf([[0.05], [0.95]], hits + 0.5, n - hits + 0.5)
    np.testing.assert_allclose(limits(np.full_like(Y, 0.3), Y, n), expected, atol=0.12 / n)


def test_it_has_the_quantiles_of_the_bayesian_bootstrap():
    rng = np.random.default_rng(0)
    P = rng.beta(0.3, 2, (100_000, 1))
    Y, weights = 1.0 * (rng.random(P.shape) < P), rng.lognormal(0, 0.4, P.shape)
    draws = rng.exponential(size=(8000, 300)) * weights[:300, 0]
    means = np.average(P[300:], weights=weights[300:]) + draws @ (Y - P)[:300, 0] / draws.sum(
        axis=1
    )
    low, high = np.quantile(means, [0.05, 0.95])
    assert limits(P, Y, 300, weights)[:, 0] == pytest.approx([low, high], abs=0.06 * (high - low))


MODELS = {
    "calibrated": lambda chances, rng: chances,
    "blind": lambda chances, rng: 0 * chances,
    "contrary": lambda chances, rng: 1 - chances,
    "sure and random": lambda chances, rng: 1.0 * (rng.random(chances.shape) < 0.3),
}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("n", "shares"), [(200, (0.002, 0.03)), (200, (0.03, 0.9)), (20, (0.01, 0.5))]
)
def test_it_holds_however_poor_the_model_is(model, n, shares):
    """Of 1,000 trials, the standard error is 0.01."""
    rng, size = np.random.default_rng(0), (4 * n + 200, 1000)
    chances = 1.0 * (rng.random(size) < np.linspace(*shares, size[1]) / 0.9) * 0.9
    Y, weights = 1.0 * (rng.random(size) < chances), 0.5 + rng.random(size) + chances / 2
    P = tempered(MODELS[model](chances, rng), np.arange(n), Y[:n])
    low, high = limits(P, Y, n, weights)
    truth = np.average(Y[n:], axis=0, weights=weights[n:])
    assert np.mean((low.clip(0) <= truth) & (truth <= high)) > 0.87
