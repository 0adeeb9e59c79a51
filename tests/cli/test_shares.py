"""``ulmus shares``"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def survey(ulmus):
    rng = np.random.default_rng(0)
    area = np.resize(["North", "north", "=South", "=South"], 300)
    is_happy = rng.random(300) < np.where(area == "=South", 0.85, 0.15)
    table = pd.DataFrame({"score": rng.normal(4 * is_happy).round(2), "area": area})
    table["weight"], table["mood"] = (
        rng.uniform(1, 2, 300).round(2),
        np.where(is_happy, "<glad>", "sad"),
    )
    return table


def test_a_table_is_written_in_the_files_own_style(ulmus, survey):
    survey.to_csv("t.csv", sep=";", decimal=",", index=False)
    ulmus("shares t.csv -t mood --by area --weight weight --drop area,weight -o s.csv")
    said = pd.read_csv("s.csv", sep=";", decimal=",").pivot(index="segment", columns="class")
    areas = survey["area"].str.lower()
    truth = pd.crosstab(areas, survey["mood"], survey["weight"], aggfunc="sum", normalize="index")
    assert said.index[0] == "'=South"
    np.testing.assert_allclose(said["share"], truth, atol=5e-5)
    assert "Name another" in ulmus("shares t.csv -t mood --by mood", status=2).err
    assert "also an input" in ulmus("shares t.csv -t mood -o t.csv", status=2).err


def test_two_peoples_sheets_come_to_shares_and_a_report(ulmus, survey):
    survey.drop(columns="mood").to_csv("t.csv", index=False)
    for name in ("ana", "ben"):
        ulmus(f"suggest t.csv -t mood --checks -n 60 --person {name} -o {name}.csv")
        sheet = pd.read_csv(f"{name}.csv", dtype=str)
        sheet["mood"] = survey["mood"].to_numpy()[sheet["row"].astype(int) - 2]
        sheet.loc[0, "mood"] = "sad" if name == "ana" else "<glad>"  # the first is common
        sheet.to_csv(f"{name}.csv", index=False)
    done = ulmus(
        "shares t.csv -t mood --answers ana.csv --answers ben.csv --by area --report r.html"
    )
    truth = pd.crosstab(survey["area"].str.lower(), survey["mood"], normalize="index")
    for row in done.rows:
        own = truth.loc[row["segment"].lstrip("'").lower(), row["class"]]
        assert float(row["share"]) == pytest.approx(own, abs=0.08)
    assert len(done.rows) == 4
    assert '"<glad>" is higher in "=South"' in done.err
    assert "run ulmus suggest with --checks -n" in done.err
    page = Path("r.html").read_text(encoding="utf-8")
    assert "<glad>" not in page
    assert page.count('class="span"') == 4
    assert re.search(r"alpha is 0\.\d\d", done.err)[0] in page
    assert f"<td>{sheet['row'][0]}</td><td><bdi>ana</bdi> said <bdi>sad</bdi>." in page
