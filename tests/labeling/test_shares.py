"""Shares of a sitting, against the truth of made-up tables."""

import numpy as np
import pandas as pd
import pytest

from tests.labeling.tables import opened
from ulmus import Labeler
from ulmus._labeling.counting import folds
from ulmus._labeling.evidence.labels import objects

N = 900


@pytest.fixture
def blind(monkeypatch):
    """The poorest model, which also costs nothing: it takes every row for the first class."""

    def predict(moment, without, rows):
        return np.eye(len(moment.task.columns(moment.evidence)))[np.zeros(len(rows), int)]

    monkeypatch.setattr(folds, "_predict", predict)
    monkeypatch.setattr("ulmus._labeling.learner.Learner.prepare", lambda *_: None)


def rows_of(seed, n=N):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)), rng.choice(list("abcd"), n, p=[0.5, 0.3, 0.18, 0.02])


def check(sitting, y, n):
    rows = [row for row, _ in sitting.questions(n, checks=True)]
    sitting.tell(rows, y[rows])
    return np.array(rows)


def shares(sitting, **options):
    return sitting.shares(sitting.segments(**options))


def frame(sitting):
    return shares(sitting).table().to_pandas().set_index("class").sort_index()


def holds(said, truth):
    return (said["low"] <= truth + 1e-9) & (truth - 1e-9 <= said["high"])


def test_a_full_column_is_counted_as_pandas_counts_it(blind):
    X, y = rows_of(0, 60)
    table = pd.DataFrame({"x": X[:, 0], "w": np.abs(X[:, 1]), "area": ["n", "s", None] * 20})
    said = Labeler(table, y).shares(by="area", weights="w").to_pandas().fillna({"segment": "-"})
    truth = pd.crosstab(table["area"].fillna("-"), y, table["w"], aggfunc="sum", normalize="index")
    assert list(said) == ["segment", "class", "share", "low", "high"]
    for column in ("share", "low", "high"):
        np.testing.assert_allclose(said.pivot(index="segment", columns="class")[column], truth)


def only_checks(sitting, y):
    check(sitting, y, 150)


def skipping_one_class(sitting, y):
    check(sitting, np.where(y == "c", None, y), 150)
    sitting.add_class("c")


def then_all_of_one_class(sitting, y):
    check(sitting, y, 150)
    sitting.tell(np.flatnonzero(y == "b"), "b")


def aimed_at_one_class(sitting, y):
    check(sitting, y, 60)
    order = sitting.journal.sample.order
    rows = order[(y[order] == "b") & (sitting.evidence.codes[order] < 0)][:150].tolist()
    sitting.journal.draw(rows, aimed=sitting.evidence.revision)
    sitting.tell(rows, "b")
    check(sitting, y, 60)


def two_people_who_differ(sitting, y):
    sitting.person = "ben"
    rows = check(sitting, np.full(N, "a"), 30)
    sitting.person = "ana"
    sitting.tell(rows, y[rows])
    check(sitting, y, 120)


@pytest.mark.parametrize(
    "work",
    [
        only_checks,
        skipping_one_class,
        then_all_of_one_class,
        aimed_at_one_class,
        two_people_who_differ,
    ],
)
def test_the_intervals_hold_with_the_poorest_model(blind, work):
    """Intervals that hold nine times in ten miss over 8 of 40 less than once in 50."""
    n_missed = 0
    for seed in range(10):
        X, y = rows_of(seed)
        with opened(X, random_state=seed, classes=list("abcd")) as sitting:
            work(sitting, y)
            said = frame(sitting)
        n_missed += np.count_nonzero(~holds(said, np.mean(y[:, None] == list("abcd"), axis=0)))
        assert said["share"].sum() == pytest.approx(1, abs=0.1)
        assert (said["high"] - said["low"]).max() < 0.4
    assert n_missed <= 8


