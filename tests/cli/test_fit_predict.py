import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ulmus import ELMClassifier, ELMFeatures, ELMRegressor, SparseELMRegressor, load

QUICK = "--nodes tanh --n-nodes 40"


@pytest.fixture
def frame(flowers):
    return pd.read_csv("full.csv", keep_default_na=False)


def test_classes_match_the_library(ulmus, frame):
    ulmus("fit full.csv --target species -o m.ulmus")
    result, X = ulmus("predict m.ulmus full.csv"), frame.drop(columns="species")
    model = ELMClassifier(columns={"id": "drop"}).fit(X, frame["species"])
    assert result.column("species_predicted") == model.predict(X).tolist()
    confidence = np.array(result.column("species_confidence"), float)
    np.testing.assert_allclose(confidence, model.predict_proba(X).max(axis=1), atol=1e-4)
    assert load("m.ulmus").predict(X).tolist() == model.predict(X).tolist()


def test_numbers_match_the_library(ulmus, frame):
    ulmus(f"fit full.csv -t last -o m.ulmus --sparse --seed 3 {QUICK}")
    result, X = ulmus("predict m.ulmus full.csv"), frame.drop(columns="weight")
    model = SparseELMRegressor(nodes="tanh", n_nodes=40, random_state=3, columns={"id": "drop"})
    model.fit(X, frame["weight"])
    expected = (model.predict(X), *model.predict_interval(X))
    for end, values in zip(("predicted", "low", "high"), expected, strict=True):
        np.testing.assert_allclose(
            np.array(result.column(f"weight_{end}"), float), values, atol=1e-3
        )


def test_fit_leaves_out_unlabeled_rows(ulmus, flowers):
    assert "left out 75 rows" in ulmus(f"fit few.csv -t species -o m.ulmus {QUICK}").err
    facts = json.loads(ulmus("inspect m.ulmus --json").out)
    assert (facts["n_rows"], facts["target"]) == (15, "species")
    assert facts["classes"] == ["None", "lily", "rose"]
    assert 'Target: "species"' in ulmus("inspect m.ulmus").out


