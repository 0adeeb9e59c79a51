"""What the page does when something fails."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.encoders.conftest import light  # noqa: F401
from tests.encoders.test_hub import server  # noqa: F401
from tests.page.browser.conftest import Person, expect
from ulmus._data.encoders import EncoderError


def test_a_kill_loses_no_answer_and_no_key(serve, tables, person):
    truth = tables.flowers(60)
    command = [sys.executable, "-m", "ulmus", "annotate", "flowers.csv", "-t", "kind"]
    command += ["--no-browser", "--encoder", "none"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            answers = person.visit(process.stdout.readline().strip()).answer(truth, 4)
        finally:
            process.kill()
    row, keys = person.row, person.number_keys
    person.keys.press("1")
    person.sees("Ulmus has stopped", "#banner")
    assert person.row == row

    rows = tables.read("flowers.csv")
    rows[row]["kind"] = "weed"  # now the first class that is mentioned
    tables.write("flowers.csv", list(rows.values())[::-1])
    person.visit(serve("flowers.csv", "kind").address).sees("4 answers", "footer")
    assert person.number_keys == keys | {"weed": str(len(keys) + 1)}
    person.go("Rows")
    person.page.get_by_label("Source").select_option(label="Answered")
    person.sees("4 rows.")
    for number, label in answers.items():
        person.sees(label, f".tile:has-text('{rows[number]['length']}')")


def test_a_full_disk_keeps_the_row_and_a_second_tab_follows(serve, tables, person):
    tables.flowers(30)
    client = serve("flowers.csv", "kind")
    row, sitting = person.visit(client.address).row, client.sitting

    def limit(sql):
        with sitting.journal.lock:
            sitting.journal.store._db.executescript(sql)

    with closing(person.page.context.new_page()) as second:
        other = Person(second).visit(client.address)
        assert other.row == row
        other.keys.type("meant for this row")
        limit("CREATE TEMP TRIGGER t AFTER INSERT ON log BEGIN INSERT INTO settings "
              "VALUES (random(), zeroblob(99999)); END; PRAGMA max_page_count = 1")  # fmt: skip
        person.keys.type("rose")
        person.keys.press("Shift+Enter")
        person.sees("That was not saved.", "#banner")
        person.sees("the disk is full", "#banner")
        assert person.row == row
        limit("DROP TRIGGER t; PRAGMA max_page_count = 99999")
        person.press("Shift+Enter")
        expect(person.page.locator("#banner")).to_be_empty()
        with closing(sqlite3.connect(client.page.labeling.store)) as db:
            saved = db.execute("SELECT value FROM log WHERE action = 'answer'").fetchall()
        assert saved == [('"rose"',)]
        other.sees("also open in another tab", "#banner")
        assert other.row == person.row
        expect(second.get_by_role("combobox")).to_have_value("")


def test_a_failed_download_stops_only_who_asked_for_the_encoder(serve, tables, person, server):  # noqa: F811
    server.fault = 500
    truth = tables.tickets(30)
    person.visit(serve("tickets.csv", "topic", encoder=None).address)
    assert server.asked
    for words in ("Texts are read by their words alone", "Check the connection"):
        person.sees(words, "#notices")
    person.answer(truth)
    with pytest.raises(EncoderError, match="Check the connection"):
        serve("tickets.csv", "topic", encoder="auto")
