"""Choosing the hidden layer from a sample of labeled rows."""

from dataclasses import dataclass

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.columns import Encoder
from ulmus._data.sources import Batch
from ulmus._data.sources.sampling import thin
from ulmus._elm.hidden import Nodes
from ulmus._elm.moments import Engine
from ulmus._elm.search import Choice, search_layer
from ulmus._types import Floats

_ROWS_FOR_DRAWING = 2_000


@dataclass(frozen=True)
class LayerRequest:
    """What the user fixed about the hidden layer. Whatever is ``"auto"`` is searched."""

    nodes: Nodes = "auto"
    n_nodes: int | str = "auto"
    width: float | str = "auto"


def rows_for_layer(request: LayerRequest, sample: Batch, rng: np.random.Generator) -> Batch:
    """Return the whole sample for a search, and just enough of it for drawing named nodes."""
    if is_auto(request.nodes):
        return sample
    asked = 0 if is_auto(request.n_nodes) else int(request.n_nodes)
    return thin(sample, max(asked, _ROWS_FOR_DRAWING), rng)


def choose_layer(
    request: LayerRequest,
    encoder: Encoder,
    sample: Batch,
    T: Floats,
    *,
    classification: bool,
    n_rows: int,
    rng: np.random.Generator,
    engine: Engine,
    rival: Floats | None = None,
) -> Choice:
    """Search what the request leaves open. ``rival`` is what box nodes predict for T."""
    spreads = T.std(axis=0)
    center, spread = (-1, 2) if classification else (T.mean(axis=0), np.where(spreads, spreads, 1))
    return search_layer(
        encoder.encode(sample.table, np.float32),
        (T - center) / spread,
        sample.weights,
        units=encoder.units,
        trust_distances=encoder.keeps_distances,
        classification=classification,
        n_rows=n_rows,
        nodes=request.nodes,
        n_nodes=request.n_nodes,
        width=request.width,
        rng=rng,
        engine=engine,
        rival=None if rival is None else (rival - center) / spread,
    )
