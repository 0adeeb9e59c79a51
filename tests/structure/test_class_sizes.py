import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax

from ulmus._structure.class_sizes import balance, expected_shares, fit_scaling


def test_shares_are_even_unless_the_labels_show_otherwise():
    assert_allclose(expected_shares(np.repeat([0, 1], [6, 4]), 2), [0.5, 0.5])
    assert_allclose(expected_shares(np.repeat([0, 1], [900, 100]), 2), [0.9, 0.1], atol=1e-3)


@given(st.lists(st.integers(1, 20), min_size=2, max_size=6))
def test_balancing_meets_the_shares(sizes):
    shares = np.array(sizes) / sum(sizes)
    logits = 2 * np.random.default_rng(0).standard_normal((500, len(sizes)))
    P = softmax(logits + balance(logits, shares), axis=1)
    assert_allclose(P.mean(axis=0), shares, atol=1e-3)


def test_scaling_recovers_the_logistic_model_behind_the_labels():
    rng = np.random.default_rng(0)
    scores = rng.standard_normal((20_000, 1)) * [-1, 1]
    true = softmax(1.5 * scores + [0.6, -0.6], axis=1)
    codes = (rng.random(len(true)) < true[:, 1]).astype(int)
    fitted = softmax(fit_scaling(scores, scores, codes, None).logits(scores), axis=1)
    assert np.abs(fitted - true).mean() < 0.02
