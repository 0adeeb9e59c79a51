"""The end of a classifier's fit: its accuracy, its confidence, and the record that it leaves."""

from typing import NamedTuple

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
from ulmus._fits.reference.own_guesses import OwnGuesses
from ulmus._fits.reference.reference import Reference
from ulmus._model.estimate.estimate import Estimate
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted, Network
from ulmus._model.records.semi_details import SemiDetails
from ulmus._types import Floats, Ints

SAMPLED_ROWS = 2000
# Their share is known only roughly, and at best they are all odd rows of the known classes.
_UNKNOWN_RANGE = np.array([1, 1.5, 0])


class _Judgment(NamedTuple):
    """How the model does on rows without guesses, or on rows with them."""

    accuracy: Estimate | None  # among the rows of known classes, if labels can tell
    held_out: Floats  # each labeled row's probabilities, had its label not been given
    predicted: Ints  # and its class


def assess(
    rows: LabeledPool,
    codes: Ints,
    classes: Classes,
    found: Findings,
    layer: HiddenLayer,
    step: BiasedStep,
) -> tuple[Fitted, LeftOut]:
    """Estimate the accuracy, set the confidence, and put the fitted state together."""
    reference, guesses, weights = found.reference, found.guesses, step.weights
    plain, sharpness = _judge(rows, codes, found, layer, step)
    informed = None if guesses is None else _judge_with_guesses(rows, codes, reference, guesses)
    kinds, unknown = find_kinds(rows, codes, reference.probabilities, reference.remote)
    if len(classes) == 2:
        weights = Weights(np.diff(weights.coef), np.diff(weights.intercept))
    fitted = Fitted(
        Network.of(rows.pool.encoder, layer, weights, rows.Z),
        ClassTargets(classes),
        Calibration(np.array([sharpness])),
        rows.pool.source.n_rows,
        layer_note="",
        details=_details(rows, codes, reference, step, plain, informed, unknown),
        kinds=kinds,
        guesses=None if guesses is None else guesses.weights,
    )
    judged = can_judge(codes)
    return fitted, LeftOut(
        classes.values[codes[judged]],
        classes.values[plain.held_out[judged].argmax(axis=1)],
        plain.held_out[judged],
        rows.positions[rows.labeled[judged]],
        None if informed is None else informed.held_out[judged],
    )


def _judge(
    rows: LabeledPool, codes: Ints, found: Findings, layer: HiddenLayer, step: BiasedStep
) -> tuple[_Judgment, float]:
    """Also return the factor from the model's outputs to its logits."""
    reference, weights = found.reference, step.weights
    blank, n_classes = _sample_of_blanks(rows, reference), reference.logits.shape[1]
    if len(blank) >= len(codes) / 10:
        outputs = rows.pool.engine.outputs(layer, rows.Z[blank], weights.coef) + weights.intercept
        P = reference.probabilities[blank]
    else:
        outputs, P = step.left_out, reference.left_out
    # The reference's probability of the model's class: it falls where the two disagree.
    confidence = float(P[np.arange(len(P)), outputs.argmax(axis=1)].mean())
    right = assessment.are_right(step.left_out, codes)
    accuracy = assessment.estimate_accuracy(right, confidence, n_classes)
    if step.alpha == np.inf:  # The left-out results are the reference's, not its copy's.
        accuracy = accuracy.allowing(max(float(P.max(axis=1).mean()) - confidence, 0))
    # An automatic reference is calibrated on the labels, and its copy should be as sure as it is.
    is_kept = step.alpha == np.inf and reference.is_blend
    sharpness = assessment.matching_sharpness(outputs, confidence if is_kept else accuracy.estimate)
    held_out = reference.left_out if is_kept else probabilities_of(sharpness * step.left_out)

    claim: Estimate | None = accuracy
    if reference.is_blend:
        is_hinted = found.guesses is not None or len(np.unique(codes)) < n_classes
        claim = None if is_hinted and not len(right) else _allow_unchecked(accuracy, P, codes)
    return _Judgment(claim, held_out, step.left_out.argmax(axis=1)), sharpness


def _judge_with_guesses(
    rows: LabeledPool, codes: Ints, reference: Reference, guesses: OwnGuesses
) -> _Judgment:
    held_out, accuracy = probabilities_of(guesses.left_out), None
    if len(right := assessment.are_right(held_out, codes)):
        blank = _sample_of_blanks(rows, reference)
        informed = guesses.weights.inform(reference.logits[blank], guesses.codes[blank])
        P = probabilities_of(informed) if len(blank) else held_out
        accuracy = assessment.estimate_accuracy(right, P.max(axis=1).mean(), P.shape[1])
        accuracy = _allow_unchecked(accuracy, P, codes)
    return _Judgment(accuracy, held_out, guesses.left_out.argmax(axis=1))


def _details(
    rows: LabeledPool,
    codes: Ints,
    reference: Reference,
    step: BiasedStep,
    plain: _Judgment,
    informed: _Judgment | None,
    unknown: float,
) -> SemiDetails:
    right, alone, helped = assessment.are_right(step.left_out, codes), None, None
    if reference.labels_alone is not None and len(right):
        alone = assessment.are_right(reference.labels_alone, codes)
        commonest = (codes == np.bincount(codes).argmax())[can_judge(codes)]
        helped = assessment.is_better(right, alone) and assessment.is_better(right, commonest)
    best = informed or plain
    issues = assessment.doubtful_labels(best.held_out, codes)
    is_remote, n_blank = reference.remote[rows.unlabeled], rows.pool.source.n_rows - len(rows.owner)
    return SemiDetails(
        alpha=step.alpha,
        trust=step.trust,
        n_labeled=len(rows.owner),
        sources=reference.sources,
        view=reference.view.name,
        refinement=reference.refinement,
        accuracy=_allow_unknown(plain.accuracy, unknown),
        left_out_accuracy=float(right.mean()) if len(right) else None,
        labels_alone_accuracy=None if alone is None else float(alone.mean()),
        helped=helped,
        n_remote=round(is_remote.mean() * n_blank) if is_remote.any() else 0,
        label_issues=rows.positions[rows.labeled[issues]],
        likelier_codes=best.predicted[issues],
        unknown_share=unknown,
        with_guesses=None if informed is None else _allow_unknown(informed.accuracy, unknown),
    )


def _sample_of_blanks(rows: LabeledPool, reference: Reference) -> Ints:
    """Leave out the rows that no label reaches."""
    blank = rows.unlabeled[~reference.remote[rows.unlabeled]]
    return blank[:: len(blank) // SAMPLED_ROWS + 1]


def _allow_unchecked(accuracy: Estimate, P: Floats, codes: Ints) -> Estimate:
    """The rows of classes that no label checks are taken for half right, and may be anything."""
    unchecked = float(np.mean(~np.isin(P.argmax(axis=1), codes)))
    own = np.array([accuracy.estimate, accuracy.low, accuracy.high])
    return Estimate(*(own + unchecked * (np.array([0.5, 0, 1]) - own)).tolist())


def _allow_unknown(accuracy: Estimate | None, share: float) -> Estimate | None:
    """The blank rows of no known class are wrong."""
    if accuracy is None:
        return None
    own = np.array([accuracy.estimate, accuracy.low, accuracy.high])
    return Estimate(*(own * (1 - np.minimum(share * _UNKNOWN_RANGE, 1))).tolist())
