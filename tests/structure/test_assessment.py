import numpy as np
import pytest
from scipy.special import softmax

from ulmus._fits.reference.assessment import (
    doubtful_labels,
    estimate_accuracy,
    is_better,
    matching_sharpness,
)


@pytest.mark.parametrize("n_labels", [10, 100, 3000])
@pytest.mark.parametrize("accuracy", [0.7, 0.9, 0.99])
def test_the_interval_covers_even_for_an_overconfident_model(n_labels, accuracy):
    trials = np.random.default_rng(0).random((60, n_labels)) < accuracy
    estimates = [estimate_accuracy(right, accuracy**0.8, 2) for right in trials]
    assert np.mean([own.low <= accuracy <= own.high for own in estimates]) >= 0.85
    widest_plain = 1.645 / np.sqrt(n_labels)
    assert np.mean([own.high - own.low for own in estimates]) < 1.4 * widest_plain


def test_sharpness_sets_the_mean_confidence():
    outputs = np.random.default_rng(0).standard_normal((500, 4))
    confidence = softmax(matching_sharpness(outputs, 0.8) * outputs, axis=1).max(axis=1)
    assert confidence.mean() == pytest.approx(0.8, abs=0.005)


@pytest.mark.parametrize("share", [0.03, 0.16, 0.5])
@pytest.mark.parametrize("gap", [0.5, 1.5, 3])
def test_few_right_labels_of_any_class_are_doubted_under_the_true_probabilities(share, gap):
    rng = np.random.default_rng(0)
    codes = (rng.random(30_000) < share).astype(int)
    odds = gap * (rng.standard_normal(len(codes)) + gap * (codes - 0.5)) + np.log(
        share / (1 - share)
    )
    doubted = doubtful_labels(softmax(odds[:, None] * [0, 1], axis=1), codes)
    assert (np.bincount(codes[doubted], minlength=2) / np.bincount(codes)).max() < 0.03


def test_one_more_right_answer_is_no_proof():
    rows = np.arange(20)
    assert not is_better(rows < 16, rows < 15)
    assert is_better(rows < 19, rows < 15)
