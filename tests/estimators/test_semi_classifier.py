import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.svm import LinearSVC

import ulmus
from ulmus import ELMClassifier, SemiSupervisedELMClassifier
from ulmus._fits.few_labels import pool

X, Y = make_blobs(240, centers=[[0, 0], [6, 0], [0, 6]], random_state=0)
GIVEN = np.where(np.arange(240) < 15, Y, -1)


def fit(X=X, y=GIVEN, **parameters):
    return SemiSupervisedELMClassifier(**parameters).fit(X, y)


def readout(model):
    return np.column_stack([model.coef_, model.intercept_])


def labeled_design(model):
    return np.column_stack([model.features_.transform(X[:15]), np.ones(15)])


def test_no_trust_is_ridge_on_the_same_columns():
    model = fit(trust=0, alpha=0.5)
    ridge = Ridge(0.5, fit_intercept=False).fit(labeled_design(model), np.eye(3)[Y[:15]] - 1 / 3)
    assert_allclose(readout(model), ridge.coef_, atol=1e-5)


def test_a_huge_alpha_gives_trust_times_the_reference():
    w0 = readout(fit(trust=1, alpha=np.inf))
    assert_allclose(readout(fit(trust=0.4, alpha=1e12)), 0.4 * w0, atol=1e-8)


def test_the_solution_zeroes_the_gradient_of_the_papers_cost():
    w0, model = readout(fit(trust=1, alpha=np.inf)).T, fit(trust=0.7, alpha=2.0)
    A, w = labeled_design(model), readout(model).T
    gradient = A.T @ (A @ w - (np.eye(3)[Y[:15]] - 1 / 3)) + 2.0 * (w - 0.7 * w0)
    assert_allclose(gradient, 0, atol=2e-3)
    assert (model.alpha_, model.trust_) == (2.0, 0.7)


@pytest.mark.statistical
@pytest.mark.parametrize(
    "parameters",
    [
        {"structure": "graph"},
        {"structure": "clusters"},
        {"structure": KMeans(3)},
        {"structure": GaussianMixture(4)},
        {"loss": "hinge", "alpha": 1.0},
        {"loss": "logistic", "selection": "rademacher"},
        {"selection": "discrepancy"},
        {"nodes": ["tanh", "gaussian"], "n_nodes": 60, "width": 0.5},
    ],
    ids=str,
)
def test_every_option_labels_clear_clusters(parameters):
    model = fit(**parameters)
    assert model.score(X, Y) > 0.96
    assert model.predict_proba(X).max(axis=1).mean() > 0.8
    if "structure" in parameters or "selection" in parameters:  # these make draws of their own
        assert_array_equal(fit(**parameters).coef_, model.coef_)


def test_a_clusterer_carries_one_label_around_a_ring_and_noise_abstains():
    X, y = make_circles(300, noise=0.02, factor=0.4, shuffle=False, random_state=0)
    given = np.where(np.arange(300) % 150, -1, y)
    model = fit(np.vstack([X, [[3, 3]]]), np.append(given, -1), structure=DBSCAN(0.35))
    assert model.score(X, y) == 1
    assert model.summary().to_dict()["n_remote"] == 1


@pytest.mark.statistical
def test_four_labels_suffice_for_two_moons():
    X, y = make_moons(500, noise=0.06, random_state=0)
    given = np.full(500, -1)
    given[np.flatnonzero(y == 0)[:3]], given[np.flatnonzero(y == 1)[0]] = 0, 1
    assert fit(X, given).score(*make_moons(500, noise=0.06, random_state=1)) > 0.98


@pytest.mark.parametrize("old", [LogisticRegression(), LinearSVC(), ELMClassifier()], ids=str)
def test_a_frozen_model_supplies_classes_that_no_new_label_has(old):
    frame, names = pd.DataFrame(X, columns=["a", "b"]), np.array(["x", "y", "z"], dtype=object)
    given = np.where((GIVEN == 0) | (GIVEN == 2), names[Y], None)
    model = fit(frame, given, structure=FrozenEstimator(old.fit(frame, names[Y])))
    assert model.score(frame, names[Y]) > 0.97


