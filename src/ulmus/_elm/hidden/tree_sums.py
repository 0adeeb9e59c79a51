"""The compiled form of ``BoxGroup``'s sums. Import this late: LLVM is slow to load.

Nodes that share their questions are laid side by side as the lanes of one vector, so that a tree
costs a row one addition for all of them.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from llvmlite import ir

from ulmus._elm.hidden.machine_code import FLOAT, INDEX, INT32, Code
from ulmus._types import Floats, Ints

_STRIP = 32  # rows that answer a question together
_ROWS_IN_CACHE = 512
_LANES = (1, 4, 8, 16)


class TreeSums:
    """Trees made ready to run, in bundles of nodes. See ``BoxGroup`` for the arrays."""

    def __init__(self, columns: Ints, thresholds: Floats, leaves: Floats) -> None:
        self._n_nodes, n_trees, n_leaves = leaves.shape
        n_sharing = self._n_nodes // len(columns)
        lanes = next((count for count in _LANES if count >= n_sharing), _LANES[-1])
        padded = np.pad(leaves, [(0, -self._n_nodes % lanes), (0, 0), (0, 0)])
        bundles = padded.reshape(-1, lanes, n_trees, n_leaves).transpose(0, 2, 3, 1)
        shape = len(bundles), *columns.shape[1:]
        self._leaves = np.ascontiguousarray(bundles)  # (bundles, trees, leaves, lanes)
        self._columns = np.ascontiguousarray(np.broadcast_to(columns, shape), np.int64)
        self._thresholds = np.ascontiguousarray(np.broadcast_to(thresholds, shape), leaves.dtype)

    def run(self, U: Floats, out: Floats) -> None:
        """Write the sums into ``out``, (nodes, rows). U is (inputs, rows)."""
        (n_bundles, n_trees, depth), lanes = self._columns.shape, self._leaves.shape[-1]
        dtype = self._leaves.dtype
        add_trees = _adder(dtype == np.float32, lanes)
        for start in range(0, U.shape[1], _ROWS_IN_CACHE):
            some = U[:, start : start + _ROWS_IN_CACHE]
            n_rows, length = some.shape[1], -(-some.shape[1] // _STRIP) * _STRIP
            inputs, places = np.zeros((len(U), length), dtype), np.empty(length, np.int32)
            inputs[:, :n_rows] = some
            totals = np.zeros((n_bundles, length, lanes), dtype)
            arrays = inputs, self._columns, self._thresholds, self._leaves, places, totals
            add_trees(*arrays, n_bundles, n_trees, depth, length)
            by_node = totals.transpose(0, 2, 1).reshape(-1, length)
            out[:, start : start + n_rows] = by_node[: self._n_nodes, :n_rows]


@cache
def _adder(is_single: bool, lanes: int) -> Callable[..., None]:
    real = FLOAT if is_single else ir.DoubleType()
    code = Code("add_trees", [real, INDEX, real, real, INT32, real], 4)
    inputs, columns, thresholds, leaves, places, totals, *sizes = code.function.args
    n_bundles, n_trees, depth, length = sizes
    reals, ints, bundled = (
        ir.VectorType(*kind) for kind in ((real, _STRIP), (INT32, _STRIP), (real, lanes))
    )
    with code.loop(0, n_bundles, 1) as bundle, code.loop(0, n_trees, 1) as own:
        tree = code.add(code.mul(bundle, n_trees), own)
        with code.loop(0, length, _STRIP) as start:
            place = [ints(None)]  # of each row's leaf
            with code.loop(0, depth, 1, place) as level:
                column = code.load(code.at(columns, (tree, depth), level))
                threshold = code.load(code.at(thresholds, (tree, depth), level))
                values = code.read(code.at(inputs, (column, length), start), reals)
                is_above = code.fcmp_ordered(">", values, code.spread(threshold, _STRIP))
                bit = code.spread(code.shl(INT32(lanes), code.trunc(level, INT32)), _STRIP)
                place[0] = code.or_(place[0], code.select(is_above, bit, ints(None)))
            code.write(code.at(places, start), place[0])
        first_leaf = code.at(leaves, (tree, code.shl(INDEX(lanes), depth)))
        first_total = code.at(totals, (code.mul(bundle, length), lanes))
        with code.loop(0, length, 8) as start:
            for row in range(8):
                leaf = code.at(first_leaf, code.zext(code.load(code.at(places, start, row)), INDEX))
                total = code.at(first_total, (start, lanes), row * lanes)
                code.write(total, code.fadd(code.read(total, bundled), code.read(leaf, bundled)))
    return code.compile()
