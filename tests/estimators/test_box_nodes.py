"""The default fit on targets made of rules: how well it does, and that it knows how well."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss

import ulmus
from ulmus import ELMClassifier, ELMRegressor


def rules(n, seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 8))
    y = 2.0 * ((X[:, 0] > 0) & (X[:, 1] < 0.5) & (X[:, 2] > -1)) + (np.abs(X[:, 3]) < 0.5) * X[:, 4]
    return X, y + noise * rng.normal(size=n)


@cache
def regressor(seed):
    return ELMRegressor(random_state=seed).fit(*rules(2_000, 10 * seed))


def has_boxes(model):
    return "box" in model.summary().to_dict()["nodes"]


@pytest.mark.statistical
def test_rules_are_learned_as_boosting_learns_them():
    new = rules(4_000, seed=1)
    peer = HistGradientBoostingRegressor().fit(*rules(2_000))
    assert regressor(0).score(*new) > peer.score(*new)
    assert regressor(0).feature_importances_[5:].sum() < 0.02


@pytest.mark.statistical
def test_the_left_out_score_and_the_intervals_hold_on_new_rows():
    (X, y), covered, gaps = rules(4_000, seed=1), [], []
    for model in map(regressor, range(4)):
        low, high = model.predict_interval(X)
        covered.append(np.mean((low <= y) & (y <= high)))
        gaps.append(model.summary().to_dict()["left_out_score"] - model.score(X, y))
    assert 0.87 < np.mean(covered) < 0.94
    assert abs(np.mean(gaps)) < 0.03


def test_the_model_is_one_layer_and_a_linear_readout(tmp_path):
    model, X = regressor(0), rules(300, seed=1)[0]
    H = model.features_.transform(X)
    assert model.features_.get_feature_names_out()[-1] == f"box{model.n_nodes_ - 1}"
    assert_allclose((H @ model.coef_.T + model.intercept_)[:, 0], model.predict(X), atol=1e-9)
    model.save(tmp_path / "model.ulmus")
    assert_array_equal(ulmus.load(tmp_path / "model.ulmus").predict(X), model.predict(X))


@pytest.mark.parametrize("options", [{"n_nodes": 60}, {"nodes": "tanh"}])
def test_a_given_size_or_kind_leaves_the_boxes_out(options):
    assert not has_boxes(ELMRegressor(**options).fit(*rules(200)))


@pytest.mark.statistical
@pytest.mark.parametrize("noise", [0.0, 0.7])
def test_probabilities_are_as_sharp_as_the_classes_are_clear(noise):
    (X, y), (new_X, new_y) = rules(1_500, noise=noise), rules(4_000, 1, noise)
    y, new_y = np.digitize(y, [-0.3, 1]), np.digitize(new_y, [-0.3, 1])
    model, peer = ELMClassifier().fit(X, y), HistGradientBoostingClassifier().fit(X, y)
    P = model.predict_proba(new_X)
    assert log_loss(new_y, P) < log_loss(new_y, peer.predict_proba(new_X))
    assert abs(P.max(axis=1).mean() - model.score(new_X, new_y)) < 0.05
    assert_array_equal(model.classes_[P.argmax(axis=1)], model.predict(new_X))


@pytest.mark.statistical
def test_several_outputs_and_labels_are_learned_together():
    (X, y), (new_X, new_y) = rules(600, noise=0), rules(1_000, 1, noise=0)
    Y, new_Y = np.column_stack([1e6 * y + 1e9, X[:, 7]]), np.c_[1e6 * new_y + 1e9, new_X[:, 7]]
    assert ELMRegressor().fit(X, Y).score(new_X, new_Y) > 0.93
    assert ELMClassifier().fit(X, Y.mean(0) < Y).score(new_X, new_Y > Y.mean(0)) > 0.9


@pytest.mark.statistical
def test_rows_of_no_weight_shape_nothing():
    X, y = rules(600)
    weights = np.arange(600) % 3 > 0
    model = ELMRegressor().fit(X, np.where(weights, y, 1e9), weights)
    assert has_boxes(model)
    assert model.score(*rules(1_000, seed=1)) > 0.7


@pytest.mark.statistical
def test_a_stream_weighs_the_boxes_again_on_later_rows(tmp_path):
    X, y = rules(4_000)
    model, new = ELMRegressor().partial_fit(X[:400], y[:400]), rules(4_000, seed=1)
    first = model.score(*new)
    assert abs(model.summary().to_dict()["left_out_score"] - first) < 0.06
    model.save(tmp_path / "model.ulmus", moments=True)
    model = ulmus.load(tmp_path / "model.ulmus").partial_fit(X[400:], y[400:])
    assert has_boxes(model)
    assert model.score(*new) > first
    assert abs(model.summary().to_dict()["left_out_score"] - model.score(*new)) < 0.03


@pytest.mark.statistical
def test_rows_beyond_the_sample_go_on_helping(monkeypatch):
    exact = rules(4_000, 1, noise=0)
    usual_error = np.mean([1 - regressor(seed).score(*exact) for seed in range(4)])
    monkeypatch.setattr("ulmus._data.sources.sampling.SAMPLE_ROWS", 1_200)
    monkeypatch.setattr("ulmus._elm.boosting.ensemble._WINDOW_ROWS", 5_000)

    def error(seed):
        return 1 - ELMRegressor(random_state=seed).fit(*rules(15_000, 10 * seed)).score(*exact)

    assert np.mean([error(seed) for seed in range(4)]) < 0.7 * usual_error


def test_dask_rows_beyond_the_sample_teach_the_trees_as_an_array_does(monkeypatch):
    da = pytest.importorskip("dask.array")
    monkeypatch.setattr("ulmus._data.sources.sampling.SAMPLE_ROWS", 300)
    monkeypatch.setattr("ulmus._elm.boosting.ensemble._WINDOW_ROWS", 1_000)
    X, y = rules(3_000)
    forms = (X, y), (da.from_array(X, (800, -1)), da.from_array(y, 800))
    plain, lazy = (ELMRegressor().fit(*form).features_.transform(X)[:, -1] for form in forms)
    assert_allclose(lazy, plain, atol=1e-6)


@pytest.mark.statistical
@pytest.mark.parametrize("spread", [0.0, 1.0])
def test_every_one_of_many_levels_counts_and_none_is_memorized(spread):
    rng = np.random.default_rng(0)
    shops, x = rng.integers(600, size=7_000), rng.normal(size=7_000)
    y = spread * rng.normal(size=600)[shops] + x + 0.3 * rng.normal(size=7_000)
    X = pd.DataFrame({"shop": pd.Categorical(shops), "x": x})
    model = ELMRegressor().fit(X[:5_000], y[:5_000])
    score = model.score(X[5_000:], y[5_000:])
    assert score > 0.9
    assert abs(model.summary().to_dict()["left_out_score"] - score) < 0.03
    unseen = pd.DataFrame({"shop": pd.Categorical([9_999]), "x": [1.0]})
    assert abs(model.predict(unseen)[0] - 1) < 0.5


def test_copies_beyond_the_sample_do_not_teach_the_trees_that_a_row_judges(monkeypatch):
    monkeypatch.setattr("ulmus._data.sources.sampling.SAMPLE_ROWS", 500)
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(300, 5)), (10, 1)), np.tile(rng.normal(size=300), 10)
    check = ELMRegressor().fit(X, y)._stream_of_fit.reservoir
    assert np.corrcoef(check.boxes.T, check.T.T)[0, 1] < 0.25
