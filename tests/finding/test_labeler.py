import logging

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.finding.records import references, screen
from ulmus import Labeler
from ulmus._labeling import Sitting


def known(truth, *classes):
    y = np.full(len(truth), None)
    for label in classes:
        y[np.flatnonzero(truth == label)[0]] = label
    return y


@pytest.mark.parametrize(
    ("given", "classes", "patience"),
    [
        (["include", "exclude"], None, 30),
        (["include"], None, 30),
        ([], {"include": "Beetles and wilt in elms", "exclude": ""}, 30),
        ([], None, 100),
    ],
)
def test_from_each_start_it_finds_them_first_and_stops_early(given, classes, patience):
    X, truth = references()
    labeler = Labeler(X, known(truth, *given), classes=classes, find="include")
    asked, search = screen(labeler, truth, 5), labeler.status().search
    assert np.flatnonzero(truth[asked] == "include").max() < patience
    assert len(set(asked)) == len(asked) < 260
    assert (search.holds, search.n_found, search.n_read) == (True, 24, len(asked) + len(given))
    labels = labeler.finish()
    is_read = pd.notna(labels)
    assert is_read.sum() == search.n_read
    assert (labels[is_read] == truth[is_read]).all()
    assert "at least 95%" in repr(labeler.status())


def test_predictions_keep_the_answers_and_cover_the_unread_rows():
    X, truth = references(120, 20)
    labeler = Labeler(X, known(truth, "include"), find="include", min_recall=0.8)
    labeler.tell([row := np.flatnonzero(truth == "exclude")[0]], truth[row])
    labeler.tell(rows := labeler.ask(10), truth[rows])
    early = labeler.predict()
    assert (truth[early == "include"] == "include").all()
    assert (early == "include").sum() > labeler.status().search.n_found
    assert len(screen(labeler, truth)) < 80
    assert (labeler.predict() == truth).all()


def test_the_other_classes_are_still_told_apart():
    codes = np.r_[np.zeros(20, int), np.resize([1, 2], 80)]
    X = np.random.default_rng(0).normal(size=(100, 3)) + 9 * np.eye(3)[codes]
    labeler = Labeler(X, find=0, min_recall=0.7)
    assert len(screen(labeler, codes)) < 90
    assert (labeler.predict() == codes).all()


def test_a_kind_that_is_unlike_the_rest_is_found_too():
    X, truth = references(n_elm=40, n_ash=12)
    y = np.where(X.title.str.contains("beetle") & (np.arange(len(X)) < 150), truth, None)
    labeler = Labeler(X, y, find="include")
    screen(labeler, truth, 5)
    assert (labeler.finish() == "include").sum() == 52


def test_the_odds_are_those_of_the_draws_whatever_else_is_read():
    """Against the likelihoods, worked out step by step as the rows are read."""
    rng = np.random.default_rng(1)
    truth = np.where(rng.random(150) < 0.2, "yes", "no")
    sitting, steps = Sitting(rng.normal(size=(150, 2)), find="yes", min_recall=0.7), []
    for k in range(70):
        blank = np.flatnonzero(sitting.evidence.codes < 0)
        is_drawn = k > 30 or rng.random() < 0.3
        own = rng.choice([*blank[:3], *blank[truth[blank] == "yes"]])
        row = sitting.questions(1, checks=True)[0].row if is_drawn else own
        steps += [
            (
                len(blank),
                (sitting.evidence.decode(sitting.evidence.codes) == "yes").sum(),
                truth[row] == "yes",
            )
        ] * is_drawn
        sitting.tell([row], truth[row])
    search, (n_unread, n_found, is_hit) = sitting.status().search, np.array(steps).T

    def likelihoods(size):
        return np.cumprod(stats.bernoulli.pmf(is_hit, (size - n_found) / n_unread))

    odds = likelihoods(search.n_found) / likelihoods(search.n_found + search.n_breaking)
    assert search.odds == pytest.approx(odds.max())
    assert search.odds > 1.2
    assert (search.n_drawn, search.n_found_by_draws) == (len(steps), is_hit.sum())
    sitting.close()


@pytest.mark.parametrize("trick", ["skip", "leave", "label the rest"])
def test_no_promise_rests_on_draws_that_went_round_the_hidden_rows(trick):
    truth = np.where(np.arange(80) < 26, "yes", "no").astype(object)
    y = np.where(np.arange(80) < 20, truth, None)
    labeler = Labeler(np.random.default_rng(0).normal(size=(80, 2)), y, find="yes")
    rows = labeler.ask(60, checks=True) if trick != "label the rest" else np.arange(20, 80)
    labeler.tell(rows[truth[rows] == "no"], "no")
    if trick == "skip":
        labeler.tell(rows[truth[rows] == "yes"], None)
    assert labeler.status().next != "finish"
    screen(labeler, truth, 1)
    assert (labeler.finish() == "yes").sum() >= 25


def test_a_row_that_is_always_skipped_is_asked_again_but_not_for_ever():
    X, truth = references(80, 10)
    labeler = Labeler(X, known(truth, "include"), find="include")
    truth[hard := labeler.ask(1, checks=True)[0]] = None
    asked = screen(labeler, truth, 4)
    status = labeler.status()
    assert np.count_nonzero(asked == hard) == 4
    assert (status.next, status.search.undecided) == ("label", (hard,))
    assert "Decide on 1 skipped record" in status.advice
    labeler.tell([hard], "include")
    assert labeler.status().next == "finish"


