import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, make_multilabel_classification
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import train_test_split

import ulmus
from tests.seeds import typical
from ulmus import ELMClassifier, ELMFeatures, ELMRegressor, SparseELMRegressor
from ulmus._elm.hidden import KINDS


def wave(n, seed=0, noise=0.1):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4))
    Y = np.column_stack([np.sin(X[:, 0]), 100 * X[:, 1] * X[:, 0]])
    return X, Y + noise * rng.normal(size=Y.shape) * [1, 100]


@pytest.mark.parametrize("nodes", [*KINDS, ["tanh", "laplace"]], ids=str)
@pytest.mark.parametrize("n", [40, 2_000], ids=["dual", "primal"])
def test_ridge_equals_scikit_learn_on_the_same_hidden_outputs(nodes, n):
    X, Y = wave(n)
    weights = np.random.default_rng(0).integers(0, 4, n)
    model = ELMRegressor(nodes=nodes, n_nodes=60, alpha=0.5).fit(X, Y, weights)
    H = model.features_.transform(X)
    repeated = Ridge(alpha=0.5).fit(H.repeat(weights, axis=0), Y.repeat(weights, axis=0))
    assert_allclose((model.predict(X) - repeated.predict(H)) / Y.std(axis=0), 0, atol=2e-3)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 5.0}])
def test_the_classifier_equals_scikit_learns(n_classes, class_weight):
    X, y = load_digits(n_class=n_classes, return_X_y=True)
    model = ELMClassifier(nodes="tanh", n_nodes=50, alpha=1.0, class_weight=class_weight).fit(X, y)
    H = model.features_.transform(X)
    oracle = RidgeClassifier(alpha=1.0, class_weight=class_weight).fit(H, y)
    assert_allclose(model.decision_function(X), oracle.decision_function(H), atol=1e-3)


@pytest.mark.parametrize("family", [ELMRegressor, SparseELMRegressor])
def test_the_target_of_a_row_without_weight_does_not_matter(family):
    X, Y = wave(1_500)
    counts = np.arange(len(X)) % 3 > 0
    clean, wild = (
        family(nodes="tanh", n_nodes=30).fit(X, targets, sample_weight=counts)
        for targets in (Y, np.where(counts[:, None], Y, 1e20))
    )
    assert_allclose(wild.predict(X), clean.predict(X), atol=1e-6)
    with pytest.raises(ValueError, match="weight of zero"):
        clean.score(X, Y, sample_weight=0)


def test_class_weight_may_be_a_series():
    X, y = load_digits(n_class=2, return_X_y=True)
    one, other = (
        ELMClassifier(nodes="tanh", n_nodes=20, class_weight=weights).fit(X, y)
        for weights in ({0: 1, 1: 9}, pd.Series({1: 9, 0: 1}))
    )
    assert_allclose(one.coef_, other.coef_)


@pytest.mark.parametrize("alpha", [0, 1e-7])
def test_a_tiny_penalty_is_solved_in_float64(alpha):
    X, Y = wave(1_500)
    X = X.astype(np.float32)
    model = ELMRegressor(nodes="tanh", n_nodes=150, width=3.0, alpha=alpha).fit(X, Y)
    H = model.features_.transform(X.astype(float))
    expected = Ridge(alpha=alpha, solver="svd").fit(H, Y).predict(H)
    assert_allclose((model.predict(X) - expected) / Y.std(axis=0), 0, atol=1e-3)


def test_the_plain_elm_interpolates_when_it_has_more_nodes_than_rows():
    X, Y = wave(30)
    model = ELMRegressor(nodes="sigmoid", n_nodes=100, alpha=0).fit(X, Y)
    assert_allclose(model.predict(X), Y, atol=1e-5)


@pytest.mark.statistical
@pytest.mark.parametrize("n", [6, 20, 50, 100, 101, 500])
def test_the_chosen_penalty_never_blows_up(n):
    (X, Y), (new_X, new_Y) = wave(n, noise=0.5), wave(500, seed=1, noise=0.5)
    model = ELMRegressor(nodes="tanh", n_nodes=100).fit(X, Y[:, 0])
    assert model.score(new_X, new_Y[:, 0]) > (-0.6 if n < 50 else 0.3)


