"""Several people's sheets and stores."""

from pathlib import Path

import pytest

from tests.cli.test_sheets import bare, fill, read, sheet  # noqa: F401
from ulmus import Labeler, read_table
from ulmus._apps.jobs.table_and_answers import open_labeling
from ulmus._apps.options import Columns, Reading
from ulmus._labeling.evidence.checks import Checks

pytestmark = pytest.mark.usefixtures("bare")
LABEL = "label bare.csv -t species"


def opened(*files, **options):
    answers = list(map(Path, files))
    return open_labeling("bare.csv", "species", Reading(), Columns(), answers=answers, **options)


@pytest.mark.usefixtures("sheet")
def test_two_unnamed_sheets_that_differ_are_settled_on_a_third(ulmus):
    copy = read("one.csv")
    rows = (copy["row"][:2].astype(int) - 2).tolist()
    copy.loc[:1, "species"] = "tulip"
    copy.to_csv("two.csv", index=False)
    files = "--answers one.csv --answers two.csv"
    result = ulmus(f"{LABEL} {files}")
    assert "they agree in 87%" in result.err
    assert 'two.csv: "tulip"' in result.err
    assert [list(result.rows[row].values())[-3:] for row in rows] == [["", "conflict", ""]] * 2

    ulmus(f"suggest bare.csv -t species {files} --conflicts -o final.csv")
    final = read("final.csv")
    assert all("tulip" in said for said in final["answers"])
    final.assign(species=["aster", ""]).to_csv("final.csv", index=False)
    result = ulmus(f"{LABEL} --answers final.csv {files}")
    assert [result.column("species")[row] for row in sorted(rows)] == ["aster", ""]
    assert "they agree in 87%" in result.err

    copy.assign(species="daisy").to_csv("late.csv", index=False)
    with opened("one.csv", "two.csv", "late.csv", "final.csv") as labeling:
        assert min(rows) in labeling.sitting.evidence.disputes


def test_named_sheets_and_a_store_that_were_begun_apart_make_one_sample(ulmus, flowers):
    sheets = []
    for name in ("ana", "ben"):
        ulmus(f"suggest bare.csv -t species --person {name} --checks -n 10 -o {name}.csv")
        sheets.append(set(fill(f"{name}.csv", flowers.species)["row"].astype(int) - 2))
    assert 2 <= len(sheets[0] & sheets[1]) <= 4
    options = {"person": "cy", "random_state": 5, "columns": {"id": "drop"}}
    cy = Labeler(read_table("bare.csv"), store="cy", **options)
    cy.tell(rows := cy.ask(10, checks=True), [flowers.species[row] for row in rows])
    sizes = []
    for _ in range(2):  # into the page's store, which takes nothing twice
        with opened("ana.csv", "cy", "ben.csv", keep=True) as labeling:
            sitting = labeling.sitting
            checks = Checks.of(sitting.journal.sample, sitting.evidence)
            assert (set(checks.rows), checks.n_unknown) == ({*rows}.union(*sheets), 0)
            assert {"ana", "ben"} <= set(sitting.agreement().people)
            sizes.append(len(sitting.journal.log.entries))
    assert sizes[0] == sizes[1]


def test_a_copy_of_a_named_sheet_is_not_taken_for_that_persons_second_thoughts(ulmus, flowers):
    ulmus("suggest bare.csv -t species --person ana -o ana.csv")
    fill("ana.csv", flowers.species).assign(species="tulip").to_csv("copy.csv", index=False)
    with opened("ana.csv", "copy.csv") as labeling:
        assert labeling.sitting.agreement().people == ("ana", "copy.csv")
        assert len(labeling.sitting.evidence.disputes) == 10


def test_with_the_others_sheet_at_hand_only_the_checks_are_common(ulmus):
    ulmus("suggest bare.csv -t species --person ana -n 5 -o ana.csv")
    ulmus("suggest bare.csv -t species --person ben -n 5 --answers ana.csv -o ben.csv")
    assert read("ana.csv").merge(read("ben.csv"), on="row")["check_x"].tolist() == ["check"]
