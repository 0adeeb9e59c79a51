"""The ELM that carries a reference to new rows: its layer, and its weights w₀."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.sources import Batch
from ulmus._elm.hidden import HiddenLayer, NodeGroup, apply_metric, draw_layer
from ulmus._elm.moments import Engine, Moments, require_memory
from ulmus._elm.readout.ridge import NOISE_MARGIN, solve_pseudoinverse, solve_ridge
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.labels_alone import Part
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.structure.clusters import settle
from ulmus._fits.structure.views import View
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._model.records.network import encoded_rows
from ulmus._threads import limit_blas
from ulmus._types import Floats, Values

_LEAST_NODES, _MOST_NODES = 50, 1500
_WIDE = 200  # more columns than this are projected on their principal axes
_PENALTY = 1e-4  # times the mean of the centered Gram matrix's diagonal


@limit_blas(1)
def draw_carrier(
    Z: Floats, view: View, request: LayerRequest, engine: Engine, rng: np.random.Generator
) -> HiddenLayer:
    """Draw nodes that can carry a reference on the rows Z: by default, around the rows."""
    if is_auto(request.n_nodes):
        count = int(np.clip(len(Z), _LEAST_NODES, _MOST_NODES))
    else:
        count = int(request.n_nodes)
        require_memory(36 * count**2, f"a fit with {count:,} nodes", "Lower n_nodes.")
    metric = view.scale * np.sqrt(Z.shape[1])
    if is_auto(request.nodes) and Z.shape[1] > _WIDE:
        metric = metric[:, None] * view.axes
    kinds = "laplace" if is_auto(request.nodes) else request.nodes
    width = 1.0 if is_auto(request.width) else float(request.width)
    layer = draw_layer(Z, kinds, count, width, rng, metric.astype(np.float32))
    if not is_auto(request.nodes) or len(Z) <= count:
        return layer
    # The mean of the rows around a row is free of that row's noise, and a better center.
    (group,) = layer.groups
    assert isinstance(group, NodeGroup)
    centers = settle(apply_metric(Z, group.metric), group.weights, engine)
    return HiddenLayer((replace(group, weights=centers),))


def surplus_moments(
    rows: LabeledPool, labels: Labels, layer: HiddenLayer, targets_of: Callable[[Values], Floats]
) -> list[Moments]:
    """Return the moments of the labeled rows that the pool had no room for, if there are any."""
    if (rows.owner >= 0).all():
        return []
    surplus = Labels(labels.positions[rows.owner < 0], labels.values[rows.owner < 0])
    source, encoder = rows.pool.source, rows.pool.encoder
    engine = rows.pool.engine.for_batches_of(source)

    def own_moments(batch: Batch) -> Moments:
        own, values = surplus.within(batch)
        weights = None
        if not len(own):  # A batch without such rows still has to give moments to add.
            own, values, weights = np.arange(1), surplus.values[:1], np.zeros(1)
        Z = encoded_rows(encoder, batch.table.take(own), np.float32)
        return engine.moments(layer, Z, targets_of(values), weights)

    return [source.reduce(own_moments)]


def carry_outputs(layer: HiddenLayer, Z: Floats, outputs: Floats, engine: Engine) -> Part:
    """Return an ELM that copies the outputs on the rows Z, and tends to their mean far away."""
    level = outputs.mean(axis=0)
    centered = fit_reference_weights(engine.moments(layer, Z, outputs - level))
    return Part(layer, Weights(centered.coef, centered.intercept + level))


def fit_reference_weights(moments: Moments) -> Weights:
    """Return w₀, a light ridge fit to targets that are about zero on average.

    It has no intercept, so that a row far from every radial node gets outputs of zero.
    """
    alpha = _PENALTY * float(np.trace(moments.gram)) / len(moments.gram) or 1.0
    alpha = max(alpha, 2 * NOISE_MARGIN * moments.noise)
    mean = moments.hidden_mean
    about_zero = replace(
        moments,
        gram=moments.gram + np.outer(moments.count * mean, mean),
        cross=moments.cross + np.outer(moments.count * mean, moments.target_mean),
        hidden_mean=np.zeros_like(mean),
        target_mean=np.zeros_like(moments.target_mean),
    )
    return (solve_ridge(about_zero, alpha) or solve_pseudoinverse(about_zero, alpha)).weights
