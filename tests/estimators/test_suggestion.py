import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_digits

from ulmus import SemiSupervisedELMClassifier, suggest
from ulmus._fits.few_labels import pool
from ulmus._fits.reference import picking


def clouds(*sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    rng = np.random.default_rng(0)
    centers = rng.normal(scale=15, size=(len(sizes), 6))
    return centers[groups] + rng.normal(size=(len(groups), 6)), groups


def shown(y, rows):
    return np.where(np.isin(np.arange(len(y)), rows), y, np.nan)


def test_without_labels_each_cloud_gets_a_pick():
    X, groups = clouds(100, 40, 15, 8)
    picks = suggest(X, n=4)
    assert sorted(groups[picks]) == [0, 1, 2, 3]
    assert np.array_equal(suggest(X, [None] * len(X), 4), picks)


@pytest.mark.parametrize("size", [6, 20])
@pytest.mark.parametrize("scale", [1, 0.37], ids=["classes", "numbers"])
def test_a_cloud_with_no_label_comes_first(size, scale):
    X, groups = clouds(50, 50, size)
    assert groups[suggest(X, shown(scale * groups, [0, 1, 50, 51]), 4)[0]] == 2


def test_the_largest_cloud_is_not_taken_for_granted():
    groups = np.repeat([0, 1, 2], [160, 20, 20])
    X = np.random.default_rng(0).normal(size=(200, 2)) + np.array([[0, 0], [5, 0], [0, 5]])[groups]
    assert groups[suggest(X, shown(groups, [160, 180]), 1)].tolist() == [0]


def test_a_lone_outlier_is_not_worth_a_label():
    X, groups = clouds(50, 50)
    X[7] = 1e6
    assert 7 not in suggest(X, shown(groups, [0, 50]), 5)


def test_picks_gather_where_the_classes_meet():
    x = np.linspace(0, 1, 150)
    rows = np.arange(7, 150, 15)
    picks = suggest(x[:, None], shown((x > 0.3) & (x < 0.8), rows), 2)
    np.testing.assert_allclose(np.sort(x[picks]), [0.3, 0.8], atol=0.05)


def test_picks_for_numbers_spread_over_the_part_without_any():
    x = np.linspace(0, 1, 150)
    picks = np.sort(x[suggest(x[:, None], shown(x + 0.1, np.arange(0, 75, 7)), 4)])
    assert picks[0] > 0.5
    assert np.diff(picks).min() > 0.05


@pytest.mark.statistical
def test_picks_beat_random_labels_on_digits():
    X, y = (part[:300] for part in load_digits(n_class=6, return_X_y=True))

    def error(rows):
        return np.mean(SemiSupervisedELMClassifier().fit(X, shown(y, rows)).transduction_ != y)

    rows = suggest(X, n=6)
    rows = np.append(rows, suggest(X, shown(y, rows), 6))
    at_random = [np.random.default_rng(seed).permutation(300)[:12] for seed in range(3)]
    assert error(rows) < 0.75 * np.mean([error(some) for some in at_random])


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 2), st.sampled_from([None] * 4 + ["a", "b"])),
        min_size=1,
        max_size=25,
    ),
    st.integers(1, 12),
)
def test_never_a_labeled_or_a_repeated_row(rows, n):
    X, y = [row[:2] for row in rows], [row[2] for row in rows]
    free = set(X) - {row for row, label in zip(X, y, strict=True) if label}
    picked = [X[i] for i in suggest(np.array(X, float), y, n)]
    assert len(picked) == len(set(picked)) == min(n, len(free))
    assert set(picked) <= free


@pytest.mark.parametrize("n_classes", [2, 50])
def test_a_batch_and_labels_beyond_every_limit(n_classes, monkeypatch):
    monkeypatch.setattr(picking, "_CELLS", 25)
    X = np.random.default_rng(0).normal(size=(120, 2))
    picks = suggest(X, shown(np.arange(120) % n_classes, np.arange(50)), 30)
    assert len(set(picks)) == 30
    assert picks.min() >= 50


def test_large_tables_are_sampled_and_positions_are_the_tables_own(monkeypatch):
    monkeypatch.setattr(pool, "_USUAL_ROWS", 100)
    X, groups = clouds(20_000, 20_000, 10_000)
    assert sorted(groups[suggest(X, n=3)]) == [0, 1, 2]
    assert groups[suggest(X, shown(groups, [5, 25_000]), 1)].tolist() == [2]


@pytest.mark.parametrize(
    ("given", "blank", "options"),
    [
        (["a", "b"], None, {}),
        (["a", "b"], "", {}),
        (["a", "b"], "?", {"unlabeled": "?"}),
        ([0, 1], -1, {}),
        ([0, 0], -1, {}),
        ([-1, 1], np.nan, {}),
        ([0.5, -1], None, {}),
        ([0.5, 2.5], -999, {"unlabeled": -999}),
        ([0.5, 2.5], "?", {"unlabeled": "?"}),
        ([3, 70], np.nan, {"task": "regression"}),
        ([[0.5, 1], [2, np.nan]], [np.nan, np.nan], {}),
    ],
)
def test_ways_to_mark_a_row_as_unlabeled(given, blank, options):
    y = np.array(given + [blank] * 4, dtype=object)
    assert sorted(suggest(np.arange(6.0)[:, None], y, **options)) == [2, 3, 4, 5]


def test_nothing_is_left_where_every_row_has_a_label():
    X = np.arange(4.0)[:, None]
    assert suggest(X, [0, 1, 0, 1]).tolist() == []
    assert suggest(X, [-1, 1, -1, 1], unlabeled=None).tolist() == []


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.DataFrame, sparse.csr_array])
def test_tables_of_any_kind(wrap):
    X, groups = clouds(20, 20, 20)
    assert sorted(groups[suggest(wrap(X), n=3)]) == [0, 1, 2]


def test_dask_rows():
    array = pytest.importorskip("dask.array")
    X, groups = clouds(20, 20, 20)
    lazy = array.from_array(X, chunks=(25, 6))
    assert sorted(groups[suggest(lazy, n=3)]) == [0, 1, 2]
    assert groups[suggest(lazy, shown(groups, [0, 40]), 1)].tolist() == [1]


def test_rows_that_differ_only_by_an_identifier_are_repeats():
    X = pd.DataFrame({"id": [f"row-{i}" for i in range(60)], "color": ["red", "tan", None] * 20})
    with pytest.warns(UserWarning, match='left out "id"'):
        assert sorted(suggest(X)) == [0, 1, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 0}, "n must be a whole number from 1"),
        ({"n": 2.5}, "n must be a whole number"),
        ({"n": 1001}, "to 1,000"),
        ({"task": "regresion"}, 'Did you mean "regression"'),
        ({"y": [1, None]}, "inconsistent numbers"),
        ({"y": ["a", None, "b"], "task": "regression"}, "must hold numbers"),
        ({"y": np.eye(3), "task": "classification"}, "one column of classes"),
        ({"y": 2}, "pass n=2"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        suggest(np.eye(3), **arguments)
