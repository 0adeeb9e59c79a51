from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import ElasticNet, LassoLarsIC

from ulmus._elm.hidden import draw_layer
from ulmus._elm.moments import Engine, Moments
from ulmus._elm.readout.elastic_net import solve_elastic_net
from ulmus._elm.readout.elastic_net_left_out import left_out_of
from ulmus._elm.readout.span import select_forward


def problem(n_rows=400, n_nodes=30, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4))
    H = np.tanh(X @ rng.normal(size=(4, n_nodes)) / 2 + rng.normal(size=n_nodes))
    T = np.column_stack([np.sin(X[:, 0]) + 3, X[:, 1] * X[:, 2], np.abs(X[:, 3])])
    return H, T + 0.2 * rng.normal(size=T.shape)


def solve(moments, **options):
    """Solve, and put the pruned nodes back with weights of zero."""
    readout = solve_elastic_net(moments, **options)
    assert readout.weights.coef.any(axis=1).all()
    coef = np.zeros(moments.cross.shape)
    coef[readout.kept_nodes] = readout.weights.coef
    return replace(readout, weights=replace(readout.weights, coef=coef))


def unit_norm(H):
    norms = np.linalg.norm(H - H.mean(axis=0), axis=0)
    return (H - H.mean(axis=0)) / norms, norms


def test_fixed_penalties_give_scikit_learns_weights_and_intercept():
    H, T = problem()
    l1, l2 = 0.5, 0.02
    scaled, norms = unit_norm(H)
    strength = l1 / 2 + l2
    oracle = ElasticNet(strength / len(H), l1_ratio=l1 / 2 / strength, tol=1e-13, max_iter=10**5)
    oracle.fit(scaled, T)
    weights = solve(Moments.of(H, T), l1=l1, l2=l2).weights
    assert_allclose(weights.coef, oracle.coef_.T / norms[:, None], atol=1e-7)
    assert_allclose(weights.outputs(H), oracle.predict(scaled), atol=1e-7)


@pytest.mark.parametrize("criterion", ["bic", "aic"])
@pytest.mark.parametrize("n_rows", [400, 60])
@pytest.mark.parametrize("l2", [0.0, 0.01, None])
def test_the_score_agrees_with_a_direct_calculation(criterion, n_rows, l2):
    H, T = problem(n_rows)
    readout = solve(Moments.of(H, T), l2=l2, criterion=criterion)
    rss = ((T - readout.weights.outputs(H)) ** 2).sum(axis=0)
    for output, path in enumerate(readout.paths):
        active = unit_norm(H)[0][:, readout.weights.coef[:, output] != 0]
        eigenvalues = np.linalg.svd(active, compute_uv=False) ** 2
        df = (eigenvalues / (eigenvalues + path.l2)).sum()
        penalty = df * {"bic": np.log(n_rows), "aic": 2}[criterion]
        if n_rows < 10 * H.shape[1]:
            penalty *= n_rows / (n_rows - df - 2)
        expected = n_rows * np.log(rss[output] / n_rows) + penalty
        assert path.score[path.chosen] == pytest.approx(expected, abs=1e-6)
        assert path.score[path.chosen] == path.score.min()
        assert path.n_nodes[path.chosen] == active.shape[1]


def test_the_lasso_has_a_bic_no_worse_than_scikit_learns_choice():
    H, T = problem(2000, 150)
    t, scaled = T[:, 1], unit_norm(H)[0]
    oracle = LassoLarsIC("bic", max_iter=10**4).fit(scaled, t)
    bic = len(t) * np.log(np.mean((t - oracle.predict(scaled)) ** 2))
    bic += np.count_nonzero(oracle.coef_) * np.log(len(t))
    (path,) = solve(Moments.of(H, t[:, None]), l2=0.0).paths
    assert path.score[path.chosen] <= bic + 1e-6


def test_choosing_l2_can_only_lower_the_score():
    moments = Moments.of(*problem(100, 200))
    lasso, free = solve(moments, l2=0.0), solve(moments)
    gains = [a.score.min() - b.score.min() for a, b in zip(lasso.paths, free.paths, strict=True)]
    assert min(gains) >= 0
    assert max(gains) > 0


def test_the_path_stops_soon_after_its_best_score():
    H, T = problem(5000, 400)
    path = solve(Moments.of(H, T[:, :1]), l2=0.0).paths[0]
    assert 20 < path.n_nodes[-1] - path.n_nodes[path.chosen] < 140
    assert path.n_nodes[-1] < 200
    assert not path.best_at_end


