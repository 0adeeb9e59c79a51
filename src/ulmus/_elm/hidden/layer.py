"""The hidden layer: groups of nodes. But for boxes, each is a matrix product and an activation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from ulmus._elm.hidden.activations import KINDS, RADIAL, Activation
from ulmus._elm.hidden.boxes import BoxGroup
from ulmus._types import Floats, Ints


def apply_metric(Z: Any, metric: Any) -> Any:
    """Return Z as it is, times a weight for each column, or times a matrix."""
    if metric is None:
        return Z
    return Z * metric if metric.ndim == 1 else Z @ metric


@dataclass(frozen=True, eq=False)
class NodeGroup:
    """Nodes of one kind that see the same input, u = ``apply_metric(x, metric)``.

    Additive node j is g(weights[j] · u + offsets[j]). Radial node j is
    g(offsets[j] ‖u − weights[j]‖).
    """

    kind: str
    weights: Floats  # (nodes, r)
    offsets: Floats  # (nodes,)
    metric: Floats | None = None  # (d,) or (d, r)

    @property
    def is_radial(self) -> bool:
        return self.kind in RADIAL

    @property
    def activation(self) -> Activation:
        return KINDS[self.kind]

    @property
    def n_nodes(self) -> int:
        return len(self.offsets)

    @property
    def n_inputs(self) -> int:
        return self.weights.shape[1] if self.metric is None else len(self.metric)

    def take(self, nodes: Ints) -> "NodeGroup":
        return replace(self, weights=self.weights[nodes], offsets=self.offsets[nodes])

    def stage(self, dtype: DTypeLike) -> "Stage":
        weights = np.asarray(self.weights, dtype=np.float64)
        offsets = np.asarray(self.offsets, dtype=np.float64)
        if self.is_radial:
            norms = np.einsum("ij,ij->i", weights, weights)
            matrix = np.column_stack([-2 * weights, np.ones_like(norms), norms])
            matrix *= offsets[:, None] ** 2
        else:
            matrix = np.column_stack([weights, offsets])
        metric = None if self.metric is None else np.ascontiguousarray(self.metric, dtype)
        return Stage(self.kind, np.ascontiguousarray(matrix, dtype), metric, self.activation)


class Stage(NamedTuple):
    """A group made ready to run: its nodes' arguments are ``matrix`` times [u, (‖u‖²,) 1]."""

    kind: str
    matrix: Any
    metric: Any
    activation: Activation
    fused: Callable[[Floats, Floats | None], None] | None = None  # see fused_activation

    @property
    def n_nodes(self) -> int:
        return len(self.matrix)

    def moved(self, move: Callable[[Any], Any]) -> "Stage":
        """Return the stage with ``move`` applied to each of its arrays."""
        metric = None if self.metric is None else move(self.metric)
        return self._replace(matrix=move(self.matrix), metric=metric)

    def inputs(self, xp: Any, Z: Any) -> Any:
        u = apply_metric(Z, self.metric)
        inputs = xp.empty((len(Z), self.matrix.shape[1]), dtype=Z.dtype, device=Z.device)
        inputs[:, : u.shape[1]] = u
        if self.kind in RADIAL:
            inputs[:, -2] = xp.einsum("ij,ij->i", u, u)
        inputs[:, -1] = 1
        return inputs

    def run(self, xp: Any, Z: Any, out: Any) -> None:
        self.run_from(xp, self.inputs(xp, Z), out)

    def run_from(self, xp: Any, inputs: Any, out: Any, shift: Any = None) -> None:
        """Run on rows of ``inputs``, and take a ``shift`` from each node."""
        xp.matmul(self.matrix, inputs.T, out=out)
        if self.fused is not None:
            self.fused(out, shift)
            return
        self.activation(xp, out)
        if shift is not None:
            out -= shift

    def changes(self, Z: Floats, steps: Floats, coef: Floats) -> Floats:
        """See ``HiddenLayer.changes``. Slopes are secants, so that jumps and cusps count."""
        inputs = self.inputs(np, Z)
        low = inputs @ self.matrix.T
        is_radial = self.kind in RADIAL
        step = 0.1 * np.abs(low) + 1e-3 if is_radial else 0.2
        high = low + step
        low -= step
        self.activation(np, low)
        self.activation(np, high)
        pull = ((high - low) / (2 * step) * coef) @ self.matrix
        by_u = pull[:, :-2] + 2 * pull[:, -2:-1] * inputs[:, :-2] if is_radial else pull[:, :-1]
        return apply_metric(by_u, None if self.metric is None else self.metric.T) * steps


AnyStage: TypeAlias = Stage | BoxGroup


def with_spans(stages: Sequence[AnyStage]) -> Iterator[tuple[AnyStage, slice]]:
    start = 0
    for stage in stages:
        yield stage, slice(start, start := start + stage.n_nodes)


def run_stages(xp: Any, stages: Sequence[AnyStage], Z: Any, out: Any, shift: Any = None) -> None:
    """Write Hᵀ, less a ``shift`` for each node, into the first rows of ``out``.

    With a row a node, each group is contiguous.
    """
    for stage, span in with_spans(stages):
        own, own_shift = out[span], None if shift is None else shift[span]
        if isinstance(stage, Stage):
            stage.run_from(xp, stage.inputs(xp, Z), own, own_shift)
            continue
        stage.run(xp, Z, own)
        if own_shift is not None:
            own -= own_shift


@dataclass(frozen=True, eq=False)
class HiddenLayer:
    """Fixed nodes, numbered group after group."""

    groups: tuple[NodeGroup | BoxGroup, ...]

    @property
    def n_nodes(self) -> int:
        return sum(group.n_nodes for group in self.groups)

    @property
    def n_inputs(self) -> int:
        """The number of columns that the layer reads; zero if it has no nodes."""
        return self.groups[0].n_inputs if self.groups else 0

    @cached_property
    def _stages(self) -> dict[np.dtype[Any], list[AnyStage]]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {"groups": self.groups}

    def stages(self, dtype: DTypeLike) -> list[AnyStage]:
        key = np.dtype(dtype)
        if key not in self._stages:
            self._stages[key] = [group.stage(key) for group in self.groups]
        return self._stages[key]

    def activate(self, Z: Floats) -> Floats:
        """Return H, (rows, nodes), whole and in Z's precision."""
        hidden = np.empty((self.n_nodes, len(Z)), dtype=Z.dtype)
        run_stages(np, self.stages(Z.dtype), Z, hidden)
        return hidden.T

    def take(self, nodes: Ints) -> "HiddenLayer":
        """Return the layer of only these nodes, given in increasing order."""
        groups, start = [], 0
        for group in self.groups:
            stop = start + group.n_nodes
            own = nodes[(nodes >= start) & (nodes < stop)] - start
            if len(own):
                groups.append(group.take(own))
            start = stop
        return HiddenLayer(tuple(groups))

    def changes(self, Z: Floats, steps: Floats, coef: Floats) -> Floats:
        """Estimate the change in H[i] · coef[i] when each entry of row i alone takes its step.

        ``coef`` is (rows, nodes). The result has Z's shape.
        """
        total = np.zeros_like(Z)
        for stage, span in with_spans(self.stages(Z.dtype)):
            total += stage.changes(Z, steps, coef[:, span].astype(Z.dtype))
        return total
