"""Screens that need a table of their own."""

from tests.page.browser.conftest import expect
from tests.page.conftest import served

SCREENS = {"Label": ".text", "Review": ".tile", "Rows": ".tile", "Doubts": ".doubt, .empty"}
SCREENS |= {"Themes": ".theme, .themes .empty"}
SCREENS |= {"Classes": "td", "Progress": ".sizes", "Shares": ".spans", "Finish": ".level"}


def test_an_undone_slip_comes_back_with_the_guess_and_the_keys_that_it_had(serve, tables, person):
    names = [f"Group_{chr(97 + k)}" for k in range(12)]
    rows = [
        {"x": k % 12 + k / 999, "y": k % 3, "kind": names[k % 12] * (k < 12)} for k in range(72)
    ]
    tables.write("t.csv", rows)
    client = serve("t.csv", "kind")
    client.sitting.wait()
    row = person.visit(client.address).row
    before = person.marked, person.number_keys
    assert (len(before[1]), before[1][before[0][0]]) == (9, "1")
    person.press("7")
    client.sitting.wait()
    likeliest = [name for name, _ in client.sitting.hints().guess(row - 2).labels]
    assert likeliest.index(client.label(row)) < 6  # it has learned the slip
    person.press("ArrowLeft")
    assert (person.row, person.marked, person.number_keys) == (row, *before)


def test_digits_that_begin_names_are_typed_and_single_digits_are_keys(serve, tables, person):
    tables.flowers(30)
    client = serve("flowers.csv", "kind")
    person.visit(client.address)
    with client.sitting._follower.settled():
        for classes, keys, label in [
            (["7", "1", "0"], ["0"], "0"),
            (["25", "1", "3"], ["1", "2", "Shift+Enter"], "12"),
            (["5 stars"], ["5", "Enter"], "5 stars"),
        ]:
            with client.page.desk.screen.lock:
                for name in classes:
                    client.sitting.add_class(name)
            person.catch_up()
            for key in keys[:-1]:
                person.keys.press(key)
            assert client.label(person.press(keys[-1])) == label
            while client.act("undo")["undo"]:
                pass


def test_a_search_puts_whole_words_first_and_splits_a_class(serve, tables, person, monkeypatch):
    monkeypatch.setattr("ulmus._apps.page.rows._MOST_COMPARED", 100 * 180)
    truth, rows = tables.tickets(180), list(tables.read("tickets.csv").values())
    for k, row in enumerate(rows[:9]):
        row["topic"] = truth[k + 2]
    rows[3]["message"] += " pinned"
    rows[6]["message"] += " and so on" * 80 + " my PIN."
    tables.write("tickets.csv", rows)
    client = serve("tickets.csv", "topic")
    page = person.visit(client.address).page
    person.go("Rows")
    person.keys.type("pin")
    expect(page.locator(".tile mark")).to_have_text(["PIN", "pin"])
    mark, text = (page.locator(part).first.bounding_box() for part in ("mark", ".tile .text"))
    assert mark["y"] + mark["height"] <= text["y"] + text["height"]

    person.go("Classes")
    person.button("Change billing").click()
    person.button("Split").click()
    person.sees("To split “billing”")
    person.button("Label all").wait_for()
    expect(page.locator("progress, [role=status]:has-text('going through')")).to_have_count(0)
    person.keys.type("refund")
    wanted = {n for n, row in enumerate(rows, 2) if "refund" in row["message"]}
    wanted -= {row + 2 for row in client.sitting.evidence.checks}
    person.sees(f"{len(wanted)} rows.")
    with client.sitting._follower.settled():
        page.locator(".tile").first.focus()
        for key in ("Control+a", "Enter"):
            person.keys.press(key)
        page.locator("dialog input").fill("refunds")
        person.keys.press("Shift+Enter")
        expect(page.locator(".tile", has_text="answered")).to_have_count(len(wanted))
        assert {n for n in truth if client.label(n) == "refunds"} == wanted

        page.get_by_label("Class").first.select_option(label="Any")
        page.get_by_role("searchbox").fill("help case")
        for part, n_unseen in (("first 100", 52), ("next 80", 80)):
            person.button(f"Label the {part}").click()
            person.sees(f"{n_unseen} of them are not on the screen", "dialog")
            person.keys.type("login\n")
        person.sees("Saved 80 rows as login", "#last")
        assert set(map(client.label, truth)) == {"login"}


def test_doubts_stay_in_place_and_give_no_all_clear(serve, tables, person):
    tables.flowers(90, given=45)
    rows = list(tables.read("flowers.csv").values())
    rows[0]["kind"], rows[1]["kind"] = "lily", "rose"
    tables.write("flowers.csv", rows)
    client = serve("flowers.csv", "kind")
    person.visit(client.address).go("Doubts")
    person.sees("Looks wrong", ".doubt >> nth=0")
    person.sees("A label that is not listed can be wrong too")
    first = int(person.page.locator(".doubt").first.get_attribute("aria-label").split()[1])
    with client.sitting._follower.settled(), person.hurried():
        for key in ("ArrowRight", "Enter"):
            person.keys.press(key)
        person.sees("Saved as", ".doubt >> nth=0")
        person.sees("Keep", ".doubt >> nth=1 >> :focus")
        person.keys.press("Enter")
        person.sees("too soon", ".nudge")
        assert client.state()["undo"] == f"row {first} as {['rose', 'iris'][first - 2]}"


