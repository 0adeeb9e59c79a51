import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare
from sklearn.base import clone
from sklearn.datasets import load_iris, make_friedman1
from sklearn.linear_model import Ridge

import ulmus
from ulmus import ELMClassifier, ELMRegressor, SparseELMClassifier, SparseELMRegressor
from ulmus._fits.supervised import ridge


def batches(n=3_000):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 3))
    y = np.sin(X[:, 0]) + X[:, 1] + 0.1 * rng.normal(size=n)
    return X, y, np.split(np.arange(n), [300, 301, 1_200])


@pytest.mark.parametrize("first", ["partial_fit", "fit"])
def test_batches_give_the_weights_of_one_fit(first):
    X, y, parts = batches()
    weights = np.random.default_rng(1).integers(0, 3, len(X))
    weights[300] = 0
    model = ELMRegressor(nodes="tanh", n_nodes=40, alpha=0.01)
    for part, method in zip(parts, [first, *["partial_fit"] * 3], strict=True):
        getattr(model, method)(X[part], y[part], weights[part])
    oracle = Ridge(alpha=0.01).fit(model.features_.transform(X), y, weights)
    assert_allclose(model.coef_[0], oracle.coef_, atol=1e-6)


@pytest.mark.parametrize("first", ["partial_fit", "fit"])
def test_batches_may_come_in_one_refilled_buffer(first):
    X, y, _ = batches(300)
    model, rows, targets = (
        ELMRegressor(nodes="tanh", n_nodes=40, alpha=0.01),
        X[:100] + 0,
        y[:100] + 0,
    )
    for start, method in zip((0, 100, 200), [first, "partial_fit", "partial_fit"], strict=True):
        rows[:], targets[:] = X[start : start + 100], y[start : start + 100]
        getattr(model, method)(rows, targets)
    oracle = Ridge(alpha=0.01).fit(model.features_.transform(X), y)
    assert_allclose(model.coef_[0], oracle.coef_, atol=1e-6)


def test_sparse_batches_do_not_depend_on_how_the_rows_are_cut():
    X, y, parts = batches()
    models = [SparseELMRegressor(nodes="tanh", n_nodes=40) for _ in range(2)]
    for model, cuts in zip(models, [parts, [parts[0], np.arange(300, len(X))]], strict=True):
        for part in cuts:
            model.partial_fit(X[part], y[part])
    assert_allclose(models[0].coef_, models[1].coef_, atol=1e-6)


def test_it_solves_only_when_a_prediction_needs_it(monkeypatch):
    X, y, parts = batches()
    solves, solve = [], ridge.Ridge.solve
    monkeypatch.setattr(ridge.Ridge, "solve", lambda *args: solves.append(1) or solve(*args))
    model = ELMRegressor(nodes="tanh", n_nodes=40)
    for part in parts:
        model.partial_fit(X[part], y[part])
    assert not solves
    assert model.score(X, y) > 0.97
    low, high = model.predict_interval(X)
    assert 0.87 < np.mean((low < y) & (y < high)) < 0.93
    assert len(solves) == 1
    assert "GCV" in model.summary()


def test_the_reservoir_is_bounded_and_even():
    def counts(seed):
        model = ELMRegressor(nodes="tanh", n_nodes=3, alpha=1.0, random_state=seed)
        for batch in range(20):
            model.partial_fit(np.arange(400.0)[:, None], batch + np.linspace(0, 0.5, 400))
        return np.bincount(model._stream.reservoir.T[:, 0].astype(int))

    total = sum(counts(seed) for seed in range(3))
    assert (total.sum(), len(total)) == (3_000, 20)
    assert chisquare(total).pvalue > 1e-3


@pytest.mark.statistical
@pytest.mark.parametrize("cls", [ELMClassifier, SparseELMClassifier])
def test_classes_may_arrive_late_if_named(cls):
    X, y = load_iris(return_X_y=True)
    model = cls(nodes="tanh", n_nodes=30).partial_fit(X[:100], y[:100], classes=[0, 1, 2])
    assert model.partial_fit(X[100:], y[100:]).score(X, y) > 0.9
    with pytest.raises(ValueError, match="not the same as in the first call"):
        model.partial_fit(X, y, classes=[0, 1])

    unnamed = cls(nodes="tanh", n_nodes=30).partial_fit(X[:100], y[:100])
    before = unnamed.decision_function(X)
    with pytest.raises(ValueError, match='the label "2"'):
        unnamed.partial_fit(X, y)
    assert_array_equal(unnamed.decision_function(X), before)


@pytest.mark.parametrize("cls", [ELMRegressor, SparseELMRegressor])
def test_a_model_saved_with_its_moments_goes_on_learning(cls, tmp_path):
    X, y, _ = batches()
    model = cls(nodes="tanh", n_nodes=30).partial_fit(X[:1500], y[:1500])
    model.save(tmp_path / "with", moments=True)
    model.save(tmp_path / "without")
    resumed = ulmus.load(tmp_path / "with").partial_fit(X[1500:], y[1500:])
    assert_array_equal(resumed.predict(X), model.partial_fit(X[1500:], y[1500:]).predict(X))
    with pytest.raises(ValueError, match="moments=True"):
        ulmus.load(tmp_path / "without").partial_fit(X, y)


def test_a_first_batch_that_cannot_stand_for_the_rest_is_pointed_out():
    X, y = load_iris(return_X_y=True)
    model = ELMClassifier(nodes="tanh", n_nodes=5)
    with pytest.raises(ValueError, match="no column varies in the first batch"):
        model.partial_fit(X[:1], y[:1], classes=[0, 1, 2])
    with pytest.warns(UserWarning, match="the same y in every row"):
        model.partial_fit(X[:50], y[:50], classes=[0, 1, 2])
    model.partial_fit(X[50:51], y[50:51])
    with pytest.warns(UserWarning, match="only 15 rows") as caught:
        clone(model).partial_fit(X[::10], y[::10])
    assert caught[0].filename == __file__


@pytest.mark.statistical
def test_intervals_hold_after_a_small_first_batch_has_chosen_the_layer():
    covered = []
    for seed in range(4):
        X, y = make_friedman1(1_200, 20, noise=1, random_state=seed)
        model = ELMRegressor(n_nodes=200).partial_fit(X[:200], y[:200])
        low, high = model.predict_interval(X[200:])
        covered.append(np.mean((low <= y[200:]) & (y[200:] <= high)))
    assert 0.87 < np.mean(covered) < 0.94
