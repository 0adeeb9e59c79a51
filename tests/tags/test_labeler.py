import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, precision_score, recall_score
from sklearn.preprocessing import MultiLabelBinarizer

from tests.labeling.tables import labels_of, opened
from tests.seeds import typical
from tests.tags.surveys import TAGS, cells, hidden, lists, survey
from ulmus import Labeler

X, Y = survey()
TRUTH = lists(Y)


def answer(labeler, truth, count, **options):
    rows = labeler.ask(count, **options)
    labeler.tell(rows, [truth[row] for row in rows])
    return rows.tolist()


def matrix(sitting, rows, tags):
    return sitting.task.matrix(sitting.evidence, np.array(rows), tags)


def test_no_tag_is_an_answer_and_none_is_not(tmp_path):
    with opened(X, tmp_path / "a", task="tags") as sitting:
        sitting.tell([0, 1, 2, 3], [["staff", "price"], [], None, "price; staff"])
        sitting.tell(4, ["wait", "price"])
    with opened(X, tmp_path / "a") as sitting:
        both = ("price", "staff")
        assert labels_of(sitting)[:5] == [both, (), None, both, ("price", "wait")]
        assert sitting.evidence.skipped == {2}
        sizes = {own.name: own.n_labeled for own in sitting.status().classes}
        assert sizes == {"price": 3, "staff": 2, "wait": 1}


@pytest.mark.parametrize("y", [cells(Y, ", "), TRUTH, pd.Series(TRUTH), Y, Y.astype(bool)])
def test_every_form_gives_the_same_labels(y, caplog):
    assert Labeler(X, y).predict().tolist() == TRUTH
    assert ("read as 4 tags" in caplog.text) == isinstance(np.asarray(y, object).flat[0], str)


def test_cells_stay_whole_if_that_is_asked_for():
    assert Labeler(X, cells(Y), task="classification").predict().tolist() == cells(Y)


def test_first_answers_in_lists_decide_the_task():
    labeler = Labeler(X, classes=TAGS)
    answer(labeler, TRUTH, 10)
    assert labeler.status().task == "tags"
    with pytest.raises(ValueError, match='task "tags"'):
        Labeler(X, ["a", "b"] * 200).tell([0], [["a", "b"]])
    with pytest.raises(ValueError, match="one class"):
        Labeler(X, task="tags", find="price")


def test_a_late_tag_is_unknown_for_earlier_rows_and_the_likely_ones_come_again():
    with opened(X, task="tags") as sitting:
        sitting.tell(range(80), [[tag for tag in own if tag != "wait"] for own in TRUTH[:80]])
        sitting.add_class("wait")
        sitting.tell(range(80, 120), TRUTH[80:120])
        known = matrix(sitting, range(120), TAGS)
        assert np.isnan(known[:80, 3]).all()
        assert not np.isnan(known[:, :3]).any()
        assert known[80:].tolist() == Y[80:120].to_numpy().tolist()
        late = [doubt for doubt in sitting.hints().doubts(80) if doubt.is_late]
        assert np.mean([list(doubt.likelier) == TRUTH[doubt.row] for doubt in late]) > 0.9
        assert len(late) > 0.8 * Y.wait[:80].sum()
        sitting.tell([late[0].row], [late[0].label])
        assert matrix(sitting, [late[0].row], ["wait"]) == 0


def test_blank_cells_of_columns_stay_unknown_and_the_model_keeps_their_order():
    y = hidden(Y, 50)[TAGS[::-1]].assign(new=np.nan)
    y.loc[0, "price"] = np.nan
    with opened(X, y=y) as sitting:
        np.testing.assert_array_equal(matrix(sitting, range(400), list(y)), y)
        assert sitting.model().classes_.tolist() == list(y)
        assert sitting.model().predict(X).shape == y.shape


def test_renaming_merging_and_removing_reach_into_the_sets():
    with opened(X, y=[["a", "b"], ["b"], ["c"]] + [None] * 397) as sitting:
        sitting.tell([3], [["a", "c"]])
        sitting.rename("a", "z")
        assert labels_of(sitting)[:4] == [("b", "z"), ("b",), ("c",), ("c", "z")]
        sitting.rename("c", "b")
        assert labels_of(sitting)[:4] == [("b", "z"), ("b",), ("b",), ("b", "z")]
        sitting.remove_class("b")
        assert labels_of(sitting)[:4] == [("z",), (), (), ("z",)]
        assert [own.name for own in sitting.status().classes] == ["z"]
        sitting.undo()
        assert labels_of(sitting)[1] == ("b",)


