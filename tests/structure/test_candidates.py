import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons
from sklearn.decomposition import PCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

from ulmus._elm.moments import Engine
from ulmus._fits.reference.candidates import fit_candidates, label_columns
from ulmus._fits.structure.duplicates import Distinct
from ulmus._fits.structure.geometry import Geometry
from ulmus._fits.structure.views import make_views

LABELED = np.arange(12)


@pytest.fixture(scope="module")
def moons():
    X, y = make_moons(120, noise=0.1, random_state=0)
    scales = {"standardized": np.ones(2), "raw": np.array([1, 0.3])}
    found = Geometry(X, scales, seed=0, engine=Engine()).structure(X, "auto", 2)
    return found, np.eye(2)[y[LABELED]] - 0.5


def test_kernels_are_symmetric_centered_and_positive(moons):
    kernels = moons[0].kernels
    assert {kernel.family for kernel in kernels} == {"graph", "clusters", "components", "plain"}
    for kernel in kernels:
        K = kernel.columns(np.arange(120)).astype(float)
        K /= np.abs(K).max()
        assert_allclose(K, K.T, atol=2e-3, err_msg=kernel.name)
        assert_allclose(K.mean(axis=1), 0, atol=2e-3, err_msg=kernel.name)
        assert np.linalg.eigvalsh(K).min() > -0.02, kernel.name


def test_the_distance_kernel_is_scikit_learns(moons):
    kernel = moons[0].kernels[0]
    expected = KernelCenterer().fit_transform(rbf_kernel(kernel.points, gamma=1))
    assert_allclose(kernel.columns(LABELED), expected[:, LABELED], atol=1e-5)


@pytest.mark.parametrize("place", [0, 4, -1])
def test_leaving_labels_out_equals_refitting(moons, place):
    structure, T = moons
    columns = label_columns(structure.kernels, LABELED, Engine())
    candidates = fit_candidates(structure.kernels, columns, LABELED, T, Engine())
    K = np.tensordot(candidates.mixtures[place], candidates.columns, 1)
    noise = np.diag(np.linalg.inv(candidates.inverses[place]) - K[LABELED]).mean()

    def refit(held):
        rest = np.delete(LABELED, held)
        model = KernelRidge(alpha=noise, kernel="precomputed").fit(K[np.ix_(rest, rest)], T[rest])
        return model.predict(K[:, rest])

    assert_allclose(candidates.left_out[place], [refit([i])[i] for i in LABELED], atol=2e-3)
    only, held = np.eye(len(candidates.mixtures))[place], np.array([1, 5, 6])
    assert_allclose(candidates.outputs(only, held), refit(held), atol=2e-3)


@pytest.mark.parametrize("width", [20, 450])
def test_components_are_the_principal_ones(width):
    rng = np.random.default_rng(0)
    Z = rng.standard_normal((200, width)) / np.arange(1, width + 1) + 3
    (view,) = make_views(Z, {"raw": np.ones(width)}, Engine(), rng)
    assert_allclose((view.points**2).sum(axis=1).mean(), 1, rtol=1e-4)
    expected = PCA(5, svd_solver="full").fit_transform(view.points)
    assert_allclose(np.abs(view.components[:, :5]), np.abs(expected), atol=1e-3)


def test_equal_rows_merge_and_their_targets_average():
    distinct = Distinct.of(np.array([[1.0, 0], [2, 2], [1, -0.0], [3, 3], [2, 2]]))
    assert_array_equal(distinct.place, [0, 1, 0, 2, 1])
    rows, T, owner = distinct.merge(np.array([0, 2, 3]), np.array([[1.0], [3], [7]]))
    assert (rows.tolist(), T.tolist(), owner.tolist()) == ([0, 2], [[2], [7]], [0, 0, 1])