def test_copies_of_a_node_get_equal_weights_and_share_their_degrees_of_freedom():
    H, T = problem(n_nodes=12)
    moments = Moments.of(np.hstack([H, H]), T[:, :1])
    readout = solve(moments, l2=1e-3)
    coef, (path,) = readout.weights.coef, readout.paths
    assert coef.any()
    assert_allclose(coef[:12], coef[12:], atol=1e-8)
    assert path.df[path.chosen] < np.count_nonzero(coef) / 2

    lasso = solve(moments, l2=0.0).weights.coef
    assert not (lasso[:12] * lasso[12:]).any()


def test_constant_nodes_and_outputs_get_no_weights():
    H, T = problem()
    H[:, 0], H[:, 1], T[:, 0] = 0.0, 0.1, 7.0
    weights = solve(Moments.of(H, T)).weights
    assert not weights.coef[:2].any()
    assert not weights.coef[:, 0].any()
    assert weights.intercept[0] == pytest.approx(7.0)
    assert not solve(Moments.of(H[:, :2], T)).weights.coef.any()


def test_a_steady_path_stops_before_twin_nodes_cancel_each_other():
    rng = np.random.default_rng(0)
    x, faint = rng.normal(size=(2, 200))
    H = np.column_stack([x, x + 1e-4 * faint])
    moments = Moments.of(H, (x + 0.3 * faint + 0.5 * rng.normal(size=200))[:, None])
    assert np.abs(solve_elastic_net(moments).weights.coef).max() > 1000
    steady = solve_elastic_net(moments, steady=True).weights.coef
    assert np.abs(steady).sum() == pytest.approx(1, abs=0.1)


def test_an_exact_fit_keeps_only_its_own_nodes():
    H = np.random.default_rng(0).normal(size=(200, 15))
    coef = np.zeros((15, 1))
    coef[[2, 7]] = [[1.5], [-4.0]]
    found = solve(Moments.of(H, H @ coef)).weights.coef
    assert_array_equal(found != 0, coef != 0)
    assert_allclose(found, coef, atol=1e-6)


@pytest.mark.parametrize("factor", [1e-12, 1e12])
def test_the_scale_of_targets_and_of_sample_weights_changes_nothing(factor):
    H, T = problem()
    expected = solve(Moments.of(H, T)).weights.coef
    scaled = solve(Moments.of(H, T * factor, np.full(len(H), factor)))
    assert_allclose(scaled.weights.coef / factor, expected, atol=1e-7)


@given(seed=st.integers(0, 100), budget=st.integers(1, 40))
def test_all_outputs_together_stay_within_the_budget(seed, budget):
    moments = Moments.of(*problem(seed=seed))
    free = solve(moments).weights.coef
    coef = solve(moments, max_nodes=budget).weights.coef
    assert 1 <= coef.any(axis=1).sum() <= budget
    if free.any(axis=1).sum() <= budget:
        assert_array_equal(coef, free)


def test_forward_selection_matches_refitting_every_candidate():
    H, T = problem(n_nodes=12)
    H, T = unit_norm(H)[0], T - T.mean(axis=0)
    picked = []
    for _ in range(5):
        left = set(range(12)) - set(picked)
        picked.append(min(left, key=lambda j: np.linalg.lstsq(H[:, [*picked, j]], T)[1].sum()))
    assert_array_equal(select_forward(H.T @ H, H.T @ T, noise=1e-12, budget=5), sorted(picked))


@pytest.mark.parametrize("kind", ["tanh", "gaussian", "threshold"])
@pytest.mark.parametrize("l2", [0.0, None])
def test_float32_moments_of_nearly_dependent_nodes_give_a_sound_fit(kind, l2):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(3000, 1))
    T = np.sin(2 * Z)  # no noise, so the path runs into the rounding error
    layer = draw_layer(Z, kind, 300, 1.0, rng)
    readout = solve(Engine().moments(layer, Z, T, dtype=np.float32), l2=l2)
    error = np.mean((readout.weights.outputs(layer.activate(Z)) - T) ** 2)
    assert error < 1e-3


def test_left_out_outputs_are_near_those_of_refitting_even_at_a_row_with_its_own_node():
    H, T = problem(n_rows=80, n_nodes=6)
    H, T = np.column_stack([H, np.arange(80) == 0]), T[:, :1]
    T[0] += 3
    moments, penalties = Moments.of(H, T), {"l1": 0.2, "l2": 1e-9}
    readout = solve_elastic_net(moments, **penalties)
    assert readout.kept_nodes[-1] == 6
    left_out, _ = left_out_of(readout, moments, H[:, readout.kept_nodes], T, None)
    refitted = [
        solve(Moments.of(H, T, np.arange(80) != row), **penalties).weights.outputs(H[row])
        for row in range(80)
    ]
    assert_allclose(left_out, refitted, atol=0.1)
    assert np.median(np.abs(left_out - refitted)) < 0.002
