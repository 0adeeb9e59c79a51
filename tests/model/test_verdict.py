"""A summary must not make a model look better than it is."""

import numpy as np
import pandas as pd
import pytest

import ulmus
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.estimate.review import _score_range

QUICK = {"nodes": "tanh", "n_nodes": 20}


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 5))


def facts_of(model, X, y):
    summary = model.fit(X, y).summary()
    facts = summary.to_dict()
    assert summary.startswith(facts["advice"])
    assert all(warning in summary for warning in facts["warnings"])
    return facts


@pytest.mark.statistical
@pytest.mark.parametrize("name", ["ELM", "SparseELM", "SemiSupervisedELM"])
def test_coin_flips_with_each_row_twice_score_about_half(name):
    X, y = np.tile(noise(150), (2, 1)), np.tile(noise(150, 1)[:, 0] > 0, 2)
    facts = facts_of(getattr(ulmus, f"{name}Classifier")(), X, y)
    assert facts["score"]["estimate"] < 0.62
    assert facts["verdict"] == "do not use"
    assert not facts["leaks"]
    assert "150 labeled rows are repeated" in " ".join(facts["warnings"])


@pytest.mark.statistical
def test_noise_with_each_row_twice_and_its_own_number_explains_nothing():
    X = pd.DataFrame(np.tile(noise(100), (2, 1))).add_prefix("x").assign(id=range(200))
    model = ulmus.ELMRegressor(columns={"id": "drop"})
    assert facts_of(model, X, np.tile(noise(100, 1)[:, 0], 2))["left_out_score"] < 0.15


def test_copies_weigh_in_the_fit_as_before():
    X, counts = noise(80), np.random.default_rng(1).integers(1, 4, 80)
    model = ulmus.ELMRegressor(alpha=1.0, **QUICK)
    y = np.sin(X[:, 0]).repeat(counts)
    H = model.fit(X.repeat(counts, axis=0), y).features_.transform(X).repeat(counts, axis=0)
    H -= H.mean(axis=0)
    assert model.coef_[0] == pytest.approx(np.linalg.solve(H.T @ H + np.eye(20), H.T @ y), abs=1e-4)


def test_a_table_of_few_categories_is_not_judged_as_if_each_cell_were_new():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(400, 2))
    facts = facts_of(ulmus.ELMClassifier(), X, X[:, 0] ^ X[:, 1] ^ (rng.random(400) < 0.1))
    assert facts["score"]["estimate"] == pytest.approx(0.9, abs=0.04)
    assert (facts["verdict"], facts["warnings"]) == ("use", [])


def test_the_accuracy_stands_beside_that_of_the_commonest_class():
    X = noise(400)
    facts = facts_of(ulmus.ELMClassifier(**QUICK), X, np.where(X[:, 0] + X[:, 1] > 1, "a", "b"))
    assert facts["baseline_score"] == np.mean(X[:, 0] + X[:, 1] <= 1)
    assert f"commonest class alone gets {facts['baseline_score']:.0%}" in facts["quality"]
    assert facts["verdict"] == "use"


def test_a_class_with_few_labels_is_named():
    y = np.where(np.arange(200) < 4, "fraud", "fine")
    facts = facts_of(ulmus.ELMClassifier(**QUICK), noise(200), y)
    assert facts["verdict"] == "label more"
    assert 'examples of "fraud".' in facts["advice"]


def test_a_model_that_only_ranks_says_so():
    X = noise(1_000)
    y = X[:, 0] + 1.5 * noise(1_000, 1)[:, 0] > 2.8
    facts = facts_of(ulmus.ELMClassifier(nodes="linear", n_nodes=5), X, y)
    assert facts["verdict"] == "do not use"
    assert "probabilities do rank" in facts["advice"]


@pytest.mark.parametrize("name", ["ELMClassifier", "SemiSupervisedELMClassifier"])
def test_a_column_that_gives_the_answer_away_is_named(name):
    X = pd.DataFrame(noise(120)).add_prefix("x")
    y = noise(120, 1)[:, 0] > 0
    facts = facts_of(getattr(ulmus, name)(**QUICK), X.assign(refund=np.where(y, "paid", "no")), y)
    assert facts["leaks"] == ["refund"]


@pytest.mark.parametrize("task", ["Regressor", "Classifier"])
def test_blank_rows_beyond_the_labeled_ones_are_named_and_random_ones_are_not(task):
    X = pd.DataFrame({"day": pd.date_range("2024", periods=150), "noise": noise(150)[:, 0]})
    y = np.sin(np.arange(150) / 20)
    y = y if task == "Regressor" else np.sign(y) + 1
    model = getattr(ulmus, f"SemiSupervisedELM{task}")(**QUICK)
    facts = facts_of(model, X, np.where(np.arange(150) < 100, y, np.nan))
    assert facts["verdict"] == "label more"
    assert '100% of the blank rows lie beyond the labeled ones: their "day"' in model.summary()
    facts_of(model, X, np.where(noise(150, 2)[:, 0] > 1, y, np.nan))
    assert "beyond" not in model.summary()


def test_the_interval_of_r2_holds_about_nine_times_in_ten():
    signal, error = np.random.default_rng(0).normal(size=(2, 400, 200))
    ranges = [_score_range(LeftOut(s + e, s), True) for s, e in zip(signal, error, strict=True)]
    assert 0.86 < np.mean([low < 0.5 < high for low, high in ranges]) < 0.94


@pytest.mark.statistical
@pytest.mark.parametrize("is_streamed", [False, True])
def test_copies_outside_the_sample_are_left_out_with_their_row(monkeypatch, is_streamed):
    monkeypatch.setattr("ulmus._data.sources.sampling.SAMPLE_ROWS", 400)
    X, y = np.tile(noise(200), (10, 1)), np.tile(noise(200, 1)[:, 0] > 0, 10)
    if is_streamed:
        X = pytest.importorskip("dask.array").from_array(X, chunks=(150, 5))
    facts = facts_of(ulmus.ELMClassifier(nodes="laplace", n_nodes=200, alpha=1e-3), X, y)
    assert facts["n_rows"] == 2_000
    assert facts["left_out_score"] < 0.62
