"""More kinds of node to offer a readout that prunes.

Ridge does best on many nodes of one shape. A readout that keeps few does best with a choice of
shapes, so a searched layer is joined by ridges across its metric and steps along single columns.
"""

import numpy as np

from ulmus._elm.hidden import HiddenLayer, NodeGroup, apply_metric, column_values, draw_layer
from ulmus._types import Floats


def with_more_shapes(
    layer: HiddenLayer, Z: Floats, count: int, width: float, rng: np.random.Generator
) -> HiddenLayer:
    """Add ``count`` tanh nodes that suit the rows Z, as the layer's first group sees them."""
    first = layer.groups[0]
    assert isinstance(first, NodeGroup)
    metric = first.metric
    spread = np.sqrt(apply_metric(Z, metric).var(axis=0).mean()) or 1.0
    ridges = draw_layer(Z, "tanh", count - count // 2, width * float(spread), rng, metric)
    lengths = 1.0 if metric is None else np.linalg.norm(metric.reshape(len(metric), -1), axis=1)
    relevance = lengths * Z.std(axis=0).astype(np.float64) + 1e-12
    steps = _steps(Z, relevance / relevance.sum(), count // 2, width, rng)
    return HiddenLayer((*layer.groups, *ridges.groups, *([steps] if count > 1 else [])))


def _steps(
    Z: Floats, shares: Floats, count: int, width: float, rng: np.random.Generator
) -> NodeGroup:
    """Return nodes that each rise along one column, at one of its values."""
    columns = np.searchsorted(np.cumsum(shares), (np.arange(count) + 0.5) / count)
    slopes = 2 ** rng.uniform(-1, 1, count) / width
    weights = np.zeros((count, Z.shape[1]), np.float32)
    weights[np.arange(count), columns] = slopes
    return NodeGroup("tanh", weights, -slopes * column_values(Z, columns, 1, rng)[0])
