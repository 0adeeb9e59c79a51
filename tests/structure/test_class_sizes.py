import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax

from ulmus._fits.reference.class_sizes import balance, fit_scaling
from ulmus._fits.reference.known import Known, expected_shares


def test_shares_follow_the_labels_and_are_no_surer_than_those_allow():
    shares, certainty = expected_shares(np.array([900, 100]))
    assert_allclose([*shares, certainty], [0.9, 0.1, 1000], rtol=0.02)
    assert_allclose(expected_shares(np.array([49, 1]))[0][1], 0.03, atol=0.005)
    assert expected_shares(np.array([7, 1]))[1] < 10


def test_many_classes_that_differ_only_by_chance_count_as_even():
    counts = np.random.default_rng(0).multinomial(200, np.full(20, 0.05))
    assert_allclose(expected_shares(counts)[0], 0.05, atol=0.015)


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
    known = Known.of(np.arange(len(codes)), codes, np.arange(len(codes)), None)
    fitted = softmax(fit_scaling(scores, scores, known, seek_gaps=False).logits(scores), axis=1)
    assert np.abs(fitted - true).mean() < 0.02
