"""One gesture gives one answer, to a row that was seen, and no key changes under the hand."""

import pytest

from tests.page.browser.conftest import expect, start_over
from ulmus._labeling.hints import Hints

KEYS = {"rose": "1", "iris": "2", "lily": "3"}


@pytest.fixture(scope="module")
def flowers(shared):
    return shared(120, given=9)


@pytest.fixture
def client(flowers, person):
    """On a row with a guess, which another such row follows."""
    start_over(flowers, person)
    while any(question.is_check for question in flowers.sitting.questions(2)):
        person.press("ArrowRight")
    assert person.marked
    return flowers


def n_answers(client, person):
    person.catch_up()
    return client.state()["nAnswered"]


def test_a_double_click_answers_one_row_however_slow(client, person):
    option = person.page.get_by_role("option", name="iris")
    with person.moving_on() as row:
        option.click()
    person.page.mouse.down(click_count=2)
    person.page.mouse.up(click_count=2)
    assert (client.label(row), n_answers(client, person)) == ("iris", 1)


def test_an_enter_after_a_number_key_belongs_to_it(client, person):
    with person.hurried():
        person.press("2")
        person.page.evaluate("leap = 600, performance.now(), leap = 0")
        person.keys.press("Enter")
        person.sees("It needs no Enter", ".nudge")
        assert n_answers(client, person) == 1
        person.press("Enter")


def test_a_key_that_bounces_or_is_held_answers_one_row(client, person):
    with person.hurried():
        person.press("Enter")
        for key in ("Enter", "1", "ArrowRight"):
            person.keys.press(key)
        person.sees("too soon", ".nudge")
    row = person.row
    for key, code in (("Enter", "Enter"), ("1", "Digit1")):
        person.strike(key, code, autoRepeat=True)
    assert (n_answers(client, person), person.row) == (1, row)


def test_the_enter_that_ends_a_composition_in_safari_saves_nothing(client, person):
    person.keys.insert_text("ro")
    person.strike("Enter", "Enter", windowsVirtualKeyCode=229)
    assert n_answers(client, person) == 0
    assert client.label(person.press("Enter")) == "rose"


def test_a_digit_without_a_class_makes_none_and_leaves_the_keys_on(client, person):
    person.keys.type("5\n")
    person.sees("No class has the key 5", ".says")
    person.keys.press("Enter")
    assert (n_answers(client, person), person.number_keys) == (0, KEYS)
    person.keys.type("5")
    assert client.label(person.press("Shift+Enter")) == "5"
    assert person.number_keys == KEYS | {"5": "5"}


def test_a_new_class_takes_a_second_enter(client, person):
    with person.hurried():
        person.keys.type("tulip\n\n")
        person.sees("That is a new class", ".says")
        assert n_answers(client, person) == 0
    assert client.label(person.press("Enter")) == "tulip"


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("バス", "パス"),
        ("バス", "ハス"),
        ("काम", "कम"),
        ("मां", "मा"),
        ("ข้าว", "ขาว"),
        ("má", "ma"),
        ("card_arrival", "card arival"),
        ("irrelevant", "relevant"),
        ("not urgent", "urgent"),
    ],
)
def test_a_near_match_is_offered_and_never_taken(client, person, name, typed):
    client.act("add", name=name)
    person.catch_up()
    person.keys.insert_text(typed)
    person.keys.type("\n\n")
    person.sees("Choose one with ↓", ".says")
    assert n_answers(client, person) == 0
    person.keys.press("ArrowDown")
    assert person.marked == [name]
    assert client.label(person.press("Shift+Enter")) == typed


def test_a_beginning_is_enough_in_any_case_or_form(client, person):
    for name, typed in (("Card_Arrival", "card arr"), ("café", "cafe\u0301"), ("バス", "ﾊﾞｽ")):
        client.act("add", name=name)
        person.catch_up()
        person.keys.insert_text(typed)
        assert client.label(person.press("Enter")) == name


def test_keys_stay_after_a_merge_and_a_corrected_typo(client, person):
    typo = person.answer({person.row: "tulpi"})
    person.answer({person.row: "aster"})
    client.act("label", rows=[n - 2 for n in typo], label="tulip")
    client.act("merge", name="rose", new="lily")
    client.act("rename", name="iris", new="crocus")
    person.catch_up()
    assert person.number_keys == {"crocus": "2", "lily": "3", "aster": "5", "tulip": "6"}


def test_a_tenth_class_moves_no_key_unless_that_is_asked_for(client, person):
    for name in "abcdefg":
        client.act("add", name=name)
    person.catch_up()
    assert person.number_keys == KEYS | dict(zip("abcdef", "456789", strict=True))
    person.button("Give the keys to the likeliest").click()
    expect(person.page.locator(".choices kbd")).to_have_count(3)
    assert person.number_keys[client.truth[person.row]] == "1"
    client.act("keys", style="fixed")


def test_a_late_guess_moves_no_mark_and_is_not_taken_unseen(client, person, monkeypatch):
    def next_row_without_guess():
        monkeypatch.setattr(Hints, "guess", lambda *_: None)
        person.press("ArrowRight")
        while client.state()["question"]["isCheck"]:
            person.press("ArrowRight")
        assert not person.marked

    def guess_comes():
        monkeypatch.undo()
        person.catch_up()

    next_row_without_guess()
    key = "ArrowUp" if client.truth[person.row] == "rose" else "ArrowDown"
    person.keys.press(key)
    by_hand = person.marked
    guess_comes()
    assert person.marked == by_hand != [client.truth[person.row]]

    next_row_without_guess()
    with person.hurried():
        guess_comes()
        assert person.marked == [client.truth[person.row]]
        person.keys.press("Enter")
    assert n_answers(client, person) == 0


def test_keys_work_after_a_click_elsewhere(client, person):
    person.page.mouse.click(3, 400)
    assert client.label(person.press("3")) == "lily"
    person.page.locator(".asked summary").click()
    person.keys.type("ir")
    assert client.label(person.press("Enter")) == "iris"


@pytest.mark.parametrize(
    ("two", "undo"),
    [
        (("2", "Numpad2"), ("я", "KeyZ")),
        (("é", "Digit2"), ("z", "KeyW")),
        (("2", "Digit2"), ("Z", "KeyZ")),
    ],
    ids=["russian", "azerty", "caps lock"],
)
def test_keys_work_on_other_layouts(client, person, two, undo):
    with person.moving_on() as row:
        person.strike(*two)
    assert client.label(row) == "iris"
    with person.moving_on():
        person.strike(*undo, modifiers=2)
    assert (person.row, client.label(row)) == (row, None)


def test_undo_says_what_it_undoes(client, person):
    first, second = person.press("1"), person.press("ArrowRight")
    person.sees(f"Saved the skip of row {second}", "#last")
    person.press("ArrowLeft")
    person.sees(f"Undid the skip of row {second}", "#last")
    person.sees(f"Undo row {first} as rose", "#undo")
