"""Rules: box nodes that are 1 where a few thresholds are all met, and 0 elsewhere."""

import numpy as np

from ulmus._elm.hidden.boxes import BoxGroup
from ulmus._types import Bools, Floats, Ints


def rule_group(n_inputs: int, columns: Ints, thresholds: Floats, is_above: Bools) -> BoxGroup:
    """Return a node for each row of these arrays, which have a column for each condition."""
    depth = columns.shape[1]
    leaves = np.eye(2**depth, dtype=np.float32)[is_above @ 2 ** np.arange(depth)]
    return BoxGroup(n_inputs, columns[:, None], thresholds[:, None], leaves[:, None])


def are_rules(group: BoxGroup) -> bool:
    n_nodes, n_trees, n_leaves = group.leaves.shape
    if n_trees != 1 or len(group.columns) != n_nodes or group.scores:
        return False
    return np.array_equal(group.leaves[:, 0], np.eye(n_leaves)[answers_of(group)])


def answers_of(rules: BoxGroup) -> Ints:
    """Return the leaf in which each rule holds. Its bits say which conditions are "above"."""
    return rules.leaves[:, 0].argmax(axis=1)
