"""The end of a classifier's fit: its accuracy, its confidence, and the record that it leaves."""

import numpy as np

from ulmus._data.columns.labels import Classes
from ulmus._data.columns.targets import ClassTargets
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.readout.calibration import Calibration
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.biased_step import BiasedStep
from ulmus._fits.few_labels.class_reference import Findings
from ulmus._fits.few_labels.new_kinds import find_kinds
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.reference import assessment
from ulmus._fits.reference.evidence import can_judge, probabilities_of
from ulmus._model.estimate.estimate import Estimate
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted, Network
from ulmus._model.records.semi_details import SemiDetails
from ulmus._types import Floats, Ints

SAMPLED_ROWS = 2000
# Their share is known only roughly, and at best they are all odd rows of the known classes.
_UNKNOWN_RANGE = np.array([1, 1.5, 0])


def assess(
    sample: LabeledPool,
    codes: Ints,
    classes: Classes,
    found: Findings,
    layer: HiddenLayer,
    step: BiasedStep,
    guesses: Ints | None,
) -> tuple[Fitted, LeftOut]:
    """Estimate the accuracy, set the confidence, and put the fitted state together."""
    weights, engine, n_rows = step.weights, sample.pool.engine, sample.pool.source.n_rows
    n_labeled, reference, judged = len(sample.owner), found.reference, can_judge(codes)
    is_remote = reference.remote[sample.unlabeled]
    rows = sample.unlabeled[~is_remote]
    rows = rows[:: len(rows) // SAMPLED_ROWS + 1]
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
    likelier, unguessed = step.left_out.argmax(axis=1), held_out[judged]

    kinds, unknown = find_kinds(sample, codes, reference.probabilities, reference.remote)
    is_unchecked = guesses is not None or len(np.unique(codes)) < len(classes)
    claims = judged.any() or not (reference.is_blend and is_unchecked)
    checked = codes if reference.is_blend else np.arange(len(classes))
    with_guesses = None
    if guesses is not None and found.guesses is not None and found.left_out is not None:
        held_out, likelier = probabilities_of(found.left_out), found.left_out.argmax(axis=1)
        if judged.any():
            informed = found.guesses.inform(reference.logits[rows], guesses[sample.positions[rows]])
            own = probabilities_of(informed) if len(rows) else held_out
            facts = assessment.are_right(held_out, codes), own.max(axis=1).mean(), len(classes)
            with_guesses = _allowing(assessment.estimate_accuracy(*facts), own, checked, unknown)
    issues = assessment.doubtful_labels(held_out, codes)

    alone, helped = None, None
    if reference.labels_alone is not None and len(right):
        alone = assessment.are_right(reference.labels_alone, codes)
        commonest = (codes == np.bincount(codes).argmax())[judged]
        helped = assessment.is_better(right, alone) and assessment.is_better(right, commonest)
    details = SemiDetails(
        alpha=step.alpha,
        trust=step.trust,
        n_labeled=n_labeled,
        sources=reference.sources,
        view=reference.view.name,
        refinement=reference.refinement,
        accuracy=_allowing(accuracy, P, checked, unknown) if claims else None,
        left_out_accuracy=float(right.mean()) if len(right) else None,
        labels_alone_accuracy=None if alone is None else float(alone.mean()),
        helped=helped,
        n_remote=round(is_remote.mean() * (n_rows - n_labeled)) if is_remote.any() else 0,
        label_issues=sample.positions[sample.labeled[issues]],
        likelier_codes=likelier[issues],
        unknown_share=unknown,
        with_guesses=with_guesses,
    )
    if len(classes) == 2:
        weights = Weights(np.diff(weights.coef), np.diff(weights.intercept))
    network = Network.of(sample.pool.encoder, layer, weights, sample.Z)
    calibration = Calibration(np.array([sharpness]))
    left_out = LeftOut(
        classes.values[codes[judged]],
        classes.values[unguessed.argmax(axis=1)],
        unguessed,
        sample.positions[sample.labeled[judged]],
        None if guesses is None else held_out[judged],
    )
    fitted = Fitted(
        network,
        ClassTargets(classes),
        calibration,
        n_rows,
        "",
        details,
        kinds=kinds,
        guesses=found.guesses,
    )
    return fitted, left_out


def _allowing(estimate: Estimate, P: Floats, codes: Ints, unknown: float) -> Estimate:
    """Allow for the blank rows of no known class, and for those of classes that no label checks.

    The former are wrong. The latter are taken for half right, and may be anything.
    """
    unchecked = float(np.mean(~np.isin(P.argmax(axis=1), codes)))
    own = np.array([estimate.estimate, estimate.low, estimate.high])
    own += unchecked * (np.array([0.5, 0, 1]) - own)
    return Estimate(*(own * (1 - np.minimum(unknown * _UNKNOWN_RANGE, 1))).tolist())
