"""Drawing nodes at random, to suit centered and scaled rows."""

import numpy as np

from ulmus._elm.hidden.activations import RADIAL
from ulmus._elm.hidden.cells import median_distance
from ulmus._elm.hidden.kinds import Nodes, kinds_of
from ulmus._elm.hidden.layer import HiddenLayer, NodeGroup, apply_metric
from ulmus._elm.hidden.own import OwnGroup
from ulmus._elm.hidden.stand_ins import StandIns
from ulmus._types import Floats

_ROWS_A_CENTER = 12  # more would only make cells that get no node


def radial_group(
    kind: str, centers: Floats, radius: float | Floats, metric: Floats | None = None
) -> NodeGroup:
    """Return nodes g(‖u − center‖ / radius). The centers are points that the metric has mapped."""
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

    Additive nodes take a ~ N(0, I / d) / width and b ~ N(0, 1). Radial nodes are centered on
    stand-ins for rows of Z, with a radius of ``width`` times the median distance between rows.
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
    U = apply_metric(Z[rng.permutation(len(Z))[: max(_ROWS_A_CENTER * count, 200)]], metric)
    radii = np.full(count, width * median_distance(U))
    centers = StandIns.of(U).draw(np.arange(count) % len(U), rng)
    return radial_group(kind, centers, radii, metric)
