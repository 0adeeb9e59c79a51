"""max_bytes, measured in the object file where a cross compiler is at hand."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from tests.export.device import call, on_cortex_m4
from tests.export.test_options import orders
from ulmus import SparseELMClassifier, SparseELMRegressor, load
from ulmus._data.columns import as_table, learn_encoder
from ulmus._elm.boosting import Loss
from ulmus._fits import budget as _budget
from ulmus._fits.budget.narrowing import keep_columns
from ulmus._fits.budget.net import L1_RATIO, Net
from ulmus._fits.budget.rows import Rows
from ulmus.export import to_c


@pytest.fixture
def hurried(monkeypatch):
    """For tests of the budget, which do not need the best fit."""
    monkeypatch.setattr(_budget.search, "_MOST_STEPS", 100)
    monkeypatch.setattr(_budget.search, "_KEPT_A_ROUND", 0.3)
    monkeypatch.setattr(_budget.search, "_ENOUGH_HELD_ROWS", 1)


def shops(n_rows=2_000, seed=0):
    """Two of 70 levels matter, and one of three numbers."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=["noise", "dose", "more noise"])
    X["shop"] = [f"branch number {j}" for j in rng.integers(70, size=n_rows)]
    X["shop"] = X["shop"].astype("category")
    y = np.abs(X["dose"]) + 3 * X["shop"].isin(["branch number 7", "branch number 50"])
    return X, y.to_numpy() + 0.05 * rng.normal(size=n_rows)


@pytest.mark.statistical
def test_columns_and_levels_are_pruned_with_the_nodes(tmp_path):
    """So tight a budget loses one of the two levels in about a third of the fits."""
    X, y = shops(seed=1)
    fits = (SparseELMRegressor(max_bytes=120, random_state=seed).fit(*shops()) for seed in range(5))
    model = next((model for model in fits if model.score(X, y) > 0.97), None)
    assert model is not None
    facts = model.summary().to_dict()
    assert facts["left_out_score"] == pytest.approx(model.score(X, y), abs=0.02)
    assert facts["unneeded_columns"] == ["noise", "more noise"]
    assert 'No longer needed: "noise", "more noise".' in model.summary()
    exported = to_c(model, path := tmp_path / "shops.c", precision="single")
    assert exported.numbers == ("dose",)
    assert set(exported.codes["shop"]) == {"branch number 7", "branch number 50"}
    assert exported.data_bytes == facts["n_bytes"] == sum(facts["bytes"].values()) <= 120
    assert_allclose(call(path, exported, X, [1])[1][:, 0], model.predict(X), atol=1e-4)

    model.save(tmp_path / "shops.ulmus")
    assert_array_equal(
        load(tmp_path / "shops.ulmus").predict(X[["shop", "dose"]]), model.predict(X)
    )
    with pytest.warns(UserWarning, match="With intervals the data takes"):
        to_c(model, path, precision="single", intervals=0.9)


def test_digits_fit_in_two_kilobytes_of_a_microcontroller(tmp_path):
    digits = load_digits(return_X_y=True, as_frame=True)
    X, X_test, y, y_test = train_test_split(*digits, random_state=0)
    model = SparseELMClassifier(max_bytes=2_000).fit(X, y)
    assert model.score(X_test, y_test) > 0.95
    sureness = model.predict_proba(X_test).max(axis=1).mean()
    assert sureness == pytest.approx(model.score(X_test, y_test), abs=0.03)
    exported = to_c(model, path := tmp_path / "digits.c", precision="single")
    assert_array_equal(call(path, exported, X_test, [10])[0], model.predict(X_test))
    assert 1_500 < on_cortex_m4(path)[0] <= 2_000


@pytest.mark.parametrize("settings", [{"criterion": "bic"}, {"nodes": "rules"}])
def test_given_settings_are_kept_and_the_budget_too(settings):
    model = SparseELMRegressor(max_bytes=250, n_nodes=90, **settings).fit(*shops(1_000))
    facts = model.summary().to_dict()
    assert facts["n_bytes"] <= 250
    assert model.score(*shops(seed=1)) > 0.8
    assert len(model.paths_) == 1
    assert ("rules" in facts) >= ("nodes" in settings)
    assert facts["criterion"] == settings.get("criterion", "auto")


