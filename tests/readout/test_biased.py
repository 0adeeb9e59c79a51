import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from ulmus._elm.readout.biased import LOSSES, leave_one_out, pull_toward
from ulmus._elm.readout.design import Design
from ulmus._elm.readout.weights import Weights

SHAPES = [(15, 40), (60, 8)]
problems = {
    "seed": st.integers(0, 10_000),
    "n_rows": st.integers(2, 50),
    "n_nodes": st.integers(1, 50),
    "alpha": st.floats(-3, 3).map(lambda power: 10**power),
    "trust": st.floats(0, 2),
}


def problem(n_rows, n_nodes, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    H = np.tanh(X @ rng.normal(size=(3, n_nodes)) + rng.normal(size=n_nodes))
    T = np.sign(X[:, :2] + rng.normal(size=(n_rows, 2)) / 2)
    return H, T, Weights(rng.normal(size=(n_nodes, 2)) / n_nodes**0.5, rng.normal(size=2))


def stacked(weights):
    return np.vstack([weights.coef, weights.intercept])


def with_constant(H):
    return np.column_stack([H, np.ones(len(H))])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("loss", "oracle"),
    [
        ("squared", Ridge(alpha=0.5)),
        ("hinge", LinearSVC(C=2, loss="hinge", tol=1e-10, max_iter=10**6, random_state=0)),
        ("logistic", LogisticRegression(C=2, solver="newton-cholesky", tol=1e-12)),
    ],
)
def test_no_trust_matches_scikit_learn_with_a_constant_column(shape, loss, oracle):
    H, T, reference = problem(*shape)
    W = stacked(pull_toward(reference, Design(H), T, alpha=0.5, trust=0, loss=loss))
    for j in range(2):
        oracle.set_params(fit_intercept=False).fit(with_constant(H), T[:, j])
        np.testing.assert_allclose(W[:, j], oracle.coef_.ravel(), atol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("alpha", [1e12, np.inf])
def test_huge_alpha_gives_the_trusted_reference(shape, loss, alpha):
    H, T, reference = problem(*shape)
    weights = pull_toward(reference, Design(H), T, alpha=alpha, trust=0.7, loss=loss)
    np.testing.assert_allclose(stacked(weights), 0.7 * stacked(reference), atol=1e-9)


@pytest.mark.parametrize("loss", ["squared", "logistic"])
@given(**problems)
def test_gradient_of_the_cost_is_zero(loss, seed, n_rows, n_nodes, alpha, trust):
    H, T, reference = problem(n_rows, n_nodes, seed)
    A = with_constant(H)
    W = stacked(pull_toward(reference, Design(H), T, alpha=alpha, trust=trust, loss=loss))
    slope = A @ W - T if loss == "squared" else -T * expit(-T * (A @ W))
    gradient = A.T @ slope + alpha * (W - trust * stacked(reference))
    np.testing.assert_allclose(gradient, 0, atol=1e-6)


@given(**problems)
def test_zero_is_a_subgradient_of_the_hinge_cost(seed, n_rows, n_nodes, alpha, trust):
    H, T, reference = problem(n_rows, n_nodes, seed)
    w = stacked(pull_toward(reference, Design(H), T, alpha=alpha, trust=trust, loss="hinge"))[:, 0]
    rows = with_constant(H) * T[:, :1]
    excess = rows @ w - 1
    rest = alpha * (w - trust * stacked(reference)[:, 0]) - rows[excess < -1e-4].sum(axis=0)
    on_margin = rows[np.abs(excess) <= 1e-4].T
    if on_margin.size:
        rest -= on_margin @ lsq_linear(on_margin, rest, bounds=(0, 1), method="bvls").x
    np.testing.assert_allclose(rest, 0, atol=1e-4)


def refits(H, T, reference, **options):
    outputs = []
    for i in range(len(H)):
        others = np.arange(len(H)) != i
        weights = pull_toward(reference, Design(H[others]), T[others], trust=1, **options)
        outputs.append(H[i] @ weights.coef + weights.intercept)
    return np.array(outputs)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("loss", "share"), [("squared", 1e-9), ("logistic", 0.1)])
def test_leave_one_out_removes_the_optimism_that_refits_show(shape, loss, share):
    H, T, reference = problem(*shape)
    offsets = H @ reference.coef + reference.intercept
    left_out = leave_one_out(Design(H), T, offsets, alpha=10.0, loss=loss)
    expected = refits(H, T, reference, alpha=10.0, loss=loss)
    weights = pull_toward(reference, Design(H), T, alpha=10.0, trust=1, loss=loss)
    optimism = np.abs(H @ weights.coef + weights.intercept - expected).mean()
    assert np.abs(left_out - expected).mean() < share * optimism


@pytest.mark.parametrize("shape", SHAPES)
def test_left_out_hinge_loss_is_close_and_errs_on_the_safe_side(shape):
    H, T, reference = problem(*shape)
    left_out = leave_one_out(Design(H), T, reference.outputs(H), alpha=10.0, loss="hinge")
    expected = np.maximum(1 - T * refits(H, T, reference, alpha=10.0, loss="hinge"), 0).mean()
    assert expected <= np.maximum(1 - T * left_out, 0).mean() < 1.15 * expected


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("loss", LOSSES)
def test_repeated_rows_act_as_a_smaller_alpha(shape, loss):
    H, T, reference = problem(*shape)
    options = {"trust": 1, "loss": loss}
    once = pull_toward(reference, Design(H), T, alpha=1e-4, **options)
    twice = pull_toward(
        reference, Design(np.vstack([H, H])), np.vstack([T, T]), alpha=2e-4, **options
    )
    np.testing.assert_allclose(stacked(once), stacked(twice), rtol=1e-3, atol=1e-3)
