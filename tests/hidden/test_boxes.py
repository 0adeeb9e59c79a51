"""Box nodes against a walk through each tree, one row at a time."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ulmus._elm.hidden import BoxGroup, HiddenLayer, LevelReader, LevelScores, draw_layer
from ulmus._elm.hidden.boxes import LEAF_UNIT
from ulmus._elm.moments import Engine


def example(is_shared, n_rows=50, n_trees=7, seed=0, n_nodes=3):
    """Column 3 holds a level's code, halved. Its two scores are inputs 4 and 5."""
    rng = np.random.default_rng(seed)
    Z = np.column_stack([rng.normal(size=(n_rows, 3)), rng.integers(5, size=n_rows) / 2])
    scores = LevelScores(LevelReader(3, np.array([2.0]), 0.0, 5), rng.normal(size=(5, 2)))
    shape = (1 if is_shared else n_nodes, n_trees, 4)
    leaves = rng.integers(-5_000, 5_000, size=(n_nodes, n_trees, 16)) * LEAF_UNIT
    return BoxGroup(4, rng.integers(6, size=shape), rng.normal(size=shape), leaves, (scores,)), Z


def walked(group, Z):
    H = np.zeros((len(Z), group.n_nodes))
    for i, node, tree in np.ndindex(len(Z), *group.leaves.shape[:2]):
        inputs = [*Z[i], *group.scores[0].table[round(2 * Z[i, 3])]]
        own = node % len(group.columns), tree
        questions = zip(group.columns[own], group.thresholds[own], strict=True)
        leaf = sum(2**level for level, (j, t) in enumerate(questions) if inputs[j] > t)
        H[i, node] += group.leaves[node, tree, leaf]
    return H


@pytest.mark.parametrize("is_shared", [True, False])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n_nodes", [1, 3, 8, 21])
def test_short_and_long_runs_give_the_exact_sums(is_shared, dtype, n_nodes):
    group, Z = example(is_shared, n_nodes=n_nodes)
    layer, expected = HiddenLayer((group,)), walked(group, Z)
    assert_array_equal(layer.activate(Z.astype(dtype)), expected)
    import llvmlite  # noqa: F401  (once it is loaded, a run of this length is compiled)

    many = np.tile(Z, (301, 1)).astype(dtype)
    assert_array_equal(layer.activate(many), np.tile(expected, (301, 1)))


@pytest.mark.parametrize("is_shared", [True, False])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_gives_the_exact_sums_and_the_moments(is_shared, device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    group, Z = example(is_shared)
    layer, engine, H = HiddenLayer((group,)), Engine(1, device), walked(group, Z)
    assert_array_equal(engine.outputs(layer, Z, None), H)
    assert_allclose(
        engine.moments(layer, Z, Z, None, np.float64).gram, len(Z) * np.cov(H.T, ddof=0)
    )


@pytest.mark.parametrize("is_shared", [True, False])
def test_any_nodes_can_be_kept(is_shared):
    group, Z = example(is_shared)
    layer = HiddenLayer((*draw_layer(Z, "tanh", 2, 1.0, np.random.default_rng(0)).groups, group))
    for kept in ([1, 2, 4], [3]):
        assert_allclose(layer.take(np.array(kept)).activate(Z), layer.activate(Z)[:, kept])


def test_one_tree_expresses_one_rule():
    _, Z = example(True)
    leaves = np.eye(4)[0b01].reshape(1, 1, 4)
    rule = BoxGroup(4, np.array([[[0, 2]]]), np.array([[[-0.5, 0.3]]]), leaves)
    assert_array_equal(HiddenLayer((rule,)).activate(Z)[:, 0], (Z[:, 0] > -0.5) & (Z[:, 2] <= 0.3))


@pytest.mark.parametrize("is_shared", [True, False])
def test_changes_are_exact_where_no_tree_asks_of_a_column_twice(is_shared):
    group, Z = example(is_shared)
    asked = np.broadcast_to([2, 0, 5, 1], group.columns.shape)
    layer, steps = HiddenLayer((replace(group, columns=asked),)), np.roll(Z, 1, axis=0) - Z
    coef = np.random.default_rng(1).normal(size=(len(Z), 3))
    moved = [layer.activate(Z + steps * own) - layer.activate(Z) for own in np.eye(4)]
    assert_allclose(layer.changes(Z, steps, coef), (moved * coef).sum(axis=2).T, atol=1e-12)


def test_damaged_trees_are_refused():
    group, Z = example(True)
    for flaw in ({"columns": group.columns + 6}, {"leaves": group.leaves[:, :, :8]}):
        with pytest.raises(ValueError, match="damaged"):
            HiddenLayer((replace(group, **flaw),)).activate(Z)
