import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_diabetes, make_blobs, make_friedman1, make_swiss_roll
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import cross_val_score

import ulmus
from tests.seeds import typical
from ulmus import ELMRegressor, SemiSupervisedELMRegressor
from ulmus._fits.few_labels import pool
from ulmus.model_selection import LabeledKFold


def first(count, y):
    blanked = np.array(y, dtype=float)
    blanked[count:] = np.nan
    return blanked


def fit(X, y, graph=None, **parameters):
    return SemiSupervisedELMRegressor(**parameters).fit(X, y, graph=graph)


@pytest.fixture(scope="module")
def friedman():
    X, y = make_friedman1(400, noise=1, random_state=0)
    return X, y, fit(X, first(60, y))


@pytest.mark.statistical
def test_a_swiss_roll_is_regressed_along_the_roll():
    X, position = make_swiss_roll(1000, noise=0.1, random_state=0)
    model = fit(X[:800], first(20, position[:800]))
    assert model.score(X[20:800], position[20:800]) > 0.95
    assert model.score(X[800:], position[800:]) > 0.95


@pytest.mark.statistical
def test_the_graph_follows_a_curve_that_the_labels_alone_cannot():
    def curve(seed):
        rng = np.random.default_rng(seed)
        position = rng.random(400)
        return np.sin(position[:, None] * rng.uniform(10, 60, 30) + rng.uniform(0, 6, 30)), position

    def measure(seed):
        X, position = curve(seed)
        model = fit(X, first(10, position), random_state=seed)
        share = model.summary().to_dict()["structure"]["graph"]
        return model.score(X, position), share, "The unlabeled rows helped" in model.summary()

    score, share, says_so = typical(measure, 9)
    assert score > 0.8
    assert share > 0.5
    assert says_so
    X, position = curve(0)
    assert fit(X, first(10, position), structure="none").score(X, position) < 0.5


@pytest.mark.statistical
@pytest.mark.parametrize("noise", [0, 1])
def test_intervals_cover_new_rows_also_where_the_only_error_is_the_elms(noise):
    covered = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1000, 5))
        y = X[:, 0] * X[:, 1] + noise * rng.normal(size=1000)
        low, high = fit(X[:150], first(50, y[:150]), structure="none").predict_interval(X[150:])
        covered.append(np.mean((low < y[150:]) & (y[150:] < high)))
    assert 0.83 < np.mean(covered) < 0.96


def test_a_trend_carries_to_new_rows_from_a_small_table():
    X = np.random.default_rng(0).normal(size=(500, 8))
    y = X @ np.arange(8)
    assert fit(X[:60], first(30, y[:60])).score(X[60:], y[60:]) > 0.99


def test_the_summary_admits_that_uniform_rows_do_not_help(friedman):
    facts = json.loads(json.dumps(friedman[2].summary().to_dict(), allow_nan=False))
    assert (facts["n_labeled"], facts["unlabeled_helped"]) == (60, False)


def test_transduction_keeps_the_given_targets(friedman):
    X, y, model = friedman
    assert_array_equal(model.transduction_[:60], y[:60])
    assert_allclose(model.transduction_[60:], model.predict(X[60:]))


def test_save_and_load(friedman, tmp_path):
    X, _, model = friedman
    model.save(tmp_path / "model.ulmus")
    loaded = ulmus.load(tmp_path / "model.ulmus")
    assert_array_equal(loaded.predict_interval(X), model.predict_interval(X))
    assert (loaded.summary(), loaded.alpha_) == (model.summary(), model.alpha_)


def test_units_and_kinds_of_blank_do_not_matter(friedman):
    X, y, model = friedman
    other = fit(X, pd.Series(2**20 * first(60, y), dtype="Float64"))  # nothing rounds otherwise
    assert_allclose(other.predict(X) / 2**20, model.predict(X), atol=1e-6)


@pytest.mark.statistical
def test_an_offset_of_the_target_changes_only_the_rounding():
    X, y = make_friedman1(150, noise=1, random_state=0)

    def gap(seed):
        plain, moved = (fit(X, first(60, own), random_state=seed) for own in (y, 1e6 * y + 1e9))
        return np.abs((moved.predict(X) - 1e9) / 1e6 - plain.predict(X)).mean()

    assert typical(gap, 3) < 0.01 * y.std()


@pytest.mark.statistical
def test_each_output_finds_its_own_columns():
    X = np.random.default_rng(0).uniform(-2, 2, (200, 6))
    Y = np.column_stack([np.sin(2 * X[:, 0]), 1e4 * X[:, 1] ** 2])
    model = fit(X, first(25, Y))
    low, high = model.predict_interval(X)
    assert low.shape == high.shape == model.transduction_.shape == Y.shape
    assert model.score(X, Y) > 0.98


@pytest.mark.statistical
def test_a_given_graph_carries_what_the_columns_barely_show():
    rng = np.random.default_rng(0)
    X, groups = rng.normal(size=(150, 8)), np.arange(150) % 5
    y = rng.normal(size=5)[groups]
    graph = sparse.csr_array(groups[:, None] == groups)
    assert fit(X, first(15, y), graph).score(X, y) > 0.95


@pytest.mark.statistical
@pytest.mark.parametrize("structure", ["clusters", KMeans(4)])
def test_clusters_lend_their_level(structure):
    X, groups = make_blobs(200, n_features=30, centers=4, center_box=(-1.5, 1.5), random_state=0)
    y = np.array([0, 3, -1, 5.0])[groups]

    def measure(seed):
        model = fit(X, first(16, y), structure=structure, random_state=seed)
        return model.score(X, y), model.summary().to_dict()["structure"]["clusters"]

    score, share = typical(measure)
    assert score > max(fit(X, first(16, y), structure="none").score(X, y) + 0.05, 0.85)
    assert share > 0.3


