import numpy as np
from numpy.testing import assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel

from ulmus._fits.reference.known import Known
from ulmus._fits.reference.mislabels import credible_labels

TRUTH = np.arange(90) % 3
POINTS = 5 * TRUTH[:, None] + np.random.default_rng(0).normal(0, 0.3, (90, 1))


def dropped(codes):
    inverse = np.linalg.inv(rbf_kernel(POINTS, gamma=0.2) + 0.5 * np.eye(90))
    known = Known.of(np.arange(90), codes, np.arange(90), None)
    return np.flatnonzero(~credible_labels(inverse[None], np.array([2.0]), np.zeros(1), known))


def test_right_labels_are_kept():
    assert not len(dropped(TRUTH))


def test_wrong_labels_are_set_aside():
    assert_array_equal(
        dropped(np.where(np.isin(range(90), [4, 9, 15, 22, 40, 60]), 2, TRUTH)),
        [4, 9, 15, 22, 40, 60],
    )


def test_a_class_keeps_its_only_label():
    assert not len(dropped(np.where(np.arange(90) == 4, 3, TRUTH)))
