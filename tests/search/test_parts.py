import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge

from ulmus._elm.hidden import draw_layer
from ulmus._elm.search.metric import learn_metric, loss_gradient
from ulmus._elm.search.sample import Sample
from ulmus._elm.search.trial import PENALTIES, left_out_losses


@pytest.mark.parametrize(("n_nodes", "n_centers"), [(6, 0), (19, 19), (40, 0), (40, 19)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_left_out_losses_equal_those_of_refitting(n_nodes, n_centers, is_weighted):
    rng = np.random.default_rng(0)
    Z, T = rng.normal(size=(20, 3)), rng.normal(size=(20, 2))
    weights = rng.uniform(0.5, 1.5, 20) if is_weighted else np.ones(20)
    layer = draw_layer(Z, "tanh", n_nodes, 1.0, rng)
    sample = Sample(Z, T, weights if is_weighted else None, False)
    losses = left_out_losses(layer, sample, 3, n_centers)

    H = layer.activate(Z)
    unit = np.mean(weights * ((H - np.average(H, 0, weights)) ** 2).sum(axis=1))
    for place in (8, 14):
        for column, row in enumerate(range(17, 20)):
            rest = np.arange(20) != row
            others = np.delete(H, row, axis=1) if row < n_centers else H
            ridge = Ridge(unit * PENALTIES[place]).fit(others[rest], T[rest], weights[rest])
            expected = weights[row] * ((ridge.predict(others[[row]]) - T[row]) ** 2).sum()
            assert_allclose(losses[place, column], expected, rtol=1e-6)


def test_the_gradient_matches_finite_differences(monkeypatch):
    monkeypatch.setattr("ulmus._elm.search.metric._PENALTY", 0)
    rng = np.random.default_rng(0)
    U, T, weights = rng.normal(size=(208, 3)), rng.normal(size=(200, 1)), rng.uniform(1, 2, 200)
    T += np.sin(2 * U[8:, :1])

    def log_loss(U):
        H = np.exp(-cdist(U[8:], U[:8]) / np.sqrt(2 * U.var(axis=0).sum()))
        residuals = T - Ridge(1e-9).fit(H, T, weights).predict(H).reshape(-1, 1)
        return 0.5 * np.log(weights @ residuals[:, 0] ** 2)

    gradient = loss_gradient(U, Sample(U[8:], T, weights, False))
    for step in np.eye(3):
        move = 1e-5 * U * step
        assert np.vdot(gradient, move) == pytest.approx(
            (log_loss(U + move) - log_loss(U - move)) / 2, rel=0.02
        )


def test_the_metric_finds_two_columns_that_matter_only_together():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(2_000, 20)).astype(np.float32)
    weights = learn_metric(Sample(Z, Z[:, [3]] * Z[:, [7]], None, False), rng).weights
    assert weights[[3, 7]].min() > 5 * np.delete(weights, [3, 7]).max()
