"""Box nodes: sums of symmetric trees, whose leaves are boxes in the space of the columns.

A tree of depth D asks every row the same D questions, "is this input above this threshold?". The
answers are the bits of a leaf's number, the first question's the lowest. One rule, a conjunction of
thresholds, is a node of one tree that has 1 in one leaf and 0 in the others.

The inputs are the encoded columns, and after them the scores of the rows' categories.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from ulmus._types import Floats, Ints

if TYPE_CHECKING:
    from ulmus._elm.hidden.tree_sums import TreeSums

# Leaves that are multiples of this add up exactly, in any order and in either precision.
LEAF_UNIT = 2.0**-16
_LEAVES_AT_ONCE = 2**23
_LEAVES_WORTH_COMPILING, _LEAVES_WORTH_LOADING_LLVM = 1e5, 1e6


@dataclass(frozen=True, eq=False)
class LevelReader:
    """Reads a category's level back from its encoded columns, which begin at ``start``."""

    start: int
    weights: Floats
    offset: float
    n_codes: int

    def codes(self, xp: Any, Z: Any) -> Any:
        """Return 0 for the commonest level, 1 for the next, and the last code for any unknown."""
        own = Z[:, self.start : self.start + len(self.weights)]
        places = xp.clip(own @ self.weights + (self.offset + 0.5), 0, self.n_codes - 1)
        return xp.asarray(places, dtype=xp.int64)


@dataclass(frozen=True, eq=False)
class LevelScores:
    """Inputs that let one threshold divide a category's levels into two sets."""

    reader: LevelReader
    table: Floats  # (codes, inputs)


@dataclass(frozen=True, eq=False)
class BoxGroup:
    """Nodes that each add up their trees. They have trees of their own, or share the questions."""

    kind: ClassVar[str] = "box"

    n_inputs: int  # the encoded columns
    columns: Ints  # (nodes or 1, trees, depth), with a depth of at most 8
    thresholds: Floats  # the same shape
    leaves: Floats  # (nodes, trees, 2 ** depth)
    scores: tuple[LevelScores, ...] = ()

    @property
    def n_nodes(self) -> int:
        return len(self.leaves)

    def take(self, nodes: Ints) -> "BoxGroup":
        asking = nodes if len(self.columns) > 1 else slice(None)
        return replace(
            self,
            columns=self.columns[asking],
            thresholds=self.thresholds[asking],
            leaves=self.leaves[nodes],
        )

    def stage(self, dtype: DTypeLike) -> "BoxGroup":
        """Return the group ready to run in this precision. The compiled loop checks no bounds."""
        n_asking, n_trees, depth = self.columns.shape
        n_inputs = self.n_inputs + sum(own.table.shape[1] for own in self.scores)
        if not (
            n_asking in (1, self.n_nodes)
            and self.thresholds.shape == self.columns.shape
            and self.leaves.shape[1:] == (n_trees, 2**depth)
            and ((self.columns >= 0) & (self.columns < n_inputs)).all()
        ):
            raise ValueError(
                "the model's box nodes are damaged. Fit it again, or restore its file."
            )
        return self.moved(lambda a: np.ascontiguousarray(a, dtype if a.dtype.kind == "f" else int))

    def moved(self, move: Callable[[Any], Any]) -> "BoxGroup":
        """Return the group with ``move`` applied to each of its arrays."""
        scores = tuple(
            LevelScores(replace(own.reader, weights=move(own.reader.weights)), move(own.table))
            for own in self.scores
        )
        columns, thresholds, leaves = map(move, (self.columns, self.thresholds, self.leaves))
        return BoxGroup(self.n_inputs, columns, thresholds, leaves, scores)

    def inputs(self, xp: Any, Z: Any) -> Any:
        """Return (inputs, rows)."""
        return xp.vstack([Z.T, *(own.table[own.reader.codes(xp, Z)].T for own in self.scores)])

    def run(self, xp: Any, Z: Any, out: Any) -> None:
        """Write the nodes' outputs into ``out``, (nodes, rows)."""
        n_trees, per_tree = self.leaves.shape[1], max(1, self.n_nodes * len(Z))
        least = _LEAVES_WORTH_COMPILING if "llvmlite" in sys.modules else _LEAVES_WORTH_LOADING_LLVM
        if xp is np and n_trees * per_tree >= least and self._compiled:
            self._compiled.run(self.inputs(np, Z), out)
            return
        U, together = self.inputs(xp, Z), max(1, _LEAVES_AT_ONCE // per_tree)
        out[...] = 0
        for start in range(0, n_trees, together):
            places = self._places(xp, U, slice(start, start + together))
            out += self.leaves.reshape(-1)[places].sum(1)

    def changes(self, Z: Floats, steps: Floats, coef: Floats) -> Floats:
        """See ``HiddenLayer.changes``. Each question whose answer changes is counted alone."""
        U, moved = self.inputs(np, Z), self.inputs(np, Z + steps)
        places, leaves = self._places(np, U, slice(None)), self.leaves.reshape(-1)
        here, totals = leaves[places], np.zeros(U.shape)
        for level in range(self.columns.shape[2]):
            columns, thresholds = self.columns[..., level], self.thresholds[..., level, None]
            flips = (U[columns] > thresholds) != (moved[columns] > thresholds)
            gains = (leaves[places ^ (1 << level)] - here) * flips * coef.T[:, None]
            np.add.at(totals, columns, gains if len(columns) > 1 else gains.sum(0, keepdims=True))
        starts = [own.reader.start for own in self.scores for _ in range(own.table.shape[1])]
        np.add.at(totals, np.array(starts, int), totals[self.n_inputs :].copy())
        return totals[: self.n_inputs].T

    def _places(self, xp: Any, U: Any, trees: slice) -> Any:
        """Return (nodes, trees, rows): where each row's leaf lies among all of the leaves."""
        n_nodes, n_trees, n_leaves = self.leaves.shape
        leaf = 0
        for level in range(self.columns.shape[2]):
            above = U[self.columns[:, trees, level]] > self.thresholds[:, trees, level, None]
            leaf = leaf | xp.asarray(above, dtype=xp.uint8) << level
        firsts = xp.arange(n_nodes * n_trees, device=U.device).reshape(n_nodes, n_trees, 1)
        return firsts[:, trees] * n_leaves + leaf

    @cached_property
    def _compiled(self) -> "TreeSums | None":
        from ulmus._elm.hidden.machine_code import can_compile
        from ulmus._elm.hidden.tree_sums import TreeSums

        is_able = self.columns.size and can_compile()
        return TreeSums(self.columns, self.thresholds, self.leaves) if is_able else None
