"""Labeling without a browser: suggest's sheets, --answers and --max-error."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.labeling.tables import labels_of
from ulmus import Labeler, load, read_table
from ulmus._apps.jobs.table_and_answers import open_labeling
from ulmus._apps.options import Columns, Reading


def read(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def fill(name, truth, target="species"):
    """Answer a sheet, as a person would who also sorts it."""
    sheet = read(name)
    assert set(sheet[target]) == {""}
    sheet[target] = [truth[int(number) - 2] for number in sheet["row"]]
    sheet.sort_values("key").to_csv(name, index=False)
    return sheet


@pytest.fixture
def bare(flowers):
    """The flowers without their species."""
    read("full.csv").drop(columns=["species", "weight"]).to_csv("bare.csv", index=False)
    return flowers.species


@pytest.fixture
def sheet(ulmus, bare):
    ulmus("suggest bare.csv -t species -n 15 -o one.csv")
    return fill("one.csv", bare)


def test_from_no_column_to_a_labeled_table_that_was_sorted_meanwhile(ulmus, bare, sheet):
    assert list(sheet)[-4:] == ["species", "check", "key", "row"]
    assert sheet["check"].tolist() == ["", "", "", "", "check"] * 3
    ulmus("suggest bare.csv -t species --answers one.csv -o two.csv")
    answered = {*sheet["id"], *fill("two.csv", bare)["id"]}
    assert len(answered) == 25

    read("bare.csv")[::-1].assign(note="new").to_csv("bare.csv", index=False)
    result = ulmus("label bare.csv -t species --answers one.csv --answers two.csv --model m.ulmus")
    assert result.column("species") == bare[::-1]
    sources = ["answered" if own in answered else "predicted" for own in result.column("id")]
    assert result.column("species_source") == sources
    assert ulmus("predict m.ulmus bare.csv").column("species_predicted") == bare[::-1]
    assert load("m.ulmus").classes_.tolist() == ["None", "lily", "rose"]


def test_fit_and_evaluate_take_answers(ulmus, bare, sheet):
    said = ulmus("fit bare.csv -t species --answers one.csv -o m.ulmus").err
    assert "15 rows" in said
    assert "measured on random checks" in said
    predicted = ulmus("predict m.ulmus bare.csv").column("species_predicted")
    assert np.mean(predicted == np.array(bare)) > 0.8
    result = ulmus("evaluate bare.csv -t species --answers one.csv --folds 2 --json")
    assert json.loads(result.out)["n_tested"] == 3
    assert "scoring the 3 random checks" in result.err


def test_given_and_answered_labels_are_one_column(ulmus, flowers):
    flowers.write("few.csv", every=6, blank="?")
    ulmus("suggest few.csv -t species -o one.csv")
    fill("one.csv", [f" {name.upper()}" if name == "lily" else name for name in flowers.species])
    result = ulmus("label few.csv -t species --answers one.csv")
    assert [*map(str.lower, result.column("species"))] == [*map(str.lower, flowers.species)]
    assert len(set(result.column("species"))) == 3
    counts = pd.Series(result.column("species_source")).value_counts().to_dict()
    assert counts == {"given": 15, "answered": 10, "predicted": 65}


def test_amounts_on_a_workbook_for_a_table_with_decimal_commas(ulmus, flowers):
    table = pd.read_csv("full.csv", usecols=["length", "width"])
    table.to_csv("german.csv", sep=";", decimal=",", index=False)
    ulmus("suggest german.csv -t weight -n 25 -o one.xlsx")
    book = openpyxl.load_workbook("one.xlsx")
    for row in list(book.active.rows)[1:]:
        row[2].value = flowers.weight[row[-1].value - 2]
    book.save("one.xlsx")
    ulmus("label german.csv -t weight --answers one.xlsx -o out.csv")
    out = pd.read_csv("out.csv", sep=";", decimal=",")
    is_answer = out.weight_source == "answered"
    assert out.weight[is_answer].tolist() == flowers.weight[is_answer].tolist()
    assert (is_answer.sum(), np.corrcoef(out.weight, flowers.weight)[0, 1] > 0.95) == (25, True)
    line = "label german.csv -t weight --answers one.xlsx --max-error 0.1"
    assert "for classes" in ulmus(line, status=2).err


def test_a_table_without_a_header(ulmus, bare):
    read("bare.csv")[["length", "width"]].to_csv("plain.csv", header=False, index=False)
    rows = list(csv.reader(ulmus("suggest plain.csv -t species").out.splitlines()))
    with Path("one.csv").open("w", newline="") as file:
        csv.writer(file).writerows([*r[:2], bare[int(r[-1]) - 1], *r[3:]] for r in rows)
    out = ulmus("label plain.csv -t species --answers one.csv").out
    assert [row[2] for row in csv.reader(out.splitlines())] == bare


def test_the_promise_names_the_checks_that_it_needs_and_then_fills(ulmus):
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=500)
    pd.DataFrame(rng.normal(size=(500, 2)) + 1.7 * codes[:, None], columns=["a", "b"]).to_csv(
        "t.csv", index=False
    )
    truth = np.array(["no", "yes"])[codes]
    ulmus("suggest t.csv -t kind -n 30 -o one.csv --seed 3")
    fill("one.csv", truth, "kind")
    result = ulmus("label t.csv -t kind --answers one.csv --max-error 0.15")
    assert set(result.column("kind_source")) == {"answered", ""}
    more = re.search(r"--max-error 0.15 -n (\d+)", result.err)[1]
    ulmus(f"suggest t.csv -t kind --answers one.csv --max-error 0.15 -n {more} -o two.csv")
    assert set(fill("two.csv", truth, "kind")["check"]) == {"check"}
    ulmus("suggest t.csv -t kind --answers one.csv --answers two.csv --checks -n 60 -o three.csv")
    fill("three.csv", truth, "kind")
    sheets = "--answers one.csv --answers two.csv --answers three.csv"
    result = ulmus(f"label t.csv -t kind {sheets} --max-error 0.15")
    labels, sources = np.array(result.column("kind")), np.array(result.column("kind_source"))
    is_filled = sources == "predicted"
    assert f"{is_filled.sum()} of the" in result.err
    assert is_filled.sum() > 100
    assert np.mean(labels[is_filled] != truth[is_filled]) <= 0.15
    read("t.csv").assign(kind=np.where(sources == "answered", labels, "")).to_csv(
        "pasted.csv", index=False
    )
    assert (
        ulmus(f"label pasted.csv -t kind {sheets} --max-error 0.15").column("kind")
        == labels.tolist()
    )
    assert set(labels[sources == ""]) <= {""}


def test_the_estimate_after_picked_labels_holds_on_twenty_topics(ulmus):
    rng = np.random.default_rng(1)
    codes = rng.integers(20, size=1000)
    X = 0.75 * rng.normal(size=(20, 16))[codes] + rng.normal(size=(1000, 16))
    pd.DataFrame(X).add_prefix("x").to_csv("t.csv", index=False)
    truth, sheets = np.char.add("topic ", codes.astype(str)), ""
    for number in range(2):
        ulmus(f"suggest t.csv -t topic -n 75 {sheets} -o {number}.csv")
        fill(f"{number}.csv", truth, "topic")
        sheets += f" --answers {number}.csv"
    result = ulmus(f"label t.csv -t topic {sheets} --model m.ulmus")
    is_blank = np.array(result.column("topic_source")) == "predicted"
    right = np.mean((result.column("topic") == truth)[is_blank])
    said = load("m.ulmus").summary().to_dict()["score"]
    assert said["low"] <= right <= said["high"]
    assert f"{said['low']:.0%} to {said['high']:.0%}" in result.err


def test_the_page_and_python_share_a_store(ulmus, flowers):
    table = read("few.csv").assign(price="$1,200", day=["13/02/2024", "01/03/2024"] * 45)
    table.to_csv("few.csv", index=False)
    options = Reading(), Columns(drop=("weight",), categorical=("price",))
    with open_labeling("few.csv", "species", *options, keep=True) as page:
        page.sitting.tell([1], ["tulip"])
        page.sitting.rename("rose", "Rosa")
    Path("few.csv.species.answers").rename("store")
    table = read_table("few.csv", target="species")
    X, y = table.drop(["species"]), table["species"]
    labeler = Labeler(X, y, store="store", columns={"id": "drop"})
    assert labeler.predict()[:2].tolist() == ["Rosa", "tulip"]
    labeler.tell([0, 2], [None, "aster"])

    before = Path("store").read_bytes()
    result = ulmus("label few.csv -t species --answers store")
    assert [result.column("species")[k] for k in (1, 2, 6)] == ["tulip", "aster", "Rosa"]
    assert result.column("species_source")[:3] == ["predicted", "answered", "answered"]
    assert result.column("species_source")[6] == "given"
    assert Path("store").read_bytes() == before


def test_the_page_opens_a_store_that_python_began_with_numbers_for_classes(ulmus, bare):
    table = read_table("bare.csv")
    Labeler(table, store="store", columns={"id": "drop"}).tell([0, 1, 30, 31], [7, 7, 8, 8])
    result = ulmus("label bare.csv -t kind --answers store -o out.parquet")
    assert "only random checks measure" in result.err
    assert pd.read_parquet("out.parquet").kind.astype(int)[:60].tolist() == [7] * 30 + [8] * 30


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda own: own.drop(columns="key"), 'no column "key"'),
        (lambda own: own.drop(columns="species"), 'no column "species"'),
        (lambda own: own.assign(key=["oops", *own.key[1:]]), 'row 2, column "key"'),
        (lambda own: own.assign(key="q0123456789abcdef-0-0"), "no row of one.csv is in this"),
        (lambda own: own.assign(species=""), "no row is labeled"),
    ],
)
def test_a_sheet_that_cannot_be_used(ulmus, sheet, change, message):
    change(sheet).to_csv("one.csv", index=False)
    assert message in ulmus("label bare.csv -t species --answers one.csv", status=2).err


def test_a_sheet_may_be_cut_down_and_get_a_title(ulmus, sheet):
    lines = sheet[["species", "key"]].to_csv(index=False, sep=";")
    Path("one.csv").write_text(f"For Monday;\n;\n{lines}", encoding="utf-16")
    sources = ulmus("label bare.csv -t species --answers one.csv").column("species_source")
    assert sources.count("answered") == 15


def test_a_folder_keeps_its_answers_however_it_is_spelled(ulmus):
    Path("docs").mkdir()
    for word in ("one", "two", "three"):
        Path("docs", f"{word}.txt").write_text(f"letter {word}")
    with open_labeling("docs", "label", Reading(), Columns(), keep=True) as page:
        page.sitting.tell([1], ["a"])
    with open_labeling(
        str(Path("docs").resolve()), "label", Reading(), Columns(), keep=True
    ) as page:
        assert labels_of(page.sitting) == [None, "a", None]


def test_an_answer_whose_row_is_gone_is_reported(ulmus, sheet):
    table = read("bare.csv")
    table[table["id"] != sheet["id"][0]].to_csv("bare.csv", index=False)
    assert "left out 1 answer of" in ulmus("suggest bare.csv -t species --answers one.csv").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label few.csv -t species --max-error 0.05", "--answers"),
        ("label few.csv -t species --answers full.csv --max-error 5", "--max-error"),
        ("label few.csv -t species --answers none.csv", "none.csv"),
        ("label few.csv -t species --answers full.csv -o full.csv", "also an input"),
        ("label few.csv -t species --answers x --max-error .1 --min-confidence .5", "Give one"),
        ("label few.csv -t species --answers x --max-error 5%", "such as 0.05"),
        ("suggest few.csv --checks", "--target"),
    ],
)
def test_mistakes(ulmus, flowers, line, message):
    assert message in ulmus(line, status=2).err


def test_suggest_replaces_an_empty_sheet_but_never_one_with_answers(ulmus, bare):
    for _ in range(2):
        ulmus("suggest bare.csv -t species --checks -o one.csv")
    fill("one.csv", bare)
    before = Path("one.csv").read_bytes()
    assert "would be lost" in ulmus("suggest bare.csv -t species -o one.csv", status=2).err
    assert Path("one.csv").read_bytes() == before


def test_suggest_replaces_a_sheet_whose_answers_are_in_the_table(ulmus, sheet):
    read("bare.csv").merge(sheet[["id", "species"]], how="left").to_csv("bare.csv", index=False)
    ulmus("suggest bare.csv -t species -o one.csv")
    assert not set(read("one.csv")["id"]) & set(sheet["id"])


def test_a_sheet_that_was_sorted_without_its_keys_is_refused(ulmus, sheet):
    sheet.assign(key=sorted(sheet["key"])).to_csv("one.csv", index=False)
    result = ulmus("label bare.csv -t species --answers one.csv", status=2)
    assert "sort all columns together" in result.err


def test_label_offers_the_encoder_for_texts_that_it_reads_by_their_words(ulmus):
    rng, topics = (
        np.random.default_rng(0),
        {"pay": "card fee bill sum", "ship": "box van late road"},
    )
    truth = list(topics) * 20
    texts = [" ".join(rng.choice(topics[topic].split(), rng.integers(5, 9))) for topic in truth]
    pd.DataFrame({"text": texts}).to_csv("texts.csv", index=False)
    ulmus("suggest texts.csv -t topic --checks -o one.csv")
    fill("one.csv", truth, "topic")
    assert "use --encoder auto" in ulmus("label texts.csv -t topic --answers one.csv").err


def test_an_answer_follows_its_corrected_row_and_yields_to_a_corrected_label(ulmus, sheet):
    table, (first, second) = read("bare.csv").assign(species=""), sheet["id"][:2]
    table.loc[table["id"] == first, "length"] = "1.23"
    table.loc[table["id"] == second, "species"] = "aster"
    table.rename(columns={"width": "breadth"}).to_csv("bare.csv", index=False)
    result = ulmus("label bare.csv -t species --answers one.csv")
    labels = {row["id"]: (row["species"], row["species_source"]) for row in result.rows}
    assert labels[first] == (sheet["species"][0], "answered")
    assert labels[second] == ("aster", "given")
    assert f'conflict in row {int(second) + 1} ("aster" in the table' in result.err


def test_keys_that_differ_only_in_their_case_keep_their_rows(ulmus):
    table = pd.DataFrame({"code": ["xA1", "xa1", "xB2", "xb2"], "size": [1, 1, 2, 2]})
    table.to_csv("t.csv", index=False)
    ulmus("suggest t.csv -t kind --checks -n 4 -o one.csv")
    fill("one.csv", ["upper", "lower"] * 2, "kind")
    table[:0:-1].to_csv("t.csv", index=False)
    result = ulmus("label t.csv -t kind --answers one.csv")
    assert result.column("kind") == ["lower", "upper", "lower"]


def test_deleting_the_rows_whose_checks_were_left_blank_voids_the_checks(ulmus, bare):
    ulmus("suggest bare.csv -t species --checks -n 30 -o one.csv")
    sheet = fill("one.csv", bare)
    sheet[5:].to_csv("one.csv", index=False)
    read("bare.csv").query("id not in @sheet.id[:5]").to_csv("bare.csv", index=False)
    result = ulmus("label bare.csv -t species --answers one.csv")
    assert "25 earlier checks can no longer measure" in result.err
    ulmus("suggest bare.csv -t species --answers one.csv --checks -o two.csv")
    fill("two.csv", [bare[int(own) - 1] for own in read("bare.csv")["id"]])
    result = ulmus("label bare.csv -t species --answers one.csv --answers two.csv")
    assert "measured on random checks" in result.err


def test_a_store_that_matches_nothing_is_named(ulmus, bare):
    Labeler(np.eye(3), store="other.answers").tell([0], ["a"])
    result = ulmus("label bare.csv -t species --answers other.answers", status=2)
    assert 'no answer in "other.answers" matches' in result.err


def test_the_report_counts_what_the_file_beside_it_holds(ulmus):
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=800)
    X = pd.DataFrame(rng.normal(size=(800, 2)) + 1.5 * codes[:, None], columns=["a", "b"])
    X.to_csv("t.csv", index=False)
    labeler = Labeler(read_table("t.csv"), store="store")
    for n, checks in ((30, False), (180, True)):
        labeler.tell(rows := labeler.ask(n, checks=checks), np.array(["no", "yes"])[codes[rows]])
    result = ulmus("label t.csv -t kind --answers store --max-error 0.15 --report r.html")
    assert result.column("kind") == [own or "" for own in labeler.finish(0.15)]
    page = " ".join(re.sub("<[^>]*>", " ", Path("r.html").read_text()).split())
    counts, status = pd.Series(result.column("kind")).value_counts(), labeler.status()
    assert f"Filled rows {result.column('kind_source').count('predicted')} Of 590 blank" in page
    assert f"no yes Left blank {counts['']}" in page  # a count of filled labels is no share
    assert status.advice in page
    assert status.promise.terms in page
    assert f"Estimated accuracy {status.accuracy:.0%} (90% interval {status.low:.0%}" in page
