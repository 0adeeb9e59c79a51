"""Starting from the classes' names and descriptions, or from guesses."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ulmus
from tests.few_labels.texts import TOPICS, topic_texts
from ulmus import SemiSupervisedELMClassifier
from ulmus._data.sources import open_source
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, classify, doubt_of_guesses, pick_next
from ulmus._fits.few_labels import pool as pool_module

NAMES = np.array(["billing", "delivery", "login"], object)
DESCRIBED = {name: " ".join(words[:3]) for name, words in zip(NAMES, TOPICS, strict=False)}
NOTHING = np.arange(0)


def texts(n=240, seed=0):
    own, codes = topic_texts(n, 3, np.random.default_rng(seed))
    return {"note": own}, NAMES[codes]


def numbers(n=240, seed=0, gap=3.5):
    codes = np.arange(n) % 3
    return np.random.default_rng(seed).normal(size=(n, 4)) + gap * np.eye(4)[codes], NAMES[codes]


def spoiled(y, share, seed=0):
    rng = np.random.default_rng([seed, 1])
    return np.where(rng.random(len(y)) < share, rng.choice(NAMES, len(y)), y)


def first(y, count):
    return np.where(np.arange(len(y)) < count, y, None)


@pytest.mark.parametrize("blank", [None, [None] * 240, np.full(240, np.nan)])
def test_descriptions_classify_with_no_label_and_claim_no_accuracy(blank):
    X, y = texts()
    model = SemiSupervisedELMClassifier(classes=DESCRIBED).fit(X, blank)
    facts = model.summary().to_dict()
    assert np.mean(model.transduction_ == y) > 0.95
    assert model.predict_proba(X).max(axis=1).mean() < 0.72
    assert (facts["score"], facts["verdict"], facts["n_labeled"]) == (None, "label more", 0)


@pytest.mark.parametrize("labeled", [NAMES[:1], NAMES[:2]])
def test_a_class_without_a_label_stays_a_candidate(labeled):
    X, y = texts()
    X["size"] = np.random.default_rng(0).normal(size=240)
    given = np.where(np.isin(y, labeled), first(y, 24), None)
    model = SemiSupervisedELMClassifier(classes=DESCRIBED).fit(X, given)
    assert np.mean(model.transduction_[y == "login"] == "login") > 0.9
    assert model.summary().to_dict()["score"]["low"] < 0.7  # Nothing has checked that class.


def test_the_quick_model_goes_by_descriptions_from_its_first_row():
    X, y = texts()
    pool, words = Pool(open_source(X), engine=Engine()), list(DESCRIBED.values())
    for count in range(4):
        rows = np.arange(count)
        answers = classify(pool, rows, rows % 3, 3, quick=True, names=NAMES, descriptions=words)
        assert np.mean(NAMES[answers.probabilities.argmax(axis=1)] == y) > 0.95


def test_a_listed_class_that_nothing_speaks_for_is_kept_and_never_predicted():
    X, y = numbers()
    model = SemiSupervisedELMClassifier(classes=[*NAMES, "other"]).fit(X, first(y, 30))
    assert model.classes_.tolist() == [*NAMES, "other"]
    assert np.mean(model.transduction_ == y) > 0.93


@pytest.mark.parametrize(
    ("classes", "y", "guesses", "message"),
    [
        (list(NAMES), None, None, "nothing tells the classes apart"),
        ("billing,login", None, None, "must be a list of names"),
        (["billing"], None, None, "two classes or more"),
        (["billing", "login"], first(numbers()[1], 6), None, 'y holds "delivery"'),
        (None, None, ["billing"] * 240, "fewer than two classes"),
        (None, None, NAMES, "3 guesses for 240 rows"),
        (None, None, "gpt_topic", "Pass the column itself"),
    ],
)
def test_a_start_that_cannot_work_is_explained(classes, y, guesses, message):
    with pytest.raises(ValueError, match=message):
        SemiSupervisedELMClassifier(classes=classes).fit(numbers()[0], y, guesses=guesses)


@pytest.mark.parametrize("make", [texts, numbers])
def test_guesses_alone_name_the_classes_and_are_bettered_without_a_claim(make, tmp_path):
    (X, y), (later, truth) = make(), make(seed=1)
    guesses = spoiled(y, 0.4)
    loose = np.where(np.arange(240) % 4, guesses, [f"Category: {own.upper()}." for own in guesses])
    loose[:6] = "I'm sorry, I cannot tell."
    SemiSupervisedELMClassifier().fit(X, guesses=loose).save(tmp_path / "model.ulmus")
    model = ulmus.load(tmp_path / "model.ulmus")
    facts = model.summary().to_dict()
    assert model.classes_.tolist() == NAMES.tolist()
    assert np.mean(model.transduction_ == y) > np.mean(guesses == y) + 0.05
    assert np.mean(model.predict(later) == truth) > 0.85
    assert_array_equal(model.predict(X, guesses=loose), model.transduction_)
    assert facts["score"] is None
    assert facts["guesses"] == {"n_used": 234, "n_refused": 6, "n_unknown": 0}


def test_rows_outside_the_sample_use_their_guesses(monkeypatch):
    monkeypatch.setattr(pool_module, "_USUAL_ROWS", 120)
    X, y = numbers(600, gap=0.7)  # The columns say little.
    guesses = pd.DataFrame({"one": spoiled(y, 0.1), "other": first(spoiled(y, 0.3, 1), 300)})
    model = SemiSupervisedELMClassifier().fit(X, first(y, 45), guesses=guesses)
    facts, alone = model.summary().to_dict(), np.mean(model.predict(X)[45:] == y[45:])
    right = np.mean(model.transduction_[45:] == y[45:])
    assert right > 0.88 > 0.6 > alone
    assert facts["score"]["estimate"] == pytest.approx(alone, abs=0.15)
    assert facts["score_with_guesses"]["estimate"] == pytest.approx(right, abs=0.12)
    assert_allclose(model.predict_proba(X, guesses=[[None] * 600] * 2), model.predict_proba(X))
    with pytest.raises(ValueError, match="fitted with 2 columns of guesses, and got 1"):
        model.predict(X, guesses=guesses["one"])


def quick(pool, y, count, guesses):
    codes = np.searchsorted(NAMES, y[:count])
    own = None if guesses is None else np.searchsorted(NAMES, guesses)[:, None]
    return classify(pool, np.arange(count), codes, 3, quick=True, guesses=own).probabilities


def test_labels_overrule_random_guesses_and_learn_swapped_ones():
    found = []
    for seed in range(4):
        X, y = numbers(400, seed, gap=1.8)
        pool, swapped = Pool(open_source(X), engine=Engine()), np.roll(y, 1)
        each = (quick(pool, y, 45, own) for own in (None, spoiled(y, 1, seed), swapped))
        found.append([np.mean(NAMES[P.argmax(axis=1)][45:] == y[45:]) for P in each])
    alone, with_random, with_swapped = np.mean(found, axis=0)
    assert with_random > alone - 0.01
    assert with_swapped > alone + 0.1


def test_the_first_picks_are_where_the_guesses_are_wrong():
    X, y = numbers(400)
    pool, guesses = Pool(open_source(X), engine=Engine()), spoiled(y, 0.2)
    doubt = doubt_of_guesses(quick(pool, y, 0, guesses), np.searchsorted(NAMES, guesses)[:, None])
    picks = pick_next(pool, NOTHING, 20, doubt=doubt)
    assert np.mean(guesses[picks] != y[picks]) > 4 * np.mean(guesses != y)


def test_a_common_guess_is_a_class_although_no_label_has_it_yet():
    X, y = numbers()
    guesses = np.where(np.arange(240) % 50 == 7, "weather", y)
    model = SemiSupervisedELMClassifier().fit(X, first(y, 2), guesses=guesses)
    assert model.classes_.tolist() == NAMES.tolist()
    assert np.mean(model.transduction_ == y) > 0.95


@pytest.mark.parametrize("classes", [DESCRIBED.keys(), pd.Index(NAMES), pd.Series(DESCRIBED)])
def test_classes_in_any_container_are_saved(classes, tmp_path):
    X, y = numbers(30)
    SemiSupervisedELMClassifier(classes=classes).fit(X, first(y, 6)).save(tmp_path / "m.ulmus")
    assert ulmus.load(tmp_path / "m.ulmus").classes_.tolist() == NAMES.tolist()


def test_a_model_without_labels_has_a_report():
    X = texts(90)[0]
    page = ulmus.report(SemiSupervisedELMClassifier(classes=DESCRIBED).fit(X), X, [None] * 90)
    assert "cannot be estimated" in page._repr_html_()
