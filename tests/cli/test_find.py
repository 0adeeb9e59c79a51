import csv
import re
from pathlib import Path

import pandas as pd
import pytest
import rispy

from tests.finding.records import references


@pytest.fixture
def truth(ulmus):
    """Write 120 references and 10 duplicates, and return each title's true answer."""
    X, truth = references(120, 20)
    records = [{"type_of_reference": "JOUR", **row} for row in X.to_dict("records")]
    Path("search.ris").write_text(rispy.dumps(records + records[:10]), encoding="utf-8")
    X.assign(decision=None).to_csv("search.csv", index=False)
    return dict(zip(X.title, truth, strict=True))


def answer(name, truth, spell=str):
    sheet = pd.read_csv(name)
    sheet.assign(decision=sheet.title.map(truth).map(spell)).to_csv(name, index=False)
    return sheet.title.tolist()


def test_from_references_through_sheets_to_the_found_ones(ulmus, truth):
    flags, titles = "search.ris -t decision --find include", []
    for k in range(9):
        if "you can finish" in ulmus(f"suggest {flags} -n 15 -o {k}.csv").err:
            break
        titles += answer(f"{k}.csv", truth, str.title)
        flags += f" --answers {k}.csv"
    assert len(set(titles)) == len(titles) < 120

    said = ulmus(f"label {flags} -o all.ris --report report.html").err
    assert f"read {len(titles)} of 120 records (and 10 duplicates), and found 20" in said
    assert "warning" not in said
    seen = set()
    for record in rispy.load(Path("all.ris"), encoding="utf-8"):
        title, notes = record["title"], [own.removeprefix("Ulmus: ") for own in record["notes"]]
        if title in titles:
            assert notes[0] == f"decision = {truth[title].title()}"
            seen.add((title, notes[1].removeprefix("decision_source = ")))
        else:
            assert notes == ["decision_source = unread"]
    assert {source for _, source in seen} == {"answered", "duplicate"}

    report = Path("report.html").read_text(encoding="utf-8")
    counts = dict(re.findall(r'<td>(.+?)</td><td class="number">(\d+)', report))
    assert (counts["Read"], counts["Found"]) == (str(len(titles)), "20")
    assert (counts["Duplicates removed"], counts["Never read"]) == ("10", str(120 - len(titles)))
    assert "confidence the recall is at least 95%" in " ".join(report.split())

    ulmus(f"label {flags} --found-only -o found.ris")
    found = [record["title"] for record in rispy.load(Path("found.ris"), encoding="utf-8")]
    assert sorted(found) == sorted(title for title in truth if truth[title] == "include")


def test_an_early_result_promises_nothing_and_can_be_read_on_from(ulmus, truth):
    flags = "-t decision --find include"
    ulmus(f"suggest search.csv {flags} -n 8 -o 1.csv")
    answer("1.csv", truth)
    said = ulmus(f"label search.csv {flags} --answers 1.csv -o out.csv --report r.html").err
    assert "warning: nothing is promised yet" in said
    assert "rule was not met" in Path("r.html").read_text(encoding="utf-8")
    out = pd.read_csv("out.csv")
    assert (out.decision.isna() == (out.decision_source == "unread")).all()
    out.loc[row := out.decision.isna().idxmax(), "decision"] = "maybe"
    out.to_csv("out.csv", index=False, quoting=csv.QUOTE_ALL)
    again = ulmus(f"label out.csv {flags}")
    assert list(again.rows[0]) == list(out)
    assert again.column("decision_source")[row] == "given"
    assert again.column("decision_source").count("answered") == 8
    assert 'all count as not "include"' in again.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--found-only", "Name it with --find"),
        ("--min-recall 0.9", "name the class"),
        ("--find include --min-recall 95", "such as 0.95"),
        ("--find include --probabilities", "predicts no row"),
    ],
)
def test_mistakes(ulmus, truth, flags, message):
    assert message in ulmus(f"label search.csv -t decision {flags}", status=2).err
