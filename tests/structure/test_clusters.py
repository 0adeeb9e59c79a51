import numpy as np
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from ulmus._fits.structure.clusters import k_means, name_clusters


def test_k_means_finds_clear_clusters():
    X, y = make_blobs(3000, n_features=8, centers=6, random_state=0)
    assert adjusted_rand_score(y, k_means(X.astype("f4"), 6, np.random.default_rng(0))) > 0.99


def test_k_means_survives_fewer_points_than_clusters():
    points = np.repeat(np.eye(2, dtype="f4"), 5, axis=0)
    assert adjusted_rand_score(points[:, 0], k_means(points, 4, np.random.default_rng(0))) == 1


def test_as_many_clusters_as_classes_are_matched_one_to_one():
    assert_array_equal(name_clusters(np.array([[5.0, 1], [3, 2]])), np.eye(2))


def test_other_clusters_vote_or_abstain():
    named = name_clusters(np.array([[5.0, 1], [3, 2], [0, 0]]))
    assert_array_equal(named, [[1, 0], [1, 0], [0.5, 0.5]])
