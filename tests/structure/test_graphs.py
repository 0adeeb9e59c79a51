import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import make_swiss_roll

from ulmus._elm.moments import Engine
from ulmus._fits.structure.graphs import Diffusion, Graph, check_graph, is_thin, restrict_graph
from ulmus._fits.structure.neighbors import nearest_neighbors


@pytest.mark.parametrize(("reach", "power"), [(0.9, 1), (0.99, 2), (0.999, 1), (0.9999, 2)])
def test_diffusion_is_the_closed_form_at_every_eigenvalue(reach, power):
    directed = sparse.random_array((80, 80), density=0.1, rng=0, format="csr")
    W = (directed + directed.T).toarray() / 2
    roots = np.sqrt(W.sum(axis=1))
    values, vectors = np.linalg.eigh(W / np.outer(roots, roots))
    basis = roots[:, None] * vectors
    gains = np.diag(basis.T @ Diffusion(Graph.of(directed), reach, power).apply(basis))
    assert_allclose(gains / np.mean(roots**2), (1 - reach * values) ** -power, rtol=0.11 * power)


def test_a_walk_averages_over_neighbors():
    W = np.array([[0, 1, 3, 0], [1, 0, 0, 0], [3, 0, 0, 0], [0, 0, 0, 0.0]])
    expected = [[0, 0.25, 0.75, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]
    assert_allclose(Graph.of(sparse.csr_array(W)).walk().toarray(), expected, rtol=1e-6)


def test_a_sheet_is_thin_and_a_cloud_is_not():
    sheet = make_swiss_roll(1000, random_state=0)[0]
    cloud = np.random.default_rng(0).standard_normal((1000, 8))
    assert is_thin(nearest_neighbors(sheet, 10, Engine()))
    assert not is_thin(nearest_neighbors(cloud, 10, Engine()))


def test_a_sample_of_a_path_is_still_a_path():
    path = check_graph(sparse.eye_array(30, k=1), 30)
    restricted = restrict_graph(path, np.array([0, 7, 20, 29]))[0].toarray()
    assert_allclose(restricted, np.eye(4, k=1))


@pytest.mark.parametrize(
    ("graph", "error", "message"),
    [
        (-np.ones((3, 3)), ValueError, "negative weights"),
        (np.ones((3, 4)), ValueError, "a row and a column for each row"),
        (np.full((3, 3), np.nan), ValueError, "NaN"),
        (np.eye(3), ValueError, "joins no two rows"),
        ("knn", TypeError, "dense or sparse matrix"),
        (np.ones((3, 3), complex), TypeError, "real weights"),
    ],
)
def test_bad_graphs_are_explained(graph, error, message):
    with pytest.raises(error, match=message):
        check_graph(graph, 3)
