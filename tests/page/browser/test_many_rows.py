"""Review, Rows and Classes."""

import pytest

from tests.page.browser.conftest import expect, start_over


@pytest.fixture(scope="module")
def flowers(shared):
    return shared(300, given=9)


@pytest.fixture
def client(flowers, person):
    start_over(flowers, person)
    return flowers


def numbers(person, which=".tile"):
    return person.page.locator(which).evaluate_all("all => all.map(own => +own.dataset.row)")


def crossed(person):
    return numbers(person, ".tile[aria-selected=true]")


def review(person):
    person.go("Review")
    expect(person.page.locator(".tile:focus")).to_have_count(1)
    return person.page.get_by_label("Class").first.input_value(), numbers(person)


def shows(person, number, count=1):
    expect(person.page.locator(f'.tile[data-row="{number}"]')).to_have_count(count)


def test_a_double_click_confirms_one_grid(client, person):
    name, first = review(person)
    with person.hurried():
        person.button("Confirm").click()
        shows(person, first[0], 0)
        person.keys.press("Control+Enter")
        person.sees("too soon", ".nudge")
    person.button("Confirm").hover()
    person.page.mouse.down(click_count=2)
    person.page.mouse.up(click_count=2)
    person.catch_up()
    assert client.state()["nAnswered"] == len(first)
    assert {client.label(n) for n in first} == {name}


def test_crossed_rows_are_asked_one_by_one_and_never_confirmed(client, person):
    name, first = review(person)
    one, other = sorted({"rose", "iris", "lily"} - {name})
    for key in ("Space", "ArrowRight", "Space", "ArrowRight", "Space", "Control+Enter"):
        person.keys.press(key)
    for number, label in zip(first, (one, other), strict=False):
        person.sees(f"Row {number} is not {name}", "dialog")
        person.sees("length", "dialog .row")
        assert name not in person.number_keys
        person.keys.press(person.number_keys[label])
    person.sees("(3/3)", "dialog")
    person.keys.press("Escape")
    expect(person.page.locator(".tile:focus")).to_have_count(1)
    assert crossed(person) == [first[2]]
    person.keys.press("Control+Enter")
    person.button("Leave blank").click()
    shows(person, first[0], 0)
    assert first[2] not in numbers(person)
    assert list(map(client.label, first)) == [one, other, None, *[name] * (len(first) - 3)]


def test_undo_brings_back_its_grid_and_loses_no_cross(client, person):
    _, first = review(person)
    person.keys.press("Control+Enter")
    shows(person, first[0], 0)
    second = numbers(person)
    person.keys.press("Space")
    person.keys.press("Control+z")
    shows(person, first[0])
    assert numbers(person) == first
    person.keys.press("Control+Enter")
    shows(person, second[0])
    assert (numbers(person), crossed(person)) == (second, second[:1])

    person.keys.press("Enter")
    person.page.locator("dialog input").fill("weed")
    person.keys.press("Shift+Enter")
    person.sees("Saved as", ".tile >> nth=0")
    person.sees("weed", ".menus")
    person.keys.press("Control+z")
    expect(person.page.locator(".tile[aria-selected=true]")).to_have_count(1)
    assert numbers(person) == second


def test_review_follows_a_new_name(client, person):
    name, first = review(person)
    client.act("rename", name=name, new="crocus")
    person.catch_up()
    person.sees("crocus", ".menus")
    person.button("as crocus").click()
    shows(person, first[0], 0)
    assert client.label(first[0]) == "crocus"


def change(person, name, what):
    person.go("Classes")
    person.button(f"Change {name}").press("Enter")
    person.page.locator("dialog button", has_text=what).press("Enter")


def test_a_mistyped_target_of_a_merge_renames_nothing(client, person):
    change(person, "rose", "Merge")
    person.sees("Merge “rose” into", "dialog")
    person.keys.type("lilly\n")
    person.keys.press("Shift+Enter")
    person.sees("No class has that name", "dialog")
    assert client.state()["undo"] is None
    person.keys.press("ArrowDown")
    person.keys.press("Enter")
    person.sees("Merge two classes?", "dialog")
    person.tab_to("Merge")
    person.keys.press("Enter")
    person.sees("Saved the merge of rose into lily", "#last")
    client.act("merge", 400, name="iris", new="lilly")


def test_a_class_is_described_and_removed(client, person):
    person.go("Classes")
    iris = next(own for own in client.sitting.status().classes if own.name == "iris")
    person.sees(f"{iris.found}{iris.found_low} to {iris.found_high}", "tr:has-text('iris')")
    person.sees(f"{iris.missed}{iris.missed_low} to {iris.missed_high}", "tr:has-text('iris')")
    person.button("Describe iris").press("Enter")
    person.keys.type("Long and cheap\n")
    person.sees("Saved the description of iris", "#last")
    change(person, "lily", "Remove")
    person.sees("Its 3 labeled rows will be blank again", "dialog")
    person.page.locator("dialog .primary").click()
    person.sees("Saved the removal of lily", "#last")
    assert (client.label(4), client.state()["nGiven"]) == (None, 6)
    person.go("Label")
    person.sees("Long and cheap", ".choices")
    assert person.number_keys == {"rose": "1", "iris": "2"}
    person.keys.press("Control+z")
    person.sees("lily", ".choices")
    assert client.label(4) == "lily"


def test_rows_are_filtered_by_source_and_person(client, person):
    for client.sitting.person, row in (("Ana", 20), ("Ben", 21), (None, 22), ("Ana", 23)):
        client.act("answer", row=row, label="rose")
    client.sitting.person = None
    client.act("skip", row=24)
    person.catch_up()
    person.keys.press("/")
    person.sees("300 rows.")
    person.button("Show 48 more").click()
    expect(person.page.locator(".tile")).to_have_count(96)
    for menu, choice, listed in [
        ("Source", "Given in the table", list(range(2, 11))),
        ("Source", "Skipped", [26]),
        ("Source", "Answered", [25, 24, 23, 22]),
        ("Person", "No name", [24]),
        ("Person", "Ana", [25, 22]),
    ]:
        person.page.get_by_label(menu).select_option(label=choice)
        expect(person.page.locator(".tile")).to_have_count(len(listed))
        assert numbers(person) == listed
    person.sees("Ana", ".tile >> nth=0")
