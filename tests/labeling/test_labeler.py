"""The public Labeler, played by a person who knows the true labels."""

import logging

import numpy as np
import pandas as pd
import pytest

import ulmus
from tests.few_labels.test_starts import texts
from ulmus import Labeler
from ulmus._labeling import Sitting, learner


def play(labeler, truth, rounds, n=10, **options):
    asked = []
    for _ in range(rounds):
        rows = labeler.ask(n, **options)
        labeler.tell(rows, truth[rows])
        asked += rows.tolist()
    return asked


def test_a_long_table_is_filled_to_four_decimals(blobs, monkeypatch):
    X, y = blobs
    given = np.where(np.arange(len(y)) < 30, y, None)
    exact = Sitting(X, given).result()
    monkeypatch.setattr(learner, "LONG_ROWS", 0)
    rough = Sitting(X, given).result()
    assert rough.labels.tolist() == exact.labels.tolist()
    gaps = np.abs(rough.prediction.confidence - exact.prediction.confidence)
    assert 0 < np.quantile(gaps, 0.98) < 1e-4
    assert gaps.max() < 5e-4


def test_a_large_pool_is_filled_as_its_model_predicts(monkeypatch):
    monkeypatch.setattr(learner, "LARGE_POOL", 0)
    X, y = texts(300)
    sitting = Sitting(X, np.where(np.arange(len(y)) < 12, y, None))
    exact = sitting.model().predict_proba(X)
    np.testing.assert_allclose(sitting.result().prediction.probabilities, exact, atol=5e-4)


@pytest.fixture(scope="module")
def played(blobs):
    X, y = blobs
    labeler = Labeler(X)
    return labeler, play(labeler, y, 4) + play(labeler, y, 1, n=120, checks=True)


def test_it_starts_from_nothing_and_finds_each_class_among_the_first_rows(blobs):
    X, y = blobs
    labeler = Labeler(X)
    status = labeler.status()
    assert (status.next, status.accuracy, status.low, status.high) == ("start", None, None, None)
    assert set(labeler.predict()) == set(labeler.finish()) == {None}
    first = labeler.ask(4)
    assert set(y[first]) == set(y)
    labeler.tell(first[0], y[first[0]])
    assert set(labeler.predict()) == {y[first[0]]}
    with pytest.raises(ValueError, match="two classes"):
        labeler.model()