@pytest.mark.parametrize("task", ["outputs", "labels", "classes", "few rows"])
def test_every_kind_of_target_keeps_to_the_budget_and_the_least_is_told(task, hurried):
    X, y = orders(20 if task == "few rows" else 300)
    family = SparseELMClassifier if task in ("labels", "classes") else SparseELMRegressor
    y = {
        "outputs": np.column_stack([y, 1e4 * y**2]),
        "labels": np.column_stack([y > 2, y > 4]).astype(int),
        "classes": np.where(y > 3, "late", "in time"),
        "few rows": 0.1 * y + 3 * (X["shop"] == "north").to_numpy(float),  # clear enough for 20
    }[task]
    with pytest.raises(ValueError, match="no model of this table fits in 5 bytes") as refusal:
        family(max_bytes=5).fit(X, y)
    least = int(re.search(r"The least is (\d+)", str(refusal.value))[1])
    for budget in (least, 600):
        model = family(max_bytes=budget).fit(X, y)
        assert model.summary().to_dict()["n_bytes"] <= budget
    assert model.score(X, y) > 0.6


@pytest.mark.parametrize("levels", [["2.10", "2.1", "2.2", "beta"], [None, "None", "a", "b"]])
def test_a_level_that_is_pruned_is_not_taken_for_one_that_looks_like_it(levels, hurried):
    codes = np.random.default_rng(0).integers(4, size=300)
    X = {"firmware": [levels[code] for code in codes]}
    model = SparseELMClassifier(max_bytes=100, columns={"firmware": "category"})
    assert model.fit(X, codes == 0).score(X, codes == 0) == 1


@pytest.mark.statistical
def test_rows_count_by_their_weight(hurried):
    x = np.random.default_rng(0).normal(size=(600, 1))
    is_odd = np.arange(600) % 2 == 1
    y, weights = np.where(is_odd, x[:, 0], -x[:, 0]), np.where(is_odd, 99, 1)
    assert SparseELMRegressor(max_bytes=300).fit(x, y, weights).score(x, x[:, 0]) > 0.95


def test_what_a_budget_cannot_cover_is_refused():
    X, y = shops(60)
    with pytest.raises(ValueError, match="partial_fit cannot keep to max_bytes"):
        SparseELMRegressor(max_bytes=500).partial_fit(X, y)
    X["note"] = [f"this was {['good', 'bad'][i % 2]} on day {i}" for i in range(60)]
    with pytest.raises(ValueError, match='free text, which "note" holds'):
        SparseELMRegressor(max_bytes=500, columns={"shop": "drop"}).fit(X, y)


def test_a_narrowed_encoder_gives_the_same_columns():
    table, rng = as_table(orders()[0]), np.random.default_rng(0)
    encoder = learn_encoder(table, seed=0)
    Z = encoder.encode(table, np.float64)
    for _ in range(30):
        is_wanted = np.arange(encoder.width) == rng.integers(encoder.width)
        is_wanted |= rng.random(encoder.width) < 0.2
        smaller, kept = keep_columns(encoder, is_wanted)
        assert set(np.flatnonzero(is_wanted)) <= set(kept)
        assert_allclose(smaller.encode(table, np.float64), Z[:, kept])
        assert len(smaller.notes()) == 4


def test_tuning_ends_where_the_stated_objective_is_flat():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(300, 2))
    signs = np.sign(Z[:, :1] * Z[:, 1:] + 0.3 * rng.normal(size=(300, 1)))
    rows = Rows.of(Z, signs, None, Loss.LOGISTIC)
    net = Net.drawn(rows, 12, rng).tuned(rows, 0.5, 3_000, rng)

    def objective(**factors):
        own = net.arrays._replace(**{k: f * getattr(net.arrays, k) for k, f in factors.items()})
        loss = np.logaddexp(0, -signs * Net(net.columns, own, net.n_relu).outputs(Z)).sum()
        squares = sum(np.square(array).sum() for array in (own.metric, own.weights, own.coef))
        return loss + 0.5 * (squares / 2 + L1_RATIO * np.linalg.norm(own.metric, axis=0).sum())

    for name in ("metric", "weights", "coef"):
        assert objective() < min(objective(**{name: 0.93}), objective(**{name: 1.07}))
    turned = net.on_principal_axes(rows)
    assert_allclose(turned.outputs(Z), net.outputs(Z), atol=1e-3)
