"""--classes, --guesses and --earlier."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.few_labels.test_starts import DESCRIBED, numbers, spoiled, texts
from tests.few_labels.texts import topic_texts
from ulmus._apps.jobs.class_list import class_list
from ulmus._apps.jobs.starts import open_started
from ulmus._apps.options import Columns, Reading, Start

TWO = {"billing": "a charge or a refund", "login": "cannot get in"}
BARE = dict.fromkeys(TWO, "")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("c.csv", "billing,a charge or a refund\nlogin,cannot get in\n", TWO),
        ("c.csv", "Kategorie;Inhalt\nbilling;a charge or a refund\n\nlogin;cannot get in\n", TWO),
        (
            "c.csv",
            "id,Definition,Class\n1,a charge or a refund,billing\n2,cannot get in,login",
            TWO,
        ),
        ("c.csv", "\ufefftopic\r\nbilling\r\n login \r\n", BARE),
        ("c.txt", "billing\nlogin\n", BARE),
        ("c.csv", "card lost\ncard found\n", {"card lost": "", "card found": ""}),
        ("c.txt", "billing: a charge or a refund\nlogin - cannot get in\n", TWO),
        (
            "c.txt",
            "a: red, or pink\nb: blue, or gray\n",
            {"a": "red, or pink", "b": "blue, or gray"},
        ),
        ("c.jsonl", '{"name": "billing"}\n{"name": "login"}\n', BARE),
    ],
)
def test_a_list_of_classes_as_people_save_it(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert class_list(str(tmp_path / name), "topic") == expected


def test_label_needs_neither_a_label_nor_the_column(ulmus):
    X, y = texts(90)
    pd.DataFrame(X).to_csv("t.csv", index_label="id")
    pd.Series(DESCRIBED).to_csv("classes.csv", header=False)
    result = ulmus("label t.csv -t topic --classes classes.csv")
    assert np.mean(result.column("topic") == y) > 0.95
    assert "not known yet" in result.err
    assert "clases.csv" in ulmus("label t.csv -t topic --classes clases.csv", status=2).err
    ulmus("label t.csv -t topic --classes classes.csv -o classes.csv", status=2)


def test_a_blind_sheet_measures_the_guesses_and_teaches_the_next_table(ulmus):
    X, y = numbers(150)
    guesses = spoiled(y, 0.4)
    table = pd.DataFrame(X, columns=[*"abcd"]).assign(gpt=[own.title() for own in guesses])
    table.to_csv("may.csv", index=False)
    ulmus("suggest may.csv -t topic --guesses gpt --checks -n 20 -o sheet.xlsx")
    sheet = pd.read_excel("sheet.xlsx", engine="openpyxl")
    assert "gpt" not in sheet
    sheet.assign(topic=y[rows := sheet["row"] - 2]).to_csv("sheet.csv", index=False)
    result = ulmus("label may.csv -t topic --guesses gpt --answers sheet.csv -o done.csv")
    assert f"right in {np.mean(guesses[rows] == y[rows]):.0%} of 20 blind checks" in result.err
    assert np.mean(pd.read_csv("done.csv")["topic"] == y) > 0.9

    X, y = numbers(90, seed=1)
    pd.DataFrame(X, columns=[*"abcd"]).to_csv("june.csv", index=False)
    result = ulmus("label june.csv -t topic --earlier done.csv")
    assert np.mean(result.column("topic") == y) > 0.9
    assert "from 20 labels" in result.err
    assert "not known yet" in result.err
    assert "a new column" in ulmus("label may.csv -t gpt --guesses gpt", status=2).err
    assert not list(Path().glob("*.answers"))


def test_the_list_of_themes_serves_as_classes_and_predict_warns_of_a_new_one(ulmus):
    def write(name, n_topics, seed):
        own, codes = topic_texts(360, n_topics, np.random.default_rng(seed))
        pd.DataFrame({"note": own}).to_csv(name, index_label="id")
        return codes

    codes = write("may.csv", 3, 0)
    assert adjusted_rand_score(codes, ulmus("themes may.csv -n 3 --each-row").column("theme")) > 0.9
    ulmus("themes may.csv -n 3 -o themes.csv")
    assert pd.read_csv("themes.csv")["rows"].sum() == 360
    filled = ulmus("label may.csv -t topic --classes themes.csv --model m.ulmus").column("topic")
    assert adjusted_rand_score(codes, filled) > 0.9

    write("june.csv", 3, 1)
    assert "unlike" not in ulmus("predict m.ulmus june.csv").err
    codes = write("july.csv", 4, 2)
    shown = re.findall(r"  row (\d+): ", ulmus("predict m.ulmus july.csv").err)
    assert [codes[int(number) - 2] for number in shown] == [3] * 5


def test_the_pages_file_of_answers_brings_back_its_guesses(ulmus):
    X, y = numbers(60)
    pd.DataFrame(X, columns=[*"abcd"]).assign(gpt=spoiled(y, 0.4)).to_csv("t.csv", index=False)
    with open_started(
        "t.csv", "topic", Reading(), Columns(), Start(guesses=("gpt",)), keep=True
    ) as page:
        page.sitting.tell(range(9), y[:9])
    source = "t.csv -t topic --answers t.csv.topic.answers"
    assert ulmus(f"label {source}").out == ulmus(f"label {source} --guesses gpt").out
    assert ulmus(f"suggest {source} --checks -n 2").out.startswith("a,b,c,d,topic,")


def test_the_figure_for_guesses_says_how_many_rows_have_none(ulmus):
    X, y = numbers(60)
    guesses = np.where(np.arange(60) % 4, y, None)
    pd.DataFrame(X, columns=[*"abcd"]).assign(gpt=guesses).to_csv("t.csv", index=False)
    ulmus("suggest t.csv -t topic --guesses gpt --checks -n 20 -o sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    sheet.assign(topic=y[sheet["row"] - 2]).to_csv("sheet.csv", index=False)
    result = ulmus("suggest t.csv -t topic --guesses gpt --answers sheet.csv --checks")
    assert "leaves out the 15 rows with no guess" in result.err
