"""Tags through the commands: read in any form, and written back in it."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from tests.tags.surveys import TAGS, cells, hidden, lists, survey
from ulmus._phrases import percent

X, Y = survey(n=120)
N_GIVEN = 50


def read(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def given(labels, blank=""):
    return [*labels[:N_GIVEN], *[blank] * (len(labels) - N_GIVEN)]


def is_good(found):
    has = [[tag in own for tag in TAGS] for own in found[N_GIVEN:]]
    return f1_score(Y[N_GIVEN:], has, average="micro") > 0.8


@pytest.mark.parametrize("separator", [",", "#", "\n"])
def test_cells_are_filled_as_they_are_written(ulmus, separator):
    X.assign(theme=given(cells(Y, separator))).to_csv("t.csv", index=False)
    said = ulmus("label t.csv -t theme -o out.csv").err
    assert 'read as 4 tags: "price", "staff", "taste", "wait"' in said
    out = read("out.csv")
    assert out.theme[:N_GIVEN].tolist() == cells(Y, separator)[:N_GIVEN]
    found = [cell.split(separator) for cell in out.theme]
    assert {tag for own in found for tag in own} == {*TAGS, "none"}
    assert is_good(found)


def test_a_second_run_learns_nothing_from_the_first_and_the_model_predicts(ulmus):
    X.assign(theme=given(cells(Y))).to_csv("t.csv", index=False)
    ulmus("label t.csv -t theme --probabilities --model m.ulmus --report r.html -o one.csv")
    tags = json.loads(ulmus("inspect m.ulmus --json").out)["tags"]
    line = re.search(r"Each tag.*?>staff<(.*?)</tr>", Path("r.html").read_text("utf-8"), re.S)[1]
    assert re.findall("<b>(.*?)</b>", line) == [
        percent(tags[1][k]) for k in ("precision", "recall")
    ]
    ulmus("label one.csv -t theme --probabilities -o two.csv")
    assert read("two.csv").equals(out := read("one.csv"))
    assert out.theme_probability_price[:N_GIVEN].astype(int).equals(Y.price[:N_GIVEN])
    predicted = ulmus("predict m.ulmus t.csv").column("theme_predicted")
    assert predicted[N_GIVEN:] == out.theme[N_GIVEN:].tolist()
    sure = ulmus("predict m.ulmus t.csv --min-confidence 0.9").rows
    assert all(bool(r["theme_predicted"]) == (float(r["theme_confidence"]) >= 0.9) for r in sure)


def test_a_class_with_a_comma_stays_one(ulmus):
    names = np.where(Y.price, "Food, drink", np.where(Y.staff, "Travel", "Rent, other"))
    X.assign(kind=given(names.tolist())).to_csv("t.csv", index=False)
    result = ulmus("label t.csv -t kind")
    assert "tags" not in result.err
    assert set(result.column("kind")) == set(names)


@pytest.mark.parametrize("blank", [None, []])
def test_an_empty_list_is_an_answer_only_beside_true_blanks(ulmus, blank):
    X.assign(theme=given(lists(Y), blank)).to_json("t.jsonl", orient="records", lines=True)
    ulmus("label t.jsonl -t theme -o one.jsonl")
    ulmus("label one.jsonl -t theme -o two.jsonl")
    out, again = (pd.read_json(name, lines=True) for name in ("one.jsonl", "two.jsonl"))
    is_given = [k < N_GIVEN and (blank is None or bool(own)) for k, own in enumerate(lists(Y))]
    assert (out.theme_source == "given").tolist() == is_given
    assert again.equals(out)
    assert is_good(out.theme.tolist())


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_columns_of_0_and_1_are_filled_in_their_places(ulmus, suffix):
    table = pd.concat([X, hidden(Y, N_GIVEN).astype("Int64")], axis=1)
    kind = {"xlsx": "excel"}.get(suffix, suffix)
    getattr(table, f"to_{kind}")(f"t.{suffix}", index=False)
    ulmus(f"label t.{suffix} -t price..wait --model m.ulmus -o one.{suffix}")
    ulmus(f"label one.{suffix} -t {','.join(TAGS)} -o two.{suffix}")
    options = {"engine": "openpyxl"} if suffix == "xlsx" else {}
    out, again = (getattr(pd, f"read_{kind}")(f"{n}.{suffix}", **options) for n in ("one", "two"))
    assert list(out) == [*table, "tags_source", "tags_confidence"]
    assert again.equals(out)
    assert (out[TAGS] == Y)[:N_GIVEN].all(axis=None)
    assert is_good(lists(out[TAGS]))
    predicted = ulmus(f"predict m.ulmus t.{suffix}").column("tags_predicted_staff")
    assert list(map(int, predicted[N_GIVEN:])) == out.staff[N_GIVEN:].tolist()


def test_ticks_stay_ticks_also_from_a_sheet(ulmus):
    ticks = Y.map({0: "", 1: "x"}.get)
    ticks.loc[~Y.any(axis=1), "price"] = "0"
    pd.concat([X, ticks[:30]], axis=1).to_csv("t.csv", index=False)
    assert "put 1 under each tag" in ulmus("suggest t.csv -t price..wait -n 20 -o s.csv").err
    rows = (sheet := read("s.csv"))["row"].astype(int) - 2
    sheet[TAGS] = ticks.loc[rows].to_numpy()
    sheet.to_csv("s.csv", index=False)
    ulmus("label t.csv -t price..wait --answers s.csv -o out.csv")
    out = read("out.csv")
    assert out[TAGS].loc[[*range(30), *rows]].equals(ticks.loc[[*range(30), *rows]])
    assert is_good(lists(out[TAGS] == "x"))


def test_two_peoples_sheets_remember_the_task_and_show_their_conflict(ulmus):
    X.to_csv("t.csv", index=False)
    truth = np.array(cells(Y))
    for name in ("ana", "ben"):
        ulmus(f"suggest t.csv -t theme --task tags --person {name} -n 30 -o {name}.csv")
    ana, ben = (read(f"{name}.csv").set_index("row", drop=False) for name in ("ana", "ben"))
    ana["theme"] = truth[ana.row.astype(int) - 2]
    ben["theme"] = [
        ", ".join(own.upper().split("; ")[::-1]) for own in truth[ben.row.astype(int) - 2]
    ]
    common = ana.index.intersection(ben.index)[0]
    ana.loc[common, "theme"], ben.loc[common, "theme"] = "price", "parking"
    ben.loc[left := ben.index.difference(ana.index)[0], "theme"] = ""
    for name, sheet in {"ana": ana, "ben": ben}.items():
        sheet.to_csv(f"{name}.csv", index=False)
    files = "t.csv -t theme --answers ana.csv --answers ben.csv"
    out = ulmus(f"label {files}")
    assert 'ben.csv brings new tags, unknown for the earlier answers: "parking".' in out.err
    source, themes = (np.array(out.column(name)) for name in ("theme_source", "theme"))
    assert np.flatnonzero(source == "conflict").tolist() == [int(common) - 2]
    assert source[int(left) - 2] == "predicted"
    assert (themes == truth)[source == "answered"].all()
    assert "none" in themes[source == "answered"]

    ulmus(f"suggest {files} --conflicts -o final.csv")
    read("final.csv").assign(theme="none").to_csv("final.csv", index=False)
    out = ulmus(f"label {files} --answers final.csv --max-error 0.2")
    assert out.column("theme")[int(common) - 2] == "none"


def test_fit_takes_tags_and_the_rest_say_why_not(ulmus):
    X.assign(theme=cells(Y), code=[json.dumps(own) for own in lists(Y)]).to_csv(
        "t.csv", index=False
    )
    table = "t.csv -t theme --drop code"
    assert "4 tags" in ulmus(f"fit {table} -o m.ulmus").err
    assert 'Tags: "price"' in ulmus("inspect m.ulmus").out
    for line, cause in {
        f"fit {table} --sparse -o m.ulmus": "cannot be pruned",
        f"evaluate {table}": "For tags",
        f"suggest {table} --find price": "sets of tags",
        "label t.csv -t theme,code": "is neither 1 nor 0",
        "label t.csv -t theme,cod": 'Did you mean "code"',
    }.items():
        assert cause in ulmus(line, status=2).err


def test_guesses_a_list_and_an_earlier_model_are_enough_to_start(ulmus):
    names = ["price, fees", *TAGS[1:]]
    named = Y.set_axis(names, axis=1)
    X.assign(llm=cells(named, "|")).to_csv("t.csv", index=False)
    pd.DataFrame({"name": names}).to_csv("tags.csv", index=False)
    start = "--guesses llm --classes tags.csv"
    out = ulmus(f"label t.csv -t theme {start} --model m.ulmus --report r.html")
    assert np.mean(np.array(out.column("theme")) == out.column("llm")) > 0.9
    dots = re.findall(r"<title>Row \d+: .*?([\d.]+)% sure", Path("r.html").read_text("utf-8"))
    written = np.array(out.column("theme_confidence"), float)
    np.testing.assert_allclose(np.array(dots, float) / 100, written, atol=0.0051)
    out = ulmus("label t.csv -t theme --drop llm --earlier m.ulmus")
    assert is_good([cell.replace(", fees", "").split("; ") for cell in out.column("theme")])
