"""br-ELM for classes: a reference from all rows, then the biased step on the labeled ones."""

from dataclasses import replace
from functools import partial

import numpy as np

from ulmus._data.columns.labels import Classes
from ulmus._data.columns.targets import ClassTargets
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Engine
from ulmus._elm.readout.calibration import Calibration
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.biased_step import BiasedStep, fit_biased_step
from ulmus._fits.few_labels.carrier import (
    carry_outputs,
    draw_carrier,
    fit_reference_weights,
    surplus_moments,
)
from ulmus._fits.few_labels.copies import copy_logits
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.labels_alone import Part, side_by_side
from ulmus._fits.few_labels.meanings import MEANINGS
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.references import class_reference
from ulmus._fits.few_labels.request import Request
from ulmus._fits.reference import assessment
from ulmus._fits.reference.class_sizes import balance
from ulmus._fits.reference.evidence import can_judge, probabilities_of
from ulmus._fits.reference.reference import Reference
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted, Network
from ulmus._model.records.semi_details import SemiDetails
from ulmus._types import Floats, Ints

_CALIBRATION_ROWS = 2000

_FLOOR = 0.05  # of a class's share: a probability under it is as good as none
# With fewer, the supervised nodes are too plain to need copying exactly. Radial nodes alone are
# also unsure of a row that is far from all others.
_LABELS_FOR_OWN_NODES = 20
_SHARPENING = (10, 100, 1000)  # until shares of probability are shares of rows


