import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from ulmus import ELMRegressor
from ulmus._elm.hidden import draw_layer
from ulmus._elm.moments import Engine, Moments
from ulmus._elm.readout.conjugate import Plan, plan_iterations, solve_iteratively
from ulmus._elm.readout.ridge import solve_ridge


def problem(kind="tanh", n_nodes=60):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(12_000, 8))
    T = np.column_stack([np.sin(Z[:, 0]), 1e4 + 50 * Z[:, 1] ** 2]) + rng.normal(size=(len(Z), 2))
    return draw_layer(Z, kind, n_nodes, 1.0, rng), Z, T


@pytest.mark.parametrize("kind", ["tanh", "laplace"])
@pytest.mark.parametrize("weighted", [False, True])
def test_iterations_reach_scikit_learns_solution(kind, weighted):
    (layer, Z, T), engine = problem(kind), Engine(2)
    weights = np.random.default_rng(1).uniform(0, 50, len(Z)) if weighted else None
    sampled = engine.moments(layer, Z[:1000], T[:1000], weights[:1000] if weighted else None)
    solved = solve_iteratively(layer, Z, T, weights, sampled, 3.0, 20, engine)
    H = layer.activate(Z)
    gaps = solved.weights.outputs(H) - Ridge(3.0).fit(H, T, weights).predict(H)
    assert (np.sqrt(np.mean(gaps**2, axis=0)) < 2e-3 * T.std(axis=0)).all()
    exact = solve_ridge(Moments.of(H, T, weights), 3.0)
    assert_allclose(*(one.leverages(H, weights).sum() for one in (solved, exact)), rtol=0.15)


def test_an_untypical_sample_is_given_up_on():
    (layer, Z, T), engine = problem(), Engine()
    sampled = engine.moments(layer, Z[:1000] / 50, T[:1000])
    assert solve_iteratively(layer, Z, T, None, sampled, 1e-3, 6, engine) is None


def test_only_many_rows_and_many_nodes_are_worth_iterating_on():
    small, large = problem(n_nodes=200)[0], problem(n_nodes=5_000)[0]
    assert plan_iterations(10**7, small, 1) is None
    assert plan_iterations(30_000, large, 1) is None
    assert plan_iterations(10**6, large, 1).sample_rows < 2 * 10**5


@pytest.mark.parametrize(("most_passes", "has_moments"), [(20, False), (2, True)])
def test_the_estimator_iterates_or_falls_back(monkeypatch, most_passes, has_moments):
    _, X, Y = problem()
    model = ELMRegressor(nodes="tanh", n_nodes=60, alpha=1.0)
    exact = model.fit(X, Y).predict(X)
    plan = Plan(1_000, most_passes)
    monkeypatch.setattr("ulmus._fits.supervised.ridge.plan_iterations", lambda *_: plan)
    assert ((model.fit(X, Y).predict(X) - exact).std(axis=0) < 2e-3 * Y.std(axis=0)).all()
    assert (model._stream_so_far() is not None) == has_moments
