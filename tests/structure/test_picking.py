import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ulmus._moments import Engine
from ulmus._structure.kernels import FeatureKernel, GaussianKernel
from ulmus._structure.picking import _NOISE, _features, _greedy


def total_variance(K, labeled, stakes):
    solved = np.linalg.solve(
        K[np.ix_(labeled, labeled)] + _NOISE * np.eye(len(labeled)), K[labeled]
    )
    return stakes @ np.diag(K - K[:, labeled] @ solved)


@given(st.integers(0, 1000))
def test_each_pick_lowers_the_total_variance_most(seed):
    rng = np.random.default_rng(seed)
    F, stakes, labeled = rng.normal(size=(15, 8)), rng.uniform(size=15), [13, 14]
    covariance = np.linalg.inv(np.eye(8) + F[labeled].T @ F[labeled] / _NOISE)
    picks = _greedy(F[:13], covariance, F.T @ (stakes[:, None] * F), np.zeros(13, int), 6)
    assert len(picks) == 6
    for pick in picks:
        others = set(range(13)) - set(labeled)
        assert pick == min(others, key=lambda j: total_variance(F @ F.T, [*labeled, j], stakes))
        labeled.append(pick)


def test_islands_get_one_pick_each_before_any_larger_gain():
    F, island = np.diag([9.0, 8, 3, 2, 1]), np.array([0, 0, 1, 1, 2])
    assert _greedy(F, np.eye(5), F.T @ F, island, 5).tolist() == [2, 4, 0, 1, 3]


def test_features_give_back_the_mean_kernel_at_the_landmarks():
    points = np.random.default_rng(0).normal(size=(40, 3)).astype(np.float32)
    landmarks = np.arange(0, 40, 4)
    kernels = [
        FeatureKernel("plain", "linear", "raw", points),
        GaussianKernel("plain", "distance", "raw", points, np.arange(40)),
    ]
    centering = np.eye(40) - 1 / 40
    exact = [points @ points.T, np.exp(-np.square(points[:, None] - points).sum(axis=2))]
    exact = [centering @ K @ centering for K in exact]
    mean = sum(K / np.diag(K)[landmarks].mean() for K in exact) / 2
    F = _features(kernels, landmarks, Engine.create(1, "cpu"))
    np.testing.assert_allclose(F @ F[landmarks].T, mean[:, landmarks], atol=1e-4)
