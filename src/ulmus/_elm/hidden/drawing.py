"""Drawing nodes at random, to suit centered and scaled rows."""

import numpy as np
from scipy.spatial.distance import pdist

from ulmus._elm.hidden.activations import RADIAL
from ulmus._elm.hidden.kinds import Nodes, kinds_of
from ulmus._elm.hidden.layer import HiddenLayer, NodeGroup, apply_metric
from ulmus._elm.hidden.own import OwnGroup
from ulmus._types import Floats

_ROWS_FOR_MEDIAN = 160


def median_distance(U: Floats) -> float:
    """Estimate the median distance between distinct rows; 1 if all are the same."""
    spread = np.linspace(0, len(U) - 1, min(len(U), _ROWS_FOR_MEDIAN)).astype(int)
    distances = pdist(U[spread])
    distances = distances[distances > 0]
    return float(np.median(distances)) if len(distances) else 1.0


def radial_group(
    kind: str, centers: Floats, radius: float | Floats, metric: Floats | None = None
) -> NodeGroup:
    """Return nodes g(‖u − center‖ / radius). ``centers`` are rows that the metric has mapped."""
    return NodeGroup(kind, centers, np.ones(len(centers)) / radius, metric)


def draw_layer(
    Z: Floats,
    kinds: Nodes,
    n_nodes: int,
    width: float,
    rng: np.random.Generator,
    metric: Floats | None = None,
) -> HiddenLayer:
    """Draw ``n_nodes`` nodes, shared evenly among ``kinds``.

    Additive nodes take a ~ N(0, I / d) / width and b ~ N(0, 1). Radial nodes are centered on rows
    of Z, with a radius of ``width`` times the median distance between rows.
    """
    names, groups = kinds_of(kinds), []
    for kind, share in zip(names, np.array_split(range(n_nodes), len(names)), strict=True):
        if len(share):
            name = "linear" if callable(kind) else kind
            draw = _draw_radial if name in RADIAL else _draw_additive
            group = draw(name, Z, len(share), width, rng, metric)
            groups.append(OwnGroup.of(group, kind) if callable(kind) else group)
    return HiddenLayer(tuple(groups))


def _draw_additive(
    kind: str, Z: Floats, count: int, width: float, rng: np.random.Generator, metric: Floats | None
) -> NodeGroup:
    n_inputs = apply_metric(Z[:1], metric).shape[1]
    weights = rng.standard_normal((count, n_inputs), dtype=np.float32)
    weights /= width * n_inputs**0.5
    return NodeGroup(kind, weights, rng.standard_normal(count), metric)


def _draw_radial(
    kind: str, Z: Floats, count: int, width: float, rng: np.random.Generator, metric: Floats | None
) -> NodeGroup:
    order = rng.permutation(len(Z))
    typical = median_distance(apply_metric(Z[order[:_ROWS_FOR_MEDIAN]], metric))
    radii = np.full(count, width * typical)
    # Once the rows run out they serve again, with other radii so that no node is a copy.
    radii[len(Z) :] *= rng.lognormal(sigma=0.5, size=len(radii[len(Z) :]))
    return radial_group(kind, apply_metric(Z[np.resize(order, count)], metric), radii, metric)
