"""Whole jobs, by keyboard, from an empty column to the written files."""

import html
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import ulmus
from tests.encoders.models import write_picture, write_vit
from tests.page.browser.conftest import expect
from ulmus._phrases import percent


def assert_written(rows, target, truth, answers):
    assert {n for n, row in rows.items() if row[f"{target}_source"] == "answered"} == set(answers)
    assert np.mean([row[target] == truth[n] for n, row in rows.items() if row[target]]) > 0.9


def report_text(name):
    page = Path(name).read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


def test_texts_from_an_empty_column_to_the_written_files(serve, tables, person):
    truth, before = tables.tickets(90), Path("tickets.csv").read_bytes()
    client = serve("tickets.csv", "topic", prepare=False)
    person.visit(client.address + "#label").sees("Getting to know 90 rows")
    client.page.prepare()
    person.sees(tables.read("tickets.csv")[person.row]["message"], ".asked")
    person.sees("Accuracy needs 10 checks", "footer")
    with client.sitting._follower.settled():  # as if the fit took long
        answers = person.answer(truth, 12)
        for key in ("Escape", "ArrowLeft", "Enter"):
            person.keys.press(key)
        person.sees("The model is going through all rows")
        person.sees("Fill every row")
        expect(person.button("Write the files")).to_be_disabled()
    person.sees("the model fills 78 rows")
    name = person.page.get_by_label("The new table")
    name.fill("../charges")
    name.press("Enter")
    person.sees("Not written", "#banner")
    name.fill("charges v1.2")
    person.write()
    person.sees("The column is complete")
    expect(person.page.locator("#banner")).to_be_empty()
    assert_written(tables.read("charges v1.2.csv"), "topic", truth, answers)
    assert set(ulmus.load("charges v1.2.ulmus").classes_) == set(truth.values())
    assert "Filled rows 78" in report_text("charges v1.2.html")
    assert Path("tickets.csv").read_bytes() == before


def test_checks_a_promise_and_the_rest_and_all_show_the_same(serve, tables, person):
    truth = tables.flowers(330, given=30)
    rows = list(tables.read("flowers.csv").values())
    for row in rows[-36:]:  # nothing tells their kind
        row |= {"length": f"{12 + int(row['id'][1:]) / 1e4}", "price": "$12.00"}
    tables.write("flowers.csv", rows)
    client = serve("flowers.csv", "kind")
    sitting, page = client.sitting, person.visit(client.address).page
    person.go("Finish")
    for key in ("ArrowUp", "ArrowUp"):
        person.keys.press(key)
    person.sees("The table gets your 30 labels. 300 rows stay blank.")
    page.reload()
    expect(page.get_by_label("At most 10% wrong")).to_be_checked()
    person.keys.press("ArrowDown")
    person.sees("stay blank", "section.card")
    while page.evaluate("import('./frame/link.js').then(link => link.state.maxError)") != 0.2:
        page.wait_for_timeout(50)
    offer = sitting.promise(0.2)
    person.sees(
        f"With {offer.more_checks} more checks, likely {offer.would_fill_low}",
        ".level:has(:checked)",
    )
    person.tab_to("more checks")
    person.keys.press("Enter")
    person.sees(f"{offer.more_checks} to go", ".asked")
    with sitting._follower.settled():  # no further check waits for a fit
        expect(page.locator(".choices [aria-selected=true], .choices .share")).to_have_count(0)
        answers = person.answer(truth, 2)
        for _ in range(offer.more_checks - 3):
            row = client.state()["question"]["row"]
            answers[row["number"]] = truth[row["number"]]
            client.act("answer", row=row["position"], label=truth[row["number"]])
        person.catch_up()
        answers |= person.answer(truth)
    person.sees("at most 20% of the filled rows are wrong")
    person.write()

    status, promise, report = (
        sitting.status(),
        sitting.promise(0.2),
        report_text("flowers-labeled.html"),
    )
    rows = tables.read("flowers-labeled.csv")
    blank = {n for n, row in rows.items() if not row["kind"]}
    assert Counter(row["kind_source"] for row in rows.values())["predicted"] == promise.n_filled
    assert 0 < len(blank) < promise.n_filled
    assert {n for n, row in rows.items() if row["kind_guess"]} == blank
    assert_written(rows, "kind", truth, answers)
    person.sees(f"{promise.n_filled} rows", ".level:has(:checked) .filled")
    assert f"Filled rows {promise.n_filled} " in report
    for sentence in (status.advice, promise.terms):
        person.sees(sentence)
        assert sentence in report
    shown = re.findall(r"[\d.]+%", page.locator("#standing").inner_text())
    assert shown == list(map(percent, (status.accuracy, status.low, status.high)))
    assert f"between {shown[1]} and {shown[2]}" in report

    person.tab_to(f"Answer {len(blank)} blank rows")
    person.keys.press("Enter")
    person.sees(f"Left blank · {len(blank)} to go", ".asked")
    with sitting._follower.settled():
        assert person.marked == [rows[person.row]["kind_guess"]]
        answers |= person.answer(truth)
        while (state := client.state())["run"]["nLeft"] > 1:
            row, guesses = state["question"]["row"], state["question"]["guesses"]
            assert (
                state["question"]["isCheck"] or guesses[0][0] == rows[row["number"]]["kind_guess"]
            )
            answers[row["number"]] = truth[row["number"]]
            client.act("answer", row=row["position"], label=truth[row["number"]])
        person.catch_up()
        answers |= person.answer(truth)
    assert blank <= set(answers)
    person.sees("out of date", ".result")
    person.write()
    person.sees("The column is complete")
    rows = tables.read("flowers-labeled.csv")
    assert all(row["kind"] for row in rows.values())
    assert_written(rows, "kind", truth, answers)


