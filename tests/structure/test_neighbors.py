import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from ulmus._elm.moments import Engine
from ulmus._fits.structure.neighbors import nearest_neighbors


def check_against_scikit_learn(points, count, engine):
    found = nearest_neighbors(points, count, engine)
    distances, _ = NearestNeighbors(n_neighbors=count).fit(points).kneighbors()
    assert_allclose(found.squared_distances, distances**2, rtol=1e-3, atol=1e-4)
    gaps = points[found.positions] - points[:, None]
    assert_allclose((gaps**2).sum(axis=2), found.squared_distances, rtol=1e-3, atol=1e-4)
    assert (found.positions != np.arange(len(points))[:, None]).all()


@given(st.integers(2, 700), st.integers(1, 12), st.integers(1, 10))
def test_neighbors_are_exact(n_rows, width, count):
    points = np.random.default_rng(n_rows).standard_normal((n_rows, width))
    check_against_scikit_learn(points, min(count, n_rows - 1), Engine())


def test_blocks_and_threads_change_nothing():
    check_against_scikit_learn(np.random.default_rng(0).standard_normal((2500, 5)), 10, Engine(2))


def test_torch_finds_the_same():
    pytest.importorskip("torch")
    points = np.random.default_rng(0).standard_normal((300, 5))
    check_against_scikit_learn(points, 10, Engine(1, "cpu"))


def test_ties_go_to_the_first_rows_with_any_number_of_threads():
    points = np.random.default_rng(0).integers(4, size=(1300, 4)).astype(float)
    squared = cdist(points, points, "sqeuclidean") + np.diag(np.full(1300, np.inf))
    expected = np.sort(np.argsort(squared, axis=1, kind="stable")[:, :10])
    for n_threads in (1, 3):
        found = nearest_neighbors(points, 10, Engine(n_threads))
        assert_array_equal(np.sort(found.positions), expected)


def test_other_rows_find_their_neighbors_among_the_points():
    points, others = np.split(np.random.default_rng(0).standard_normal((1300, 5)), [700])
    distances, _ = NearestNeighbors(n_neighbors=4).fit(points).kneighbors(others)
    found = nearest_neighbors(points, 4, Engine(2), others)
    assert_allclose(found.squared_distances, distances**2, rtol=1e-3)