def test_intervals_cover_new_rows():
    (X, Y), (new_X, new_Y) = wave(1_500, noise=0.3), wave(4_000, seed=1, noise=0.3)
    model = ELMRegressor(nodes="laplace", n_nodes=300).fit(X, Y)
    for coverage in (0.5, 0.9):
        low, high = model.predict_interval(new_X, coverage=coverage)
        assert_allclose(((low < new_Y) & (new_Y < high)).mean(axis=0), coverage, atol=0.04)
    with pytest.raises(ValueError, match="between 0 and 1"):
        model.predict_interval(new_X, coverage=90)


@pytest.mark.statistical
def test_confidence_is_near_accuracy():
    def gaps(seed):
        X, new_X, y, new_y = train_test_split(*load_digits(return_X_y=True), random_state=seed)
        model = ELMClassifier(nodes="tanh", n_nodes=60, random_state=seed).fit(X, y)
        confidence = model.predict_proba(new_X).max(axis=1).mean()
        said = np.array([confidence, model.summary().to_dict()["left_out_score"]])
        return np.abs(said - model.score(new_X, new_y))

    of_confidence, of_score = typical(gaps)
    assert of_confidence < 0.03
    assert of_score < 0.04


def test_multilabel_targets_come_back_as_given():
    X, Y = make_multilabel_classification(300, 10, n_classes=3, length=300, random_state=0)
    model = ELMClassifier().fit(X, Y.astype(bool))
    predicted = model.predict(X)
    assert predicted.dtype == bool
    assert (predicted == Y).mean() > 0.9
    assert_array_equal(model.predict_proba(X) > 0.5, predicted)
    assert model.score(X, Y) == (predicted == Y).all(axis=1).mean()
    with pytest.raises(ValueError, match="only 0 and 1"):
        model.fit(X, Y + 1)


def test_importances_and_summary_speak_of_the_original_columns():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=600), "noise": rng.normal(size=600), "same": 1})
    X["color"] = rng.choice(["red", "green", "blue"], 600)
    model = ELMRegressor().fit(X, 2 * X["size"] + 2 * (X["color"] == "red"))
    size, noise, same, color = model.feature_importances_
    assert size > color > 0.02 > noise >= same == 0
    assert_allclose(model.feature_importances_.sum(), 1)
    assert "left out" in model.summary()
    facts = json.loads(json.dumps(model.summary().to_dict()))
    assert [column["name"] for column in facts["columns"]] == list(X)


@pytest.mark.parametrize("n_columns", [5, 80], ids=["shuffled", "slopes"])
def test_importances_of_a_linear_target_are_its_variance_shares(n_columns):
    X = np.random.default_rng(0).normal(size=(500, n_columns))
    model = ELMRegressor(nodes="linear", n_nodes=100).fit(X, X[:, 0] + 2 * X[:, 3])
    assert_allclose(model.feature_importances_[[0, 3]], [0.2, 0.8], atol=0.07)


def test_blank_targets_point_to_the_semi_supervised_estimators():
    X = wave(4)[0]
    with pytest.raises(ValueError, match="SemiSupervisedELMClassifier"):
        ELMClassifier().fit(X, ["a", "b", None, "a"])
    with pytest.raises(ValueError, match="SemiSupervisedELMRegressor"):
        ELMRegressor().fit(X, [1, 2, np.nan, 3])


def test_score_ignores_blanks_and_counts_new_labels_as_wrong():
    X = np.arange(8.0)[:, None]
    model = ELMClassifier().fit(X, list("aaaabbbb"))
    assert model.score(X, ["a", None, "b", "c", "", "b", None, None]) == 0.5


def test_rows_of_no_weight_leave_no_trace():
    X, Y = wave(25_000)
    weights = np.zeros(25_000)
    weights[::500] = 1
    model = ELMRegressor(nodes="laplace", n_nodes=50, alpha=0.1)
    wild_X, wild_Y = (np.where(weights[:, None] > 0, own, 7 * own[::-1] + 9) for own in (X, Y))
    expected = model.fit(X, Y, weights).predict(X[:9])
    assert_allclose(model.fit(wild_X, wild_Y, weights).predict(X[:9]), expected, 1e-2)


