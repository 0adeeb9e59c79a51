"""Blends against the mixtures that made the targets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from ulmus._elm.readout.blend import blend_classes, blend_labels, blend_numbers

N = 6_000


def favored(share):
    return 1.5 * share / (1 + 0.5 * share)


def two_opinions(k, seed=0):
    rng = np.random.default_rng(seed)
    return rng, *(2 * rng.normal(size=(N, k)) + rng.normal(size=(2, N, k)))


@pytest.mark.parametrize("unit", [1.0, 1e-200, 1e200])
def test_each_number_gets_its_own_share(unit):
    rng, smooth, boxes = two_opinions(3)
    shares = np.array([0.0, 0.3, 1.0])
    T = smooth + shares * (boxes - smooth) + rng.normal(size=(N, 3))
    blend = blend_numbers(unit * smooth, unit * boxes, unit * T, np.ones(N))
    assert_allclose(blend.boxes, favored(shares), atol=0.04)
    assert_allclose(blend.smooth + blend.boxes, 1)


def test_rows_count_by_their_weights():
    _, smooth, boxes = two_opinions(1)
    is_heavy = np.arange(N) % 2 == 0
    T = np.where(is_heavy[:, None], boxes, smooth)
    blend = blend_numbers(smooth, boxes, T, np.where(is_heavy, 1.8, 0.2))
    assert_allclose(blend.boxes, favored(0.9), atol=0.02)


def test_a_few_rows_do_not_swing_the_share_to_an_end():
    rng, smooth, boxes = two_opinions(1)
    T = boxes + 3 * rng.normal(size=(N, 1))
    assert 0.1 < blend_numbers(smooth[:10], boxes[:10], T[:10], np.ones(10)).boxes < 0.9


@pytest.mark.parametrize("share", [0.0, 1.0])
def test_classes_get_the_true_probabilities(share):
    rng, smooth, boxes = two_opinions(3)
    P = softmax(boxes if share else smooth + np.array([1.0, 0, -1]), axis=1)
    T = 2.0 * rng.multinomial(1, P) - 1
    outputs = blend_classes(smooth / 5, boxes, T, np.ones(N)).outputs(smooth / 5, boxes)
    assert np.abs(softmax(outputs, axis=1) - P).mean() < 0.02


def test_each_label_gets_its_own_share():
    rng, smooth, boxes = two_opinions(2)
    T = 2.0 * rng.binomial(1, expit(np.column_stack([smooth[:, 0], boxes[:, 1]]))) - 1
    assert_allclose(blend_labels(smooth, boxes, T, np.ones(N)).boxes, [0, 1], atol=0.15)
