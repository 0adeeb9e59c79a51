"""A search for one class, from the first record to the files."""

from pathlib import Path

import rispy

from tests.finding.records import TOPICS, references
from tests.page.browser.conftest import expect


def search(serve, person, n_rows=70):
    X, truth = references(n_rows, 12)
    X.loc[0, "title"] += " <img src=x onerror=alert(1)>"
    records = [{"type_of_reference": "JOUR", "year": "2020", **own} for own in X.to_dict("records")]
    Path("search.ris").write_text(rispy.dumps(records), encoding="utf-8")
    client = serve("search.ris", "decision", find="include", min_recall=0.6)
    person.visit(client.address)
    return client, dict(zip(X.title, truth, strict=True))


def title(person):
    return person.page.locator(".record h3").text_content()


def read(person, truth):
    person.press("1" if truth[title(person)] == "include" else "2")


def test_a_whole_search_by_keyboard(serve, person):
    client, truth = search(serve, person)
    person.sees("little to go by")
    person.sees("2020", ".record")
    person.tab_to("Describe it")
    person.keys.press("Enter")
    person.keys.insert_text("Beetles and wilt in elms")
    person.keys.press("Enter")
    person.sees("Wanted: Beetles and wilt in elms")

    noted = title(person)
    person.keys.press("n")
    person.keys.insert_text("=ask 1 colleague")
    person.keys.press("Enter")
    person.sees("=ask 1 colleague", ".remark")
    words, doubted = set(), None
    while not (state := client.state())["search"]["holds"]:
        client.sitting.wait()
        words.update(person.page.locator(".record mark").all_text_contents())
        if state["advice"]["next"] == "check" and state["question"]["isCheck"] and not doubted:
            doubted = title(person)
            person.press("3")
            continue
        if title(person) == doubted:
            person.sees("The promise needs a decision on this one")
        read(person, truth)
    assert doubted
    assert words & set(TOPICS["elm"])
    assert state["search"]["nRead"] < 50
    person.sees("12 found", ".search")
    person.sees("at least 60% of", ".search")

    person.tab_to("Go to Finish")
    person.keys.press("Enter")
    person.write()
    notes = {
        own["title"]: own["notes"]
        for own in rispy.load(Path("search-labeled.ris"), encoding="utf-8")
    }
    assert "Ulmus: decision_note = =ask 1 colleague" in notes[noted]
    assert f"Ulmus: decision = {truth[doubted]}" in notes[doubted]
    n_unread = sum(own == ["Ulmus: decision_source = unread"] for own in notes.values())
    assert n_unread == state["search"]["nUnread"]
    found = [own["title"] for own in rispy.load(Path("search-found.ris"), encoding="utf-8")]
    assert sorted(found) == sorted(own for own in truth if truth[own] == "include")
    assert "at least 60%" in Path("search-labeled.html").read_text(encoding="utf-8")


def test_one_gesture_gives_one_answer_and_can_be_undone(serve, person):
    client, _ = search(serve, person, 30)
    first = person.row
    with person.hurried():
        person.press("1")
        person.keys.press("1")
        person.keys.press("Enter")
        person.sees("needs no Enter", ".nudge")
    assert client.state()["search"]["nRead"] == 1
    person.press("ArrowLeft")
    assert person.row == first
    with person.moving_on():
        person.button("exclude").dblclick()
    assert [said.row for said in client.sitting.evidence.answered.values()] == [first - 1]
    person.go("Rows")
    person.sees("30 rows")
    person.go("Finish")
    person.sees("Nothing is promised yet")


def test_the_offer_leads_from_filling_to_a_search_and_back(tables, serve, person):
    rows = [
        {
            "size": k % 17 + 50 * (k % 25 == 0),
            "state": "" if k > 80 else "fine" if k % 25 else "flaw",
        }
        for k in range(200)
    ]
    tables.write("parts.csv", rows)
    client = serve("parts.csv", "state")
    person.visit(client.address).go("Progress")
    person.sees('"flaw" is rare: to find nearly all of it, choose Change beside it under Classes')
    person.go("Classes")
    for name in ("Change flaw", "Find all of it", "Start the search"):
        person.button(name).click()
    expect(person.page.locator("nav a")).to_have_text(["Read", "Rows", "Finish"])
    assert (person.row - 2) % 25 == 0
    assert client.label(person.press("1")) == "flaw"
    assert client.label(person.press("2")) == "fine"
    person.go("Finish")
    for name in ("Fill in the column instead", "End it"):
        person.button(name).click()
    expect(person.page.locator("nav [aria-current]")).to_have_text("Label")
    assert client.state()["nAnswered"] == 2
