"""Own functions, the kernel ELM and the autoencoder, each against its closed form."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_friedman1
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import ulmus
from ulmus import ELMAutoencoder, ELMClassifier, ELMFeatures, ELMRegressor, export

X, Y = make_friedman1(120, 5, noise=0.5, random_state=0)
NEW = make_friedman1(30, 5, random_state=1)[0]


@pytest.mark.parametrize(
    "cls", [ELMRegressor, ulmus.SparseELMRegressor, ulmus.SemiSupervisedELMRegressor]
)
def test_an_own_function_is_applied_to_the_public_weights(cls, tmp_path):
    model = cls(nodes=np.arctan, n_nodes=30).fit(X, Y)
    layer = model.features_
    H = np.arctan(layer.encode(NEW) @ layer.weights_.T + layer.biases_)
    assert_allclose(model.predict(NEW), H @ model.coef_[0] + model.intercept_, atol=1e-4)
    assert "custom" in model.summary()
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(NEW), model.predict(NEW))
    for write in (type(model).save, export.to_c, export.to_onnx):
        with pytest.raises(ValueError, match="function of your own"):
            write(model, tmp_path / "model")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("own", "named"), [(np.tanh, "tanh"), ("rbf", "gaussian")])
def test_other_names_for_a_kind_give_the_same_model(own, named):
    ours, theirs = (ELMRegressor(nodes=[kind, "relu"], n_nodes=20) for kind in (own, named))
    assert_allclose(ours.fit(X, Y).predict(NEW), theirs.fit(X, Y).predict(NEW))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (math.atan, "must take a NumPy array"),
        (np.sum, "each number in it by itself"),
        (lambda a: a / np.abs(a).max(), "each number in it by itself"),
        (np.log, "NaN or infinity"),
    ],
)
def test_a_function_that_cannot_be_a_node_is_refused(function, message):
    with pytest.raises(ValueError, match=message):
        ELMRegressor(nodes=function).fit(X, Y)


def test_radial_nodes_show_their_centers_and_trees_show_none():
    layer = ELMFeatures(nodes="rbf", n_nodes=9).fit(X)
    expected = np.exp(-((cdist(layer.encode(NEW), layer.weights_) * layer.biases_) ** 2))
    assert_allclose(layer.transform(NEW), expected)
    with pytest.raises(AttributeError, match="named additive kind"):
        _ = ELMRegressor(n_nodes=20).fit(X, Y).features_.weights_


def kernel_outputs(K, t, weights, alpha, K_new):
    """Solve the bordered system of a least-squares SVM."""
    system = np.pad(K + np.diag(alpha / weights), (0, 1), constant_values=1)
    system[-1, -1] = 0
    solution = np.linalg.solve(system, np.append(t, 0))
    return K_new @ solution[:-1] + solution[-1]


def kernel_of(model, A, B, stretch=1.0):
    layer = model.features_
    squares = cdist(layer.encode(A), layer.encode(B), "sqeuclidean")
    return np.exp(-squares * (layer.biases_[0] / stretch) ** 2)


@pytest.mark.parametrize("alpha", ["auto", 0.3])
def test_the_kernel_elm_equals_its_closed_form(alpha):
    weights = np.random.default_rng(0).integers(0, 3, len(X))
    model = ELMRegressor(nodes="kernel", alpha=alpha).fit(X, Y, weights)
    rows, t, own = X[weights > 0], Y[weights > 0], weights[weights > 0]
    K, K_new = kernel_of(model, rows, rows), kernel_of(model, NEW, rows)
    assert_allclose(model.predict(NEW), kernel_outputs(K, t, own, model.alpha_, K_new), atol=1e-5)


def test_the_kernels_width_and_penalty_are_best_by_leaving_rows_out():
    rng = np.random.default_rng(0)
    x = rng.uniform(-10, 10, (50, 1))
    t = np.sin(x[:, 0]) + 0.2 * rng.normal(size=50)
    model = ELMRegressor(nodes="kernel").fit(x, t)

    def error(stretch, factor):
        K, alpha = kernel_of(model, x, x, stretch), factor * model.alpha_
        outputs = [
            kernel_outputs(K[rest][:, rest], t[rest], np.ones(49), alpha, K[i, rest])
            for i, rest in enumerate(~np.eye(50, dtype=bool))
        ]
        return np.mean((t - outputs) ** 2)

    assert_allclose(model.summary().to_dict()["left_out_score"], 1 - error(1, 1) / t.var())
    others = [error(s, f) for s in (0.5, 1, 2) for f in (0.1, 1, 10) if (s, f) != (1, 1)]
    assert error(1, 1) < min(others)


@pytest.mark.parametrize("noise", [0.0, 0.3, 3.0])
def test_beyond_the_trial_rows_the_penalty_is_still_near_the_best(noise, monkeypatch):
    rows, t = make_friedman1(300, 5, noise=noise, random_state=0)

    def error():
        model = ELMRegressor(nodes="kernel", width=2).fit(rows, t)
        return 1 - model.summary().to_dict()["left_out_score"]

    exact = error()
    monkeypatch.setattr("ulmus._fits.supervised.kernel._TRIAL_ROWS", 40)
    assert error() < 1.1 * exact


def test_what_the_kernel_elm_cannot_do_is_refused():
    with pytest.raises(ValueError, match="up to 10,000 rows"):
        ELMRegressor(nodes="kernel").fit(np.arange(10_001.0)[:, None], np.arange(10_001))
    with pytest.raises(ValueError, match="Leave out n_nodes"):
        ELMRegressor(nodes="kernel", n_nodes=5).fit(X, Y)
    with pytest.raises(ValueError, match="all rows at once"):
        ELMRegressor(nodes="kernel", forget=0.9).fit(X, Y)
    with pytest.raises(ValueError, match="only in a ridge fit"):
        ulmus.SparseELMRegressor(nodes="kernel").fit(X, Y)
    assert not hasattr(ELMClassifier(nodes="kernel"), "partial_fit")


@pytest.mark.parametrize("n_nodes", [3, 12])
def test_the_autoencoder_equals_its_closed_form(n_nodes):
    drawn = ELMFeatures(nodes="tanh", n_nodes=n_nodes).fit(X)
    left, _, right = np.linalg.svd(drawn.weights_, full_matrices=False)
    Z = drawn.encode(X)
    H = np.tanh(Z @ (left @ right).T + drawn.biases_ / np.linalg.norm(drawn.biases_))
    B = Ridge(alpha=0.5).fit(H, Z).coef_
    scale = 2 * np.sqrt(np.mean((Z @ B) ** 2))
    model = ELMAutoencoder(n_nodes=n_nodes, alpha=0.5, width=2).fit(X)
    assert_allclose(model.transform(NEW), np.tanh(drawn.encode(NEW) @ B / scale), atol=1e-4)


def test_autoencoders_stack_and_compress_better_than_random_nodes():
    digits, labels = load_digits(return_X_y=True)

    def score(cls, seed):
        layers = [cls(nodes="tanh", n_nodes=size, random_state=seed) for size in (30, 15)]
        model = make_pipeline(*layers, ELMClassifier(nodes="relu", n_nodes=100, alpha=1.0))
        return model.fit(digits[::2], labels[::2]).score(digits[1::2], labels[1::2])

    gains = [score(ELMAutoencoder, seed) - score(ELMFeatures, seed) for seed in range(3)]
    assert np.mean(gains) > 0.02
    with pytest.raises(ValueError, match="an autoencoder's nodes must be one of"):
        ELMAutoencoder(nodes="rbf").fit(digits)
