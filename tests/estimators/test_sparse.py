import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine
from sklearn.linear_model import ElasticNet, Ridge
from sklearn.model_selection import train_test_split

from tests.seeds import typical
from ulmus import SparseELMClassifier, SparseELMRegressor, load


def sine(n_rows=500, seed=0, noise=0.1):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-3, 3, size=(n_rows, 1))
    return X, np.sin(X[:, 0]) + noise * rng.normal(size=n_rows)


@pytest.mark.statistical
@pytest.mark.parametrize("nodes", ["auto", "tanh"])
@pytest.mark.parametrize("n_rows", [60, 309])
def test_more_nodes_than_rows_still_give_a_small_sound_model(n_rows, nodes):
    X, y = load_diabetes(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X, y, train_size=n_rows, random_state=1)

    def measure(seed):
        model = SparseELMRegressor(nodes=nodes, n_nodes=500, random_state=seed).fit(X, y)
        return model.score(X_test, y_test), model.n_nodes_

    score, n_nodes = typical(measure, 3)
    assert score > 0.3
    assert n_nodes < 50


def test_no_node_is_kept_for_the_sake_of_one_row():
    X = np.append(np.linspace(0, 1, 29), 1.5)[:, None]
    y = np.append(np.zeros(29), 1.0)
    model = SparseELMRegressor(nodes="relu", n_nodes=500).fit(X, y)
    assert ((model.features_.transform(X) != 0).sum(axis=0) > 1).all()


@pytest.mark.statistical
def test_each_output_keeps_its_own_nodes():
    X, y = sine()
    Y = np.column_stack([y, np.random.default_rng(1).normal(size=len(y))])
    model = SparseELMRegressor().fit(X, Y)
    signal, noise = model.support_.sum(axis=1)
    assert signal >= 2
    assert noise <= 1
    assert model.support_.shape == (2, model.n_nodes_)
    assert model.support_.any(axis=0).all()
    assert np.abs(model.predict(X)[:, 0] - np.sin(X[:, 0])).max() < 0.15


def test_pruned_nodes_are_gone_from_the_model_and_its_file(tmp_path):
    X, y = load_diabetes(return_X_y=True)
    model = SparseELMRegressor(nodes="tanh", n_nodes=1000).fit(X, y)
    H = model.features_.transform(X)
    assert H.shape[1] == model.n_nodes_ < 50
    assert_allclose(H @ model.coef_[0] + model.intercept_, model.predict(X))

    model.save(tmp_path / "model.ulmus")
    assert (tmp_path / "model.ulmus").stat().st_size < 1000 * 10 * 4
    loaded = load(tmp_path / "model.ulmus")
    assert_array_equal(loaded.predict(X), model.predict(X))
    assert_array_equal(loaded.paths_[0].score, model.paths_[0].score)


def test_fixed_penalties_mean_what_the_objective_says():
    X, y = load_diabetes(return_X_y=True)
    model = SparseELMRegressor(nodes="tanh", n_nodes=40, l1=100.0, l2=0.5).fit(X, y)
    assert (model.l1_, model.l2_) == ([100.0], [0.5])
    H = model.features_.transform(X)
    H = (H - H.mean(axis=0)) / (H.std(axis=0) * len(H) ** 0.5)
    oracle = ElasticNet(50.5 / len(H), l1_ratio=50 / 50.5, tol=1e-12).fit(H, y)
    assert_allclose(model.predict(X), oracle.predict(H), atol=1e-5)


def test_the_path_is_public_and_a_best_score_at_its_end_is_flagged():
    X, y = sine()
    model = SparseELMRegressor().fit(X, y)
    (path,) = model.paths_
    assert path.score.argmin() == path.chosen
    assert path.n_nodes[path.chosen] == model.n_nodes_
    assert (np.diff(path.l1) <= 0).all()
    assert not path.best_at_end
    assert "path's end" not in model.summary()

    starved = SparseELMRegressor(nodes="gaussian", n_nodes=2).fit(X, y)
    assert starved.paths_[0].best_at_end
    assert "a larger n_nodes" in starved.summary()


def test_bic_is_the_published_method_and_a_given_penalty_implies_it():
    X, y = load_diabetes(return_X_y=True)
    model = SparseELMRegressor(n_nodes=60, criterion="bic").fit(X, y)
    same = SparseELMRegressor(n_nodes=60, l1=model.l1_[0], l2=model.l2_[0]).fit(X, y)
    assert_allclose(same.predict(X), model.predict(X))


