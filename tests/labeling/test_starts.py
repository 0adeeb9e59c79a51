"""A sitting that starts from named classes, or from guesses."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from tests.few_labels.test_starts import DESCRIBED, NAMES, numbers, spoiled, texts
from ulmus import Labeler
from ulmus._labeling import Sitting
from ulmus._model.estimate.checked import Judged, of_classes


def test_descriptions_label_every_row_and_only_checks_say_how_well():
    X, y = texts(120)
    labeler = Labeler(X, classes=DESCRIBED)
    assert np.mean(labeler.predict() == y) > 0.95
    assert labeler.status().accuracy is None
    assert "names or guesses" in labeler.status().advice
    # A check that is the only label of its class is not thereby wrong.
    for row in labeler.ask(2, checks=True):
        labeler.tell(row, y[row])
    assert labeler.status().low >= beta.ppf(0.05, 2, 1) - 1e-9
    assert labeler.model().classes_.tolist() == NAMES.tolist()


def test_names_say_nothing_of_numbers():
    X, y = numbers(60)
    labeler = Labeler(X, classes=NAMES)
    assert labeler.status().next == "start"
    assert set(labeler.predict()) == {None}
    labeler.tell([0, 1], y[:2])
    assert set(labeler.predict()) == set(NAMES[:2])


def test_guesses_are_bettered_asked_about_where_wrong_and_measured_by_checks():
    X, y = numbers()
    guesses = spoiled(y, 0.45)
    labeler = Labeler(X, classes=NAMES, guesses={"gpt": [own.upper() for own in guesses]})
    assert labeler.agreement().guesses[0].accuracy is None
    assert np.mean(labeler.predict() == y) > 0.9 > 0.75 > np.mean(guesses == y)
    labeler.tell(checks := labeler.ask(30, checks=True), y[checks])
    (own,) = labeler.agreement().guesses
    right = int(np.sum(guesses[checks] == y[checks]))
    assert (own.name, own.n_checks, own.accuracy) == ("gpt", 30, right / 30)
    assert own.low == pytest.approx(beta.ppf(0.05, right, 31 - right))
    guess, answer, count = own.confusions[0]
    assert count == np.sum((guesses[checks] == guess) & (y[checks] == answer)) > 0
    assert 'in "gpt" are right in' in repr(labeler.agreement())
    asked = labeler.ask(10)
    assert np.mean(guesses[asked] != y[asked]) >= 0.6


def test_a_store_remembers_which_column_holds_guesses(path, caplog):
    X, y = numbers(60)
    X = pd.DataFrame(X, columns=[*"abcd"]).assign(gpt=spoiled(y, 0.4))
    first = Labeler(X, guesses=X.gpt, columns={"gpt": "drop"}, store=path)
    first.tell(rows := first.ask(12, checks=True), y[rows])
    second = Labeler(X, store=path)
    assert second.agreement() == first.agreement()
    assert second.status() == first.status()
    Labeler(X.drop(columns="gpt"), store=path)
    assert 'Earlier sittings had the guesses "gpt"' in caplog.text


def test_a_column_that_a_rule_made_its_guesses_from_stays_a_column(path, caplog):
    X = pd.DataFrame(numbers(60)[0], columns=[*"abcd"])
    Labeler(X, guesses=(X.a > X.a.median()).map({True: "high", False: "low"}), store=path)
    later = Labeler(X, store=path)
    later.tell([0, 1], ["high", "low"])
    assert later.model().summary().to_dict()["columns"][0]["kind"] == "number"
    assert 'Earlier sittings had the guesses "made from a"' in caplog.text


def test_guesses_follow_a_class_that_is_renamed_merged_or_spelled_otherwise():
    X, y = numbers(30)
    sitting = Sitting(X, guesses=[own.title() for own in y])
    sitting.tell(0, "billing")
    sitting.rename("Delivery", "post")
    sitting.remove_class("Login")
    evidence = sitting.evidence
    assert evidence.decode(evidence.guessed.codes[:3, 0]).tolist() == ["billing", "post", None]
    assert len(evidence.class_codes) == 2


@pytest.mark.parametrize(
    ("y", "guesses", "words"),
    [
        (None, [f"row {k}" for k in range(30)], "nearly all differ"),
        (None, ["a"] * 30, "only one"),
        (None, ["a", "b"], "2 guesses for 30 rows"),
        (np.arange(30) / 7, ["a", "b"] * 15, "guesses are for classes"),
    ],
)
def test_guesses_that_cannot_be_used(y, guesses, words):
    with pytest.raises(ValueError, match=words):
        Sitting(numbers(30)[0], y, guesses=guesses)


def test_themes_are_of_all_rows_and_later_of_those_that_no_class_explains():
    X, y = texts(150)
    labeler = Labeler(X)
    first, second, third = labeler.themes(3)
    assert {len(set(y[own.examples])) for own in (first, second, third)} == {1}
    for own in (first, second):
        labeler.tell(own.examples, own.name)
    left = np.concatenate([own.rows for own in labeler.themes()])
    assert np.isin(third.rows, left).mean() > 0.9
    assert np.isin(left, third.rows).mean() > 0.9


def test_many_checks_overrule_a_mistaken_share_of_new_kinds():
    truth = np.zeros(400, int)
    checks = Judged(truth, np.tile([0.9, 0.1], (400, 1)), np.arange(400) < 360)
    blank = np.tile([0.7, 0.3], (100, 1))  # the same, with half of each row spread evenly
    assert of_classes(checks, blank, unknown=0.5).estimate == pytest.approx((360 + 28) / 440)
