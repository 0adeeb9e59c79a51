"""Models that the first release wrote, with its answers. Never write these files again."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ulmus
from ulmus._apps.cli import main

FOLDER = Path(__file__).parent / "format_1"
# ulmus fit parcels.csv -t late --missing -999 --nodes linear. Its zip codes were numbers, its
# times plain seconds, and $312K was 312.
CONFIDENCE = [0.9802, 0.9633, 0.9791, 0.9891, 0.9955, 0.9913, 0.951, 0.9735]
# Fitted in Python, where Large and large were two levels, and NA a third.
NEW = pd.DataFrame({"size": ["LARGE", "large", "NA", "null", None, "Small"], "count": [*"123456"]})


@pytest.fixture(params=["as released", "saved again"])
def model_file(request, tmp_path):
    def model_file(name):
        if request.param == "as released":
            return FOLDER / name
        ulmus.load(FOLDER / name).save(tmp_path / name)
        return tmp_path / name

    return model_file


def predicted(model, table, folder):
    assert main(["predict", str(model), str(table), "-o", str(folder / "out.jsonl")]) == 0
    return pd.read_json(folder / "out.jsonl", lines=True)


def test_a_model_of_the_command_line_keeps_its_types_everywhere(model_file, tmp_path):
    model, table = model_file("command_line.ulmus"), FOLDER / "parcels.csv"
    assert_allclose(predicted(model, table, tmp_path)["late_confidence"], CONFIDENCE, atol=1e-4)
    for X in (pd.read_csv(table, sep=";"), pd.read_csv(table, sep=";", dtype=str)):
        assert_allclose(ulmus.load(model).predict_proba(X).max(axis=1), CONFIDENCE, atol=1e-4)


def test_a_model_of_the_library_keeps_both_of_its_readings(model_file, tmp_path):
    model = model_file("python.ulmus")
    assert_allclose(ulmus.load(model).predict(NEW), [2.696, 7, 2, 3.1059, 1, 3.3791], atol=1e-4)
    NEW.to_csv(tmp_path / "new.csv", index=False)
    found = predicted(model, tmp_path / "new.csv", tmp_path)["target_predicted"]
    assert_allclose(found, [0, 7, 2, 0.8634, 1, 3.2733], atol=1e-4)
