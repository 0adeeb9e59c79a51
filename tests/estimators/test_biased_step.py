import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from ulmus import SemiSupervisedELMClassifier
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.biased_step import check_step_options, fit_biased_step

CHOICES = [
    ("squared", "loo"),
    ("hinge", "loo"),
    ("logistic", "loo"),
    ("squared", "discrepancy"),
    ("squared", "rademacher"),
]


def blobs(n_rows, n_classes=3):
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % n_classes
    H = np.eye(n_classes)[y] + rng.normal(size=(n_rows, n_classes)) / 6
    return H, np.eye(n_classes)[y] - 1 / n_classes, y


def step(H, T, coef, **options):
    reference = Weights(coef, np.full(T.shape[1], -1 / T.shape[1]))
    options = {"alpha": "auto", "trust": "auto", "rng": np.random.default_rng(0)} | options
    return fit_biased_step(lambda: H, T, reference, H @ coef + reference.intercept, **options)


def accuracy(result, H, y):
    return np.mean((H @ result.weights.coef + result.weights.intercept).argmax(axis=1) == y)


@pytest.mark.parametrize(("loss", "selection"), CHOICES)
def test_a_good_reference_is_kept(loss, selection):
    H, T, y = blobs(30)
    result = step(H, T, np.eye(3), loss=loss, selection=selection)
    assert result.trust == 1
    assert accuracy(result, H, y) == 1


@pytest.mark.parametrize(("loss", "selection"), CHOICES)
def test_a_wrong_reference_is_overruled(loss, selection):
    H, T, y = blobs(30)
    result = step(H, T, np.eye(3)[[1, 2, 0]], loss=loss, selection=selection)
    assert accuracy(result, H, y) == 1
    assert np.mean(result.left_out.argmax(axis=1) == y) == 1


def test_ignoring_both_the_labels_and_the_reference_is_refused():
    with pytest.raises(ValueError, match="nothing to learn from"):
        check_step_options(alpha=np.inf, trust=0)


def test_one_label_a_class_gives_no_reason_to_move():
    H, T, _ = blobs(3)
    result = step(H, T, np.eye(3))
    assert (result.alpha, result.trust) == (np.inf, 1)
    np.testing.assert_array_equal(result.weights.coef, np.eye(3))


@pytest.mark.parametrize("n_rows", [3, 30])
def test_no_trust_learns_from_the_labels_alone(n_rows):
    H, T, y = blobs(n_rows)
    assert accuracy(step(H, T, np.zeros((3, 3)), trust=0), H, y) == 1


def test_many_labels_and_classes_are_judged_on_a_sample_and_fitted_whole():
    H, T, y = blobs(1000, n_classes=100)
    result = step(H, T, np.roll(np.eye(100), 1, axis=0))
    assert result.left_out.shape == T.shape
    assert accuracy(result, H, y) > 0.95


def test_regression_corrects_a_shifted_reference():
    H = np.random.default_rng(0).normal(size=(20, 3))
    result = step(H, H[:, :1] + 5, np.eye(3)[:, :1], classify=False)
    np.testing.assert_allclose(result.weights.intercept, 5, atol=0.01)


@pytest.mark.parametrize(
    ("name", "value"),
    [("alpha", 0), ("alpha", np.nan), ("trust", -1), ("loss", "huber"), ("selection", "cv")],
)
def test_bad_options_are_named(name, value):
    H, T, _ = blobs(6)
    with pytest.raises(ValueError, match=f"{name} must be"):
        step(H, T, np.eye(3), **{name: value})


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("loss", "oracle"),
    [
        ("hinge", LinearSVC(loss="hinge", tol=1e-8, max_iter=10**6, random_state=0)),
        ("logistic", LogisticRegression(solver="newton-cholesky", tol=1e-10)),
    ],
)
def test_the_classifier_without_trust_matches_scikit_learn(n_classes, loss, oracle):
    X, y = make_blobs(90, centers=n_classes, cluster_std=3, random_state=0)
    model = SemiSupervisedELMClassifier(loss=loss, trust=0, alpha=0.5, nodes="tanh", n_nodes=20)
    model.fit(X, np.where(np.arange(90) < 30, y, np.nan))
    A = np.column_stack([model.features_.transform(X), np.ones(90)])
    expected = OneVsRestClassifier(oracle.set_params(C=2, fit_intercept=False)).fit(A[:30], y[:30])
    np.testing.assert_allclose(model.decision_function(X), expected.decision_function(A), atol=1e-3)


def test_a_class_with_one_label_is_not_given_up_to_please_the_others():
    y = np.array([0, 0, 0, 1])
    H, T = np.eye(4), np.eye(2)[y] - 0.5
    reference = Weights(T, np.zeros(2))
    left_out = T * [[1], [-1], [-1], [-1]]  # "always class 0" would look far better
    options = {"alpha": "auto", "trust": "auto", "rng": np.random.default_rng(0)}
    result = fit_biased_step(lambda: H, T, reference, left_out, **options)
    assert (result.alpha, result.trust) == (np.inf, 1)
