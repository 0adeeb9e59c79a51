"""The page in Chromium, mostly by keyboard. These need the test-browser extra and Chromium."""

import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import ulmus
from tests.encoders.models import write_picture, write_vit

expect = pytest.importorskip("playwright.sync_api").expect

PATIENCE_MS = 90_000
SCREENS = ["Label", "Review", "Search", "Doubts", "Classes", "Progress", "Finish"]
expect.set_options(timeout=PATIENCE_MS)


class Person:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard

    @property
    def row(self):
        return int(self.page.locator(".question[data-row]").get_attribute("data-row"))

    def press(self, key):
        """Press a key that leads to another row."""
        row = self.row
        self.keys.press(key)
        self.page.wait_for_selector(f'.question:not([data-row="{row}"])', state="attached")

    def answer(self, truth, times=1):
        """Use a class's number key if it has one, and else type it."""
        given = {}
        for _ in range(times):
            row = self.row
            given[row] = label = str(truth[row])
            key = self.page.evaluate(
                """name => [...document.querySelectorAll(".choices li")].find(
                    option => option.querySelector("bdi").textContent === name
                )?.getAttribute("aria-keyshortcuts")""",
                label,
            )
            if not key:
                self.keys.insert_text(label)
            self.press(key or "Enter")
        return given

    def go(self, screen):
        self.keys.press("Escape")
        while self.page.evaluate("document.activeElement.textContent") != screen:
            expect(self.page.locator("nav a:focus")).to_have_count(1)
            self.keys.press("ArrowRight")
        self.keys.press("Enter")
        expect(self.page.locator("nav [aria-current]")).to_have_text(screen)

    def write(self):
        expect(self.page.get_by_role("button", name="Write the files")).to_be_enabled()
        self.keys.press("Enter")
        self.sees("Written", ".result")

    def sees(self, words, where="body"):
        expect(self.page.locator(where)).to_contain_text(words)


