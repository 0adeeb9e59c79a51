import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from ulmus._fits.reference.hamiltonian import draw_settings
from ulmus._fits.reference.process import _LEAST_NOISE, _cost, fit_process


@given(seed=st.integers(0, 1000), n_kernels=st.integers(0, 2))
def test_cost_is_the_marginal_likelihood_and_has_the_right_gradient(seed, n_kernels):
    rng = np.random.default_rng(seed)
    X, t, F = rng.normal(size=(8, 3)), rng.normal(size=8), rng.normal(size=(n_kernels, 8, 2))
    grams, z = F @ F.transpose(0, 2, 1), rng.normal(size=7 + n_kernels)
    prior = np.array([np.zeros(len(z)), np.full(len(z), 0.5)])
    curved, linear, noise, squared_scale, *rest = np.exp(z / 2)
    U = X * np.sqrt(np.array(rest[n_kernels:]) / 3)
    K = 1 + curved * Matern(np.sqrt(5 / squared_scale), nu=2.5)(U) + linear * U @ U.T
    K += np.tensordot(rest[:n_kernels], grams, 1) + (noise + _LEAST_NOISE) * np.eye(8)

    value, gradient = _cost(prior, X, grams, t, z)
    np.testing.assert_allclose(value, -multivariate_normal(cov=K).logpdf(t) - 4 * np.log(2 * np.pi))
    numeric = approx_fprime(z, lambda z: _cost(prior, X, grams, t, z)[0])
    np.testing.assert_allclose(gradient, numeric, atol=1e-4)


@pytest.mark.statistical
def test_draws_follow_a_gaussian_posterior():
    # A likelihood of precision 3 around 2, times the prior, has mean 1.5 and deviation 0.5.
    def cost(z):
        return 1.5 * np.sum((z - 2) ** 2), 3 * (z - 2)

    draws = draw_settings(cost, 10, 200, np.random.default_rng(0))
    np.testing.assert_allclose([draws.mean(), draws.std()], [1.5, 0.5], atol=0.05)


@pytest.mark.statistical
def test_the_columns_that_matter_are_found_and_left_out_errors_are_honest():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 12))
    t = X[:, 0] * X[:, 1] + rng.normal(size=400) / 5
    process = fit_process(X, np.empty((0, 400, 60)), np.arange(60), t[:60], rng)
    assert process.column_shares[:2].sum() > 0.8
    error = np.abs(process.outputs - t)[60:].mean()
    assert error < 0.3
    assert 0.7 < np.abs(process.left_out - t[:60]).mean() / error < 1.3
