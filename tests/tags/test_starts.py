"""Tags from their descriptions, and from guesses."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_score

import ulmus
from tests.seeds import typical
from tests.tags.surveys import TAGS, WORDS, cells, hidden, lists, measurements, survey
from ulmus._fits.tags import guessed_tags


def f1(Y, found, names=TAGS):
    return f1_score(Y, [[tag in own for tag in names] for own in found], average="micro")


def test_descriptions_alone_tag_texts():
    X, Y = survey(n=200)
    codes = dict(zip("abcd", WORDS.values(), strict=True))
    assert f1(Y, ulmus.Labeler(X, task="tags", classes=codes).predict(), codes) > 0.75


def test_a_list_of_tags_says_nothing_of_numbers():
    labeler = ulmus.Labeler(measurements(n=60)[0], task="tags", classes=TAGS)
    assert labeler.status().next == "start"
    assert len(labeler.ask(5)) == 5


@pytest.mark.statistical
def test_guesses_teach_and_labels_overrule_useless_ones():
    def figures(seed):
        (X, Y), rng = measurements(seed), np.random.default_rng(seed)
        G, coins = Y ^ (rng.random(Y.shape) < 0.15), rng.integers(2, size=Y.shape)
        models = ulmus.SemiSupervisedELMClassifier(), ulmus.SemiSupervisedELMClassifier()
        taught = models[0].fit(X, hidden(Y, 0), guesses=G).predict(X, guesses=G)
        misled = models[1].fit(X, hidden(Y, 100), guesses=coins).transduction_
        return [f1_score(Y[100:], own[100:], average="micro") for own in (G, taught, misled)]

    guessed, taught, misled = typical(figures, 3)
    assert taught > guessed + 0.02
    assert misled > 0.85


def test_guesses_are_loosely_spelled_and_a_refusal_is_none():
    said = ["Tags: PRICE, staff.", "none", "Sorry, I cannot tell", None, "watis, taste"]
    G = guessed_tags(said, TAGS, len(said))
    assert np.nan_to_num(G, nan=-1).tolist() == [
        [1, 1, 0, 0], [0, 0, 0, 0], [-1] * 4, [-1] * 4, [0, 0, 1, 0]
    ]  # fmt: skip


@pytest.mark.parametrize("form", [cells, lists, pd.DataFrame])
def test_a_labeler_starts_from_guesses_and_measures_them(form):
    X, Y = survey(n=150)
    G = Y ^ (np.random.default_rng(0).random(Y.shape) < 0.1)
    labeler = ulmus.Labeler(X, guesses=form(G), task="tags" if form is pd.DataFrame else "auto")
    assert f1(Y, labeler.predict()) > f1(Y, lists(G))
    labeler.tell(rows := labeler.ask(30, checks=True), lists(Y.iloc[rows]))
    (own,) = labeler.agreement().guesses
    assert own.accuracy == pytest.approx((G == Y).all(axis=1)[rows].mean())
    assert own.precision == pytest.approx(
        precision_score(Y.iloc[rows], G.iloc[rows], average="micro")
    )
