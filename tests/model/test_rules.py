"""The printed rules are read back as Python, and must give the model's predictions."""

import re

import numpy as np
import pandas as pd
import pytest

from ulmus import SparseELMClassifier, SparseELMRegressor


def patients(n_rows=1_500, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(20, 90, n_rows).astype(float),
            "dose": np.where(rng.random(n_rows) < 0.1, np.nan, rng.uniform(100, 200, n_rows)),
            "income": rng.lognormal(8, 2, n_rows),
            "ward": rng.choice(["east", "west", "north"], n_rows),
            "came": pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(9, size=n_rows), "W"),
        }
    )
    y = 5 * ((X.age > 60) & (X.ward == "east")) + 0.1 * np.maximum(X.dose.fillna(0) - 150, 0)
    y += 3 * (X.income > 9_000) + 4 * (X.came > "2022-02-01") + 2 * X.dose.isna()
    return X, y.to_numpy() + 0.1 * rng.normal(size=n_rows)


def follow(lines, X):
    *lines, gaps = lines
    names = dict(X, missing=X.dose.isna(), max=np.maximum, asinh=np.arcsinh)
    names["dose"] = X.dose.fillna(float(re.fullmatch(r"A gap counts as: dose = (.*)\.", gaps)[1]))
    names["seconds"] = lambda dates: (dates - pd.Timestamp(0)).dt.total_seconds()
    total = float(lines[0].removeprefix("prediction = "))
    for line in lines[1:]:
        sign, weight, _, text = line.split(maxsplit=3)
        text = re.sub(r"\d{4}-\d\d-\d\d( [\d:]+)?", r"'\g<0>'", text).replace("≤", "<=")
        text = text.replace("dose is not missing", "~missing").replace("dose is missing", "missing")
        text = text.replace(" is not ", " != ").replace(" is ", " == ")
        factors = [eval(own, names) for own in text.split(" and ")]
        total += float(sign + weight) * np.prod(factors, axis=0)
    return total


@pytest.mark.statistical
def test_the_printed_rules_are_the_model_in_the_columns_own_units():
    model, (X, y) = SparseELMRegressor(nodes="rules").fit(*patients()), patients(500, seed=1)
    lines = model.summary().to_dict()["rules"]
    assert model.score(X, y) > 0.97
    assert any(re.search(r"age > 60\.\d+", line) and 'ward is "east"' in line for line in lines)
    assert "\n".join(f"    {line}" for line in lines) in model.summary()
    # A row may lie between a threshold and its four printed digits.
    assert np.count_nonzero(~np.isclose(follow(lines, X), model.predict(X), atol=0.05)) <= 3


def test_each_class_has_its_rules_and_other_nodes_print_none():
    X, y = patients(400)
    X, labels = X[["age", "ward"]], np.where((X.age > 60) & (X.ward == "east"), "stay", "go")
    model = SparseELMClassifier(nodes="rules", max_nodes=1).fit(X, labels)
    start, rule = model.summary().to_dict()["rules"]
    assert start.startswith('score of "stay" = -')
    assert "age > 60" in rule
    assert 'ward is "east"' in rule
    assert "rules" not in SparseELMRegressor(nodes="tanh", n_nodes=9).fit(X, y).summary().to_dict()


def test_the_default_takes_rules_where_there_are_some_and_not_from_noise():
    X, y = patients()
    assert SparseELMRegressor(n_nodes=100).fit(X, y).summary().to_dict()["nodes"]["box"] >= 2
    smooth = np.sin(X.age / 10) + np.random.default_rng(0).normal(size=len(X))
    assert "box" not in SparseELMRegressor(n_nodes=100).fit(X, smooth).summary().to_dict()["nodes"]
