import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge, RidgeCV

from ulmus._elm.moments import Moments
from ulmus._elm.readout.dual import solve_dual
from ulmus._elm.readout.gcv import gcv_penalty, penalty_grid
from ulmus._elm.readout.ridge import left_out_outputs, solve_pseudoinverse, solve_ridge


def problem(n, n_nodes, seed=0, n_outputs=2):
    rng = np.random.default_rng(seed)
    H = rng.normal(size=(n, n_nodes)) * rng.uniform(0.1, 1, n_nodes) + 3
    T = H @ rng.normal(size=(n_nodes, n_outputs)) + 2 * rng.normal(size=(n, n_outputs))
    return H, T, rng.uniform(0.2, 3, n)


@given(st.integers(3, 25), st.integers(1, 25), st.floats(1e-3, 1e3), st.integers(0, 99))
def test_every_solver_equals_scikit_learn_and_refitting_without_the_row(n, n_nodes, alpha, seed):
    H, T, weights = problem(n, n_nodes, seed)
    oracle = Ridge(alpha=alpha).fit(H, T, weights)
    without_first = Ridge(alpha=alpha).fit(H[1:], T[1:], weights[1:]).predict(H[:1])[0]
    moments, dual = Moments.of(H, T, weights), solve_dual(H, T, weights, alpha)
    results = [(dual.weights, dual.left_out)]
    for solved in solve_ridge(moments, alpha), solve_pseudoinverse(moments, alpha):
        outputs, leverages = solved.weights.outputs(H), solved.leverages(H, weights)
        results.append((solved.weights, left_out_outputs(outputs, T, leverages)))
    for found, left_out in results:
        assert_allclose(found.coef, oracle.coef_.T, atol=1e-7)
        assert_allclose(found.intercept, oracle.intercept_, atol=1e-6)
        assert_allclose(left_out[0], without_first, atol=1e-4)


@pytest.mark.parametrize(("n", "n_nodes"), [(40, 10), (10, 40)])
def test_no_penalty_gives_the_moore_penrose_solution(n, n_nodes):
    H, T, _ = problem(n, n_nodes)
    H[:, 1], H[:, 2] = H[:, 0], 7.0
    expected = np.linalg.pinv(H - H.mean(axis=0), rcond=1e-10) @ (T - T.mean(axis=0))
    moments = Moments.of(H, T)
    assert solve_ridge(moments, 0.0) is None
    assert_allclose(solve_pseudoinverse(moments).weights.coef, expected, atol=1e-8)
    assert_allclose(solve_dual(H, T, None, 0.0).weights.coef, expected, atol=1e-8)


def test_leave_one_out_picks_as_well_as_scikit_learn():
    H, T, _ = problem(30, 45, n_outputs=1)
    dual = solve_dual(H, T, None, None)
    oracle = RidgeCV(alphas=np.logspace(-4, 4, 200)).fit(H, T)
    error = np.mean((dual.left_out - T) ** 2)
    assert_allclose(error, -RidgeCV(alphas=[dual.alpha]).fit(H, T).best_score_)
    assert_allclose(error, -oracle.best_score_, rtol=0.02)


@pytest.mark.parametrize("n_nodes", [1, 2, 60])
def test_gcv_picks_the_minimum_of_its_definition(n_nodes):
    H, T, _ = problem(90, n_nodes, n_outputs=1)
    centered, moments = H - H.mean(axis=0), Moments.of(H, T)

    def gcv(alpha):
        gram = centered.T @ centered + alpha * np.eye(n_nodes)
        hat = centered @ np.linalg.solve(gram, centered.T) + 1 / 90
        return np.sum((T - hat @ T) ** 2) / (1 - np.trace(hat) / 90) ** 2

    best = min(map(gcv, penalty_grid(np.linalg.eigvalsh(moments.gram))))
    assert_allclose(gcv(gcv_penalty(moments)), best, rtol=2e-3)
