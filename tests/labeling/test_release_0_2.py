"""A store, a sheet and a model that release 0.2 wrote. They must never be written again."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ulmus
from ulmus._apps.cli import main

KINDS = np.array(["ash", "elm", "oak"])[np.arange(300) * 7 % 3]


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "release_0_2", tmp_path / "copy"))


@pytest.mark.filterwarnings("ignore:left out")
def test_the_store_keeps_its_answers_its_checks_and_its_promise():
    for order in (slice(None), slice(None, None, -1)):  # the second time it has been migrated
        X = pd.read_csv("trees.csv")[order]
        labeler = ulmus.Labeler(X, store="trees.answers")
        assert labeler.finish(0.1).tolist() == KINDS[order].tolist()
        assert (labeler.status().n_answers, labeler.status().n_checks) == (90, 74)
    labeler = ulmus.Labeler(X, np.where(X.index < 200, KINDS[order], None), store="trees.answers")
    assert labeler.status().accuracy is None


@pytest.mark.parametrize("is_changed", [False, True])
def test_the_sheet_gives_its_answers_and_its_checks(is_changed, capsys):
    table, sheet = pd.read_csv("trees.csv"), pd.read_csv("sheet.csv")
    if is_changed:
        table.loc[table.code == sheet.code[0], "a"] += 0.001
        table = table.rename(columns={"b": "girth"})[::-1]
    table.to_csv("trees.csv", index=False)
    assert main(["label", "trees.csv", "-t", "kind", "--answers", "sheet.csv", "-o", "o.csv"]) == 0
    answered = pd.read_csv("o.csv").query("kind_source == 'answered'")
    assert dict(answered[["code", "kind"]].values) == dict(sheet[["code", "kind"]].values)
    assert "(90% interval 47% to 100%)" in capsys.readouterr().err


def test_the_model_keeps_what_its_checks_measured():
    facts = ulmus.load("trees.ulmus").summary().to_dict()
    assert facts["score"] == pytest.approx({"estimate": 1, "low": 0.05**0.25, "high": 1})
    assert "measured on random checks" in facts["quality"]