def test_another_file_may_be_written_another_way(ulmus, frame):
    ulmus(f"fit full.csv -t weight -o m.ulmus {QUICK}")
    expected = ulmus("predict m.ulmus full.csv").column("weight_predicted")
    other = frame.drop(columns=["id", "weight"]).iloc[:, ::-1].assign(extra="x")
    other = other.assign(soil=other["soil"].str.upper()).rename(columns=str.title)
    other.to_csv("other.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    predicted = ulmus("predict m.ulmus other.csv").column("weight_predicted")
    assert predicted == [value.replace(".", ",") for value in expected]


def test_one_row_is_read_with_the_learned_types(ulmus):
    lines = [
        f"{['07', 'A1', 'B2'][i % 3]};{i + 1}.{i:03},5;{i % 28 + 1}/02/2024;{i + 9 * (i % 3)}"
        for i in range(60)
    ]
    Path("a.csv").write_text("\n".join(["code;size;day;y", *lines]))
    ulmus(f"fit a.csv -t y -o m.ulmus {QUICK}")
    Path("clear.csv").write_text("code,size,day\n07,4003.0,2024-02-04\n")
    Path("open.csv").write_text("code,size,day\n07,4.003,4/02/2024\n")
    clear, doubtful = (ulmus(f"predict m.ulmus {name}.csv") for name in ("clear", "open"))
    assert doubtful.column("y_predicted") == clear.column("y_predicted")
    assert "--decimal point" in doubtful.err
    Path("bad.csv").write_text("code,size,day\n07,big,2024-02-04\n")
    assert '"big" in "size" (row 2)' in ulmus("predict m.ulmus bad.csv").err


def test_columns_go_by_position_without_a_header(ulmus, flowers, frame):
    flowers.write("bare.csv", header=False)
    ulmus(f"fit bare.csv -t 5 -o m.ulmus {QUICK}")
    frame.drop(columns="species").to_csv("new.csv", header=False, index=False)
    for name in ("bare.csv", "new.csv"):
        lines = ulmus(f"predict m.ulmus {name}").out.splitlines()
        assert [line.split(",")[-2] for line in lines] == flowers.species
    assert (
        "4 columns, and the model needs 6"
        in ulmus("predict m.ulmus new.csv --drop 1", status=2).err
    )


def test_drop_is_checked_where_columns_go_by_name(ulmus, frame):
    ulmus(f"fit full.csv -t species -o m.ulmus --drop weight {QUICK}")
    frame.rename(columns=str.title).to_csv("a.csv", index=False)
    assert 'needs "soil"' in ulmus("predict m.ulmus a.csv --drop id,Soil", status=2).err
    assert 'no column "wieght"' in ulmus("predict m.ulmus a.csv --drop wieght", status=2).err
    result = ulmus("predict m.ulmus a.csv --drop weight")
    assert 'does not use "Weight"' in result.err
    assert result.out == ulmus("predict m.ulmus a.csv").out


def test_models_from_python(ulmus, frame):
    X = frame[["soil", "species", "length"]]
    model = ELMRegressor(nodes="tanh", n_nodes=20).fit(X, frame[["width", "weight"]])
    model.save("m.ulmus")
    predicted = np.array(ulmus("predict m.ulmus full.csv").column("target_2_predicted"), float)
    np.testing.assert_allclose(predicted, model.predict(X)[:, 1], atol=1e-2)

    X, Y = frame[["length", "width"]].to_numpy(), (frame[["length", "width"]] > 12).to_numpy(int)
    ELMClassifier(nodes="tanh", n_nodes=20).fit(X, Y).save("m.ulmus")
    result = ulmus("predict m.ulmus full.csv --drop id,soil --drop species,weight")
    assert result.column("target_1_predicted") == Y[:, 0].astype(str).tolist()

    ELMFeatures(n_nodes=7).fit(X).save("m.ulmus")
    assert "7 nodes on 2 columns" in ulmus("inspect m.ulmus").out
    assert "predicts nothing" in ulmus("predict m.ulmus full.csv", status=2).err


def test_choosing_columns(ulmus, flowers):
    ulmus(
        f"fit full.csv -t species -o m.ulmus --keep id --drop soil,3 --categorical weight {QUICK}"
    )
    columns = json.loads(ulmus("inspect m.ulmus --json").out)["columns"]
    assert {c["name"]: c["kind"] for c in columns} == {
        "id": "number",
        "length": "number",
        "weight": "category",
    }


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([0, 1] * 20, "classification"),
        ([3, 7, 9, "9.0"] * 10, "classification"),
        (list(range(20)) * 2, "classification"),
        ([f"0{n}" for n in range(110, 130)] * 2, "classification"),
        (list(range(100, 500, 10)), "regression"),
        ([0.5, 1.5, 2.25, 4] * 10, "regression"),
        ([0] * 28 + list(range(1, 13)), "regression"),
    ],
)
def test_the_task_is_guessed_and_can_be_set(ulmus, values, task):
    pd.DataFrame({"x": np.sin(range(40)), "y": values}).to_csv("a.csv", index=False)
    other = ({"classification", "regression"} - {task}).pop()
    assert f"--task {other}" in ulmus(f"fit a.csv -t y -o m.ulmus {QUICK}").err
    assert load("m.ulmus").summary().to_dict()["task"] == task
    ulmus(f"fit a.csv -t y -o m.ulmus --task {other} {QUICK}")
    assert load("m.ulmus").summary().to_dict()["task"] == other


@pytest.mark.parametrize("target", ["species", "weight"])
def test_a_column_that_gives_the_target_away(ulmus, frame, target):
    command = f"fit full.csv -t {target} -o m.ulmus {QUICK}"
    assert "warning" not in ulmus(command).err
    copy = frame["species"].str[0] if target == "species" else np.log(frame["weight"])
    frame.assign(copy=copy).to_csv("full.csv", index=False)
    assert '--drop "copy"' in ulmus(command).err


def test_max_nodes_prunes(ulmus, flowers):
    ulmus(f"fit full.csv -t weight -o m.ulmus --max-nodes 2 {QUICK}")
    assert 1 <= load("m.ulmus").support_.sum() <= 2


def test_categories_that_the_model_never_saw_get_a_warning(ulmus, frame):
    ulmus(f"fit full.csv -t species -o m.ulmus {QUICK}")
    frame.assign(soil=frame["soil"].str.upper()).to_csv("a.csv", index=False)
    assert ulmus("predict m.ulmus a.csv").err == ""
    frame.assign(soil="C").to_csv("a.csv", index=False)
    assert 'nothing of "C" in "soil"' in ulmus("predict m.ulmus a.csv").err
