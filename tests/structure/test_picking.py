import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ulmus._fits.reference.picking import _NOISE, _OFFSET, _doubt, _features, _greedy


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
    picks = _greedy(
        F[:13], covariance, F.T @ (stakes[:, None] * F), np.ones(13), np.zeros(13, int), 6
    )
    assert len(picks) == 6
    for pick in picks:
        others = set(range(13)) - set(labeled)
        assert pick == min(others, key=lambda j: total_variance(F @ F.T, [*labeled, j], stakes))
        labeled.append(pick)


def test_islands_get_one_pick_each_before_any_larger_gain():
    F, island = np.diag([9.0, 8, 3, 2, 1]), np.array([0, 0, 1, 1, 2])
    assert _greedy(F, np.eye(5), F.T @ F, np.ones(5), island, 5).tolist() == [2, 4, 0, 1, 3]


def test_features_give_back_the_centered_kernel():
    points = np.random.default_rng(0).normal(size=(40, 3))
    K, centering = np.exp(-np.square(points[:, None] - points).sum(axis=2)), np.eye(40) - 1 / 40
    F, centered = _features(K, np.arange(40)), centering @ K @ centering
    np.testing.assert_allclose(F @ F.T - _OFFSET**2, centered / np.diag(centered).mean(), atol=1e-3)


def test_doubt_is_highest_at_the_border_and_counts_once_classes_have_several_labels():
    x = np.linspace(-1, 1, 101)
    F = np.column_stack([x, np.ones(101)])
    for rows, expected in (([0, 100], 0), (np.arange(0, 101, 4), 1)):
        doubt, turn = _doubt(F, np.array(rows), (x[rows] > 0).astype(int))
        assert (abs(x[doubt.argmax()]) < 0.03, turn) == (True, expected)