@pytest.mark.parametrize("n", [1, 3, 10])
def test_one_question_in_five_is_a_check_and_none_comes_twice(blobs, n):
    X, y = blobs
    labeler = Labeler(X[:100])
    assert labeler.ask(n).tolist() == labeler.ask(n).tolist()
    assert len(set(play(labeler, y, 30 // n, n))) == 30
    assert (labeler.status().n_answers, labeler.status().n_checks) == (30, 6)


def test_the_interval_holds_and_the_promise_is_kept(played, blobs):
    (labeler, asked), y = played, blobs[1]
    blank = np.delete(np.arange(len(y)), asked)
    status, predicted, filled = labeler.status(), labeler.predict(), labeler.finish(max_error=0.15)
    assert status.low <= np.mean(predicted[blank] == y[blank]) <= status.high
    assert predicted[asked].tolist() == filled[asked].tolist() == y[asked].tolist()
    rows = blank[pd.notna(filled[blank])]
    assert len(rows) == labeler.status().promise.n_filled > len(blank) / 2
    assert np.mean(filled[rows] != y[rows]) <= 0.15
    assert filled[rows].tolist() == predicted[rows].tolist()


def test_it_says_how_many_more_checks_would_fill_more(blobs, caplog):
    X, y = blobs
    labeler = Labeler(X)
    asked = play(labeler, y, 2)
    with caplog.at_level(logging.WARNING, "ulmus"):
        assert np.flatnonzero(pd.notna(labeler.finish(max_error=0.2))).tolist() == sorted(asked)
    more = labeler.status().promise.more_checks
    assert f"{more} more checks" in caplog.text
    assert f"{more} more checks" in repr(labeler.status())
    play(labeler, y, 1, n=more, checks=True)
    assert pd.notna(labeler.finish(max_error=0.2)).mean() > 0.5


def test_the_model_is_an_estimator_that_agrees_and_can_be_saved(played, blobs, tmp_path):
    (labeler, asked), X = played, blobs[0]
    labeler.model().save(tmp_path / "model.ulmus")
    predicted = ulmus.load(tmp_path / "model.ulmus").predict(X)
    assert np.delete(predicted, asked).tolist() == np.delete(labeler.predict(), asked).tolist()


def test_labels_that_were_not_asked_for_measure_nothing(blobs):
    X, y = blobs
    labeler = Labeler(X, np.where(np.arange(len(y)) < 10, y, None))
    labeler.tell(range(10, 19), y[10:19])
    status = labeler.status()
    assert (status.n_given, status.n_answers, status.accuracy) == (10, 9, None)
    assert min(labeler.ask(10)) >= 19
    assert pd.notna(labeler.finish(max_error=0.3)).sum() == 19


def test_coin_flips_are_not_taken_for_skill():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(500, 5)), rng.integers(2, size=500)
    labeler = Labeler(X)
    play(labeler, y, 2, n=25)
    play(labeler, y, 1, n=120, checks=True)
    assert labeler.status().low <= 0.5
    assert labeler.status().accuracy == pytest.approx(0.5, abs=3 * 0.5 / 130**0.5)
    assert pd.notna(labeler.finish(max_error=0.2)).sum() == 170


def test_the_interval_holds_where_nearly_every_row_repeats_a_labeled_one():
    rng = np.random.default_rng(0)
    kinds = rng.integers(12, size=400)
    X, y = rng.normal(size=(12, 4))[kinds], rng.integers(3, size=12)[kinds]
    labeler = Labeler(X)
    asked = play(labeler, y, 5)
    status, right = labeler.status(), np.delete(labeler.predict() == y, asked).mean()
    assert status.low <= right <= status.high


def test_none_takes_a_label_back_or_skips_a_row(blobs):
    X, y = blobs
    labeler = Labeler(X[:60])
    rows = labeler.ask(5)
    labeler.tell(rows, [*y[rows[:3]], None, np.nan])
    labeler.tell(rows[:1], [None])
    assert (labeler.status().n_answers, labeler.status().n_skipped) == (2, 2)
    assert set(labeler.ask(100)) == set(range(60)) - set(rows[1:])


def test_a_small_table_is_asked_to_its_end():
    X, y = np.array([[0.0], [0], [1], [5], [5], [6], [7]]), np.array([0, 0, 0, 1, 1, 1, 1])
    labeler = Labeler(X)
    assert sorted(play(labeler, y, 4, n=2)) == list(range(7))
    assert labeler.finish().tolist() == labeler.predict().tolist() == y.tolist()
    assert labeler.status().next == "finish"


def test_amounts():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(300, 2))
    y = 3 * X[:, 0] + np.sin(4 * X[:, 1]) + rng.normal(scale=0.2, size=300)
    labeler = Labeler(X)
    asked = play(labeler, y, 2, n=15) + play(labeler, y, 1, n=30, checks=True)
    status, errors = labeler.status(), np.delete(labeler.predict() - y, asked)
    # One interval misses one time in ten. test_promise.py counts how often they hold.
    assert 0.8 < status.low < status.accuracy < status.high
    assert status.accuracy == pytest.approx(1 - np.mean(errors**2) / y.var(), abs=0.03)
    assert status.error == pytest.approx(np.abs(errors).mean(), rel=0.4)
    assert isinstance(labeler.model(), ulmus.SemiSupervisedELMRegressor)
    with pytest.raises(ValueError, match="for classes"):
        labeler.finish()


def test_it_resumes_from_its_store_on_the_sorted_table(blobs, tmp_path):
    X, y = blobs
    first = Labeler(X, store=tmp_path / "answers")
    play(first, y, 2)
    waiting = first.ask(3, checks=True)
    order = np.argsort(X[:, 0])
    second = Labeler(X[order], store=tmp_path / "answers", random_state=5)
    assert order[second.ask(3, checks=True)].tolist() == waiting.tolist()
    second.tell(np.argsort(order)[waiting], y[waiting])
    assert (first.status().n_answers, first.status().n_checks) == (23, 7)


def test_rows_outside_the_pool_are_checked_and_filled(blobs, monkeypatch):
    monkeypatch.setattr("ulmus._labeling.learner._MOST_ROWS", 100)
    monkeypatch.setattr("ulmus._labeling.learner._ROWS_AT_ONCE", 250)
    X, y = blobs
    labeler = Labeler(X)
    play(labeler, y, 2)
    play(labeler, y, 1, n=120, checks=True)
    assert labeler.status().accuracy > 0.9
    assert np.mean(labeler.finish(max_error=0.2) == y) > 0.9


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda own: own.tell([0, 1], ["a"]), "1 labels for 2 rows"),
        (lambda own: own.tell([9], ["a"]), "no row 9"),
        (lambda own: own.tell([-1], ["a"]), "no row -1"),
        (lambda own: own.tell([True, False], ["a", "b"]), "positions"),
        (lambda own: own.tell([0, 1], [["a", "b"]]), "1 labels for 2"),
        (lambda own: own.tell([0, 1], ["a", np.inf]), "finite"),
        (lambda own: own.ask(0), "whole number"),
        (lambda own: own.finish(max_error=5), "such as 0.05"),
        (lambda own: Labeler(np.eye(3), ["a"]), "inconsistent"),
        (lambda own: Labeler(np.eye(3), np.eye(3), task="regression"), "one at a time"),
        (lambda own: Labeler(np.eye(3), classes="a,b"), "list of names"),
        (lambda own: Labeler(np.eye(3), task="regression").tell([0], ["a"]), "not a number"),
    ],
)
def test_bad_input_is_refused_whole(act, message):
    labeler = Labeler(np.eye(3))
    with pytest.raises(ValueError, match=message):
        act(labeler)
    assert labeler.status().n_answers == 0


def test_the_model_doubts_a_wrong_answer_but_no_check(blobs):
    X, truth = blobs
    labeler = Labeler(X)
    checks = labeler.ask(6, checks=True)
    others = np.setdiff1d(np.arange(50), checks)
    said = truth.astype(object)
    for row in (checks[0], others[0]):
        said[row] = next(label for label in truth if label != truth[row])
    labeler.tell([*checks, *others], said[[*checks, *others]])
    assert labeler.model().label_issues_.tolist() == [others[0]]


def test_empty_rows_that_are_never_filled_do_not_vouch_for_the_others():
    rng, (X, y) = np.random.default_rng(0), texts(900)
    X, y = pd.DataFrame(X), np.where(rng.random(900) < 0.25, rng.permutation(y), y).astype(object)
    X[:600], y[:600] = None, "no reply"
    labeler = Labeler(X)
    labeler.tell(rows := np.r_[:10, 600:630], y[rows])
    asked = [*rows, *play(labeler, y, 1, n=240, checks=True)]
    filled, truth = np.delete(labeler.finish(0.1), asked), np.delete(y, asked)
    assert np.sum(pd.notna(filled) & (filled != truth)) <= 0.1 * pd.notna(filled).sum()
    assert np.delete(labeler.predict() != y, asked)[-150:].mean() > 0.1