def test_a_memory_mapped_array_gives_the_same_model(tmp_path):
    X, Y = wave(30_000)
    np.save(tmp_path / "X.npy", X)
    model = ELMRegressor(nodes="tanh", n_nodes=20, alpha=1.0)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert_array_equal(model.fit(mapped, Y).predict(mapped), model.fit(X, Y).predict(X))


def test_a_fit_beyond_memory_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("ulmus._elm.moments.memory._installed_bytes", lambda: 1e9)
    with pytest.raises(MemoryError, match=r"50,000 nodes.*Lower n_nodes"):
        ELMRegressor(nodes="tanh", n_nodes=50_000).fit(*wave(60_000))


def test_features_default_to_laplace_nodes_near_the_rows():
    X = wave(50)[0]
    features = ELMFeatures().set_output(transform="pandas").fit(X)
    H = features.transform(X)
    assert list(H) == [f"laplace{j}" for j in range(50)]
    assert H.max().between(0.5, 1, inclusive="neither").all()


def test_progress_is_shown_only_when_asked(capsys):
    X, Y = wave(2_000)
    ELMRegressor(nodes="tanh", n_nodes=20).fit(X, Y)
    assert capsys.readouterr() == ("", "")
    ELMRegressor(nodes="tanh", n_nodes=20, verbose=True).fit(X, Y)
    out, err = capsys.readouterr()
    assert (out, "Learning" in err, "100%" in err) == ("", True, True)


def test_intervals_count_rows_by_their_weights():
    rng = np.random.default_rng(0)
    is_noisy = np.arange(1_000) % 2 == 0
    X, y = rng.normal(size=(1_000, 1)), rng.normal(size=1_000) * np.where(is_noisy, 10, 1)
    model = ELMRegressor(nodes="linear", n_nodes=1).fit(X, y, np.where(is_noisy, 1_000, 1))
    low, high = model.predict_interval(X[:1])
    assert_allclose((high - low) / 2, 10 * 1.645, rtol=0.1)


@pytest.mark.parametrize(
    ("n", "nodes", "may_be_high"),
    [(100, "auto", True), (100, "tanh", False), (1_200, "auto", False)],
)
def test_the_summary_says_when_the_scored_rows_chose_the_layer(n, nodes, may_be_high):
    summary = ELMRegressor(nodes=nodes, n_nodes=30).fit(*wave(n)).summary()
    assert summary.to_dict()["left_out_may_be_high"] == may_be_high
    assert ("may be a little high" in summary) == may_be_high


@pytest.mark.parametrize(
    ("cls", "y", "message"),
    [
        (ELMRegressor, np.arange(4).astype("m8[ns]"), "dates or durations"),
        (ELMRegressor, pd.date_range("2024", periods=4), "dates or durations"),
        (ELMRegressor, [1, 2, 3, 1e308], "too large to square"),
        (ELMClassifier, pd.Series([["a"], ["a", "b"], [], ["b"]]), "MultiLabelBinarizer"),
    ],
)
def test_targets_that_would_be_misread_are_refused(cls, y, message):
    with pytest.raises(ValueError, match=message):
        cls().fit(wave(4)[0], y)


@pytest.mark.parametrize("name", ["ELMRegressor", "SparseELMRegressor"])
@pytest.mark.parametrize("size", [1e-60, 1e25, 1e100])
def test_a_few_extreme_targets_among_zeros_scale_like_ordinary_ones(name, size):
    X = np.random.default_rng(0).normal(size=(3_000, 3)).astype(np.float32)
    X[:8, 0], y = 4, (np.arange(3_000) < 8).astype(float)
    model = getattr(ulmus, name)(nodes="tanh", n_nodes=10)
    expected = model.fit(X, y).predict(X)
    assert_allclose(model.fit(X, size * y).predict(X) / size, expected, atol=1e-3)


@pytest.mark.parametrize("selector", [SelectFromModel, partial(RFE, n_features_to_select=2)])
def test_scikit_learns_selectors_pick_columns_and_not_nodes(selector):
    X = np.random.default_rng(0).normal(size=(200, 5))
    model = ulmus.ELMRegressor(nodes="tanh", n_nodes=50)
    chosen = selector(model).fit(X, X[:, 1] - X[:, 3])
    assert chosen.get_support(indices=True).tolist() == [1, 3]
    assert chosen.estimator_.coef_.shape == (1, 50)
