import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

import ulmus
from ulmus import ELMClassifier, ELMRegressor


def drifting(n, seed=0):
    """Halfway, the target turns from one column to another."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    return X, np.where(np.arange(n) < n / 2, X[:, 0], np.abs(X[:, 1])) + 0.2 * rng.normal(size=n)


@settings(max_examples=15)
@given(
    cuts=st.sets(st.integers(50, 299), max_size=4),
    forget=st.sampled_from([0.05, 0.9, 0.995]),
    first=st.sampled_from(["fit", "partial_fit"]),
)
def test_any_batches_give_the_ridge_fit_with_fading_weights(cuts, forget, first):
    X, y = drifting(300)
    X[1], y[1] = X[25], y[25]  # copies are of different ages
    weights = np.random.default_rng(1).integers(0, 3, 300)
    model = ELMRegressor(n_nodes=20, alpha=0.01, forget=forget)
    for i, part in enumerate(np.split(np.arange(300), sorted(cuts))):
        getattr(model, "partial_fit" if i else first)(X[part], y[part], weights[part])
    faded = weights * forget ** np.arange(300)[::-1]
    oracle = Ridge(alpha=0.01).fit(model.features_.transform(X), y, faded)
    assert_allclose(model.coef_[0], oracle.coef_, atol=1e-6)


def test_the_penalty_and_the_intervals_do_not_depend_on_the_batches(tmp_path):
    X, y = drifting(1_500)
    whole, cut = (
        ELMRegressor(n_nodes=30, forget=0.99).partial_fit(X[:100], y[:100]) for _ in range(2)
    )
    whole.partial_fit(X[100:], y[100:])
    for part in np.split(np.arange(100, 1_500), [1, 900, 1_399]):
        cut.save(tmp_path / "model", moments=True)
        cut = ulmus.load(tmp_path / "model").partial_fit(X[part], y[part])
    assert_allclose(cut.predict_interval(X[:9]), whole.predict_interval(X[:9]))
    assert "1,500 rows" in cut.summary()


def test_partitions_fade_as_one_array_does():
    da = pytest.importorskip("dask.array")
    X, y = drifting(400)
    model = ELMRegressor(n_nodes=20, forget=0.99)
    expected = model.fit(X, y).predict(X)
    assert_allclose(model.fit(da.from_array(X, (150, 3)), y).predict(X), expected, atol=1e-6)


def test_it_follows_a_change_and_reports_the_present_error():
    covered, gaps, ratios = [], [], []
    for seed in range(4):
        X, y = drifting(4_000, seed)
        stale, model = ELMRegressor(nodes="relu", n_nodes=100), ELMRegressor(forget=0.99)
        for part in np.split(np.arange(3_000), 3):
            stale.partial_fit(X[part], y[part])
            model.partial_fit(X[part], y[part])
        X, y = X[3_000:], y[3_000:]
        low, high = model.predict_interval(X)
        covered.append(np.mean((low <= y) & (y <= high)))
        gaps.append(model.summary().to_dict()["left_out_score"] - model.score(X, y))
        ratios.append((1 - model.score(X, y)) / (1 - stale.score(X, y)))
    assert max(ratios) < 0.2
    assert 0.86 < np.mean(covered) < 0.94
    assert abs(np.mean(gaps)) < 0.04


def test_a_classifier_follows_labels_that_swap():
    X, _ = drifting(1_000)
    y = (X[:, 0] > 0) ^ (np.arange(1_000) > 600)
    assert ELMClassifier(forget=0.98).fit(X, y).score(X, X[:, 0] <= 0) > 0.9


@pytest.mark.parametrize("forget", [0, 1.5, "auto", np.nan])
def test_a_factor_outside_its_range_is_refused(forget):
    with pytest.raises(ValueError, match="forget must be"):
        ELMRegressor(forget=forget).fit(*drifting(30))
