import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import laplacian_kernel

from ulmus._fits.reference.landmarks import fit_in_span, pick_landmarks


def test_with_every_label_in_the_basis_it_is_kernel_ridge():
    X = np.random.default_rng(0).normal(size=(50, 3))
    K, T, labeled = laplacian_kernel(X), np.sign(X[:20, :2]), np.arange(20)
    fit = fit_in_span(K[:, labeled].astype(np.float32), labeled, labeled, T)

    def refit(held):
        rest = np.delete(labeled, held)
        model = KernelRidge(alpha=fit.ridge.noise, kernel="precomputed")
        return model.fit(K[np.ix_(rest, rest)], T[rest]).predict(K[:, rest])

    assert_allclose(fit.left_out, [refit([i])[i] for i in labeled], atol=1e-3)
    assert_allclose(fit.outputs(np.array([2, 7])), refit([2, 7]), atol=1e-3)


@given(st.integers(0, 1000))
def test_landmarks_hold_the_rare_class_and_hardly_change_with_one_more_label(seed):
    rng = np.random.default_rng(seed)
    rows, codes = rng.permutation(5000)[:301], (np.arange(301) < 4).astype(int)
    before, after = pick_landmarks(rows[:300], codes[:300], 40), pick_landmarks(rows, codes, 40)
    assert codes[before].sum() == 4
    assert len(np.setdiff1d(after, before)) <= 1
