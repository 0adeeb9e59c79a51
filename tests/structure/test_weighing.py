import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import f_classif

from ulmus._elm.moments import Engine
from ulmus._fits.reference.blend import Expert, list_blends
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.relevance import column_kernels
from ulmus._fits.reference.weighing import Rivals
from ulmus._fits.structure.views import make_views

CODES = np.arange(40) % 2
KNOWN = Known.of(np.arange(40), CODES, np.arange(40), None)


def test_weights_by_label_are_those_without_the_label():
    rng = np.random.default_rng(0)
    rivals = Rivals({"size": rng.normal(size=6)}, rng.normal(size=(3, 6, 10)))
    weights = {"size": 2.0, "likelihood": 0.5, "likelihood / root of labels": 1.0}
    without = [rivals.log_weights(weights, np.array([i])) for i in range(10)]
    assert_allclose(rivals.log_weights_by_label(weights), np.transpose(without))


def test_a_column_does_not_serve_the_labels_that_picked_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 30))
    (view,) = make_views(X, {"raw": np.ones(30)}, Engine(), rng)
    merits = [f_classif(np.delete(X, i, axis=0), np.delete(CODES, i))[0] for i in range(40)]
    best = np.argsort(merits, axis=1)[:, -3:]
    kernels = column_kernels(view, KNOWN)
    assert any(kernel.needs.any() for kernel in kernels)
    for kernel in kernels:
        assert_array_equal(kernel.needs, (best != kernel.column).all(axis=1))


def test_the_blend_follows_the_expert_that_predicts_and_the_labels_alone_do_without_it():
    good, idle = 3 * np.eye(2)[CODES], np.random.default_rng(0).normal(size=(40, 2))
    experts = [
        Expert("a", good.__getitem__, good, uses_unlabeled=True),
        Expert("b", idle.__getitem__, idle, from_kernels=False),
    ]
    blends, fitted = list_blends(experts, KNOWN, {}), {"likelihood": 1.0}
    assert (blends.weights(fitted) @ blends.shares)[0] > 0.7
    assert_array_equal(blends.held_out(fitted).argmax(axis=1), CODES)
    assert_array_equal(blends.held_out(fitted, labels_alone=True).argmax(1), idle.argmax(1))
