"""What the defaults achieve on tables as they come."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_diabetes, load_wine, make_friedman1, make_regression
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.seeds import typical
from ulmus import ELMClassifier, ELMRegressor


def score(model, X, y, train_size=0.7):
    X, X_test, y, y_test = train_test_split(X, y, train_size=train_size, random_state=0)
    return model.fit(X, y).score(X_test, y_test)


def linear():
    return make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 5, 17)))


@pytest.mark.statistical
def test_unscaled_diabetes():
    assert score(ELMRegressor(), *load_diabetes(return_X_y=True, scaled=False)) >= 0.37


@pytest.mark.statistical
@pytest.mark.parametrize(
    "spoil",
    [
        lambda X: np.c_[X, np.ones(len(X))],
        lambda X: X * np.r_[1e9, np.ones(12)],
        lambda X: np.c_[X, np.random.default_rng(0).integers(1.6e9, 1.7e9, len(X))],
        lambda X: X * 1e-9,
        lambda X: np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X),
        lambda X: np.where(np.arange(len(X))[:, None] == 3, 1e6, X),
    ],
    ids=["constant", "huge", "timestamp", "tiny", "gaps", "wild row"],
)
def test_awkward_columns_do_no_harm(spoil):
    X, y = load_wine(return_X_y=True)
    assert typical(lambda seed: score(ELMClassifier(random_state=seed), spoil(X), y), 3) >= 0.94


@pytest.mark.statistical
@pytest.mark.parametrize("n_rows", [20, 50, 100])
def test_few_rows_with_many_nodes_do_not_blow_up(n_rows):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    assert score(ELMRegressor(n_nodes=100), X, y, n_rows) > 0


@pytest.mark.parametrize(("n_rows", "n_columns"), [(6, 2), (25, 6), (80, 400), (60, 1_500)])
def test_tiny_and_wide_tables_do_as_well_as_a_linear_model(n_rows, n_columns):
    X, y = make_regression(400, n_columns, n_informative=n_columns, noise=10, random_state=0)
    X = X + np.outer(y / y.std(), np.random.default_rng(0).normal(size=n_columns)) / 4
    assert score(ELMRegressor(), X, y, n_rows) > score(linear(), X, y, n_rows) - 0.03


@pytest.mark.statistical
def test_idle_columns_are_ignored_as_boosting_ignores_them():
    X, y = make_friedman1(3_000, 25, noise=1, random_state=0)
    assert score(ELMRegressor(), X, y) > score(HistGradientBoostingRegressor(), X, y)


@pytest.mark.statistical
def test_intervals_hold_although_nodes_were_fitted_to_the_rows():
    def covered(seed):
        X, y = make_friedman1(5_000, 8, noise=0.1, random_state=seed)
        low, high = ELMRegressor().fit(X[:2_000], y[:2_000]).predict_interval(X[2_000:])
        return np.mean((low <= y[2_000:]) & (y[2_000:] <= high))

    assert 0.87 < typical(covered, 3) < 0.93


def test_a_sparse_matrix_predicts_as_its_dense_form_does():
    X = sparse.random_array((200, 5_000), density=0.02, format="csr", rng=0)
    y = X[:, :500].sum(axis=1)
    one, other = (ELMRegressor().fit(form, y).predict(form) for form in (X, X.toarray()))
    assert_allclose(one, other, atol=1e-3)


@pytest.mark.statistical
def test_each_kind_of_column_carries_its_signal():
    rng, n = np.random.default_rng(0), 900
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(24 * 90, size=n), "h")
    frame = pd.DataFrame(
        {
            "id": np.arange(n),
            "when": when.astype(str),
            "city": rng.choice(["Oslo", "Lima", "Pune", None], n),
            "note": [" ".join(rng.choice(list("abcdefghijkl"), 5)) for _ in range(n)],
            "size": np.where(rng.random(n) < 0.3, np.nan, rng.normal(size=n)),
        }
    )
    effects = [when.hour >= 12, frame.city == "Lima", frame.note.str.contains("a")]
    y = sum(np.asarray(effect, float) for effect in [*effects, frame["size"].isna()])
    assert score(ELMRegressor(columns={"id": "drop"}), frame, y) > 0.88


@pytest.mark.statistical
@pytest.mark.parametrize("n_rows", [300, 1_500])
def test_jumps_are_found(n_rows):
    X = np.random.default_rng(0).normal(size=(3_000, 6))
    y = 2 * (X[:, 0] > 0.3) + (X[:, 1] > -0.5) + 0.5 * X[:, 2]
    assert score(ELMRegressor(), X, y, n_rows) > 0.985


@pytest.fixture(scope="module")
def documents():
    """Counts of 3,000 words, which two classes use at slightly different rates."""
    rng = np.random.default_rng(0)
    rates = rng.lognormal(sigma=0.5, size=(2, 3_000)) / np.arange(10, 3_010)
    y = np.arange(800) % 2
    return sparse.csr_array(rng.poisson(10 * rates[y]).astype(float)), y


@pytest.mark.statistical
@pytest.mark.parametrize("options", [{}, {"n_nodes": 500}])
def test_a_reduced_matrix_serves_new_rows_as_well_as_its_own(documents, options):
    baseline = score(RidgeClassifierCV(np.logspace(-1, 4, 6)), *documents, 200)
    assert score(ELMClassifier(**options), *documents, 200) > baseline - 0.04 > 0.8


@pytest.mark.statistical
def test_new_texts_are_classified_as_well_as_left_out_ones(documents):
    counts, y = documents
    texts = [[" ".join(f"w{word}" for word in np.flatnonzero(row))] for row in counts.toarray()]
    baseline = score(RidgeClassifierCV(np.logspace(-1, 4, 6)), counts > 0, y, 200)
    assert score(ELMClassifier(), texts, y, 200) > baseline - 0.04 > 0.8


@pytest.mark.statistical
def test_intervals_hold_when_the_metric_has_seen_every_row():
    covered = []
    for seed in range(5):
        X = np.random.default_rng(seed).normal(size=(1_200, 25))
        y = X[:, 0] * X[:, 1] + 0.5 * np.random.default_rng(seed + 9).normal(size=1_200)
        low, high = ELMRegressor().fit(X[:200], y[:200]).predict_interval(X[200:])
        covered.append(np.mean((low <= y[200:]) & (y[200:] <= high)))
    assert 0.87 < np.mean(covered) < 0.94
