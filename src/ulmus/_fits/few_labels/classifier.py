"""br-ELM for classes: a reference from all rows, then the biased step on the labeled ones."""

from dataclasses import replace
from functools import partial

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.columns.labels import Classes
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.assessing import SAMPLED_ROWS, assess
from ulmus._fits.few_labels.biased_step import BiasedStep, fit_biased_step
from ulmus._fits.few_labels.carrier import (
    carry_outputs,
    draw_carrier,
    fit_reference_weights,
    surplus_moments,
    worth_copying,
)
from ulmus._fits.few_labels.class_reference import class_reference
from ulmus._fits.few_labels.copies import copy_logits
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.labels_alone import Part, Parts, side_by_side
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import NothingToLearn, Request
from ulmus._fits.few_labels.shortcut import with_shortcut
from ulmus._fits.few_labels.sizing import smallest_copy
from ulmus._fits.reference.class_sizes import balance
from ulmus._fits.reference.reference import Reference
from ulmus._fits.reference.scouting import LARGE_POOL
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._types import Floats, Ints

_NOTHING_TO_GO_BY = (
    "nothing tells the classes apart: fewer than two have a label or a guess, and their names say "
    "nothing about these columns. Label a row of each class, or give guesses. For texts, names and "
    "descriptions in the texts' own words also do."
)
# With fewer, the supervised nodes are too plain to need copying exactly. Radial nodes alone are
# also unsure of a row that is far from all others.
_LABELS_FOR_OWN_NODES, _SUPERVISED = 20, ("smooth", "boxes")
_SHARPENING = (10, 100, 1000)  # until shares of probability are shares of rows


def fit_classifier(
    pool: Pool, labels: Labels, classes: Classes, request: Request
) -> tuple[Fitted, LeftOut]:
    """Return the model, and the left-out predictions that it was judged by."""
    with request.limit_blas(pool, len(labels)):
        fitted, left_out = _fit(pool, labels, classes, request)
    return with_shortcut(fitted, pool), left_out


def _fit(pool: Pool, labels: Labels, classes: Classes, request: Request) -> tuple[Fitted, LeftOut]:
    labels, n_classes = Labels(labels.positions, classes.codes(labels.values)), len(classes)
    rows, rng = pool.with_labels(labels.positions, labels.values), pool.geometry.rng("classifier")
    codes = labels.values[rows.kept]
    request = replace(request, hints=replace(request.hints, names=tuple(classes.values.tolist())))
    if not len(labels) and not isinstance(request.structure, str):
        raise ValueError("no row has a label. Label a few rows, or use the frozen model itself.")
    if (found := class_reference(rows, codes, n_classes, request)) is None:
        raise NothingToLearn(_NOTHING_TO_GO_BY)
    reference = found.reference
    parts = {
        name: make
        for name, make in found.parts.items()
        if request.is_open and (len(codes) >= _LABELS_FOR_OWN_NODES or name not in _SUPERVISED)
    }
    # The step sees only the labels, and would unlearn the classes that have none.
    if parts or (reference.is_blend and len(np.unique(codes)) < n_classes):
        request = replace(request, alpha=np.inf, trust=1.0)
    if not reference.is_blend:
        start, left_out = _carry_probabilities(rows, labels, reference, request, rng)
    else:
        copied = replace(reference, logits=reference.logits + copy_logits(rows, codes, n_classes))
        start, left_out = _carry_logits(rows, copied, parts, request, rng)
    step = fit_biased_step(
        partial(rows.labeled_outputs, start.layer),
        _targets(codes, n_classes),
        start.weights,
        left_out,
        alpha=request.alpha,
        trust=request.trust,
        loss=request.loss,
        selection=request.selection,
        rng=rng,
    )
    if request.class_prior is not None:
        step = _meet_prior(step, request.class_prior, rows, start.layer)
    return assess(rows, codes, classes, found, start.layer, step)


def _targets(codes: Ints, n_classes: int) -> Floats:
    return (codes[:, None] == np.arange(n_classes)) - 1 / n_classes


def _carry_probabilities(
    rows: LabeledPool,
    labels: Labels,
    reference: Reference,
    request: Request,
    rng: np.random.Generator,
) -> tuple[Part, Floats]:
    """Return an ELM that copies a given reference, and the left-out outputs on its scale."""
    engine, k = rows.pool.engine, reference.left_out.shape[1]
    layer = draw_carrier(rows.Z, reference.view, request.layer, rng)
    moments = engine.moments(layer, rows.Z, reference.probabilities - np.float32(1 / k))
    surplus = surplus_moments(rows, labels, layer, partial(_targets, n_classes=k))
    return Part(layer, fit_reference_weights(sum(surplus, moments))), reference.left_out - 1 / k


def _carry_logits(
    rows: LabeledPool,
    reference: Reference,
    supervised: Parts,
    request: Request,
    rng: np.random.Generator,
) -> tuple[Part, Floats]:
    """Return an ELM for the reference's logits, and the left-out ones, on the labels' scale.

    Supervised nodes join as they are. Radial nodes carry the rest of the logits.
    """
    engine, rest, k = rows.pool.engine, reference.logits, reference.logits.shape[1]
    gains = reference.gains
    parts = [
        make().times(gains[name] * np.eye(k))
        for name, make in supervised.items()
        if gains.get(name)
    ]
    for part in parts:
        rest = rest - part.outputs(rows.Z, engine)
    shares = reference.probabilities.mean(axis=0)
    rest = np.where(reference.remote[:, None], rest, worth_copying(rest, shares))
    rest = (rest - rest.mean(axis=1, keepdims=True)).astype(np.float32)
    classes, has_graph = reference.logits.argmax(axis=1), rows.pool.graph is not None
    layer = draw_carrier(rows.Z, reference.view, request.layer, rng, classes, on_rows=has_graph)

    def carried_by(n_nodes: int) -> Part:
        own = layer.take(np.arange(min(n_nodes, layer.n_nodes)))
        return side_by_side([carry_outputs(own, rows.Z, rest, engine), *parts])

    is_open = is_auto(request.layer.n_nodes) and is_auto(request.layer.nodes)
    if is_open and not has_graph and len(rows.Z) >= LARGE_POOL:
        whole = smallest_copy(carried_by, rows, reference)
    else:
        whole = carried_by(layer.n_nodes)

    # Supervised nodes keep their logits' whole range, and so must the left-out ones.
    left_out = worth_copying(np.log(reference.left_out + 1e-30), shares, is_exact=bool(parts))
    size = max(float(np.vdot(left_out, left_out)), 1e-12)
    scale = float(np.vdot(left_out, reference.left_out)) / size or 1.0
    return whole.times(scale * (np.eye(k) - 1 / k)), scale * left_out


def _meet_prior(
    step: BiasedStep, class_prior: Floats, rows: LabeledPool, layer: HiddenLayer
) -> BiasedStep:
    """Move the intercept until the predicted classes have the known shares."""
    Z = rows.Z[rows.unlabeled] if len(rows.unlabeled) > len(rows.labeled) else rows.Z
    coef, intercept = step.weights.coef, step.weights.intercept
    outputs = rows.pool.engine.outputs(layer, Z[:: len(Z) // SAMPLED_ROWS + 1], coef) + intercept
    offsets = np.zeros(len(class_prior))
    for sharpness in _SHARPENING:
        offsets += balance(sharpness * (outputs + offsets), class_prior) / sharpness
    return replace(
        step, weights=Weights(coef, intercept + offsets), left_out=step.left_out + offsets
    )
