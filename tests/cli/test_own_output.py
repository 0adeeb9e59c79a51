"""A table that Ulmus wrote gives the results of the table that it was made from."""

import csv
import json
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from ulmus import load


def rows_of(name):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


def save(name, rows):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize(
    ("target", "suffix"),
    [("species", "csv"), ("weight", "xlsx"), ("species", "parquet"), ("weight", "jsonl")],
)
def test_a_second_run_repeats_the_first(ulmus, flowers, target, suffix):
    flowers.write("0.csv", every=6, hidden=target)
    ulmus(f"label 0.csv -t {target} -o 1.{suffix}")
    again = ulmus(f"label 1.{suffix} -t {target} -o 2.{suffix}")
    assert "labeling 75 rows from 15 labels" in again.err
    assert "has changed" not in again.err
    read = {
        "csv": pd.read_csv,
        "xlsx": partial(pd.read_excel, engine="openpyxl"),
        "parquet": pd.read_parquet,
    }.get(suffix, lambda name: pd.read_json(name, lines=True))
    pd.testing.assert_frame_equal(read(f"2.{suffix}"), read(f"1.{suffix}"))


def test_without_a_header_and_as_arff(ulmus, flowers):
    flowers.write("0.txt", every=6, header=False, delimiter="\t")
    lines = [
        f"{row['length']},{row['width']},{row['species'] or '?'}" for row in rows_of("few.csv")
    ]
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {rose,None,lily}\n@data"
    Path("0.arff").write_text("\n".join([head, *lines]))
    for suffix, target in (("txt", 5), ("arff", "last")):
        ulmus(f"label 0.{suffix} -t {target} -o 1.{suffix}")
        ulmus(f"label 0.{suffix} -t {target} --probabilities -o wide.{suffix}")
        assert "from 15 labels" in ulmus(f"label wide.{suffix} -t {target} -o 2.{suffix}").err
        assert Path(f"2.{suffix}").read_text() == Path(f"1.{suffix}").read_text()


def test_fit_and_suggest_see_the_given_labels_alone(ulmus, flowers):
    ulmus("label few.csv -t species -o 1.csv")
    assert "fitted to 15 rows" in ulmus("fit 1.csv -t species -o m.ulmus").err
    assert not any(name.startswith("species") for name in load("m.ulmus").feature_names_in_)
    assert ulmus("suggest 1.csv -t species").out == ulmus("suggest few.csv -t species").out


def test_answered_rows_stay_answered_and_the_sheet_fits_the_output(ulmus, flowers):
    ulmus("suggest few.csv -t species -n 5 -o sheet.csv")
    save(
        "sheet.csv",
        [r | {"species": flowers.species[int(r["row"]) - 2]} for r in rows_of("sheet.csv")],
    )
    ulmus("label few.csv -t species --answers sheet.csv -o 1.csv")
    sources = [row["species_source"] for row in rows_of("1.csv")]
    assert sources.count("answered") == 5
    assert ulmus("label 1.csv -t species").column("species_source") == sources
    again = ulmus("label 1.csv -t species --answers sheet.csv")
    assert again.column("species_source") == sources
    assert "left out 5" not in again.err


def test_a_prediction_that_is_not_made_again_becomes_blank(ulmus, flowers):
    flowers.write("na.csv", every=6, blank="NA")
    ulmus("label na.csv -t species -o 1.csv")
    least = sorted({float(row["species_confidence"]) for row in rows_of("1.csv")})[1]
    ulmus(f"label na.csv -t species --min-confidence {least} -o some.csv")
    left = [row["species"] == "NA" for row in rows_of("some.csv")]
    again = ulmus(f"label 1.csv -t species --min-confidence {least}")
    assert [not row["species"] and not row["species_source"] for row in again.rows] == left
    assert any(left)
    assert ulmus("label some.csv -t species").column("species") == flowers.species


def test_columns_keep_their_places_and_namesakes_are_the_users(ulmus, flowers):
    save(
        "0.csv",
        [{"species_source": "web", "species_confidence": "hi"} | r for r in rows_of("few.csv")],
    )
    ulmus("label 0.csv -t species -o 1.csv")
    save("1.csv", before := [row | {"remark": "x"} for row in rows_of("1.csv")])
    assert list(before[0])[-3:] == ["species_source_2", "species_confidence_2", "remark"]
    again = ulmus("label 1.csv -t species")
    assert "from 15 labels" in again.err
    assert [list(row.items()) for row in again.rows] == [list(row.items()) for row in before]


def test_two_runs_of_release_0_2_become_one(ulmus, flowers):
    once = ulmus("label few.csv -t species")
    save(
        "2.csv", [r | {"species_source_2": "given", "species_confidence_2": "1"} for r in once.rows]
    )
    assert ulmus("label 2.csv -t species").out == once.out


@pytest.mark.parametrize(
    ("target", "flag", "wrong", "is_told"),
    [
        ("weight", "", "500", True),
        ("species", "--probabilities", "lily", True),
        ("species", "", "lily", False),
    ],
)
def test_a_correction_is_kept_or_named(ulmus, flowers, target, flag, wrong, is_told):
    flowers.write("0.csv", every=6, hidden=target)
    rows = ulmus(f"label 0.csv -t {target} {flag}").rows
    rows[1][target] = wrong
    rows[2][f"{target}_source"], rows[3][f"{target}_source"] = "", "checked"
    save("1.csv", rows)
    again = ulmus(f"label 1.csv -t {target} {flag}")
    first = "given" if is_told else "predicted"
    assert again.column(f"{target}_source")[1:5] == [first, "given", "checked", "predicted"]
    assert again.rows[1][target] == wrong if is_told else 'row 3 ("lily")' in again.err


def test_amounts_that_were_all_rounded_are_no_corrections(ulmus, flowers):
    flowers.write("0.csv", every=6, hidden="weight")
    rows = ulmus("label 0.csv -t weight").rows
    save("1.csv", [row | {"weight": f"{float(row['weight']):.0f}"} for row in rows])
    assert "from 15 labels" in ulmus("label 1.csv -t weight --task regression").err


def test_predict_updates_its_columns_and_leaves_the_source(ulmus, flowers):
    ulmus("label few.csv -t species --model m.ulmus -o labeled.csv")
    ulmus("predict m.ulmus full.csv --probabilities -o 1.jsonl")
    ulmus("predict m.ulmus 1.jsonl -o 2.jsonl")
    first = json.loads(Path("2.jsonl").read_text().splitlines()[0])
    assert list(first)[6:] == ["species_predicted", "species_confidence"]
    ulmus("predict m.ulmus few.csv -o predicted.csv")
    assert ulmus("label predicted.csv -t species").out == Path("labeled.csv").read_text()
    ulmus("predict m.ulmus labeled.csv -o both.csv")
    assert ulmus("label both.csv -t species").rows == rows_of("labeled.csv")
