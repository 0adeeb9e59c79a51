"""What the page needs beyond the Labeler."""

import json
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.encoders.models import write_picture, write_vit
from ulmus._labeling import Sitting
from ulmus._labeling.evidence.checks import Checks
from ulmus._labeling.learner import Learner


def answer(sitting, y, count):
    for _ in range(count):
        (question,) = sitting.questions()
        sitting.tell([question.row], [y[question.row]])


@pytest.fixture
def sitting(blobs):
    X, y = blobs
    with closing(
        Sitting(X[:200], np.where(np.arange(200) < 30, y[:200], None), background=True)
    ) as opened:
        opened.start()
        opened.wait()
        yield opened


def test_nothing_quick_waits_for_a_fit(sitting, blobs, monkeypatch):
    is_fitting, may_finish, fit = threading.Event(), threading.Event(), Learner.glance

    def slow(*args, **options):
        is_fitting.set()
        assert may_finish.wait(60)
        return fit(*args, **options)

    monkeypatch.setattr(Learner, "glance", slow)
    answer(sitting, blobs[1], 1)
    assert is_fitting.wait(60)
    answer(sitting, blobs[1], 40)  # more than there are picks ahead
    assert sitting.hints().guess(0).labels
    assert sitting.status().classes
    assert sitting.hints().predicted_as("elm")
    assert sitting.status().is_learning
    may_finish.set()
    sitting.wait()
    status = sitting.status()
    assert (status.n_answers, status.is_learning) == (41, False)
    assert sitting.journal.history()[-1][:4] == (41, status.accuracy, status.low, status.high)
    json.dumps(status.to_dict())


def test_a_fit_that_fails_loses_no_answer_and_says_so(sitting, blobs, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Learner, "glance", lambda *args: 1 / 0)
        answer(sitting, blobs[1], 2)
        with pytest.raises(ZeroDivisionError):
            sitting.wait()
        assert "fit failed" in sitting.notes[0]
    answer(sitting, blobs[1], 1)
    sitting.wait()
    assert (sitting.notes, sitting.status().n_answers) == ([], 3)


def test_a_check_shows_no_guess_anywhere(sitting):
    checks = [row for row, _ in sitting.questions(20, checks=True)]
    shown = [
        row
        for own in sitting.status().classes
        for row, _ in sitting.hints().predicted_as(own.name, 200)
    ]
    assert sorted(shown + checks) == list(range(30, 200))
    assert {sitting.hints().guess(row) for row in checks} == {None}


def test_a_guess_comes_with_the_nearest_labeled_rows_of_its_class(sitting, blobs):
    X, y = blobs
    guess = sitting.hints().guess(100)
    assert guess.labels[0][0] == y[100]
    assert sum(chance for _, chance in guess.labels) == pytest.approx(1)
    assert [label for _, label in guess.similar] == [y[100]] * 3
    own = np.flatnonzero(y[:30] == y[100])
    assert own[np.linalg.norm(X[own] - X[100], axis=1).argmin()] in dict(guess.similar)


def test_an_undone_question_comes_back_and_is_still_a_check(sitting, blobs):
    answer(sitting, blobs[1], 4)
    questions = sitting.questions(3)
    assert [question.is_check for question in questions] == [True, False, False]
    answer(sitting, blobs[1], 1)
    sitting.skip([questions[1].row])
    assert [sitting.undo().what, sitting.undo().what] == ["skip", "answer"]
    assert sitting.questions(3) == questions


def test_the_picks_do_not_depend_on_the_labels_of_checks(blobs):
    X, y = blobs
    picks = []
    for flip in (False, True):
        with closing(Sitting(X, np.where(np.arange(600) < 9, y, None), background=False)) as own:
            rows = [row for row, _ in own.questions(30, checks=True)]
            own.tell(rows, ["ash"] * 30 if flip else y[rows])
            picks.append(own.questions(4))
    assert picks[0] == picks[1]


def test_merging_and_renaming_reach_given_labels_and_the_result(sitting):
    sitting.add_class("yew")
    sitting.rename("ash", "oak")
    sitting.rename("oak", "other")
    assert {label for label, _ in sitting.hints().guess(100).labels} <= {"elm", "other"}
    sitting.wait()
    assert {own.name for own in sitting.status().classes} == {"elm", "other", "yew"}
    assert sum(own.n_labeled + own.n_predicted for own in sitting.status().classes) == 200
    assert set(sitting.result().labels) == set(sitting.model().classes_) == {"elm", "other"}
    with pytest.raises(ValueError, match='no class "ash"'):
        sitting.rename("ash", "elm")