@pytest.fixture
def visit(browser):
    """Open a page. It may load nothing from elsewhere, and no script of it may fail."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(PATIENCE_MS)

    def open_page(address):
        page = context.new_page()
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
        for kind in ("pageerror", "dialog"):
            page.on(kind, lambda event: faults.append(str(event)))
        page.goto(address)
        return Person(page)

    yield open_page
    context.close()
    assert not faults


def assert_written(rows, target, truth, answers):
    assert {n for n, row in rows.items() if row[f"{target}_source"] == "answered"} == set(answers)
    assert np.mean([row[target] == truth[n] for n, row in rows.items()]) > 0.9


def test_texts_from_an_empty_column_to_the_written_files(serve, tables, visit):
    truth, before = tables.tickets(), Path("tickets.csv").read_bytes()
    client = serve("tickets.csv", "topic", prepare=False)
    person = visit(client.address)
    person.sees("Getting to know 150 rows")
    client.page.prepare()
    person.sees(tables.read("tickets.csv")[person.row]["message"], ".asked")
    answers = person.answer(truth, 14)
    person.go("Finish")
    person.write()
    assert_written(tables.read("tickets-labeled.csv"), "topic", truth, answers)
    assert set(ulmus.load("tickets-labeled.ulmus").classes_) == set(truth.values())
    assert "topic" in Path("tickets-labeled.html").read_text()
    assert Path("tickets.csv").read_bytes() == before


def test_numbers_with_checks_and_a_promise(serve, tables, visit):
    truth = tables.flowers(300)
    person = visit(serve("flowers.csv", "kind").address)
    answers = person.answer(truth, 15)
    person.go("Finish")
    level = person.page.locator(".level", has_text="At most 20% wrong")
    expect(level).to_contain_text("No row yet")
    level.click()
    more = person.page.get_by_role("button", name="more checks")
    n_checks = int(more.inner_text().split()[1])
    more.click()
    person.sees(f"{n_checks} to go", ".asked")
    expect(person.page.locator(".choices [aria-selected=true], .choices .share")).to_have_count(0)
    answers |= person.answer(truth, n_checks - 1)
    answers[person.row] = truth[person.row]
    person.keys.insert_text(truth[person.row])
    person.keys.press("Enter")
    person.sees("at most 20% of the rows that it fills are wrong")
    shown = int(level.locator(".filled").inner_text().split()[0])
    person.write()
    rows = tables.read("flowers-labeled.csv")
    assert Counter(row["kind_source"] for row in rows.values())["predicted"] == shown > 100
    assert_written({n: row for n, row in rows.items() if row["kind"]}, "kind", truth, answers)


def test_amounts_in_a_new_column(serve, tables, visit):
    tables.flowers(90)
    truth = {n: round(10 * float(r["length"]), 1) for n, r in tables.read("flowers.csv").items()}
    person = visit(serve("flowers.csv", "weight", task="regression").address)
    person.sees("What is its weight?")
    person.keys.insert_text("heavy")
    person.keys.press("Enter")
    person.sees("is not a number", "#banner")
    expect(person.page.get_by_label("Amount")).to_have_value("heavy")
    person.keys.press("Escape")
    answers = person.answer(truth, 15)
    person.go("Finish")
    person.write()
    rows = tables.read("flowers-labeled.csv")
    assert all(float(rows[n]["weight"]) == truth[n] for n in answers)
    assert np.mean([abs(float(row["weight"]) - truth[n]) for n, row in rows.items()]) < 6


@pytest.mark.xdist_group("pretrained")
def test_pictures_from_a_folder(serve, tables, visit, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ULMUS_CACHE", str(tmp_path_factory.mktemp("cache")))
    encoder = write_vit(tmp_path_factory.mktemp("vit"))
    for i in range(40):
        write_picture(Path(f"photos/{i:02}.png"), "red" if i % 2 else "blue", i)
    client = serve("photos", "color", encoder=str(encoder))
    person, answers = visit(client.address), {}
    for _ in range(8):
        color = person.page.locator(".asked img").evaluate(
            """async image => {
                await image.decode();
                const canvas = new OffscreenCanvas(1, 1).getContext("2d");
                canvas.drawImage(image, 0, 0, 1, 1);
                return canvas.getImageData(0, 0, 1, 1).data[0] > 128 ? "red" : "blue";
            }"""
        )
        answers |= person.answer({person.row: color})
    person.go("Finish")
    person.write()
    rows = dict(enumerate(tables.read("photos-labeled.csv").values(), 1))  # a folder has no header
    truth = {n: "red" if int(Path(r["file"]).stem) % 2 else "blue" for n, r in rows.items()}
    assert_written(rows, "color", truth, answers)

    Path("photos/00.png").write_text("a secret, and no picture")
    for path in ("0/0/whole", "0/40/whole", "0/1/huge", "1/1/whole", "0/../../photos/01.png"):
        assert client.send(f"picture/{path}").status == 404


def test_a_kill_loses_no_answer_and_the_same_command_resumes(tables, visit):
    def start():
        command = [sys.executable, "-m", "ulmus", "annotate", "flowers.csv", "-t", "kind"]
        command += ["--no-browser", "--encoder", "none"]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    truth = tables.flowers(60)
    with start() as server:
        try:
            person = visit(server.stdout.readline().strip())
            answers = person.answer(truth, 6)
        finally:
            server.kill()
    row = person.row
    person.keys.press("1")
    person.sees("Ulmus has stopped", "#banner")
    assert person.row == row

    rows = tables.read("flowers.csv")
    tables.write("flowers.csv", list(rows.values())[::-1])
    with start() as server:
        try:
            person = visit(server.stdout.readline().strip())
            person.sees("6 answers", "footer")
            person.go("Search")
            for number, label in answers.items():
                tile = person.page.locator(".tile", has_text=rows[number]["length"])
                expect(tile).to_contain_text(label)
        finally:
            server.kill()


def test_skip_undo_and_many_classes(serve, tables, visit):
    tables.flowers(30)
    names = [f"Group_{chr(97 + k % 26)}{k}" for k in range(149)] + ["Card_Arrivál"]
    client = serve("flowers.csv", "kind", classes=names)
    person = visit(client.address)
    first = person.row
    person.press("ArrowRight")
    person.press("ArrowLeft")
    assert person.row == first
    expect(person.page.get_by_role("option")).to_have_count(150)
    for typed, key, label in [("arriva ca", "Enter", names[-1]), ("Card", "Shift+Enter", "Card")]:
        person.keys.type(typed)
        person.press(key)
        assert client.sitting.evidence.label(first - 2) == label
        person.press("Control+z")
    assert client.state()["nAnswered"] == 0


@pytest.mark.parametrize(
    ("classes", "keys", "label"),
    [
        (["7", "1", "0"], ["1"], "1"),
        (["25", "1", "3"], ["1", "2", "Enter"], "12"),
        (["5 stars"], ["1", "x", "Enter"], "1x"),
        (["irrelevant"], [*"relevant", "Enter"], "relevant"),
        (["irrelevant"], [*"rel", "ArrowDown", "Enter"], "irrelevant"),
        (["irrelevant"], [*"irr", "Enter"], "irrelevant"),
        (["not urgent"], [*"urgent", "Enter"], "urgent"),
    ],
)
def test_what_is_typed_never_stands_for_another_class(serve, tables, visit, classes, keys, label):
    tables.flowers(30)
    client = serve("flowers.csv", "kind", classes=classes)
    person = visit(client.address)
    row = person.row
    for key in keys[:-1]:
        person.keys.press(key)
    person.press(keys[-1])
    assert client.sitting.evidence.label(row - 2) == label


def test_review_search_doubts_and_classes(serve, tables, visit):
    tables.flowers(given=45)
    rows = list(tables.read("flowers.csv").values())
    tables.write("flowers.csv", [rows[0] | {"kind": "lily"}, *rows[1:]])
    client = serve("flowers.csv", "kind")
    client.sitting.wait()
    person = visit(client.address)
    page, keys, label_of = (
        person.page,
        person.keys,
        lambda n: client.sitting.evidence.label(int(n) - 2),
    )
    assert person.row

    person.go("Doubts")
    person.sees("The table says lily", ".doubt >> nth=0")
    keys.press("Tab")
    keys.press("Enter")
    person.sees("Saved row 2 as rose", "#last")

    person.go("Review")
    expect(page.locator(".tile:focus")).to_have_count(1)
    name = page.get_by_role("combobox", name="Class").input_value()
    shown = [tile.get_attribute("data-row") for tile in page.locator(".tile").all()]
    for key in ("ArrowRight", "Space", "Enter"):
        keys.press(key)
    page.locator("dialog input").fill("weed")
    keys.press("Enter")
    expect(page.locator(".tile")).to_have_count(len(shown) - 1)
    keys.press("Control+Enter")
    person.sees(f"Saved {len(shown) - 1} rows as {name}", "#last")
    assert [label_of(n) for n in shown] == [name, "weed", *[name] * (len(shown) - 2)]
    keys.press("Control+z")
    person.sees("Undid", "#last")
    assert label_of(shown[0]) is None

    keys.press("/")
    page.get_by_role("searchbox").fill("f003")
    person.sees("1 row found")
    person.sees("rose", ".tile")

    person.go("Classes")
    page.get_by_role("button", name="Rename weed").press("Enter")
    keys.type("herb\n")
    page.get_by_role("button", name="Merge herb").press("Enter")
    keys.type("iri\n")
    page.get_by_role("button", name="Merge", exact=True).press("Enter")
    person.sees("Merged herb into iris", "#last")
    assert label_of(shown[1]) == "iris"


def test_a_full_disk_keeps_the_row_and_a_second_tab_follows(serve, tables, visit):
    tables.flowers(30)
    client = serve("flowers.csv", "kind")
    other, person = visit(client.address), visit(client.address)
    row, sitting = person.row, client.sitting

    def limit(sql):
        with sitting.journal.lock:
            sitting.journal.store._db.executescript(sql)

    limit("CREATE TEMP TRIGGER t AFTER INSERT ON log BEGIN INSERT INTO settings "
          "VALUES (random(), zeroblob(99999)); END; PRAGMA max_page_count = 1")  # fmt: skip
    person.keys.type("rose\n")
    person.sees("That was not saved.", "#banner")
    person.sees("the disk is full", "#banner")
    assert person.row == row
    limit("DROP TRIGGER t; PRAGMA max_page_count = 99999")
    person.press("Enter")
    expect(person.page.locator("#banner")).to_be_empty()
    with closing(sqlite3.connect(client.page.labeling.store)) as db:
        assert db.execute("SELECT value FROM log WHERE action = 'answer'").fetchall() == [
            ('"rose"',)
        ]

    other.sees("also open in another tab", "#banner")
    assert other.row == person.row


def test_markup_stays_text_and_every_screen_fits_a_phone(serve, tables, visit):
    markup = '<img src=x onerror="alert(1)"><i>'
    tables.tickets(60, extra=f"{markup} {'long' * 40} ")
    rows = list(tables.read("tickets.csv").values())
    labels = [f"{markup}{k % 3}" if k < 12 else "" for k in range(60)]
    tables.write(
        "a.csv", [{"<i>m": r["message"], "<i>y": y} for r, y in zip(rows, labels, strict=True)]
    )
    client = serve("a.csv", "<i>y")
    client.sitting.wait()
    person = visit(client.address)
    person.page.set_viewport_size({"width": 360, "height": 700})
    person.answer({person.row: labels[0]})
    ready = [".text", ".tile", ".tile", ".doubt, .empty", "td", ".sizes", ".level"]
    for screen, part in zip(SCREENS, ready, strict=True):
        person.go(screen)
        person.page.wait_for_selector(part)
        assert person.page.locator("i, img[src=x]").count() == 0
        assert person.page.evaluate("document.documentElement.scrollWidth") <= 360, screen
        if screen not in ("Doubts", "Finish"):
            person.sees(markup, "main")


def test_checks_can_be_had_early_and_lead_back_to_the_accuracy(serve, tables, visit):
    truth = tables.flowers(60, given=6)
    person = visit(serve("flowers.csv", "kind").address)
    person.answer(truth)
    person.go("Progress")
    person.sees("Not known yet")
    person.page.get_by_role("button", name="Answer 20 checks").click()
    person.sees("20 to go", ".asked")
    person.answer(truth, 19)
    person.keys.insert_text(truth[person.row])
    person.keys.press("Enter")
    person.sees("They include 20 random checks")
