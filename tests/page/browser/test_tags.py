"""Tags on the page, from the first answer to the written table."""

from tests.page.browser.conftest import expect
from tests.tags.surveys import TAGS, lists, survey


def ticked(person):
    return sorted(person.page.locator(".choices [aria-checked=true] bdi").all_text_contents())


def test_tags_are_ticked_confirmed_offered_again_and_written(person, serve, tables):
    X, Y = survey(n=200)
    X.to_csv("survey.csv", index=False)
    client, truth = serve("survey.csv", "theme", task="tags", classes=TAGS[:3]), lists(Y)
    client.act("checks", count=5)
    person.visit(client.address).sees("Save with no tag")
    person.keys.press("Enter")
    person.sees("Press Enter again for no tag")
    assert client.label(person.press("Enter")) == ()
    person.keys.press("ArrowDown")  # a tag that is only marked must not look ticked
    boxes = person.page.locator(".choices li > :first-child")
    assert (
        len(set(boxes.evaluate_all("all => all.map(own => getComputedStyle(own).background)"))) == 1
    )
    for key in "1232":
        person.keys.press(key)
    assert ticked(person) == ["price", "taste"]
    row = person.press("Enter")
    assert client.label(row) == ("price", "taste")
    with person.hurried():
        person.keys.press("Enter")
    assert client.state()["nAnswered"] == 2
    for _ in range(2):
        client.act("undo")

    early = [row for row in range(40) if row not in client.sitting.evidence.checks]
    client.sitting.tell(early, [[tag for tag in truth[row] if tag != "wait"] for row in early])
    client.sitting.tell(range(40, 100), truth[40:100])
    client.sitting.wait()
    client.act("mixed")
    person.catch_up()
    while (question := client.state()["question"])["isCheck"] or not question["ticked"]:
        assert question["ticked"] is None or not question["isCheck"]
        client.act("answer", row=(row := question["row"]["position"]), label=truth[row])
        client.sitting.wait()
    person.catch_up()
    expect(person.page.locator(".ticks button")).to_have_count(len(question["ticked"]))
    assert ticked(person) == sorted(question["ticked"])
    person.keys.insert_text("Parking")
    person.keys.press("Shift+Enter")
    assert client.label(person.press("Enter")) == ("Parking", *sorted(question["ticked"]))
    client.act("undo")
    client.sitting.wait()
    person.catch_up()

    person.page.get_by_role("link", name="may have a tag that came later").click()
    person.sees("That was before wait was a tag")
    row = client.view("doubts")[0]["position"]
    person.button("Change to").first.click()
    person.sees("Saved as")
    assert client.label(row + 2) == tuple(truth[row])

    person.go("Tags")
    person.sees("Precision")
    expect(person.page.locator("nav")).not_to_contain_text("Review")
    client.act("label", rows=[row, 199], label=["staff"], adds=True)
    assert set(client.label(row + 2)) == {*truth[row], "staff"}
    client.act("answer", 400, row=0, label=["None"])
    person.catch_up()
    person.go("Finish")
    person.page.get_by_label("Also a report").uncheck()
    person.button("Write the files").click()
    person.sees("Written", ".result")
    written = [own["theme"] for own in tables.read("survey-labeled.csv").values()]
    right = [cell == ("; ".join(own) or "none") for cell, own in zip(written, truth, strict=True)]
    assert all(right[40:100])
    assert sum(right[100:]) > 70