def test_a_late_tag_is_counted_from_the_checks_that_were_asked_about_it(blind):
    X, y = rows_of(0)
    early, late = (objects([["old", *["new"] * (k and own == "a")] for own in y]) for k in (0, 1))
    with opened(X, task="tags") as sitting:
        check(sitting, early, 300)
        sitting.add_class("new")
        check(sitting, late, 150)
        said = frame(sitting)
        assert said.loc["new", "share"] == pytest.approx(np.mean(y == "a"), abs=0.12)
        assert 0.1 < said.loc["new", "high"] - said.loc["new", "low"] < 0.15  # as from 150 rows
        assert not shares(sitting).cautions


def test_no_check_speaks_for_the_tables_own_rows_of_a_late_tag(blind):
    given = objects([["old"]] * 600 + [None] * 300)
    with opened(rows_of(0)[0], y=given, task="tags") as sitting:
        sitting.add_class("new")
        check(sitting, objects([["old"]] * N), 100)
        assert frame(sitting).loc["new", "high"] > 600 / N
        assert "600 rows labeled before a tag was named" in shares(sitting).cautions[0]
        assert all(offer.margin > 300 / N for offer in shares(sitting).offers())


def test_segments_differ_only_where_they_do(blind):
    """A risk of one in ten gives more than 8 false alarms in 40 less than once in 50."""
    X, y = rows_of(0, 3000)
    with opened(X) as sitting:
        check(sitting, y, 300)
        areas = np.random.default_rng(1).integers(3, size=(40, 3000))
        assert sum(bool(shares(sitting, by=own).differences) for own in areas) <= 8
        said = shares(sitting, by=np.where((y == "b") & (X[:, 0] > -1), 2, areas[0]))
        assert '"b" is higher in "2" than in "0", "1".' in said.comparisons()


def test_an_offer_keeps_its_word(blind):
    X, y = rows_of(0)
    with opened(X) as sitting:
        check(sitting, y, 100)
        check(sitting, y, (offer := shares(sitting).offers()[1]).n_checks)
        assert shares(sitting).margin == pytest.approx(offer.margin, rel=0.1)


@pytest.mark.parametrize(("n", "amounts"), [(9, np.arange(N) / 7), (50, np.zeros(N))])
def test_a_mean_that_nothing_bounds_is_refused(blind, n, amounts):
    with opened(rows_of(0)[0], task="regression") as sitting:
        check(sitting, amounts, n)
        with pytest.raises(ValueError, match="Answer more checks"):
            shares(sitting)


@pytest.mark.statistical
@pytest.mark.parametrize("task", ["classification", "tags", "regression"])
def test_a_good_model_narrows_the_interval(task):
    rng = np.random.default_rng(0)
    is_high = rng.random(500) < 0.4
    X = rng.normal(size=(500, 2)) + 6 * is_high[:, None]
    y = {"regression": is_high + 0.02 * X[:, 0], "classification": np.where(is_high, "x", "y")}
    y["tags"] = objects([["x"] * int(own) for own in is_high])
    labeler = Labeler(X, task=task)
    labeler.tell(rows := labeler.ask(100, checks=True), y[task][rows])
    said = labeler.shares().to_pylist()[-1]
    assert said["class"] == ("mean" if task == "regression" else "x")
    truth = y[task].mean() if task == "regression" else is_high.mean()
    assert said["share"] == pytest.approx(truth, abs=0.02)
    assert said["high"] - said["low"] < 0.5 * 2 * 1.645 * np.sqrt(0.24 / 100)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": [1, 2]}, "a value for each of the 120 rows"),
        ({"by": "area"}, "no column names"),
        ({"by": range(120)}, "at most 100"),
        ({"weights": [1] * 119 + [-1]}, "position 119 has the weight -1"),
        ({"weights": [None] + [1] * 119}, "position 0 has no weight"),
        ({"weights": [0] * 120}, "all weights are 0"),
        ({"weights": ["a"] * 120}, "must be numbers"),
        ({}, "nothing to count"),
    ],
)
def test_mistakes_are_named(blind, options, words):
    with opened(rows_of(0, 120)[0]) as sitting, pytest.raises(ValueError, match=words):
        shares(sitting, **options)
