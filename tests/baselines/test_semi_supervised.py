import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from ulmus.baselines import SSELM, TSVM, XNV, LapRLS, LapSVM

RIVALS = [SSELM(n_nodes=60), LapRLS(), LapSVM(), TSVM(), XNV(n_landmarks=30)]
each_rival = pytest.mark.parametrize("rival", RIVALS, ids=lambda rival: type(rival).__name__)


def hide(y, per_class):
    kept = np.concatenate([np.flatnonzero(y == label)[:per_class] for label in np.unique(y)])
    partial = np.full(len(y), np.nan)
    partial[kept] = y[kept]
    return partial, kept


def moons(per_class, seed=0):
    X, y = make_moons(120, noise=0.06, random_state=seed)
    return X, y, *hide(y, per_class)


def dense_laplacian(X, n_neighbors):
    distances = cdist(X, X)
    is_edge = np.isin(distances.argsort(axis=1).argsort(axis=1), range(1, n_neighbors + 1))
    W = np.exp(-((distances / distances[is_edge].mean()) ** 2) / 2) * (is_edge | is_edge.T)
    roots = np.sqrt(W.sum(axis=1))
    return np.eye(len(X)) - W / np.outer(roots, roots)


@parametrize_with_checks(RIVALS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_laprls_without_the_graph_is_kernel_ridge():
    X, y, partial, kept = moons(5)
    model = LapRLS(gamma=2, alpha=0.1, graph_weight=0).fit(X, partial)
    oracle = KernelRidge(kernel="rbf", gamma=2, alpha=0.1).fit(X[kept], 2 * y[kept] - 1)
    np.testing.assert_allclose(model.decision_function(X), oracle.predict(X), atol=1e-9)


def test_sselm_without_the_graph_is_the_ridge_elm():
    X, y, partial, kept = moons(5)
    model = SSELM(n_nodes=40, alpha=0.1, graph_weight=0).fit(X, partial)
    H = model._features(X)
    oracle = Ridge(alpha=0.1, fit_intercept=False).fit(H[kept], 2 * y[kept] - 1)
    np.testing.assert_allclose(model.decision_function(X), oracle.predict(H), atol=1e-9)


@pytest.mark.parametrize(
    "model", [LapSVM(gamma=2, alpha=0.25, graph_weight=0), TSVM(gamma=2, C=2, unlabeled_weight=0)]
)
def test_without_unlabeled_terms_the_svms_are_plain(model):
    X, y, partial, kept = moons(5)
    expected = SVC(gamma=2, C=2).fit(X[kept], y[kept]).decision_function(X)
    np.testing.assert_allclose(model.fit(X, partial).decision_function(X), expected, atol=5e-3)


@given(seed=st.integers(0, 100), weight=st.floats(0.01, 10), power=st.integers(1, 3))
def test_laprls_follows_its_closed_form(seed, weight, power):
    X, y, partial, _ = moons(3, seed)
    J, K = np.diag(~np.isnan(partial)), rbf_kernel(X, gamma=2)
    penalty = weight * np.linalg.matrix_power(dense_laplacian(X, 6), power) @ K
    dual = np.linalg.solve(J @ K + 0.01 * np.eye(len(X)) + penalty, J @ (2 * y - 1))
    model = LapRLS(gamma=2, alpha=0.01, graph_weight=weight, n_neighbors=6, power=power)
    np.testing.assert_allclose(model.fit(X, partial).decision_function(X), K @ dual, atol=1e-7)


def test_sselm_follows_its_closed_form_with_uneven_classes():
    X, y, partial, kept = moons(6)
    partial[kept[:4]] = np.nan
    model = SSELM(n_nodes=40, alpha=0.1, graph_weight=2, power=1).fit(X, partial)
    H = model._features(X)
    C = np.diag(4 / 2 * (partial == 0) + 4 / 6 * (partial == 1))
    matrix = 0.1 * np.eye(40) + H.T @ (C + 2 * dense_laplacian(X, 10)) @ H
    expected = H @ np.linalg.solve(matrix, H.T @ C @ (2 * y - 1))
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-7)


def test_xnv_finds_the_canonical_correlations():
    X = np.random.default_rng(0).normal(size=(200, 6))
    order = np.random.default_rng(0).permutation(200)
    covariance = np.cov(rbf_kernel(X, X[order[:10]], gamma=0.2).T)
    own, between, other = covariance[:5, :5], covariance[:5, 5:], covariance[5:, 5:]
    squares = eigh(between @ np.linalg.solve(other, between.T), own, eigvals_only=True)
    found = XNV(gamma=0.2, n_landmarks=5)._prepare(X).correlations
    np.testing.assert_allclose(found, np.sqrt(squares[::-1]), atol=2e-3)


@pytest.mark.parametrize(
    "model",
    [
        LapRLS(gamma=10, power=1),
        LapSVM(gamma=10, power=1),
        SSELM(n_nodes=100, nodes="gaussian", width=0.2, power=1),
    ],
)
def test_the_graph_carries_one_label_along_each_moon_to_new_rows(model):
    X, _, partial, _ = moons(1)
    new = make_moons(200, noise=0.06, random_state=1)
    model.set_params(n_neighbors=6, graph_weight=10)
    assert model.fit(X, partial).score(*new) > 0.97
    assert model.set_params(graph_weight=0).fit(X, partial).score(*new) < 0.9


def test_tsvm_moves_the_boundary_into_the_gap():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    X = rng.normal(size=(200, 30))
    X[:, 0] += 5 * y
    partial, _ = hide(y, 2)
    assert TSVM().fit(X, partial).score(X, y) > 0.97
    assert TSVM(unlabeled_weight=0).fit(X, partial).score(X, y) < 0.95


@each_rival
@pytest.mark.parametrize("blank", [None, "", "-1"])
def test_many_classes_with_blank_text_labels(rival, blank):
    X, y = make_blobs(120, centers=[[0, 0], [6, 0], [0, 6]], random_state=0)
    names = np.array(["ash", "elm", "oak"])[y]
    partial = [name if i < 20 else blank for i, name in enumerate(names)]
    model = clone(rival).fit(X[:90], partial[:90])
    assert np.mean(model.predict(X[90:]) == names[90:]) > 0.9
    assert model.score(X, partial) == np.mean(model.predict(X[:20]) == names[:20])


@each_rival
def test_rows_repeated_past_the_number_of_neighbors(rival):
    X, y = load_iris(return_X_y=True)
    X, y = np.tile(X[::10], (12, 1)), np.tile(y[::10], 12)
    assert clone(rival).fit(X, hide(y, 5)[0]).score(X, y) > 0.9


@pytest.mark.parametrize("rival", [LapRLS, LapSVM, TSVM])
def test_too_many_rows_are_refused(rival):
    with pytest.raises(MemoryError, match=r"500,000 rows.*SemiSupervisedELMClassifier"):
        rival().fit(np.zeros((500_000, 1)), np.arange(500_000) % 2)


@pytest.mark.parametrize(
    ("rival", "name", "value"),
    [
        (LapRLS, "alpha", 0),
        (LapSVM, "gamma", "wide"),
        (SSELM, "nodes", "square"),
        (SSELM, "power", 0),
        (TSVM, "unlabeled_weight", -1),
        (XNV, "n_landmarks", 0),
    ],
)
def test_bad_parameters_are_named(rival, name, value):
    with pytest.raises(ValueError, match=name):
        rival(**{name: value}).fit(*moons(2)[::2])