def test_a_slip_looks_wrong_until_it_is_confirmed(sitting):
    row = sitting.hints().predicted_as("elm", 1)[0][0]
    sitting.tell([row], ["oak"])
    sitting.wait()
    assert sitting.hints().doubts()[0][:3] == (row, "oak", "elm")
    sitting.tell([row], ["oak"])
    assert row not in [doubt.row for doubt in sitting.hints().doubts()]


def test_the_result_keeps_given_answered_and_predicted_apart(sitting):
    sitting.tell([0, 50], ["yew", "elm"])
    result = sitting.result()
    assert result.source[[0, 1, 50, 51]].tolist() == ["answered", "given", "answered", "predicted"]
    assert set(sitting.result(0.05).source[51:]) == {None}


@pytest.mark.filterwarnings("ignore::ulmus._data.columns.encoded.PictureWarning")
def test_a_damaged_picture_gets_no_guess(tmp_path, monkeypatch):
    monkeypatch.setenv("ULMUS_CACHE", str(tmp_path / "cache"))
    files, colors = [str(tmp_path / f"{i}.png") for i in range(12)], ["red", "blue"] * 6
    for i, color in enumerate(colors):
        write_picture(Path(files[i]), color, i)
    Path(files[-1]).write_text("no picture")
    options = {"encoder": str(write_vit(tmp_path / "vit")), "background": False}
    with closing(Sitting({"file": files}, colors[:4] + [None] * 8, **options)) as sitting:
        shown = {row for color in colors[:2] for row, _ in sitting.hints().predicted_as(color)}
        assert shown == set(range(4, 11))
        assert (sitting.hints().guess(11), sitting.result().n_filled) == (None, 7)


def test_a_doubtful_check_comes_again_once_and_its_first_answer_goes_on_measuring(sitting, blobs):
    y, checks = blobs[1], [row for row, _ in sitting.questions(20, checks=True)]
    slip = checks[int(np.argmax(blobs[0][checks].max(axis=1)))]
    sitting.tell([slip], [next(label for label in y if label != y[slip])])
    sitting.tell(others := [row for row in checks if row != slip], y[others])
    sitting.wait()
    assert slip not in [doubt.row for doubt in sitting.hints().doubts()]
    asked = []
    for _ in range(12):
        asked.append(question := sitting.questions(2)[0])
        sitting.tell([question.row], [y[question.row]])
    assert asked.count((slip, True)) == 1
    evidence = sitting.evidence
    assert evidence.label(slip) == y[slip] != evidence.values[evidence.first_codes[slip]]


def test_the_error_that_is_accepted_is_kept_in_the_store(blobs, path):
    with closing(Sitting(blobs[0], store=path)) as own:
        own.aim(0.1)
    with closing(Sitting(blobs[0], store=path)) as own:
        assert own.goal.max_error == 0.1


def test_a_pause_makes_the_fits_that_finish_needs(sitting, blobs, monkeypatch):
    for is_check in (False, True):
        rows = [own.row for own in sitting.questions(60 if is_check else 5, is_check)]
        sitting.tell(rows, blobs[1][rows])
    sitting.wait()
    monkeypatch.setattr(type(sitting.task), "fit", lambda *_: pytest.fail("Finish had to fit"))
    assert [sitting.promise(error).n_filled for error in (0.01, 0.05, 0.2)][-1]


@pytest.mark.parametrize("how", ["removed", "taken back"])
def test_checks_reach_the_rows_that_lost_the_tables_label(blobs, path, how):
    X, y = blobs[0][:100], np.array(["other"] * 60 + ["elm"] * 10 + [None] * 30)
    with closing(Sitting(X, y, store=path)) as own:
        own.remove_class("other") if how == "removed" else own.tell(range(60), None)
        rows = [row for row, _ in own.questions(45, checks=True)]
        assert 20 <= np.sum(np.less(rows, 60)) <= 40
        own.tell(rows, "ash")
    with closing(Sitting(X, y, store=path)) as own:
        checks = Checks.of(own.journal.sample, own.evidence)
        assert (checks.rows.tolist(), checks.n_outside) == (sorted(rows), 45)
