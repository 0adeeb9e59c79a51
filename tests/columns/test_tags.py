import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ulmus._data.columns.tags import Listed, Separated, tag_form

FORMS = [
    *map(Separated, ["; ", ";", " | ", "#", ", ", "\n"]),
    *map(Listed, ["json", "python", "choices"]),
]


@pytest.mark.parametrize("form", FORMS)
def test_the_form_is_found_and_written_again(form):
    rows = [
        ["price"],
        ["staff"],
        ["wait time"],
        ["price", "staff"],
        ["staff", "wait time"],
        ["price", "wait time"],
    ]
    cells = [form.join(tags) for tags in rows]
    assert tag_form([*cells, ""]) == form
    assert [form.split(cell) for cell in cells] == rows


def test_forms_as_people_write_them():
    assert tag_form(["a", "b", "a; b"]).join(["b", "c"]) == "b; c"
    assert tag_form(["['a']", "[]", "['a', 'b']"]).join(["b", "c"]) == "['b', 'c']"
    assert tag_form(["[1]", "[]", "[1, 3]"]).join(["3", "4"]) == "[3, 4]"
    assert Separated("; ").split(" a;b ;; a") == ["a", "b"]
    assert Listed().split("a") == ["a"]


def test_a_tag_may_have_a_comma_in_its_name():
    form = tag_form(["Food, drink", "Travel", "Travel; Food, drink", "Rent"])
    assert form.split("Rent; Food, drink") == ["Rent", "Food, drink"]


@pytest.mark.parametrize(
    "classes",
    [
        ["rose", "lily"],
        ["Food, drink", "Travel", "Rent"],
        ["Other", "Health, other", "Tax", "Food, drink"],
        ["Nurse, senior", "Nurse, junior", "Clerk, senior", "Clerk, junior"],
        ["Sports", "Sports|Tennis", "Sports|Golf", "Arts", "Arts|Film"],
        ["C", "C#", "F#"],
        ["[0, 10]", "[10, 20]", "[20, 30)"],
        ['["a"]', '["b"]', "[]"],
        ["1", "5", "1,5", "2,5", "2"],
        [],
    ],
)
def test_classes_stay_whole(classes):
    assert tag_form(classes) is None


@settings(max_examples=50, derandomize=True)
@given(
    st.sampled_from(FORMS),
    st.lists(st.from_regex(r"[a-zé][a-z'\" ]{0,5}[a-z]", fullmatch=True), unique=True, max_size=4),
)
def test_tags_survive_their_cell(form, tags):
    assert form.split(form.join(tags)) == tags
