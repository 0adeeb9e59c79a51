"""What the server shows and does, without a browser."""

from pathlib import Path

import numpy as np
import pytest

from ulmus._apps.cli import main
from ulmus._labeling import StoreError
from ulmus._labeling.follower import Follower


def values(card):
    return {field["name"]: field["text"] for field in card["values"]}


def test_it_reports_its_work_until_it_is_ready(serve, tables):
    tables.flowers(30)
    client = serve("flowers.csv", "kind", prepare=False)
    client.page.desk.show_work("Encoding", 0.5)
    assert client.state()["work"] == {"doing": "Encoding", "share": 0.5}
    assert not client.state()["isReady"]
    client.act("undo", 400)
    client.page.prepare()
    assert client.state()["question"] is not None


def test_a_row_shows_its_cells_as_written_under_its_number_in_the_file(serve, tables):
    tables.flowers(30)
    rows, lines = tables.read("flowers.csv"), Path("flowers.csv").read_text().splitlines()
    Path("flowers.csv").write_text("\n".join([*lines[:3], "", *lines[3:]]))
    card = serve("flowers.csv", "kind").view("row", position=2)
    assert card["number"] == 5
    assert values(card) == {"length": rows[4]["length"], "price": rows[4]["price"]}
    assert card["others"] == [{"name": "id", "text": "F002"}]
    lower = np.mean([float(row["length"]) < float(rows[4]["length"]) for row in rows.values()])
    assert card["values"][0]["place"] == pytest.approx(lower, abs=1e-3)


def test_a_wide_table_shows_the_column_that_matters_first(serve, tables):
    X = np.random.default_rng(0).normal(size=(120, 30)).round(3)
    rows = [{f"c{j}": x for j, x in enumerate(row)} | {"y": ""} for row in X]
    for row in rows[:60]:
        row["y"] = "high" if row["c23"] > 0 else "low"
    tables.write("wide.csv", rows)
    client = serve("wide.csv", "y")
    card = client.state()["question"]["row"]
    assert (card["values"][0]["name"], len(card["values"]), len(card["others"])) == ("c23", 12, 18)


def test_a_check_has_no_guess_anywhere_and_other_rows_have_a_reason(serve, tables):
    truth = tables.flowers(given=9)
    client = serve("flowers.csv", "kind")
    client.sitting.wait()
    question = client.state()["question"]
    guess = question["guesses"][0][0]
    assert guess == truth[question["row"]["number"]]
    assert {row["label"] for row in question["similar"]} == {guess}

    check = client.act("checks", count=1)["question"]
    assert (check["isCheck"], check["guesses"], check["similar"]) == (True, [], [])
    number = check["row"]["number"]
    assert client.rows(words=number)[0]["guess"] is None
    assert number not in [row["number"] for row in client.rows(name=truth[number])]
    after = client.act("answer", row=check["row"]["position"], label=truth[number])
    assert (after["nChecks"], after["run"]) == (1, None)


def test_an_answer_does_not_wait_for_a_fit(serve, tables):
    truth = tables.flowers(given=9)
    client = serve("flowers.csv", "kind")
    client.sitting.wait()
    with client.sitting._follower.settled():  # as if a fit never ended
        for n in range(1, 25):
            row = client.state()["question"]["row"]
            state = client.act("answer", row=row["position"], label=truth[row["number"]])
            assert (state["nAnswered"], state["isLearning"]) == (n, True)


def test_search_wants_every_word_in_any_case_and_takes_none_as_a_pattern(serve, tables):
    tables.tickets(60)
    client, rows = serve("tickets.csv", "topic"), tables.read("tickets.csv")
    found = [row["number"] for row in client.rows(words="PARCEL late")]
    assert found == [n for n, r in rows.items() if {"parcel", "late"} <= set(r["message"].split())]
    assert client.rows(words=".*") == client.rows(words="\\E(") == []
    assert client.view("rows", words="help")["count"] == 60


def test_a_stale_action_is_refused_and_a_second_server_says_so(serve, tables, capsys):
    tables.flowers(30)
    one = serve("flowers.csv", "kind")
    assert "another ulmus annotate" not in capsys.readouterr().err
    other = serve("flowers.csv", "KIND")
    assert "another ulmus annotate" in capsys.readouterr().err
    seen = other.state()["revision"]
    one.act("answer", row=3, label="rose")
    for action in ("answer", "undo"):
        refusal = other.act(action, 409, row=3, label="iris", revision=seen)
        assert refusal["state"]["classes"][0]["name"] == "rose"
    assert one.sitting.evidence.label(3) == "rose"


def test_an_answer_counts_as_saved_if_only_the_next_question_fails(serve, tables, monkeypatch):
    def refuse(*_, **__):
        raise StoreError("the disk is full.")

    tables.flowers(30)
    client = serve("flowers.csv", "kind")
    monkeypatch.setattr(client.sitting, "questions", refuse)
    state = client.act("answer", row=3, label="rose")
    assert (state["nAnswered"], state["question"]) == (1, None)
    assert state["trouble"] == "The disk is full."


def test_a_row_whose_slip_is_undone_has_no_guess_until_the_model_has_forgotten_it(serve, tables):
    tables.flowers(60, given=9)
    client = serve("flowers.csv", "kind")
    client.act("label", rows=[59], label="weed")
    client.sitting.wait()
    with client.sitting._follower.settled():
        question = client.act("undo")["question"]
        assert (question["row"]["position"], question["guesses"]) == (59, [])
    client.sitting.wait()
    assert client.state()["question"]["guesses"][0][0] == "lily"


def test_a_resumed_sitting_does_not_say_that_it_is_just_starting(serve, tables, monkeypatch):
    monkeypatch.setattr(Follower, "_learn", lambda _: False)
    tables.flowers(30, given=9)
    assert serve("flowers.csv", "kind").state()["advice"]["word"] == "Learning"


def test_files_that_exist_are_replaced_only_when_asked(serve, tables):
    tables.flowers(30, given=9)
    client = serve("flowers.csv", "kind")
    Path("out.html").write_text("mine")
    assert "out.html" in client.act("write", 422, name="out", report=True)["unclear"]["words"]
    assert not Path("out.csv").exists()
    client.act("write", name="out", report=True, replace=True)
    assert len(tables.read("out.csv")) == 30
    assert "Ulmus" in Path("out.html").read_text()
    client.act("write", name="out")  # its own file, as it left it
    tables.write("out.csv", [{"kind": "corrected by hand"}])
    client.act("write", 422, name="out")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-", "-t", "kind"], "name of a file"),
        (["missing.csv", "-t", "kind"], "missing.csv"),
        (["flowers.csv"], "--target"),
    ],
)
def test_mistakes_end_before_any_page_opens(tables, capsys, arguments, words):
    tables.flowers(30)
    assert main(["annotate", *arguments]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert words in printed.err
    assert [path.name for path in Path().iterdir()] == ["flowers.csv"]


def test_a_table_that_ulmus_wrote_does_not_show_its_earlier_guesses(serve, tables):
    added = {"kind_predicted": "rose", "kind_confidence": "0.9"}
    tables.write("t.csv", [{"length": i, "width": i % 7, "kind": ""} | added for i in range(30)])
    row = serve("t.csv", "kind").view("row", position=3)
    assert {field["name"] for field in row["values"] + row["others"]} <= {"length", "width"}
