"""A store and a sheet that release 0.3 wrote. They must never be written again."""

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
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "release_0_3", tmp_path / "copy"))


@pytest.mark.filterwarnings("ignore:left out")
def test_the_store_keeps_its_people_their_conflict_and_their_checks():
    """In it "okay" was renamed "oak", and an answer "yew" on the second row was undone."""
    labeler = ulmus.Labeler(pd.read_csv("trees.csv")[::-1], store="trees.answers")
    (conflict,) = labeler.agreement().conflicts
    assert (conflict.row, conflict.answers) == (297, {"ana": "oak", "ben": "ash"})
    assert labeler.finish(0.1).tolist()[::-1] == [*KINDS[:2], None, *KINDS[3:]]
    assert (labeler.status().n_answers, labeler.status().n_checks) == (81, 64)


def test_the_sheet_gives_its_answers():
    assert main(["label", "trees.csv", "-t", "kind", "--answers", "sheet.csv", "-o", "o.csv"]) == 0
    answered, sheet = (
        pd.read_csv("o.csv").query("kind_source == 'answered'"),
        pd.read_csv("sheet.csv"),
    )
    assert dict(answered[["code", "kind"]].values) == dict(sheet[["code", "kind"]].values)