def test_a_given_label_that_is_taken_back_is_among_the_unread_that_are_drawn():
    X, truth = references(80, 20)
    labeler = Labeler(X, known(truth, "include", "exclude"), find="include", min_recall=1)
    screen(labeler, truth, 5)
    labeler.tell([row := np.flatnonzero(truth == "exclude")[0]], None)
    assert row in labeler.ask(80, checks=True)


@pytest.mark.parametrize(("share_right", "patience"), [(1.0, 36), (0.5, 60)])
def test_good_guesses_lead_to_a_kind_that_no_find_resembles(share_right, patience):
    """With guesses by chance, the ranking is to find the first kind all the same."""
    X, truth = references(300, 20, 4 * (share_right == 1))
    is_right = np.random.default_rng(0).random(300) < share_right
    guesses = np.where(is_right == (truth == "include"), "Include.", "Exclude.")
    labeler = Labeler(X, classes=["include", "exclude"], guesses=guesses, find="include")
    for _ in range(patience // 4):
        labeler.tell(rows := labeler.ask(4), truth[rows])
    assert labeler.status().search.n_found == np.sum(truth == "include")


def test_a_search_says_if_no_guess_names_its_class():
    sitting = Sitting(references(40)[0], guesses=["yes", "no"] * 20, find="include")
    assert sitting.notes == ['No guess names "include", so the search does without them.']


def test_duplicates_are_read_once_and_share_the_answer():
    X, truth = references(100, 20)
    X = pd.concat([X, X[:50].assign(title=X.title[:50].str.upper() + ".")])
    truth = np.append(truth, truth[:50])
    labeler = Labeler(X, known(truth, "include"), find="include")
    asked, labels = screen(labeler, truth), labeler.finish()
    assert len(set(asked % 100)) == len(asked)
    assert labels[:50].tolist() == labels[100:].tolist()
    search = labeler.status().search
    assert (search.n_records, search.n_duplicates, search.n_found) == (100, 50, 20)


def test_the_store_keeps_the_goal_and_the_draws_through_sorting_and_renaming(tmp_path):
    (X, truth), store = references(150, 20), tmp_path / "search.answers"
    labeler = Labeler(X, find="include", min_recall=0.9, store=store)
    screen(labeler, truth)
    before = labeler.status().search
    labeler._sitting.rename("include", "keep")
    after = Labeler(X[::-1], store=store).status().search
    assert (after.label, after.min_recall, after.holds) == ("keep", 0.9, True)
    assert (after.odds, after.n_drawn) == (pytest.approx(before.odds), before.n_drawn)


def test_added_rows_take_their_share_of_draws_before_the_promise_holds_again(tmp_path):
    (X, truth), store = references(300, 30), tmp_path / "search.answers"
    screen(Labeler(X[:200], find="include", store=store), truth)
    labeler = Labeler(X, store=store)
    assert labeler.status().next != "finish"
    screen(labeler, truth)
    assert (labeler.finish() == "include").sum() == 30


def test_draws_of_a_search_do_not_measure_a_later_model(tmp_path):
    (X, truth), store = references(100, 20), tmp_path / "search.answers"
    screen(Labeler(X, find="include", store=store), truth)
    status = Labeler(X, find="", store=store).status()
    assert (status.search, status.n_checks, status.accuracy) == (None, 0, None)


def test_finishing_early_says_that_nothing_is_promised(caplog):
    X, truth = references(60, 10)
    with caplog.at_level(logging.WARNING, "ulmus"):
        labels = Labeler(X, known(truth, "include"), find="include").finish()
    assert pd.notna(labels).sum() == 1
    assert "Read on" in caplog.text


@pytest.mark.parametrize("n_rows", [1, 2, 40])
@pytest.mark.parametrize(("answer", "n_found"), [(0, 0), (1, 1)])
def test_tables_with_none_or_nothing_else(n_rows, answer, n_found):
    labeler = Labeler(np.arange(2.0 * n_rows).reshape(-1, 2) ** 0.5, find=1)
    screen(labeler, np.full(n_rows, answer), 3)
    search = labeler.status().search
    assert search.holds
    assert search.n_found >= 0.95 * n_found * n_rows


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"find": "inclde"}, 'Did you mean "include"'),
        ({"find": "include", "min_recall": 95}, "such as 0.95"),
        ({"min_recall": 0.9}, "name the class"),
        ({"find": ["include", "exclude"]}, "several labels"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(ValueError, match=message):
        Labeler(np.eye(3), ["include", "exclude", None], **options)


def test_amounts_cannot_be_found():
    with pytest.raises(ValueError, match="amounts"):
        Labeler(np.eye(3), [1.5, 2.5, None], task="regression", find=1)


@pytest.mark.parametrize(("n_rare", "is_offered"), [(15, True), (120, False)])
def test_the_adviser_offers_the_search_for_a_rare_class(n_rare, is_offered):
    truth = np.where(np.arange(300) < n_rare, "flaw", "fine")
    X = np.random.default_rng(0).normal(size=(300, 2)) + 5 * (truth == "flaw")[:, None]
    status = Labeler(X, np.where(np.arange(300) % 5, None, truth)).status()
    assert ('Labeler(find="flaw")' in status.advice) == is_offered