def test_a_changed_table_is_announced_and_its_conflicts_are_settled(serve, tables, person):
    truth, rows = tables.flowers(60), tables.read("flowers.csv")
    with served("flowers.csv", "kind") as client, client.sitting._follower.settled():
        checks = [question.row for question in client.sitting.questions(6, checks=True)]
        client.sitting.tell(checks, [truth[row + 2] for row in checks])
        client.act(
            "merge",
            name=truth[checks[0] + 2],
            new=min({*client.page.desk.screen.classes()} - {truth[checks[0] + 2]}),
        )
        merge, answers = client.state()["undo"], [client.label(row + 2) for row in checks]
    one, other = sorted(checks[:2])
    rows[one + 2]["kind"] = rows[other + 2]["kind"] = "weed"
    tables.write("flowers.csv", [row for n, row in rows.items() if n - 2 not in checks[2:4]])
    client = serve("flowers.csv", "kind")
    person.visit(client.address)
    for words in ("Set aside 2 answers", "Labels conflict in", "can no longer measure the model"):
        person.sees(words, "#notices")
    person.sees(f"Undo {merge}", "#undo")
    conflicts = client.sitting.status().conflicts
    person.page.get_by_role("link", name="Settle 2 conflicts").click()
    person.button("Keep the table's").first.click()
    person.sees("Saved as", ".doubt >> nth=0")
    person.button("Use my answer").last.click()
    person.sees("Saved as", ".doubt >> nth=1")
    assert client.sitting.status().conflicts == ()
    assert [client.label(row + 2) for row in conflicts] == ["weed", answers[checks.index(other)]]
    for _ in range(3):
        undone = client.state()["undo"]
        person.keys.press("Control+z")
        person.sees(f"Undid {undone}", "#last")
    assert undone == merge
    person.go("Label")
    person.page.locator("#notices button").click()
    expect(person.page.locator("#notices")).to_be_hidden()


def test_markup_stays_text_and_every_screen_fits_a_phone(serve, tables, person):
    markup = '<img src=x onerror="alert(1)"><i>'
    tables.tickets(45, extra=f"{markup} {'long' * 40} {'and so on ' * 200}")
    rows = list(tables.read("tickets.csv").values())
    labels = [f"{markup}{k % 3}" if k < 12 else "" for k in range(45)]
    tables.write(
        "a.csv", [{"<i>m": r["message"], "<i>y": y} for r, y in zip(rows, labels, strict=True)]
    )
    client = serve("a.csv", "<i>y")
    client.act("describe", name=labels[0], description=markup)
    page = person.visit(client.address).page
    for width, height in ((1100, 600), (600, 800), (360, 700)):
        page.set_viewport_size({"width": width, "height": height})
        first = page.get_by_role("option").first.bounding_box()
        assert first["y"] + first["height"] < page.locator("footer").bounding_box()["y"]
    person.keys.press("PageDown")
    assert page.locator(".scrolling").evaluate("row => row.scrollTop") > 0
    for screen, part in SCREENS.items():
        person.go(screen)
        page.wait_for_selector(part)
        assert page.locator("i, img[src=x]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, screen
        if screen not in ("Doubts", "Themes", "Finish"):
            person.sees(markup, "main")


def test_finish_names_the_rare_class_that_a_promise_could_miss_whole(serve, tables, person):
    kinds = ["rare" if k % 40 == 2 else "ab"[k % 2] for k in range(400)]
    rows = [
        {"x": len(kind) + (kind == "b") + k / 9999, "kind": kind * (k < 44)}
        for k, kind in enumerate(kinds)
    ]
    tables.write("t.csv", rows)
    client = serve("t.csv", "kind")
    checks = [question.row for question in client.sitting.questions(60, checks=True)]
    client.sitting.tell(checks, [kinds[row] for row in checks])
    client.act("aim", maxError=0.2)
    person.visit(client.address).go("Finish")
    person.sees('That allows every row of "rare" to be missed.', ".caution")


def test_a_doubtful_check_is_asked_again_blind_and_a_run_gives_a_first_figure(
    serve, tables, person
):
    truth = tables.flowers(120, given=30)
    client = serve("flowers.csv", "kind")
    sitting, page = client.sitting, person.visit(client.address).page
    person.go("Progress")
    person.sees("A first figure takes 10 checks")
    person.button("Answer 10 checks").click()
    slip = person.row
    with sitting._follower.settled():
        person.answer({slip: "iris" if truth[slip] == "rose" else "rose"})
        person.sees("Accuracy needs 9 more checks", "footer")
        person.answer(truth, 9)
    person.sees("They include 10 random checks")
    person.sees("a 90% interval")
    while (row := client.state()["question"]["row"])["number"] != slip:
        assert (
            client.act("answer", row=row["position"], label=truth[row["number"]])["nAnswered"] < 25
        )
    person.catch_up()
    person.go("Label")
    assert (person.row, person.marked) == (slip, [])
    expect(page.locator(".share, .reason .chip, .asked .chip")).to_have_count(0)
    person.answer(truth)
    assert client.label(slip) == truth[slip]