def fit_classifier(
    pool: Pool, labels: Labels, classes: Classes, request: Request
) -> tuple[Fitted, LeftOut]:
    """Return the model, and the left-out predictions that it was judged by."""
    if not len(labels):
        raise ValueError("no row has a label. Label a few rows, or use the frozen model itself.")
    labels, n_classes = Labels(labels.positions, classes.codes(labels.values)), len(classes)
    rows, rng = pool.with_labels(labels.positions, labels.values), pool.geometry.rng("classifier")
    codes, engine = labels.values[rows.kept], pool.engine
    request = replace(request, class_names=tuple(classes.values.tolist()))
    reference, parts = class_reference(rows, codes, request)
    if not request.is_open or (len(codes) < _LABELS_FOR_OWN_NODES and MEANINGS not in parts):
        parts = {}
    elif parts:
        request = replace(request, alpha=np.inf, trust=1.0)
    if not reference.is_blend:
        start, left_out = _carry_probabilities(rows, labels, reference, request, rng)
    else:
        copied = replace(reference, logits=reference.logits + copy_logits(rows, codes, n_classes))
        start, left_out = _carry_logits(rows, copied, parts, request, rng)
    step = fit_biased_step(
        rows.labeled_outputs(start.layer),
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
        step = _meet_prior(step, request.class_prior, rows, start.layer, engine)
    return _assess(rows, codes, classes, reference, start.layer, step)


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
    layer = draw_carrier(rows.Z, reference.view, request.layer, engine, rng)
    moments = engine.moments(layer, rows.Z, reference.probabilities - np.float32(1 / k))
    surplus = surplus_moments(rows, labels, layer, partial(_targets, n_classes=k))
    return Part(layer, fit_reference_weights(sum(surplus, moments))), reference.left_out - 1 / k


def _carry_logits(
    rows: LabeledPool,
    reference: Reference,
    supervised: dict[str, Part],
    request: Request,
    rng: np.random.Generator,
) -> tuple[Part, Floats]:
    """Return an ELM for the reference's logits, and the left-out ones, on the labels' scale.

    Supervised nodes join as they are. Radial nodes carry the rest of the logits, raised where a
    class is out of the question: how far out is not worth their effort.
    """
    engine, rest, k = rows.pool.engine, reference.logits, reference.logits.shape[1]
    gains = reference.gains
    parts = [
        part.times(gains[name] * np.eye(k)) for name, part in supervised.items() if gains.get(name)
    ]
    for part in parts:
        rest = rest - part.outputs(rows.Z, engine)
    floor = _FLOOR * reference.probabilities.mean(axis=0) + 1e-12
    rest = np.where(reference.remote[:, None], rest, np.log(probabilities_of(rest) + floor))
    rest = (rest - rest.mean(axis=1, keepdims=True)).astype(np.float32)
    layer = draw_carrier(rows.Z, reference.view, request.layer, engine, rng)
    whole = side_by_side([carry_outputs(layer, rows.Z, rest, engine), *parts])

    left_out = np.log(reference.left_out + floor)
    left_out -= left_out.mean(axis=1, keepdims=True)
    scale = np.vdot(left_out, reference.left_out) / max(np.vdot(left_out, left_out), 1e-12) or 1.0
    return whole.times(scale * (np.eye(k) - 1 / k)), scale * left_out


def _meet_prior(
    step: BiasedStep, class_prior: Floats, sample: LabeledPool, layer: HiddenLayer, engine: Engine
) -> BiasedStep:
    """Move the intercept until the predicted classes have the known shares."""
    rows = sample.unlabeled if len(sample.unlabeled) > len(sample.labeled) else slice(None)
    coef, intercept = step.weights.coef, step.weights.intercept
    Z = sample.Z[rows]
    outputs = engine.outputs(layer, Z[:: len(Z) // _CALIBRATION_ROWS + 1], coef) + intercept
    offsets = np.zeros(len(class_prior))
    for sharpness in _SHARPENING:
        offsets += balance(sharpness * (outputs + offsets), class_prior) / sharpness
    return replace(
        step, weights=Weights(coef, intercept + offsets), left_out=step.left_out + offsets
    )


def _assess(
    sample: LabeledPool,
    codes: Ints,
    classes: Classes,
    reference: Reference,
    layer: HiddenLayer,
    step: BiasedStep,
) -> tuple[Fitted, LeftOut]:
    """Estimate the accuracy, set the confidence, and put the fitted state together."""
    weights, engine, n_rows = step.weights, sample.pool.engine, sample.pool.source.n_rows
    n_labeled = len(sample.owner)
    is_remote = reference.remote[sample.unlabeled]
    rows = sample.unlabeled[~is_remote]
    rows = rows[:: len(rows) // _CALIBRATION_ROWS + 1]
    if len(rows) >= len(codes) / 10:
        outputs = engine.outputs(layer, sample.Z[rows], weights.coef) + weights.intercept
        P = reference.probabilities[rows]
    else:
        outputs, P = step.left_out, reference.left_out
    # The reference's probability of the model's class: it falls where the two disagree.
    confidence = float(P[np.arange(len(P)), outputs.argmax(axis=1)].mean())
    right = assessment.are_right(step.left_out, codes)
    accuracy = assessment.estimate_accuracy(right, confidence, len(classes))
    if step.alpha == np.inf:  # The left-out results are the reference's, not its copy's.
        accuracy = accuracy.allowing(max(float(P.max(axis=1).mean()) - confidence, 0))
    # An automatic reference is calibrated on the labels, and its copy should be as sure as it is.
    is_kept = step.alpha == np.inf and reference.is_blend
    sharpness = assessment.matching_sharpness(outputs, confidence if is_kept else accuracy.estimate)
    held_out = reference.left_out if is_kept else probabilities_of(sharpness * step.left_out)
    issues = assessment.doubtful_labels(held_out, codes)

    alone, helped = None, None
    if reference.labels_alone is not None and len(right):
        alone = assessment.are_right(reference.labels_alone, codes)
        commonest = (codes == np.bincount(codes).argmax())[can_judge(codes)]
        helped = assessment.is_better(right, alone) and assessment.is_better(right, commonest)
    details = SemiDetails(
        alpha=step.alpha,
        trust=step.trust,
        n_labeled=n_labeled,
        sources=reference.sources,
        view=reference.view.name,
        refinement=reference.refinement,
        accuracy=accuracy,
        left_out_accuracy=float(right.mean()) if len(right) else None,
        labels_alone_accuracy=None if alone is None else float(alone.mean()),
        helped=helped,
        n_remote=round(is_remote.mean() * (n_rows - n_labeled)) if is_remote.any() else 0,
        label_issues=sample.positions[sample.labeled[issues]],
        likelier_codes=step.left_out[issues].argmax(axis=1),
    )
    if len(classes) == 2:
        weights = Weights(np.diff(weights.coef), np.diff(weights.intercept))
    network = Network.of(sample.pool.encoder, layer, weights, sample.Z)
    calibration = Calibration(np.array([sharpness]))
    judged = can_judge(codes)
    P = probabilities_of(sharpness * step.left_out[judged])
    left_out = LeftOut(
        classes.values[codes[judged]],
        classes.values[P.argmax(axis=1)],
        P,
        sample.positions[sample.labeled[judged]],
    )
    return Fitted(network, ClassTargets(classes), calibration, n_rows, "", details), left_out