def test_the_default_undoes_shrinkage_that_the_noise_does_not_call_for():
    X, y = sine(noise=0.02)
    model = SparseELMRegressor(nodes="gaussian", n_nodes=30, width=0.3, max_nodes=4).fit(X, y)
    H = model.features_.transform(X)
    H = (H - H.mean(axis=0)) / (H.std(axis=0) * len(H) ** 0.5)
    assert_allclose(model.predict(X), Ridge(model.l2_[0]).fit(H, y).predict(H), atol=1e-3)


def test_classes_stop_gaining_nodes_once_they_are_told_apart():
    X = np.random.default_rng(0).normal(size=(600, 2))
    X[:, 0] += np.where(y := X[:, 0] > 0, 1.5, -1.5)
    default, bic = (SparseELMClassifier(criterion=c).fit(X, y) for c in ("auto", "bic"))
    assert default.score(X, y) == 1
    assert default.n_nodes_ < bic.n_nodes_ / 3


def test_aic_keeps_more_nodes_than_bic():
    X, y = load_breast_cancer(return_X_y=True)
    bic, aic = (SparseELMClassifier(criterion=c, l2=0).fit(X, y).n_nodes_ for c in ("bic", "aic"))
    assert bic < aic


@pytest.mark.statistical
def test_a_budget_holds_for_all_classes_together():
    X, X_test, y, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
    model = SparseELMClassifier(nodes="tanh", n_nodes=200, max_nodes=40).fit(X, y)
    assert model.n_nodes_ <= 40
    assert model.score(X_test, y_test) > 0.88
    assert "max_nodes" in model.summary()


@pytest.mark.statistical
@pytest.mark.parametrize("loader", [load_breast_cancer, load_wine])
def test_confidence_is_near_accuracy(loader):
    def measure(seed):
        X, new_X, y, new_y = train_test_split(
            *loader(return_X_y=True), test_size=0.5, random_state=seed
        )
        model = SparseELMClassifier().fit(X, y)
        return model.score(new_X, new_y), model.predict_proba(new_X).max(axis=1).mean()

    accuracy, confidence = np.mean([measure(seed) for seed in range(4)], axis=0)
    assert accuracy > 0.93
    assert confidence == pytest.approx(accuracy, abs=0.04)


@pytest.mark.statistical
def test_intervals_cover_new_rows():
    X, y = sine(5000, seed=9)

    def covered(seed):
        low, high = SparseELMRegressor().fit(*sine(seed=seed)).predict_interval(X)
        return np.mean((low <= y) & (y <= high))

    assert np.mean([covered(seed) for seed in range(4)]) == pytest.approx(0.9, abs=0.03)


def test_a_fit_that_passes_through_noise_claims_no_accuracy():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 5)), rng.normal(size=40)
    model = SparseELMRegressor(nodes="tanh", n_nodes=80, l1=0, l2=0).fit(X, y)
    assert model.score(X, y) > 0.999
    assert model.summary().to_dict()["left_out_score"] < 0.01


def test_many_clean_rows_are_fitted_finer_than_float32_could():
    X, y = sine(4000, noise=0.0)
    model = SparseELMRegressor(nodes="tanh", n_nodes=60).fit(X, y)
    assert np.abs(model.predict(X) - y).max() < 1e-3


def test_batches_and_threads_give_the_same_model():
    X, y = load_wine(return_X_y=True)
    options = {"nodes": "tanh", "n_nodes": 40}
    whole, batches = (SparseELMClassifier(**options, n_jobs=n).partial_fit(X, y) for n in (1, 2))
    whole.partial_fit(X + 0.1, y)
    for rows in np.array_split(np.arange(len(X)), 4):
        batches.partial_fit(X[rows] + 0.1, y[rows])
    assert_array_equal(batches.support_, whole.support_)
    assert_allclose(batches.coef_, whole.coef_, atol=1e-7)


def test_with_nothing_to_learn_the_model_is_the_mean():
    X, y = sine(50)
    model = SparseELMRegressor(l1=1e6).fit(X, y)
    assert model.n_nodes_ == 0
    assert_allclose(model.predict(X), y.mean())
    assert "Kept 0 of" in model.summary()


@pytest.mark.parametrize(
    "bad",
    [
        {"l1": -1},
        {"l2": np.nan},
        {"criterion": "BIC"},
        {"max_nodes": 0},
        {"max_nodes": 2.5},
        {"max_bytes": 2.5},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must be"):
        SparseELMRegressor(**bad).fit(*sine(20))
