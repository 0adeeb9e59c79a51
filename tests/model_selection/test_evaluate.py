import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import ulmus
from ulmus.model_selection._scores import class_scores
from ulmus.model_selection._splits import make_folds

QUICK = {"nodes": "laplace", "n_nodes": 60}


def scores(result, measure):
    return {row["model"]: row[measure] for row in result.to_dict()["models"]}


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.booleans())
def test_folds_never_leak(seed, by_group, by_time, has_copies):
    rng = np.random.default_rng(seed)
    y = np.where(rng.random(60) < 0.5, np.nan, rng.integers(100, size=60))
    groups, times = rng.integers(12, size=(2, 60))
    copies = rng.integers(40, size=60) if has_copies else np.arange(60)
    folds = make_folds(y, copies, groups if by_group else None, times if by_time else None, 4, seed)
    tested = np.concatenate([test for _, test in folds])
    assert len(set(copies[tested])) == len(tested) > 0
    assert not np.isnan(y[tested]).any()
    assert by_time or set(copies[tested]) == set(copies[np.isfinite(y)])
    for train, test in folds:
        assert not set(copies[train]) & set(copies[test])
        assert not (by_group and set(groups[train]) & set(groups[test]))
        assert not by_time or (times[train] < times[test].min()).all()


@pytest.mark.parametrize("shares", [[0.2, 0.8], [0.2, 0.3, 0.5]])
def test_the_measures_are_scikit_learns(shares):
    rng, names = np.random.default_rng(0), list("abc")[: len(shares)]
    truth = rng.choice(len(shares), 300, p=shares)
    P = np.array([rng.dirichlet(1 + np.eye(len(shares))[k]) for k in truth])
    ours, indicators = class_scores(truth, P, names), np.eye(len(shares))[truth]
    ranked = slice(1) if len(shares) == 2 else slice(None)  # of two classes, the rare one
    assert ours["auc"] == pytest.approx(metrics.roc_auc_score(indicators, P))
    assert ours["average_precision"] == pytest.approx(
        metrics.average_precision_score(indicators[:, ranked], P[:, ranked])
    )
    assert ours["log_loss"] == pytest.approx(metrics.log_loss(truth, P))
    for measure in ("precision", "recall"):
        expected = getattr(metrics, f"{measure}_score")(truth, P.argmax(axis=1), average=None)
        assert [own[measure] for own in ours["classes"]] == pytest.approx(expected)


def test_coin_flips_with_each_row_twice_score_about_half():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(150, 5)), (2, 1)), np.tile(rng.choice(["a", "b"], 150), 2)
    models = {"memory": ulmus.ELMClassifier(nodes="laplace", n_nodes=300, alpha=1e-6)}
    with pytest.warns(UserWarning, match="150 labeled rows are repeated"):
        result = ulmus.evaluate(X, y, models=models)
    assert result.to_dict()["n_tested"] == 150
    assert max(scores(result, "accuracy").values()) < 0.62


def test_defaults_follow_the_target_and_its_blanks():
    X = np.random.default_rng(0).normal(size=(60, 2))
    codes = np.where(np.arange(60) < 40, X.sum(axis=1) > 0, -1)
    result = ulmus.evaluate(X, pd.Series(codes, name="kind"), folds=2, unlabeled=-1)
    assert result.startswith('"kind": 40 rows tested in 2 folds')
    assert "By class, for ulmus label" in result
    assert scores(result, "auc")["ulmus fit"] > 0.9
    prices = ulmus.evaluate(X, (100 * X.sum(axis=1)).astype(int), folds=2)
    assert list(scores(prices, "r2")) == ["ulmus fit", "linear model", "nearest neighbors", "mean"]
    assert scores(prices, "r2")["linear model"] > 0.99


def test_groups_and_times_come_as_text_or_dates():
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(30), 5)
    X = rng.normal(size=(30, 4))[patient] + rng.normal(0, 0.01, (150, 4))
    y, days = rng.normal(size=30)[patient], pd.Timestamp("2024") + pd.to_timedelta(patient, "D")

    def r2(**split):
        result = ulmus.evaluate(X, y, models={"elm": ulmus.ELMRegressor(**QUICK)}, **split)
        return scores(result, "r2")["elm"]

    assert r2() > 0.7
    assert r2(groups=[f"p{p}" for p in patient]) < 0.3
    assert r2(times=days) == r2(times=days.strftime("%d %b %Y").tolist()) < 0.3


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"groups": [1, 2]}, ValueError, "20 rows in X and 2"),
        ({"times": ["soon"] * 20}, ValueError, "a date or a number for every row"),
        ({"models": {"other": LogisticRegression()}}, TypeError, "Ulmus's own"),
        ({"models": {"a": ulmus.ELMClassifier(), "b": ulmus.ELMRegressor()}}, ValueError, "all cl"),
        ({"tested": ["yes", "no"] * 10}, ValueError, "True or False for every row"),
        ({"tested": [1, np.nan] * 10}, ValueError, "True or False for every row"),
        ({"tested": [False] * 20}, ValueError, "none of the tested rows"),
        ({"folds": 1}, ValueError, "folds must be"),
    ],
)
def test_mistakes_are_named(options, error, message):
    with pytest.raises(error, match=message):
        ulmus.evaluate(np.random.default_rng(0).normal(size=(20, 2)), [0, 1] * 10, **options)


def test_a_dropped_column_is_hidden_from_given_models_too():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["leak", "noise"])
    models = {"own": ulmus.ELMRegressor(nodes="linear", n_nodes=2)}
    result = ulmus.evaluate(X, X["leak"], models=models, columns={"leak": "drop"}, folds=2)
    assert scores(result, "r2")["own"] < 0.2
    assert models["own"].columns is None


def test_groups_may_be_lazy_or_take_two_columns():
    dd = pytest.importorskip("dask.dataframe")
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "y"])
    keys = pd.DataFrame({"site": np.arange(60) % 2, "bed": np.arange(60) % 3})
    joined = 3 * keys["site"] + keys["bed"]

    def r2(groups):
        models = {"own": ulmus.ELMRegressor(nodes="linear", n_nodes=2, random_state=0)}
        return scores(ulmus.evaluate(X[["a"]], X["y"], groups=groups, models=models, folds=2), "r2")

    assert r2(keys) == r2(joined) == r2(dd.from_pandas(joined, npartitions=2))
    with pytest.raises(ValueError, match='groups is the text "site"'):
        r2("site")


def test_tags_are_refused_unless_their_cells_are_to_be_classes():
    X, lists = np.random.default_rng(0).normal(size=(24, 2)), [["a"], ["a", "b"], ["b"]] * 8
    cells = ["; ".join(own) for own in lists]
    for y in lists, [[], None, *lists[2:]], [["a", "b"], ["b", "c"]] * 12, pd.Series(lists), cells:
        with pytest.raises(ValueError, match="y holds tags"):
            ulmus.evaluate(X, y)
    models = {"own": ulmus.ELMClassifier(nodes="linear", n_nodes=2)}
    whole = ulmus.evaluate(X, cells, task="classification", models=models, folds=2).to_dict()
    assert [own["class"] for own in whole["models"][0]["classes"]] == ["a", "a; b", "b"]
