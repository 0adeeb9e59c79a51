import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, lars_path

from ulmus._elm.readout.homotopy import Knots, Problem, follow_path


def standardized(H, t):
    H = H - H.mean(axis=0)
    norms = np.linalg.norm(H, axis=0)
    return H[:, norms > 1e-9] / norms[norms > 1e-9], t - t.mean()


def whole_path(H, t, **penalties):
    problem = Problem(H.T @ H, H.T @ t, t @ t, n_rows=len(t), noise=1e-14)
    stretches = [vars(knots).values() for knots in follow_path(problem, **penalties)]
    return Knots(*map(np.concatenate, zip(*stretches, strict=True)))


def worst_violation(H, t, l1, coef, l2):
    """How far the subgradient is from containing zero."""
    pull = 2 * ((t - coef @ H.T) @ H - l2 * coef)
    l1 = l1[:, None]
    violation = np.where(coef != 0, abs(pull - l1 * np.sign(coef)), abs(pull) - l1)
    # A weight that leaves at a tie may be a rounding error past zero.
    return np.where(abs(coef) < 1e-12, abs(pull) - l1, violation).max(initial=0.0)


@pytest.fixture
def layer():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5))
    H = np.tanh(X @ rng.normal(size=(5, 40)) + rng.normal(size=40))
    return standardized(H, np.sin(X[:, 0]) * X[:, 1] + 0.1 * rng.normal(size=200))


def test_the_lasso_path_is_scikit_learns(layer):
    H, t = layer
    alphas, _, expected = lars_path(H, t, method="lasso")
    path = whole_path(H, t, l2=0.0)
    assert ((path.coef[:-1] != 0) & (path.coef[1:] == 0)).any(), "some node must leave"
    assert_allclose(path.l1, 2 * len(t) * alphas, atol=1e-9)
    assert_allclose(path.coef, expected.T, atol=1e-7)


@pytest.mark.parametrize(("l1", "l2"), [(2.0, 0.0), (0.3, 0.01), (0.05, 1.0), (1e3, 0.1)])
def test_a_point_of_the_path_is_scikit_learns_elastic_net(layer, l1, l2):
    H, t = layer
    alpha = (l1 / 2 + l2) / len(t)
    oracle = ElasticNet(alpha, l1_ratio=l1 / 2 / len(t) / alpha, tol=1e-13, max_iter=100_000)
    path = whole_path(H, t, l1=l1, l2=l2)
    assert path.l1[-1] == l1
    assert_allclose(path.coef[-1], oracle.fit(H, t).coef_, atol=1e-7)


@pytest.mark.parametrize("l2", [0.0, 1e-3, 0.5])
def test_error_and_degrees_of_freedom_match_their_definitions(layer, l2):
    H, t = layer
    path = whole_path(H, t, l2=l2)
    assert_allclose(path.rss, ((t - path.coef @ H.T) ** 2).sum(axis=1), rtol=1e-9)
    for coef, df in zip(path.coef, path.df, strict=True):
        active = H[:, coef != 0]
        shrunk = active.T @ active + l2 * np.eye(active.shape[1])
        assert df == pytest.approx(np.trace(active @ np.linalg.solve(shrunk, active.T)), abs=1e-8)


@settings(max_examples=300)
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.integers(2, 40),
    n_nodes=st.integers(1, 50),
    kind=st.sampled_from(["smooth", "threshold", "copies", "near copies", "sums", "one-hot"]),
    tied_targets=st.booleans(),
    l2=st.sampled_from([0.0, 1e-6, 1e-2, 10.0]),
)
def test_the_whole_path_is_optimal_on_degenerate_nodes(
    seed, n_rows, n_nodes, kind, tied_targets, l2
):
    rng = np.random.default_rng(seed)
    H = np.tanh(rng.normal(size=(n_rows, 3)) @ rng.normal(size=(3, n_nodes)) + 0.3)
    copies = H[:, rng.integers(n_nodes // 3 + 1, size=n_nodes)] * rng.choice([-1, 1], n_nodes)
    H = {
        "smooth": H,
        "threshold": 1.0 * (H > 0),
        "copies": copies,
        "near copies": copies + 10.0 ** rng.integers(-12, -3) * rng.normal(size=H.shape),
        "sums": np.sign(H[:, :4]) @ rng.integers(-1, 2, size=(min(4, n_nodes), n_nodes)),
        "one-hot": np.eye(n_nodes)[np.arange(n_rows) % n_nodes],
    }[kind]
    t = 1.0 * rng.integers(2, size=n_rows) if tied_targets else rng.normal(size=n_rows)
    H, t = standardized(H, t)
    path = whole_path(H, t, l2=l2)

    assert (np.diff(path.l1) <= 0).all()
    assert path.l1[-1] <= 1e-12 * path.l1[0]
    between = (path.l1[1:] + path.l1[:-1]) / 2, (path.coef[1:] + path.coef[:-1]) / 2
    assert worst_violation(H, t, path.l1, path.coef, l2) < 1e-5
    assert worst_violation(H, t, *between, l2) < 1e-5


def test_the_path_ends_even_where_rounding_decides_its_steps():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        X = rng.integers(-3, 4, size=(60, 2))
        hinges = np.maximum(X[:, rng.integers(2, size=40)] + rng.uniform(-2, 2, size=40), 0)
        H, t = standardized(hinges, rng.normal(size=60))
        *_, last = follow_path(Problem(H.T @ H, H.T @ t, t @ t, n_rows=60, noise=1e-15), l2=1e-14)
        assert np.abs(H.T @ (t - H @ last.coef[-1])).max() < 1e-9
