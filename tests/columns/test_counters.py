"""A column that counts the rows is used only where the other columns cannot do the job."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from ulmus import ELMClassifier, SemiSupervisedELMClassifier
from ulmus._data.columns import as_table, learn_encoder
from ulmus._labeling import Sitting

pytestmark = pytest.mark.filterwarnings("ignore:left out")
COUNT = np.arange(1, 201)


def is_used(count, others, y):
    frame = pd.DataFrame(others).add_prefix("x").assign(lfd=count)
    return learn_encoder(as_table(frame), seed=0, y=y).is_used[-1]


@pytest.mark.parametrize(("every", "mark"), [(1, "auto"), (10, "auto"), (10, 99)])
def test_a_table_sorted_by_class(every, mark):
    X, y = load_wine(return_X_y=True, as_frame=True)
    X["lfd"] = np.arange(1, 179)
    model = (
        ELMClassifier(n_nodes=100) if every == 1 else SemiSupervisedELMClassifier(unlabeled=mark)
    )
    with pytest.warns(UserWarning, match='left out "lfd"'):
        model.fit(X, y.where(X["lfd"] % every == 0, -1 if mark == "auto" else mark))
    assert model.score(X.assign(lfd=X["lfd"][::-1].to_numpy() + 500), y) > 0.85


@pytest.mark.parametrize("seed", range(2))
def test_only_a_job_that_needs_it_keeps_it(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 3))
    weak = X[:, 0] + rng.normal(size=200)
    order = np.argsort(weak)
    assert not is_used(COUNT, X, weak)
    assert not is_used(COUNT, X[order], weak[order])
    assert not is_used(COUNT, X[order], np.where(weak[order] > 0, "high", "low"))
    assert is_used(COUNT, X, np.sin(COUNT / 10))
    assert is_used(COUNT, X, COUNT > 120)
    assert is_used(COUNT, X, 3 * X[:, 0] + COUNT / 50)


def test_a_class_of_minus_one_counts_like_any_other():
    X = np.random.default_rng(0).normal(size=(200, 3))
    assert is_used(COUNT, X, np.where(COUNT > 120, -1, X[:, 0] > 0))


def test_a_sitting_judges_by_the_tables_own_labels():
    X = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)))
        .add_prefix("x")
        .assign(day=COUNT)
    )
    y = np.where(COUNT % 5, None, np.where(COUNT > 120, "late", "early"))
    assert (Sitting(X, y).result().labels == np.where(COUNT > 120, "late", "early")).mean() > 0.85


def test_without_labels_only_a_plain_numbering_goes():
    X = np.random.default_rng(0).normal(size=(200, 3))
    assert is_used(COUNT, X[:, :2], None)
    assert not is_used(COUNT, X, None)
    assert not is_used(COUNT, X, np.full(200, None))
    assert is_used(COUNT + 1800, X, None)
    assert is_used(COUNT, X[:, :0], None)


def test_a_sample_of_a_numbering_is_one():
    rng = np.random.default_rng(0)
    y, count = np.repeat([0, 1], 20), np.sort(rng.choice(5000, 40, replace=False))
    assert not is_used(count, rng.normal(4 * y[:, None], size=(40, 2)), y)
