import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit

from ulmus._elm.hidden import KINDS, RADIAL, draw_layer

FORMULAS = {
    "sigmoid": expit,
    "tanh": np.tanh,
    "threshold": lambda a: (a > 0) * 1.0,
    "relu": lambda a: np.maximum(a, 0),
    "sine": np.sin,
    "linear": lambda a: a,
    "gaussian": lambda r: np.exp(-(r**2)),
    "triangular": lambda r: np.maximum(1 - r, 0),
    "laplace": lambda r: np.exp(-r),
}
METRICS = {"none": None, "diagonal": np.arange(1.0, 5), "full": np.arange(12.0).reshape(4, 3) / 9}


def rows(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 4))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-11), (np.float32, 1e-4)])
def test_nodes_follow_their_formulas(kind, metric, dtype, tolerance):
    layer = draw_layer(rows(50), kind, 20, 1.0, np.random.default_rng(0), metric)
    (group,), Z = layer.groups, rows(30, seed=1)
    U = Z if metric is None else Z @ (np.diag(metric) if metric.ndim == 1 else metric)
    if kind in RADIAL:
        argument = cdist(U, group.weights) * group.offsets
    else:
        argument = U @ group.weights.T + group.offsets
    H = layer.activate(Z.astype(dtype))
    assert H.dtype == dtype
    assert_allclose(H, FORMULAS[kind](argument), atol=tolerance)


def test_radial_nodes_sit_among_the_rows_at_the_median_distance():
    Z = rows(100)
    (group,) = draw_layer(Z, "laplace", 60, 3.0, np.random.default_rng(0)).groups
    nearest = cdist(group.weights, Z).min(axis=1)
    assert 0 < nearest.min() < nearest.max() < np.median(pdist(Z))
    assert len(set(cdist(group.weights, Z).argmin(axis=1))) > 30
    assert_allclose(1 / group.offsets, 3 * np.median(pdist(Z)))


def test_more_radial_nodes_than_rows_are_not_copies():
    layer = draw_layer(rows(5), "gaussian", 12, 1.0, np.random.default_rng(0))
    assert np.linalg.matrix_rank(layer.activate(rows(200, seed=1))) == 12


def test_a_mixed_layer_shares_its_nodes_and_can_be_pruned():
    Z = rows(40)
    layer = draw_layer(Z, ["tanh", "laplace", "relu"], 11, 1.0, np.random.default_rng(0))
    assert [len(group.offsets) for group in layer.groups] == [4, 4, 3]
    kept = np.array([1, 3, 9])
    assert_allclose(layer.take(kept).activate(Z), layer.activate(Z)[:, kept])
    assert [group.kind for group in layer.take(kept).groups] == ["tanh", "relu"]
    assert_array_equal(pickle.loads(pickle.dumps(layer)).activate(Z), layer.activate(Z))


@pytest.mark.parametrize("kind", ["tanh", "gaussian", "laplace"])
@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_gradients_match_finite_differences(kind, metric):
    rng = np.random.default_rng(0)
    layer = draw_layer(rows(50), kind, 20, 2.0, rng, metric)
    Z, coef = rows(10, seed=1), rng.normal(size=(10, 20))
    steps = [layer.activate(Z + step) - layer.activate(Z - step) for step in 1e-5 * np.eye(4)]
    expected = np.column_stack([(step * coef).sum(axis=1) / 2e-5 for step in steps])
    assert_allclose(
        layer.changes(Z, np.ones_like(Z), coef), expected, atol=0.05 * np.abs(expected).max()
    )
