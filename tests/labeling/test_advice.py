"""One fit, one estimate and one adviser, whoever asks."""

from itertools import groupby

import numpy as np
import pandas as pd
import pytest

import ulmus
from ulmus import Labeler
from ulmus._labeling.tasks.classes import Classes


def rare_class(seed, n=1500):
    """One row in twenty is ill, and only a third of those show it."""
    rng = np.random.default_rng(seed)
    X, is_ill = rng.normal(size=(n, 3)), rng.random(n) < 0.05
    X[is_ill & (rng.random(n) < 1 / 3), 0] += 6
    return X, np.where(is_ill, "ill", "well").astype(object)


def play(labeler, y, n, **options):
    labeler.tell(rows := labeler.ask(n, **options), y[rows])
    return rows


@pytest.mark.parametrize("seed", range(3))
def test_it_does_not_say_to_finish_while_a_rare_class_is_mostly_missed(seed):
    X, y = rare_class(seed)
    labeler = Labeler(X)
    asked = np.r_[play(labeler, y, 30), play(labeler, y, 30), play(labeler, y, 240, checks=True)]
    status, blank = labeler.status(), np.delete(np.arange(len(y)), asked)
    (ill,) = (own for own in status.classes if own.name == "ill")
    is_found = labeler.predict()[blank][y[blank] == "ill"] == "ill"
    assert is_found.mean() < 0.5
    assert (status.next, 'most rows of "ill"' in status.advice) == ("label", True)
    assert ill.missed_low / 2 < (~is_found).sum() < 2 * ill.missed_high
    labeler.finish(0.15)
    assert 'allows every row of "ill" to be missed' in labeler.status().promise.sentence


def test_the_advice_does_not_flip_back_and_forth_and_the_summary_gives_the_same(blobs):
    X, y = blobs
    labeler, advice = Labeler(X[:300]), []
    play(labeler, y, 20)
    for _ in range(25):
        play(labeler, y, 3, checks=labeler.status().next == "check")
        status, facts = labeler.status(), labeler.model().summary().to_dict()
        assert (facts["advice"], facts["verdict"] == "use") == (
            status.advice,
            status.next == "finish",
        )
        assert facts["score"] == {
            "estimate": status.accuracy,
            "low": status.low,
            "high": status.high,
        }
        advice.append(status.next)
    stretches = [word for word, _ in groupby(advice)]
    assert len(stretches) == len(set(stretches)) > 1


def test_a_promise_takes_two_fits_and_two_passes_and_all_else_one(blobs, monkeypatch):
    calls, (X, y) = [], blobs
    for name in ("fit", "glance", "predict"):
        real = getattr(Classes, name)
        monkeypatch.setattr(
            Classes, name, lambda *args, name=name, real=real: calls.append(name) or real(*args)
        )
    labeler = Labeler(X)
    play(labeler, y, 20), play(labeler, y, 60, checks=True)
    labeler.status(), labeler.predict(), labeler.model()
    assert calls == ["fit", "predict"]
    labeler.finish(0.1), labeler.finish(0.2), labeler.status()
    assert calls == ["fit", "predict"] * 2


@pytest.mark.parametrize("is_told", [False, True])
def test_whole_prices_are_amounts_as_they_are_to_evaluate(is_told):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.uniform(20, 90, 100)})
    prices = (10 * X["size"] + rng.normal(0, 20, 100)).round().where(X.index < 60)
    labeler = Labeler(X, None if is_told else prices)
    if is_told:
        labeler.tell(range(60), prices[:60].astype(int))
    assert isinstance(labeler.model(), ulmus.SemiSupervisedELMRegressor)
    assert ulmus.evaluate(X, prices, folds=2).to_dict()["task"] == "regression"


def test_numbered_classes_stay_classes_while_they_come_one_by_one():
    labels = np.random.default_rng(0).integers(77, size=120)
    labeler = Labeler(np.arange(120.0)[:, None])
    for row, label in enumerate(labels):
        labeler.tell([row], [label])
        assert labeler._sitting.task.has_classes
