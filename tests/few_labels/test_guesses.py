"""Reading guesses as they were written, and judging them by checks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ulmus._fits.guesses import classes_of_guesses, judge_guesses, match_guesses
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.own_guesses import _confusions

CLASSES = ["billing", "card", "lost_card", "relevant", "C", "C++", "level 1", "Unknown", "not spam"]


def column(*values):
    return np.array(values, object)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (" Billing. ", "billing"),
        ('**"BILLING"**', "billing"),
        ("Category: c++", "C++"),
        ("c", "C"),
        ("Lost card", "lost_card"),
        ("lostCard", "lost_card"),
        ("This ticket is about a lost card.", "lost_card"),
        ('{"label": "billing"}', "billing"),
        ("biling", "billing"),
        ("cards", "card"),
        ("unknown", "Unknown"),
        ("It is not spam", "not spam"),
        ("billing or card", None),
        ("not billing", None),
        ("irrelevant", None),
        ("level 2", None),
        ("a b c", None),
        ("I cannot tell if this is billing", None),
    ],
)
def test_a_loose_guess_names_one_class_or_none(text, name):
    (code,) = match_guesses(column(text), CLASSES).codes
    assert (CLASSES[code] if code >= 0 else None) == name


def test_numbers_match_however_they_are_typed():
    matched = match_guesses(column("1", 1.0, "-1", -1, "0.0", 2), [-1, 0, 1])
    assert matched.codes.tolist() == [2, 2, 0, 0, 1, -1]


@pytest.mark.parametrize(
    "names",
    [("12", "1, 2"), ("1.11", "11.1"), ("<=50K", ">50K"), ("income<50", "income>50"), ("A", "A-")],
)
def test_names_that_differ_in_a_number_or_a_sign_stay_apart(names):
    assert tuple(classes_of_guesses(column(*names))) == names
    assert match_guesses(column(f"**{names[1]}**"), names).codes.tolist() == [1]
    assert match_guesses(column(f"-> {names[0]}", names[1]), names[:1]).codes.tolist() == [0, -1]


def test_refusals_and_unknown_names_are_counted_and_blanks_are_not():
    guesses = column("card", None, "", np.nan, "N/A", "Sorry, I can't help.", "tax", "tax ")
    matched = match_guesses(guesses, CLASSES)
    assert matched.counts == (1, 2, 2)
    assert matched.note() == 'among the guesses, left out 2 refusals and 2 unknown names ("tax").'
    assert match_guesses(guesses[:4], CLASSES).note() is None


@given(
    st.lists(
        st.text("aAbé1 -_.+#", min_size=1).filter(str.strip), min_size=2, max_size=6, unique=True
    )
)
def test_a_class_as_it_is_spelled_is_always_itself(classes):
    assert match_guesses(column(*classes), classes).codes.tolist() == list(range(len(classes)))


def test_the_guesses_name_each_class_once_by_its_usual_spelling():
    usual = ["Billing"] * 30 + ["positive"] * 30 + ["very positive"] * 20
    guesses = column(*usual, "billing.", "biling", "It is positive", "n/a", "I am not sure", None)
    assert list(classes_of_guesses(guesses)) == ["Billing", "positive", "very positive"]


@pytest.mark.parametrize("accuracy", [0.5, 0.8, 0.97])
def test_the_interval_for_the_guesses_holds(accuracy):
    trials = np.random.default_rng(0).random((150, 30)) < accuracy
    said = [judge_guesses(right.astype(int), np.ones(30, int)).accuracy for right in trials]
    assert np.mean([own.low <= accuracy <= own.high for own in said]) >= 0.88


def test_confusions_come_commonest_first_and_blanks_are_not_judged():
    quality = judge_guesses(np.array([0, 2, 1, 1, -1]), np.array([0, 0, 2, 2, 1]))
    assert (quality.accuracy.estimate, quality.n_checks) == (0.25, 4)
    assert quality.confusions == [(1, 2, 2), (2, 0, 1)]
    assert judge_guesses(np.array([-1]), np.array([0])) is None


def test_a_label_has_no_say_in_what_its_own_guess_is_worth():
    rng = np.random.default_rng(0)
    guesses, codes = rng.integers(3, size=(2, 20))
    known = Known.of(np.arange(20), codes, np.arange(20), np.array([0.5, 0.3, 0.2]))
    held_out = _confusions(guesses, guesses, known, is_suspect=False)[1]
    for row in range(3):
        rest = np.delete(np.arange(20), row)
        without = _confusions(guesses, guesses[rest], known.take(rest), is_suspect=False)[0]
        # The two differ by the classes' overall shares, which all labels set.
        np.testing.assert_allclose(held_out[row], without[guesses[row]], atol=0.08)
