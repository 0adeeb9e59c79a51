"""Two people answer, disagree and settle it."""

from tests.page.browser.conftest import expect


def test_two_people_on_one_page_settle_their_conflict(person, serve, tables):
    truth = tables.flowers(90)
    client = serve("flowers.csv", "kind", person="Ana", classes=["rose", "iris", "lily"])
    person.visit(client.address)
    common = list(person.answer(truth, 5))[-1]

    person.button("Answering as Ana").click()
    person.keys.insert_text("Ben")
    person.keys.press("Enter")
    person.sees("Answering as Ben", "header")
    expect(person.page.locator("#undo")).to_be_hidden()  # Ana's answers are not his to undo
    person.answer(truth, 4)
    assert (person.row, person.marked) == (common, [])
    other = "rose" if truth[common] == "iris" else "iris"
    person.answer({common: other})

    person.go("People")
    person.sees(f"Ana said {truth[common]}. Ben said {other}.")
    assert client.sitting.result().labels[common - 2] is None
    person.button(f"Settle as {other}").click()
    person.sees(f"the settling of row {common} as {other}", "#last")
    assert client.sitting.result().labels[common - 2] == other
    person.sees("they agree in 0%")


def test_people_on_two_pages_do_not_get_in_each_others_way(serve, tables):
    tables.flowers(60)
    ana, ben = (serve("flowers.csv", "kind", person=name) for name in ("Ana", "Ben"))
    seen = ana.state()["revision"]
    ben.act("answer", row=0, label="rose")
    ana.act("answer", row=0, label="iris", revision=seen)
    ana.act("answer", 409, row=1, label="iris", revision=seen)
    seen = ana.state()["revision"]
    ben.act("answer", row=0, label="lily")
    ana.act("label", 409, rows=[0], label="iris", chosen="conflict", revision=seen)
    ana.act("answer", 409, row=1, label="iris", **{"as": "Cy"})
    assert ana.act("undo")["nDisputes"] == 0
    assert ana.label(2) == "lily"
