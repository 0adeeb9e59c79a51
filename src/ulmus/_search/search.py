"""Choose whatever the user left open: the nodes' type, width, number and input metric."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ulmus._hidden import HiddenLayer, draw_layer
from ulmus._moments import Engine
from ulmus._types import Floats


@dataclass(frozen=True)
class Choice:
    """A layer, the ridge penalty for all rows if the search found one, and a sentence on both."""

    layer: HiddenLayer
    alpha: float | None
    note: str


def search_layer(
    Z: Floats,
    T: Floats,
    weights: Floats | None,
    *,
    units: Floats,
    classification: bool,
    n_rows: int,
    nodes: str | Sequence[str],
    n_nodes: int | str,
    width: float | str,
    rng: np.random.Generator,
    engine: Engine,
) -> Choice:
    """Return the layer for ``n_rows`` rows, of which Z and T are a sample."""
    count = int(np.clip(n_rows, 100, 1000)) if isinstance(n_nodes, str) else n_nodes
    kinds = "laplace" if nodes == "auto" else nodes
    layer = draw_layer(Z, kinds, count, 1.0 if isinstance(width, str) else width, rng)
    return Choice(layer, None, "Drawn at random.")
