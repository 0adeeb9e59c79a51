import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs, make_moons

from tests.seeds import typical
from ulmus import SemiSupervisedELMClassifier, SemiSupervisedELMRegressor
from ulmus._data.sources import open_source
from ulmus._elm.hidden import BoxGroup
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, classify, pick_next, regress
from ulmus._fits.few_labels import pool as pool_module
from ulmus._fits.structure.graphs import Diffusion

X, Y = make_blobs(600, n_features=6, centers=4, cluster_std=3, random_state=0)


def pool_of(X=X, **options):
    return Pool(open_source(X), engine=Engine(), **options)


@pytest.mark.parametrize("most_rows", [600, 200], ids=["sampled", "guests"])
def test_five_more_labels_give_what_a_fresh_pool_gives(most_rows, monkeypatch):
    before = np.flatnonzero(Y < 3)[:20]
    after = np.append(before, [*np.flatnonzero(Y == 3)[:2], 597, 598, 599])  # with a new class
    fresh = classify(pool_of(most_rows=most_rows), after, Y[after], 4)
    used = pool_of(most_rows=most_rows)
    classify(used, before, Y[before], 3)
    pick_next(used, before, 3)
    widths, apply = [], Diffusion.apply
    monkeypatch.setattr(Diffusion, "apply", lambda s, v: widths.append(v.shape[1]) or apply(s, v))
    again = classify(used, after[::-1], Y[after[::-1]], 4)
    assert_allclose(again.probabilities, fresh.probabilities, atol=1e-4)
    assert_allclose(again.left_out[::-1], fresh.left_out, atol=1e-4)
    assert max(widths, default=0) <= 5


@pytest.mark.statistical
def test_it_answers_from_no_label_and_one_class_up():
    pool = pool_of()
    assert_allclose(classify(pool, [], [], 4).probabilities, 0.25)
    assert_allclose(classify(pool, [3, 8], [2, 2], 4).probabilities, [[0, 0, 1, 0]] * 600)
    rows = np.flatnonzero(Y % 2)[:10]
    P = classify(pool, rows, Y[rows], 4, quick=True).probabilities
    assert not P[:, [0, 2]].any()
    assert np.mean((P.argmax(axis=1) == Y)[Y % 2 == 1]) > 0.9
    assert_allclose(regress(pool, [], np.empty((0, 1))).outputs, 0)
    assert_allclose(regress(pool, [5], np.array([[7.0]])).outputs, 7)


@pytest.mark.statistical
def test_labels_outside_the_sample_follow_the_graph():
    X, y = make_moons(3000, noise=0.06, random_state=0)

    def accuracy(seed):
        pool = pool_of(X, most_rows=600, seed=seed)
        outside = np.setdiff1d(np.arange(3000), pool.positions)[:8]
        P = classify(pool, outside, y[outside], 2).probabilities
        return np.mean(P.argmax(axis=1) == y[pool.positions])

    assert typical(accuracy, 7) > 0.98


@pytest.mark.statistical
def test_amounts_come_back_in_their_units():
    amounts = 1000 + 50 * X[:, :1]
    found = regress(pool_of(most_rows=200), np.arange(30), amounts[:30], quick=True)
    assert np.abs(found.left_out - amounts[:30]).mean() < 0.05 * amounts.std()


def test_a_wrong_label_is_doubted_by_its_place():
    X, y = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    rows = np.arange(40)[::-1]
    codes = np.where(rows == 30, (y[30] + 1) % 3, y[rows])
    assert classify(pool_of(X), rows, codes, 3).doubtful.tolist() == [9]


def test_excluded_rows_are_not_picked():
    pool = pool_of(most_rows=200)
    picks = pick_next(pool, [0, 1], 4)
    assert not set(pick_next(pool, [0, 1], 4, exclude=picks)) & set(picks)


@pytest.mark.statistical
def test_an_estimator_from_a_pool_labels_every_row():
    names, rows = np.array([*"abcd"])[Y], np.arange(40)[::-1]
    model = SemiSupervisedELMClassifier()._fit_pool(pool_of(most_rows=300), rows, names[rows])
    assert_array_equal(model.transduction_[:40], names[:40])
    assert np.mean(model.transduction_ == names) > 0.9


@pytest.mark.parametrize("estimator", [SemiSupervisedELMClassifier, SemiSupervisedELMRegressor])
def test_a_refit_that_fails_late_leaves_the_old_model(estimator, monkeypatch):
    monkeypatch.setattr(pool_module, "_USUAL_ROWS", 20)
    given = np.where(np.arange(600) < 12, Y, np.nan)
    model = estimator().fit(X, given)
    expected, transduction = model.predict(X), model.transduction_
    with pytest.raises(ValueError, match="infinit"):
        model.fit(np.where(np.arange(600)[:, None] == 500, np.inf, X), given + 10)
    assert_array_equal(model.predict(X), expected)
    assert_array_equal(model.transduction_, transduction)


@pytest.mark.statistical
def test_supervised_nodes_that_are_far_behind_the_structure_are_left_out():
    y = np.arange(1500) % 3
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 1500)
    rings = (5 + y)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    model = SemiSupervisedELMClassifier().fit(rings, np.where(np.arange(1500) < 45, y, np.nan))
    assert model.score(rings, y) > 0.95
    assert not any(isinstance(group, BoxGroup) for group in model._fitted.network.layer.groups)
