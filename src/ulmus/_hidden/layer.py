"""The hidden layer: groups of nodes, each evaluated by one matrix product and one activation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ulmus._hidden.activations import KINDS, RADIAL, Activation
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


class Stage(NamedTuple):
    """A group made ready to run: its nodes' arguments are ``matrix`` times [u, (‖u‖²,) 1]."""

    kind: str
    matrix: Any
    metric: Any
    activation: Activation

    @classmethod
    def of(cls, group: NodeGroup, dtype: DTypeLike) -> "Stage":
        weights = np.asarray(group.weights, dtype=np.float64)
        offsets = np.asarray(group.offsets, dtype=np.float64)
        if group.is_radial:
            norms = np.einsum("ij,ij->i", weights, weights)
            matrix = np.column_stack([-2 * weights, np.ones_like(norms), norms])
            matrix *= offsets[:, None] ** 2
        else:
            matrix = np.column_stack([weights, offsets])
        metric = None if group.metric is None else np.ascontiguousarray(group.metric, dtype)
        return cls(group.kind, np.ascontiguousarray(matrix, dtype), metric, KINDS[group.kind])

    def inputs(self, xp: Any, Z: Any) -> Any:
        u = apply_metric(Z, self.metric)
        inputs = xp.empty((len(Z), self.matrix.shape[1]), dtype=Z.dtype, device=Z.device)
        inputs[:, : u.shape[1]] = u
        if self.kind in RADIAL:
            inputs[:, -2] = xp.einsum("ij,ij->i", u, u)
        inputs[:, -1] = 1
        return inputs


def _with_spans(stages: Sequence[Stage]) -> Iterator[tuple[Stage, slice]]:
    start = 0
    for stage in stages:
        yield stage, slice(start, start := start + len(stage.matrix))


def run_stages(xp: Any, stages: Sequence[Stage], Z: Any, out: Any) -> None:
    """Write Hᵀ into the first rows of ``out``: with a row a node, each group is contiguous."""
    for stage, span in _with_spans(stages):
        xp.matmul(stage.matrix, stage.inputs(xp, Z).T, out=out[span])
        stage.activation(xp, out[span])


@dataclass(frozen=True, eq=False)
class HiddenLayer:
    """Fixed nodes, numbered group after group."""

    groups: tuple[NodeGroup, ...]

    @property
    def n_nodes(self) -> int:
        return sum(len(group.offsets) for group in self.groups)

    @property
    def n_inputs(self) -> int:
        """The number of columns that the layer reads; zero if it has no nodes."""
        if not self.groups:
            return 0
        first = self.groups[0]
        return first.weights.shape[1] if first.metric is None else len(first.metric)

    @cached_property
    def _stages(self) -> dict[np.dtype[Any], list[Stage]]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {"groups": self.groups}

    def stages(self, dtype: DTypeLike) -> list[Stage]:
        key = np.dtype(dtype)
        if key not in self._stages:
            self._stages[key] = [Stage.of(group, key) for group in self.groups]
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
            stop = start + len(group.offsets)
            own = nodes[(nodes >= start) & (nodes < stop)] - start
            if len(own):
                groups.append(
                    replace(group, weights=group.weights[own], offsets=group.offsets[own])
                )
            start = stop
        return HiddenLayer(tuple(groups))

    def gradients(self, Z: Floats, coef: Floats) -> Floats:
        """Return the gradient of H[i] · coef[i] at each row i of Z; ``coef`` is (rows, nodes).

        Slopes are secants, so that steps and the cusps of radial nodes count for what they do.
        """
        total = np.zeros_like(Z)
        for stage, span in _with_spans(self.stages(Z.dtype)):
            inputs = stage.inputs(np, Z)
            low = inputs @ stage.matrix.T
            is_radial = stage.kind in RADIAL
            step = 0.1 * np.abs(low) + 1e-3 if is_radial else 0.2
            high = low + step
            low -= step
            stage.activation(np, low)
            stage.activation(np, high)
            pull = ((high - low) / (2 * step) * coef[:, span].astype(Z.dtype)) @ stage.matrix
            by_u = pull[:, :-1]
            if is_radial:
                by_u = pull[:, :-2] + 2 * pull[:, -2:-1] * inputs[:, :-2]
            total += apply_metric(by_u, None if stage.metric is None else stage.metric.T)
        return total
