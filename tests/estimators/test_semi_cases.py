"""What users of other semi-supervised tools ran into."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import datasets
from sklearn.neighbors import kneighbors_graph

from tests.few_labels.texts import topic_texts
from ulmus import SemiSupervisedELMClassifier

X_DIGITS, Y_DIGITS = (part[:900] for part in datasets.load_digits(return_X_y=True))
X_PAIR = np.array([[0.0], [10], [0.2], [9.8], [0.1], [9.9]])


def hide(y, count, seed=0):
    """Keep ``count`` labels at random, one of each class among them."""
    order = np.random.default_rng(seed).permutation(len(y))
    first = np.unique(y[order], return_index=True)[1]
    kept = np.concatenate([order[first], np.delete(order, first)])[:count]
    return np.where(np.isin(np.arange(len(y)), kept), y, np.nan)


def fit(X, y, graph=None, **parameters):
    return SemiSupervisedELMClassifier(**parameters).fit(X, y, graph=graph)


@pytest.fixture(scope="module")
def digits():
    return fit(X_DIGITS, hide(Y_DIGITS, 50))


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["cat", "dog", None, np.nan, "", None], ["cat", "dog"]),
        (pd.Series(["cat", "dog", *[None] * 4], dtype="string"), ["cat", "dog"]),
        (pd.Series(["cat", "dog", *[None] * 4], dtype="category"), ["cat", "dog"]),
        (pd.Series([3, 7, *[None] * 4], dtype="Int64"), [3, 7]),
        ([False, True, *[None] * 4], [False, True]),
        ([-1, 1, *[np.nan] * 4], [-1, 1]),
        ([0, 1, -1, -1, -1, -1], [0, 1]),
        (["a", "b", *["-1"] * 4], ["a", "b"]),
    ],
)
def test_blanks_are_unlabeled_and_labels_come_back_as_given(y, classes):
    model = fit(X_PAIR, y)
    for labels in (model.predict(X_PAIR).tolist(), model.transduction_.tolist()):
        assert labels == classes * 3
        assert type(labels[0]) is type(classes[0])


def test_another_marker():
    assert fit(X_PAIR, ["a", "b", *"????"], unlabeled="?").transduction_.tolist() == [*"ababab"]


@pytest.mark.parametrize("y", [[None] * 6, ["a", None, "a", None, None, None]])
def test_too_few_classes_are_explained(y):
    with pytest.raises(ValueError, match="Label at least one row of each class"):
        fit(X_PAIR, y)


@pytest.mark.statistical
def test_with_every_row_labeled_it_is_an_ordinary_fit():
    model = fit(X_DIGITS[:800:2], Y_DIGITS[:800:2])
    assert model.score(X_DIGITS[1::2], Y_DIGITS[1::2]) > 0.94
    assert_array_equal(model.transduction_, Y_DIGITS[:800:2])


@pytest.mark.statistical
def test_a_rare_class_is_kept_and_a_known_prior_is_honored():
    X, y = datasets.make_blobs([570, 30], centers=[[0, 0, 0], [4, 2, 0]], random_state=0)
    given = hide(y, 40)
    predicted = fit(X, given).transduction_
    assert predicted[y == 1].mean() > 0.8
    assert predicted[y == 0].mean() < 0.05
    for prior, share in (({1: 0.05, 0: 0.95}, 0.05), ([0.7, 0.3], 0.3)):
        assert fit(X, given, class_prior=prior).transduction_.mean() == pytest.approx(
            share, rel=0.2
        )


@pytest.mark.statistical
def test_one_label_a_class_does_not_collapse():
    model = fit(X_DIGITS, hide(Y_DIGITS, 10))
    assert np.bincount(model.predict(X_DIGITS).astype(int)).min() > 40
    assert model.score(X_DIGITS, Y_DIGITS) > 0.75
    assert "nothing could be checked" in model.summary()


@pytest.mark.statistical
def test_a_wrong_label_costs_little_and_is_flagged(digits):
    given = hide(Y_DIGITS, 50)
    common = np.bincount(Y_DIGITS[~np.isnan(given)]).argmax()
    row = np.flatnonzero(given == common)[0]
    given[row] = (common + 1) % 10
    model = fit(X_DIGITS, given)
    assert row in model.label_issues_
    assert len(model.label_issues_) <= 4
    assert model.transduction_[row] == given[row]
    assert model.score(X_DIGITS, Y_DIGITS) > digits.score(X_DIGITS, Y_DIGITS) - 0.02


@pytest.mark.statistical
def test_confidence_is_near_accuracy(digits):
    models = [digits, *(fit(X_DIGITS, hide(Y_DIGITS, 50, seed)) for seed in (1, 2))]
    accuracy = np.mean([model.score(X_DIGITS, Y_DIGITS) for model in models])
    confidence = np.mean([model.predict_proba(X_DIGITS).max(axis=1) for model in models])
    assert accuracy > 0.92
    assert confidence == pytest.approx(accuracy, abs=0.04)
    facts = digits.summary().to_dict()
    assert facts["unlabeled_helped"]


@pytest.mark.statistical
@pytest.mark.parametrize("copies", [5, 15])
def test_repeated_rows(copies):
    X, y = datasets.make_moons(200, noise=0.05, random_state=0)
    given = np.full(len(y) * copies, np.nan)
    given[::copies] = hide(y, 6)
    assert fit(np.repeat(X, copies, axis=0), given, n_nodes=300).score(X, y) > 0.98


@pytest.mark.statistical
def test_iris_whose_graph_falls_apart():
    X, y = datasets.load_iris(return_X_y=True)
    model = fit(X, np.where(np.arange(150) % 10, -1, y))
    assert min(np.mean(model.predict(X[y == c]) == c) for c in range(3)) > 0.6
    assert model.score(X, y) > 0.85


@pytest.mark.statistical
@pytest.mark.parametrize("structure", ["auto", "none"])
@pytest.mark.parametrize("count", [1, 60])
def test_rows_that_no_label_reaches(structure, count):
    X, y = datasets.make_blobs(200, centers=[[0, 0], [8, 0]], random_state=0)
    far = np.random.default_rng(0).normal(1e6 if count == 1 else 40, 1, (count, 2))
    model = fit(np.vstack([X, far]), np.append(hide(y, 10), [np.nan] * count), structure=structure)
    P = model.predict_proba(np.vstack([far, [[-1e6, 1e6]]]))
    assert_allclose(P.sum(axis=1), 1)
    assert P.max() < 0.7
    assert model.summary().to_dict()["n_remote"] == count
    assert model.score(X, y) > 0.98


def test_a_given_graph_overrules_the_columns():
    X, y = np.random.default_rng(0).standard_normal((200, 5)), np.arange(200) % 2
    directed = sparse.eye_array(200, k=2) + sparse.eye_array(200, k=14)
    model = fit(X, hide(y, 8), graph=directed)
    assert model.score(X, y) > 0.95
    symmetric = fit(X, hide(y, 8), graph=(directed + directed.T).toarray())
    assert_allclose(symmetric.predict_proba(X), model.predict_proba(X), atol=0.02)
    with pytest.raises(ValueError, match="negative weights"):
        fit(X, hide(y, 8), graph=-kneighbors_graph(X, 3))


@pytest.mark.parametrize(("topical", "step"), [(0, 2), (4, 1)], ids=["graph", "texts"])
def test_of_texts_and_a_given_graph_the_one_that_tells_counts(topical, step):
    texts, y = topic_texts(150, 2, np.random.default_rng(0), topical)
    graph = sparse.eye_array(150, k=step) + sparse.eye_array(150, k=14)
    assert np.mean(fit({"note": texts}, hide(y, 16), graph=graph).transduction_ == y) > 0.95


@pytest.mark.statistical
def test_where_structure_does_not_help_it_does_no_harm_and_says_so():
    X, y = datasets.load_breast_cancer(return_X_y=True)
    trials = [hide(y, 10, seed) for seed in range(3)]
    models = [fit(X, given) for given in trials]
    alone = np.mean([fit(X, given, structure="none").score(X, y) for given in trials])
    assert np.mean([model.score(X, y) for model in models]) >= alone - 0.01
    assert "did not help" in models[0].summary()


@pytest.mark.parametrize("structure", ["auto", "graph", "clusters", "none"])
@pytest.mark.parametrize(
    "X", [np.zeros((3, 2)), np.zeros((40, 1)), np.eye(3), np.arange(40.0)[:, None] % 2, np.eye(40)]
)
def test_degenerate_tables_give_probabilities(X, structure):
    model = fit(X, ["a", "b"] + [None] * (len(X) - 2), structure=structure)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert model.transduction_[:2].tolist() == ["a", "b"]


@pytest.mark.statistical
def test_categories_that_mean_nothing_do_not_hide_the_shapes():
    X, y = datasets.make_moons(600, noise=0.06, random_state=0)
    rng = np.random.default_rng(0)
    idle = {name: rng.choice(["a", "b", "c"], len(y)) for name in ("shop", "shift")}
    table = pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1], **idle})
    assert fit(table, hide(y, 12)).score(table, y) > 0.95


@pytest.mark.statistical
@pytest.mark.parametrize("n_columns", [20, 180, 500])
def test_one_column_among_many_can_decide_also_for_new_rows(n_columns):
    X = np.random.default_rng(0).normal(size=(1200, n_columns))
    y = (X[:, 7] > 0).astype(int)
    model = fit(X[:600], hide(y[:600], 30))
    assert model.score(X[:600], y[:600]) > 0.88
    assert model.score(X[600:], y[600:]) > 0.88