def test_minus_one_stays_a_class_if_the_frozen_model_has_it():
    old = FrozenEstimator(LogisticRegression().fit(X, Y - 1))
    model = fit(y=Y - 1, structure=old)
    assert model.classes_.tolist() == [-1, 0, 1]
    assert np.mean(model.predict(X) == Y - 1) > 0.97
    with pytest.raises(ValueError, match="a class of the frozen model"):
        fit(structure=old, unlabeled=-1)
    with pytest.raises(ValueError, match="in y is text"):
        fit(y=Y.astype(str), structure=old)


def test_new_labels_overrule_a_frozen_model_that_is_wrong():
    wrong = FrozenEstimator(LogisticRegression().fit(X, (Y + 1) % 3))
    model = fit(structure=wrong)
    assert model.score(X, Y) > 0.95
    assert np.isfinite(model.alpha_)


def test_a_saved_model_keeps_its_results(tmp_path):
    model = fit(y=np.array(["a", "b", "c", None])[GIVEN], structure=KMeans(3))
    model.save(tmp_path / "model.ulmus")
    loaded = ulmus.load(tmp_path / "model.ulmus")
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert_array_equal(loaded.transduction_, model.transduction_)
    assert json.dumps(loaded.summary().to_dict()) == json.dumps(model.summary().to_dict())


@pytest.fixture
def small_samples(monkeypatch):
    for name, size in (("_USUAL_ROWS", 300), ("_MOST_LABELED", 350)):
        monkeypatch.setattr(pool, name, size)


@pytest.mark.statistical
@pytest.mark.usefixtures("small_samples")
@pytest.mark.parametrize("n_labels", [20, 900])
def test_a_sample_carries_the_labels_to_all_rows(n_labels):
    X, y = make_moons(3000, noise=0.06, shuffle=False, random_state=0)
    labeled = np.linspace(0, 2999, n_labels).astype(int)
    given = np.full(3000, -1)
    given[labeled] = y[labeled]
    model = fit(X, given)
    assert np.mean(model.transduction_ == y) > 0.98
    assert model.summary().to_dict()["n_labeled"] == n_labels


@pytest.mark.usefixtures("small_samples")
def test_dask_gives_the_same_model_and_stays_lazy():
    da = pytest.importorskip("dask.array")
    X, y = make_moons(1000, noise=0.06, random_state=0)
    given = np.where(np.arange(1000) < 300, y, -1)
    lazy = fit(da.from_array(X, (250, 2)), da.from_array(given, 250))
    assert_array_equal(lazy.transduction_.compute(), fit(X, given).transduction_)


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"structure": "graf"}, ValueError, 'Did you mean "graph"'),
        ({"structure": LogisticRegression()}, TypeError, "FrozenEstimator"),
        ({"structure": repr(KMeans(3))}, ValueError, "keeps only a description"),
        ({"structure": KMeans}, TypeError, r"KMeans\(10\)"),
        ({"structure": FrozenEstimator(Ridge().fit(X, Y))}, TypeError, "fitted classifier"),
        ({"class_prior": [0.5, 0.5]}, ValueError, r"each of the classes \[0, 1, 2\]"),
        ({"class_prior": {0: 1, 1: 1, 5: 1}}, ValueError, "each of the classes"),
        ({"class_prior": "even"}, ValueError, "each of the classes"),
        ({"alpha": -1}, ValueError, "alpha must be"),
    ],
)
def test_bad_parameters_are_explained(parameters, error, message):
    with pytest.raises(error, match=message):
        fit(**parameters)


def test_a_graph_that_would_go_unused_is_refused():
    with pytest.raises(ValueError, match="graph is used only"):
        SemiSupervisedELMClassifier(structure="none").fit(X, GIVEN, graph=np.ones((240, 240)))
