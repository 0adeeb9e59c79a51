"""The compiled grower against a search of every question, and its parts against closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax

from ulmus._elm.boosting import Binner, Loss, grow_boxes
from ulmus._elm.boosting.binning import Bins, level_scores
from ulmus._elm.boosting.schedule import Pace, Schedule
from ulmus._elm.boosting.steps import Room, grow_trees
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Engine

PENALTY = 2.0


def one_tree(bins, T, weights, F, loss, mix, depth=3):
    """Grow from all rows and all columns, with no noise, and a full Newton step."""
    (d, n), k = bins.shape, len(T)
    starts = np.r_[0, np.cumsum(bins.max(axis=1) + 1)].astype(np.int64)
    columns, cuts = np.zeros((1, depth), np.int64), np.zeros((1, depth), np.uint8)
    leaves, after = np.zeros((1, k, 2**depth), np.float32), F.copy()
    draws = np.arange(d)[None], starts[None], mix[None], np.zeros(1, np.int64)
    pace, room = Pace(1.0, 0.0, PENALTY, 10.0, 0.0), Room.of(n, k, starts[-1], depth)
    trees = columns, cuts, leaves, np.zeros((1, depth))
    grow_trees(bins, T, weights, after, int(loss), pace, *draws, *trees, room)
    return columns[0], cuts[0], after - F


@pytest.mark.parametrize(
    ("loss", "k"),
    [(Loss.SQUARED, 1), (Loss.SQUARED, 2), (Loss.LOGISTIC, 1), (Loss.SOFTMAX, 3)],
)
@settings(max_examples=10, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32 - 1), n=st.integers(5, 200))
def test_each_question_is_the_best_and_each_leaf_is_newtons_step(loss, k, seed, n):
    rng = np.random.default_rng(seed)
    bins = (rng.random((4, n)) ** 2 * np.array([[2], [3], [7], [12]])).astype(np.uint8)
    F, weights = rng.normal(size=(k, n)).astype("f"), rng.uniform(0.2, 2, n).astype("f")
    T = np.eye(max(k, 2), dtype="f")[:k, rng.integers(max(k, 2), size=n)].copy()
    mix = rng.normal(size=k).astype("f")
    P = {Loss.SQUARED: F, Loss.LOGISTIC: expit(F), Loss.SOFTMAX: softmax(F, axis=0)}[loss]
    G, H = weights * (T - P), weights * (np.ones_like(P) if loss is Loss.SQUARED else P * (1 - P))

    def gain(leaf):
        return (np.bincount(leaf, mix @ G) ** 2 / (np.bincount(leaf, mix**2 @ H) + PENALTY)).sum()

    columns, cuts, steps = one_tree(bins, T, weights, F, loss, mix)
    leaf = np.zeros(n, int)
    for column, cut in zip(columns, cuts, strict=True):
        gains = np.array([gain(2 * leaf + (own > t)) for own in bins for t in range(own.max())])
        idle, leaf = gain(leaf), 2 * leaf + (bins[column] > cut)
        assert gain(leaf) >= 0.999 * gains[~np.isclose(gains, idle)].max(initial=0)
    newton = [
        np.bincount(leaf, g) / (np.bincount(leaf, h) + PENALTY) for g, h in zip(G, H, strict=True)
    ]
    assert_allclose(steps, np.array(newton)[:, leaf], atol=1e-3)


def test_bins_count_the_edges_below():
    rng = np.random.default_rng(0)
    spiked = np.where(rng.random(2_000) < 0.9, 0, rng.random(2_000))
    U = np.array([rng.normal(size=2_000), rng.integers(3, size=2_000), spiked], np.float32)
    bins = Bins.of(U, 32)
    found = bins.find(U)
    assert_array_equal(found, [np.searchsorted(e, u) for e, u in zip(bins.edges, U, strict=True)])
    assert_allclose(np.bincount(found[0]), 2_000 / 32, atol=3)
    assert_array_equal(found[1], U[1])
    assert bins.counts[2] > 20  # the common value does not use up the bins


def test_an_edge_moves_to_where_the_target_jumps():
    U = np.random.default_rng(0).random((1, 5_000), np.float32)
    edges = Bins.of(U, 16, (U.T > 0.4) * 1.0).edges[0]
    assert np.abs(edges - 0.4).min() < 1e-3 < np.abs(Bins.of(U, 16).edges - 0.4).min()
    assert (np.diff(edges) >= 0).all()


def test_a_levels_score_tells_nothing_of_the_rows_own_target():
    rng = np.random.default_rng(0)
    codes, T = rng.integers(1_000, size=3_000), rng.normal(size=(1, 3_000))
    table, own = level_scores(codes, 1_001, T, np.ones(3_000), rng)
    assert_allclose(
        table[7, 0], (T[0, codes == 7] - T.mean()).sum() / ((codes == 7).sum() + 10), 1e-5
    )
    assert table[1_000, 0] == 0
    assert abs(np.corrcoef(own[0], T[0])[0, 1]) < 0.06 < 0.4 < np.corrcoef(table[codes, 0], T)[0, 1]


def test_held_out_outputs_do_not_know_noise_that_the_nodes_have_fitted():
    rng = np.random.default_rng(0)
    Z, T = rng.normal(size=(1_000, 5)).astype("f"), rng.normal(size=(1_000, 1))
    binner = Binner.of(Z, [])
    rows = binner.rows(Z, T, None)
    one, other = (
        grow_boxes(binner, rows, len(Z), Loss.SQUARED, Engine(n), np.random.default_rng(0))
        for n in (1, 3)
    )
    assert np.corrcoef(HiddenLayer((one.group,)).activate(Z).T, T.T)[0, 1] > 0.3
    assert abs(np.corrcoef(one.held_out.T, T.T)[0, 1]) < 0.1
    assert one.group.leaves.shape[1] < 300  # it stopped early
    assert_array_equal(one.group.leaves, other.group.leaves)


def test_a_longer_table_may_have_more_trees():
    sizes = [Schedule.of(n, 20_000, 1, Loss.SQUARED).most_trees for n in (2e4, 1e5, 5e5)]
    assert sizes[0] < sizes[1] < sizes[2]