def test_amounts_in_a_new_column(serve, tables, person):
    tables.flowers(60)
    truth = {n: round(10 * float(r["length"]), 1) for n, r in tables.read("flowers.csv").items()}
    client = serve("flowers.csv", "weight", task="regression")
    person.visit(client.address).sees("What is its weight?")
    with client.sitting._follower.settled():
        person.keys.type("heavy\n")
        person.sees("is not a number", "#banner")
        expect(person.page.get_by_label("Amount")).to_have_value("heavy")
        person.keys.press("Escape")
        for typed, amount in (("$1,200", 1200), ("5976,8311", 5976.8311)):
            (row,) = person.answer({person.row: typed})
            assert client.label(row) == amount
        with person.moving_on() as row:
            person.keys.type("2,125\n")
            person.sees("Which is 2,125?", "dialog")
            person.keys.press("ArrowDown")
            person.sees("the comma starts the decimals", ":focus")
            person.keys.press("Enter")
        assert client.label(row) == 2.125
        for _ in range(3):
            person.press("ArrowLeft")
        answers = person.answer(truth, 12)
    person.go("Finish")
    person.write()
    rows = tables.read("flowers-labeled.csv")
    assert all(float(rows[n]["weight"]) == truth[n] for n in answers)
    assert np.mean([abs(float(row["weight"]) - truth[n]) for n, row in rows.items()]) < 6
    filled = [row for n, row in rows.items() if n not in answers]
    widths = [float(row["weight_high"]) - float(row["weight_low"]) for row in filled]
    shown = person.page.locator("p:has-text('typical row') b").inner_text()
    assert float(shown) == pytest.approx(np.median(widths), rel=0.01)


@pytest.mark.xdist_group("pretrained")
def test_pictures_from_a_folder(serve, tables, person, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ULMUS_CACHE", str(tmp_path_factory.mktemp("cache")))
    encoder = write_vit(tmp_path_factory.mktemp("vit"))
    for i in range(30):
        write_picture(Path(f"photos/{i:02}.png"), "red" if i % 2 else "blue", i)
    client, answers = serve("photos", "color", encoder=str(encoder)), {}
    page = person.visit(client.address).page
    for _ in range(6):
        color = page.locator(".asked img").evaluate(
            """async image => {
                await image.decode();
                const canvas = new OffscreenCanvas(1, 1).getContext("2d");
                canvas.drawImage(image, 0, 0, 1, 1);
                return canvas.getImageData(0, 0, 1, 1).data[0] > 128 ? "red" : "blue";
            }"""
        )
        answers |= person.answer({person.row: color})
    person.go("Rows")
    small = page.locator(".tile img").first.bounding_box()
    page.locator(".zoom").first.click()
    assert page.locator("dialog img").bounding_box()["height"] > 3 * small["height"]
    person.keys.press("Escape")
    person.go("Finish")
    person.write()
    rows = dict(enumerate(tables.read("photos-labeled.csv").values(), 1))  # a folder has no header
    truth = {n: "red" if int(Path(r["file"]).stem) % 2 else "blue" for n, r in rows.items()}
    assert_written(rows, "color", truth, answers)

    Path("photos/00.png").write_text("a secret, and no picture")
    for path in ("0/0/whole", "0/30/whole", "0/1/huge", "1/1/whole", "0/../../photos/01.png"):
        assert client.send(f"picture/{path}").status == 404


def test_the_report_of_a_column_without_blanks_names_no_command(serve, tables):
    tables.write(
        "t.csv", [{"x": k // 2 + k / 99, "kind": "ab"[k % 2] * (k > 0)} for k in range(16)]
    )
    client = serve("t.csv", "kind")
    client.act("answer", row=0, label="a")
    client.act("write", name="out", report=True)
    report = report_text("out.html")
    assert "Do not use this model's answers." in report
    assert not re.search(r"suggest|ulmus \w| --\w", report)
