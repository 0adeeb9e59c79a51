import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.semi_supervised import LabelSpreading

from ulmus.baselines import LapRLS
from ulmus.model_selection import LabeledKFold


def folds(y, n_splits=2, **options):
    return list(LabeledKFold(n_splits, **options).split(np.zeros((len(y), 1)), y))


@pytest.mark.parametrize(("model", "blank"), [(LapRLS(), np.nan), (LabelSpreading(gamma=1), -1)])
def test_cross_validation_scores_the_ten_labeled_rows_alone(model, blank):
    X, y = make_blobs(300, centers=[[0, 0], [8, 0]], random_state=0)
    partial = np.where(np.arange(300) < 10, y, blank)
    assert cross_val_score(model, X, partial, cv=LabeledKFold()).tolist() == [1.0] * 5


def test_grid_search_with_text_labels():
    X, y = make_blobs(100, centers=[[0, 0], [8, 0]], random_state=0)
    partial = pd.Series(np.array(["ash", "elm"])[y]).where(np.arange(100) < 10)
    search = GridSearchCV(LapRLS(), {"gamma": [1e6, 0.1]}, cv=LabeledKFold(), scoring="accuracy")
    assert search.fit(X, partial).best_params_ == {"gamma": 0.1}


@given(codes=st.lists(st.sampled_from([0, 1, 2, None]), max_size=40), n_splits=st.integers(2, 5))
def test_each_labeled_row_is_tested_once_and_classes_are_spread(codes, n_splits):
    y = np.array([0, 1, 2, 0, 1, *codes], dtype=float)
    splits = folds(y, n_splits)
    tested = np.concatenate([test for _, test in splits])
    assert sorted(tested) == list(np.flatnonzero(~np.isnan(y)))
    assert all(sorted([*train, *test]) == list(range(len(y))) for train, test in splits)
    counts = np.array([np.bincount(y[test].astype(int), minlength=3) for _, test in splits])
    assert np.ptp(counts, axis=0).max() <= 1


@pytest.mark.parametrize(
    ("y", "options", "labeled"),
    [
        ([0, 1, -1, -1, -1, -1], {}, [0, 1]),
        ([-1, 1, np.nan, np.nan], {}, [0, 1]),
        (["a", "", "b", None], {}, [0, 2]),
        ([0, 1, -1, -1], {"unlabeled": None}, [0, 1, 2, 3]),
        (["a", "?", "b", "?"], {"unlabeled": "?"}, [0, 2]),
        ([0.5, 1.5, -1, -1], {}, [0, 1, 2, 3]),
        ([0.5, 1.5, -99, np.nan], {"unlabeled": -99}, [0, 1]),
        ([0.5, 1.5, "?", pd.NA], {"unlabeled": "?"}, [0, 1]),
        ([[0.5, 1], [np.nan, np.nan], [2, 3]], {}, [0, 2]),
    ],
)
def test_which_rows_count_as_labeled(y, options, labeled):
    assert sorted(np.concatenate([test for _, test in folds(y, **options)])) == labeled


def test_more_folds_than_labels_are_refused():
    with pytest.raises(ValueError, match="y has 2"):
        folds([0, 1, None, None], 3)