def test_a_promise_says_which_tags_its_checks_were_not_asked_about():
    with opened(X, task="tags", classes=TAGS) as sitting:
        rows = [row for row, _ in sitting.questions(20, checks=True)]
        sitting.tell(rows, [TRUTH[row] for row in rows])
        assert sitting.promise(0.1).terms.endswith("A row is wrong if any of its tags is.")
        sitting.add_class("parking")
        assert 'may also lack "parking"' in sitting.promise(0.1).terms


@pytest.mark.statistical
def test_a_whole_sitting_keeps_its_word():
    def figures(seed):
        X, Y = survey(seed, 700)
        truth, labeler = lists(Y), Labeler(X, task="tags", random_state=seed)
        asked = [row for _ in range(2) for row in answer(labeler, truth, 20)]
        asked += answer(labeler, truth, 112, checks=True)
        blank, status = np.delete(np.arange(700), asked), labeler.status()
        json.dumps(status.to_dict())
        found = MultiLabelBinarizer(classes=TAGS).fit_transform(labeler.predict())[blank]
        real = Y.to_numpy()[blank]
        stated = [(c.precision, c.recall) for c in sorted(status.classes, key=lambda c: c.name)]
        scores = [score(real, found, average=None) for score in (precision_score, recall_score)]
        filled = labeler.finish(0.1)
        wrong = [filled[row] != truth[row] for row in blank if filled[row] is not None]
        holds = status.low <= (found == real).all(axis=1).mean() <= status.high
        return len(wrong), np.mean(wrong or 0), holds, np.abs(np.transpose(stated) - scores).max()

    n_filled, error, holds, off = typical(figures, 3)
    assert n_filled > 300
    assert error <= 0.1
    assert holds
    assert off < 0.08


def test_two_people_agree_tag_by_tag(tmp_path):
    slipped = Y.assign(wait=Y.wait ^ (np.arange(400) % 5 == 0))
    for name, own in (("ana", Y), ("bo", slipped)):
        with opened(X, tmp_path / name, task="tags", person=name) as sitting:
            sitting.tell(range(50), own[:50])
    with opened(X, tmp_path / "ana", others=[tmp_path / "bo"]) as sitting:
        agreement = sitting.agreement()
    kappas = {tag: cohen_kappa_score(Y[tag][:50], slipped[tag][:50]) for tag in TAGS}
    assert {own.name: own.kappa for own in agreement.classes} == pytest.approx(kappas)
    assert len(agreement.conflicts) == 10


@pytest.mark.parametrize("stores", ["aa", "ab", "ba"])
def test_a_tag_is_not_absent_from_answers_that_came_before_it(tmp_path, stores):
    """Ben lacks the tag "wait" for thirty rows, and otherwise they agree in all."""
    with opened(X, tmp_path / stores[1], task="tags", person="ben") as ben:
        ben.tell(range(30), Y.drop(columns="wait")[:30])
        ben.tell(range(30, 60), Y[30:60])
    with opened(X, tmp_path / stores[0], task="tags", person="ana") as ana:
        ana.tell(range(10, 60), Y[10:60])
    with opened(X, tmp_path / "a", others=[tmp_path / max(stores)]) as both:
        agreement = both.agreement()
        assert np.isnan(matrix(both, range(10), ["wait"])).all()
        assert matrix(both, range(10, 60), TAGS).tolist() == Y[10:60].to_numpy().tolist()
    assert not agreement.conflicts
    assert Y.wait[10:30].any()
    assert (agreement.n_rows, agreement.agreed, agreement.alpha, agreement.kappa) == (50, 1, 1, 1)


def test_beside_a_late_tag_the_others_still_conflict():
    with opened(X, task="tags", classes=["price", "staff"], person="ben") as own:
        own.tell([0, 1, 2], [["price"]] * 3)
        own.person = "ana"
        own.tell([0, 1, 2], [["price", "wait"], ["wait"], ["price", "staff", "wait"]])
        assert (labels_of(own)[0], list(own.evidence.disputes)) == (("price", "wait"), [1, 2])
        own.person = "ben"
        own.tell([0], [["price"]])  # now he does know the tag
        assert 0 in own.evidence.disputes
