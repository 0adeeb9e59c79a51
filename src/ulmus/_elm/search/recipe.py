"""What a searched layer is made of: radial nodes, and beside them hinges and linear nodes."""

from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.wide import leading_directions
from ulmus._elm.hidden import (
    HiddenLayer,
    NodeGroup,
    apply_metric,
    column_values,
    median_distance,
    radial_group,
    unordered,
)
from ulmus._elm.search.metric import Metric
from ulmus._types import Floats

_ROWS_FOR_SIZES = 200
_MOST_LINEAR_NODES = 768
_ROWS_FOR_DIRECTIONS = 4000


@dataclass(frozen=True)
class Recipe:
    """The shares are variances, relative to that of all radial nodes together.

    Ridge has one penalty for all nodes, so the size of a node's output is its prior weight.
    """

    view: str
    kind: str
    width: float  # the radius, in median distances
    hinge_share: float = 0.0
    linear_share: float = 0.0
    has_steps: bool = False

    def blend(
        self, radial: NodeGroup, hinges: NodeGroup, linear: NodeGroup, steps: NodeGroup, Z: Floats
    ) -> HiddenLayer:
        """Return the layer in which the additive groups have their shares."""
        shares = [(hinges, self.hinge_share), (linear, self.linear_share)]
        shares = [(group, share) for group, share in shares if share and len(group.offsets)]
        whole = total_variance(HiddenLayer((radial,)), Z) if shares else 0.0
        groups = [radial]
        for group, share in shares:
            gain = (share * whole / total_variance(HiddenLayer((group,)), Z)) ** 0.5
            groups.append(NodeGroup(group.kind, group.weights * gain, group.offsets * gain))
        return HiddenLayer(
            (*groups, steps) if self.has_steps and len(steps.offsets) else (*groups,)
        )


@dataclass(frozen=True, eq=False)
class View:
    """A metric, scaled to put the median distance between rows at 1."""

    metric: Floats
    relevance: Floats  # each column's share of the distances

    @classmethod
    def of(cls, metric: Metric, Z: Floats) -> "View":
        array = metric.as_array()
        some = Z[:_ROWS_FOR_SIZES]
        array = array / np.float32(median_distance(apply_metric(some[:100], array)))
        lengths = array if array.ndim == 1 else np.linalg.norm(array, axis=1)
        relevance = lengths * some.std(axis=0).astype(np.float64) + 1e-12
        return cls(array, relevance / relevance.sum())

    def on_rows(self, kind: str, rows: Floats, width: float) -> NodeGroup:
        """Return radial nodes for a trial. No model may keep them, since they hold the rows."""
        return radial_group(kind, apply_metric(rows, self.metric), width, self.metric)

    def hinges(self, Z: Floats, count: int, rng: np.random.Generator) -> NodeGroup:
        """Return nodes that each bend one column among its values, facing away from the middle."""
        columns = np.searchsorted(np.cumsum(self.relevance), (np.arange(count) + 0.5) / count)
        knots, others = column_values(Z, columns, 2, rng)
        # Where many rows share a value, knots between the values are of more use than copies.
        knots += rng.random(count) ** 2 * (others - knots)
        signs = np.where(knots > 0, 1, -1)
        weights = np.zeros((count, Z.shape[1]), np.float32)
        weights[np.arange(count), columns] = signs
        return NodeGroup("relu", weights, -signs * knots)


def linear_nodes(Z: Floats, rng: np.random.Generator) -> NodeGroup:
    """Return a node for each column or, in a wide table, nodes that span its leading directions."""
    if Z.shape[1] <= _MOST_LINEAR_NODES:
        basis = np.eye(Z.shape[1], dtype=np.float32)
    else:
        seed = int(rng.integers(2**31))
        axes = leading_directions(Z[:_ROWS_FOR_DIRECTIONS], _MOST_LINEAR_NODES, seed)[0]
        basis = unordered(axes).T.copy()
    return NodeGroup("linear", basis, np.zeros(len(basis)))


def at_most(count: int, group: NodeGroup) -> NodeGroup:
    return NodeGroup(group.kind, group.weights[:count], group.offsets[:count])


def total_variance(layer: HiddenLayer, Z: Floats) -> float:
    """Estimate the sum of the nodes' variances over the rows."""
    H = layer.activate(Z[-_ROWS_FOR_SIZES:])
    return max(float(H.var(axis=0).sum()), 1e-6)