@pytest.mark.statistical
@pytest.mark.parametrize("old", [LinearRegression(), ELMRegressor(nodes="tanh", n_nodes=50)])
def test_last_years_model_is_adapted_by_a_few_targets(old):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 10))
    last_year = X @ rng.normal(size=10)
    y = last_year + 3
    frozen = FrozenEstimator(old.fit(X, last_year))
    new = typical(lambda seed: fit(X, first(6, y), structure=frozen, random_state=seed).score(X, y))
    assert new > 0.95 > 0.5 > old.score(X, y)


@pytest.mark.statistical
def test_a_frozen_model_keeps_its_shape_under_any_offset():
    X, y = make_friedman1(900, noise=0.5, random_state=0)
    old = FrozenEstimator(ELMRegressor().fit(X[:600], y[:600]))
    for shift in (0, 3, 100):
        shifted = y[600:] + shift * y.std()
        assert fit(X[600:], first(20, shifted), structure=old).score(X[600:], shifted) > 0.97


def test_no_trust_is_ridge_on_the_labeled_rows():
    X, y = make_friedman1(80, random_state=0)
    model = fit(X, first(20, y), structure="none", trust=0, alpha=0.1)
    A = np.column_stack([model.features_.transform(X), np.ones(80)])
    ridge = Ridge(0.1, fit_intercept=False).fit(A[:20], y[:20] - y[:20].mean())
    assert_allclose(model.predict(X), ridge.predict(A) + y[:20].mean(), atol=0.01)


@pytest.mark.statistical
def test_targets_beyond_the_sample_still_count(monkeypatch):
    monkeypatch.setattr(pool, "_MOST_LABELED", 30)
    monkeypatch.setattr(pool, "_USUAL_ROWS", 30)
    X, y = make_friedman1(900, random_state=0)
    assert fit(X[:700], y[:700], nodes="tanh", n_nodes=100).score(X[700:], y[700:]) > 0.75


@pytest.mark.statistical
@pytest.mark.parametrize("count", [130, 700])
def test_with_many_targets_it_keeps_up_with_an_ordinary_fit(count):
    X, y = make_friedman1(1500, noise=1, random_state=0)
    ordinary = ELMRegressor().fit(X[:count], y[:count]).score(X[700:], y[700:])
    model = fit(X[:count], y[:count])
    assert model.score(X[700:], y[700:]) > ordinary - 0.02
    assert model.summary().to_dict()["left_out_may_be_high"]


@pytest.mark.statistical
@pytest.mark.parametrize("count", [2, 6])
def test_a_handful_of_noisy_targets_does_little_harm(count):
    X, y = load_diabetes(return_X_y=True)
    mean_error = np.mean((y - y[:count].mean()) ** 2)
    assert np.mean((fit(X[:150], first(count, y[:150])).predict(X) - y) ** 2) < 1.2 * mean_error


def test_a_constant_target_on_repeated_rows():
    X = np.repeat(np.eye(3), 10, axis=0)
    assert_allclose(fit(X, first(15, np.full(30, 0.1))).predict(X), 0.1)


@pytest.mark.parametrize("is_frozen", [False, True])
def test_targets_that_are_all_equal_vouch_for_nothing(is_frozen):
    X = np.random.default_rng(0).normal(size=(40, 12))
    X[1] = X[0]  # so that the two targets count as one
    old = FrozenEstimator(LinearRegression().fit(X, y := X.sum(axis=1)))
    model = fit(X, first(2, y), structure=old if is_frozen else "auto")
    assert np.isfinite(model.predict_interval(X, coverage=0.5)).all()
    assert model.summary().to_dict()["verdict"] == "label more"


def test_cross_validation_scores_the_known_targets():
    X = np.random.default_rng(0).normal(size=(60, 2))
    y = first(12, X[:, 0])
    assert cross_val_score(SemiSupervisedELMRegressor(), X, y, cv=LabeledKFold(2)).min() > 0.9


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([np.nan] * 4, "no row has a target"),
        ([1, None, None, ""], "only one sample has a target"),
        ([[1, 2], [3, None], [4, 5], [None, None]], "only some outputs"),
        (["a", "b", None, None], "use one of the classifiers"),
        ([1, np.inf, 2, None], "infinity"),
    ],
)
def test_bad_targets_are_explained(y, message):
    with pytest.raises(ValueError, match=message):
        fit(np.eye(4), y)


def test_minus_one_is_a_number_and_a_warning_says_so():
    y = np.array([0.5, 2, 3, -1, -1, -1, -1])
    with pytest.warns(UserWarning, match="replace it by NaN"):
        assert_array_equal(fit(np.eye(7), y).transduction_, y)


def test_a_frozen_model_must_fit_the_task():
    X, y = np.eye(4), [1, 2, None, None]
    with pytest.raises(TypeError, match="Freeze a fitted regressor"):
        fit(X, y, structure=FrozenEstimator(DummyClassifier().fit(X, [0, 1, 0, 1])))
    with pytest.raises(ValueError, match="It gave 4"):
        fit(X, y, structure=FrozenEstimator(Ridge().fit(X, X)))


@pytest.mark.statistical
def test_a_few_full_rows_of_many_columns_do_not_swing_on_new_rows():
    X = np.random.default_rng(0).normal(size=(540, 30))
    y = np.sign(X[:, 0]) * np.minimum(np.abs(3 * X[:, 0]), 1)
    assert SemiSupervisedELMRegressor().fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.75
