from pathlib import Path

import numpy as np
import openpyxl
import pytest


def test_without_labels_it_writes_a_row_of_each_species_as_it_was(ulmus, flowers):
    result = ulmus("suggest full.csv --drop species,soil -n 3")
    assert sorted(result.column("species")) == ["None", "lily", "rose"]
    for row in result.rows:
        number = int(row.pop("row"))
        assert row.pop("key")
        assert row == flowers.rows[number - 2] | {"label": "", "check": ""}
    assert 'a new column "label"' in result.err


def test_a_table_that_is_too_large_for_keys_gets_its_rows_listed(ulmus, flowers, monkeypatch):
    monkeypatch.setattr("ulmus._apps.jobs.suggesting._MOST_SHEET_CELLS", 100)
    result = ulmus("suggest few.csv -t species -n 3")
    assert (len(result.rows), list(result.rows[0])[-2:]) == (3, ["weight", "row"])


@pytest.mark.parametrize("target", ["species", "weight"])
def test_it_picks_blank_rows_only(ulmus, flowers, target):
    flowers.write("some.csv", every=2, hidden=target)
    result = ulmus(f"suggest some.csv --target {target}")
    assert result.column(target) == [""] * 10
    assert len(set(result.column("row"))) == 10


@pytest.mark.parametrize("n_labeled", [0, 30, 60])
def test_a_species_with_no_label_comes_first(ulmus, flowers, n_labeled):
    for row in flowers.rows[n_labeled:]:
        row["species"] = ""
    flowers.write("some.csv")
    result = ulmus(f"suggest some.csv -t species --drop soil -n {3 - n_labeled // 30}")
    picked = {flowers.species[int(number) - 2] for number in result.column("row")}
    assert picked == set(flowers.species[n_labeled:])


def test_row_numbers_count_titles_and_blank_lines(ulmus):
    Path("t.csv").write_text("Survey\n\nsize;kind\n1,5;a\n2,5;?\n\n9,5;b\n8,5;?\n2,5;?\n")
    result = ulmus("suggest t.csv -t kind --unlabeled ?")
    assert sorted((row["row"], row["size"]) for row in result.rows) == [("5", "2,5"), ("8", "8,5")]
    assert "only 2 rows left" in result.err


def test_it_writes_a_workbook(ulmus, flowers):
    numbers = ulmus("suggest few.csv -t species -n 4").column("row")
    ulmus("suggest few.csv -t species -n 4 -o next.xlsx")
    header, *rows = openpyxl.load_workbook("next.xlsx").active.values
    assert (header[-1], [row[-1] for row in rows]) == ("row", list(map(int, numbers)))


def test_embeddings_are_numbered_from_one(ulmus):
    np.save("vectors.npy", np.array([[0.0, 1], [1, 0], [5, 5], [7, 1]]))
    Path("labels.txt").write_text("a\n\nb\na\n")
    assert ulmus("suggest vectors.npy --labels labels.txt").column("row") == ["2"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("full.csv -t species", "every row has a label"),
        ("few.csv -t specis", 'Did you mean "species"'),
        ("few.csv -n 0", "-n must be from 1 to 1,000"),
        ("few.csv --seed=-1", "--seed"),
        ("few.csv -o few.csv", "also an input"),
    ],
)
def test_mistakes(ulmus, flowers, line, message):
    assert message in ulmus(f"suggest {line}", status=2).err
