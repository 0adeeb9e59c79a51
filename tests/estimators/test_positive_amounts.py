"""Ranges for amounts that have all been positive."""

import numpy as np

from ulmus import Labeler


def test_no_range_starts_below_zero_and_nine_in_ten_still_hold():
    held = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(400, 2))
        y = np.exp(X[:, 0] + 0.6 * rng.normal(size=400))
        labeler = Labeler(X, np.where(np.arange(400) < 60, y, np.nan))
        low, high = labeler.model().predict_interval(X[60:])
        assert low.min() == 0 <= labeler.predict().min()
        held.append((low <= y[60:]) & (y[60:] <= high))
    assert 0.85 < np.mean(held) < 0.97


def test_signed_amounts_keep_their_negative_ends():
    X = np.random.default_rng(0).normal(size=(100, 2))
    model = Labeler(X, np.where(np.arange(100) < 40, X[:, 0], np.nan)).model()
    assert model.predict_interval(X)[0].min() < -1
