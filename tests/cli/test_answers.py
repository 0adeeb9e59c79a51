"""How answers are written, and what happens when they are read again."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ulmus import load
from ulmus._data.columns.written_numbers import NumberStyle


@pytest.mark.parametrize("classes", [(1, 2), (False, True), ("1", "2"), ("01", "02")])
def test_predicted_classes_have_the_type_of_the_given_ones(ulmus, classes):
    kinds = [classes[i // 15] for i in range(30)]
    table = pa.table({"x": [i / 7 + 9 * (i // 15) for i in range(30)], "kind": kinds})
    pq.write_table(table, "t.parquet")
    Path("t.json").write_text(json.dumps(table.to_pylist()))
    ulmus("fit t.parquet -t kind -o m.ulmus")
    ulmus("predict m.ulmus t.parquet -o out.parquet")
    assert pq.read_table("out.parquet")["kind_predicted"].equals(table["kind"])
    ulmus("predict m.ulmus t.json -o out.json")
    predicted = [row["kind_predicted"] for row in json.loads(Path("out.json").read_text())]
    assert repr(predicted) == repr(kinds)


def test_money_is_written_as_money():
    dollars, amounts = NumberStyle(".", "$", unit_first=True), np.array([-5.3, 7, 0.125])
    assert dollars.write(amounts).to_pylist() == ["-$5.30", "$7", "$0.125"]
    assert dollars.read(dollars.write(amounts)).tolist() == amounts.tolist()


def test_a_model_that_only_guesses_gets_a_warning(ulmus, flowers):
    Path("t.csv").write_text("x,kind\n" + "".join(f"{i % 2},{'aaaab'[i % 5]}\n" for i in range(60)))
    assert "no better than" in ulmus("fit t.csv -t kind -o m.ulmus").err
    assert "no better than" not in ulmus("label few.csv -t species").err


def test_mixed_currencies_are_named(ulmus, flowers):
    for i, row in enumerate(flowers.rows):
        row["width"] = "$€$"[i % 3] + row["width"]
    flowers.write("t.csv")
    assert "convert all to $" in ulmus("fit t.csv -t species -o m.ulmus").err


def test_probabilities_are_the_models_and_are_never_learned_from(ulmus, flowers):
    ulmus("label few.csv -t species --probabilities -o out.csv --model m.ulmus")
    out, model = pd.read_csv("out.csv", keep_default_na=False), load("m.ulmus")
    P = out[[f"species_probability_{name}" for name in model.classes_]].to_numpy()
    is_given = (out["species_source"] == "given").to_numpy()
    assert P[~is_given] == pytest.approx(model.predict_proba(out)[~is_given], abs=1e-5)
    assert (P[is_given] == (out["species"].to_numpy()[is_given, None] == model.classes_)).all()
    ulmus("fit out.csv -t species -o again.ulmus --nodes tanh")
    assert list(load("again.ulmus").feature_names_in_) == list(model.feature_names_in_)
    assert "species_probability_" in ulmus("predict m.ulmus full.csv --probabilities").out
    assert "is for classes" in ulmus("label full.csv -t weight --probabilities", status=2).err
