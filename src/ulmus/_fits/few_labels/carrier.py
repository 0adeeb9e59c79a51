"""The ELM that carries a reference to new rows: its layer, and its weights w₀."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.sources import Batch
from ulmus._elm.hidden import (
    HiddenLayer,
    StandIns,
    apply_metric,
    draw_layer,
    median_distance,
    radial_group,
    unordered,
)
from ulmus._elm.moments import Engine, Moments, require_memory
from ulmus._elm.readout.ridge import NOISE_MARGIN, solve_pseudoinverse, solve_ridge
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.labels_alone import Part
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.reference.evidence import probabilities_of
from ulmus._fits.structure.views import View
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._model.records.network import encoded_rows
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints, Values

_LEAST_NODES, _MOST_NODES = 50, 1500
_WIDE = 200  # more columns than this are projected on their principal axes
_PENALTY = 1e-4  # times the mean of the centered Gram matrix's diagonal
_FLOOR = 0.05  # of a class's share: a probability under it is as good as none
_FEW_CLASSES, _MANY_CLASSES = 10, 200
_CROWDED_FLOOR = 0.03


@limit_blas(1)
def draw_carrier(
    Z: Floats,
    view: View,
    request: LayerRequest,
    rng: np.random.Generator,
    classes: Ints | None = None,
    *,
    on_rows: bool = False,
) -> HiddenLayer:
    """Draw nodes that can carry a reference on the rows Z, which puts them in these classes.

    What a given graph says of single rows, only nodes ``on_rows`` can keep.
    """
    if is_auto(request.n_nodes):
        count = int(np.clip(len(Z), _LEAST_NODES, _MOST_NODES))
    else:
        count = int(request.n_nodes)
        require_memory(36 * count**2, f"a fit with {count:,} nodes", "Lower n_nodes.")
    metric = view.scale * np.sqrt(Z.shape[1])
    if is_auto(request.nodes) and Z.shape[1] > _WIDE:
        metric = metric[:, None] * unordered(view.axes)
    metric = metric.astype(np.float32)
    width = 1.0 if is_auto(request.width) else float(request.width)
    if not is_auto(request.nodes):
        return draw_layer(Z, request.nodes, count, width, rng, metric)
    U = apply_metric(Z, metric)
    centers = rng.permutation(U)[:count] if on_rows else _centers(U, classes, count, rng)
    return HiddenLayer((radial_group("laplace", centers, width * median_distance(U), metric),))


def _centers(U: Floats, classes: Ints | None, count: int, rng: np.random.Generator) -> Floats:
    """Take the cells' means first: they are free of the rows' noise."""
    stand_ins = StandIns.of(U, classes)
    if classes is not None:
        # A crowded class has few nodes, which outline its shape best from further out.
        owners = np.empty(len(stand_ins.means), np.intp)
        owners[stand_ins.cell_of] = classes
        sums = np.zeros((owners.max() + 1, U.shape[1]), U.dtype)
        np.add.at(sums, owners, stand_ins.means)
        outward = stand_ins.means - sums[owners] / np.bincount(owners)[owners, None]
        means = stand_ins.means + _crowding(len(np.unique(owners))) * outward
        stand_ins = replace(stand_ins, means=means.astype(U.dtype))
    means = rng.permutation(stand_ins.means)[:count]
    rows = np.resize(rng.permutation(len(U)), count - len(means))
    return np.vstack([means, stand_ins.draw(rows, rng)])


def worth_copying(logits: Floats, shares: Floats, *, is_exact: bool = False) -> Floats:
    """Return the logits, centered, and raised where a class is out of the question.

    How far out is not worth the nodes' effort. With many classes such logits are nearly all of
    the squared error, so the floor is higher and more abrupt, unless the copy ``is_exact``.
    """
    crowding = 0.0 if is_exact else _crowding(len(shares))
    floor = _FLOOR * shares + _CROWDED_FLOOR * crowding**2 + 1e-12
    raised = np.log(probabilities_of((1 + crowding) * logits) + floor) / (1 + crowding)
    return raised - raised.mean(axis=1, keepdims=True)


def _crowding(n_classes: int) -> float:
    """Return 0 for few classes and 1 for many."""
    return float(np.interp(np.log(n_classes), np.log([_FEW_CLASSES, _MANY_CLASSES]), [0, 1]))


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
