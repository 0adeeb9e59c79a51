"""Every row's class, from all that there is: labels, columns, the classes' names, and guesses."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._fits.few_labels.columns import column_reference, names_speak
from ulmus._fits.few_labels.guessed import guessed_shares, lesson_of
from ulmus._fits.few_labels.labels_alone import Parts
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.few_labels.request import Clusterer, OldModel, Request
from ulmus._fits.reference.assessment import modesty
from ulmus._fits.reference.given import reference_from_clusters, reference_from_model
from ulmus._fits.reference.own_guesses import OwnGuesses, weigh_guesses
from ulmus._fits.reference.reference import Reference, join, know
from ulmus._model.records.guess_weights import GuessWeights
from ulmus._types import Bools, Floats, Ints

_NO_SHARE = 1e-6  # of a class that nothing speaks for
# Log priors of the factors of what the labels teach and of what the guesses do.
_TEACHERS: dict[tuple[float, ...], float] = {
    (0, 1): 0.0,
    (0.25, 0.75): 0.0,
    (0.5, 0.5): -0.5,
    (1, 0): -1.0,
    (1, 0.5): -2.0,
    (0.5, 1): -2.0,
    (0.5, 0): -1.5,
    (0.1, 0.4): -1.0,
}


@dataclass(frozen=True, eq=False)
class Findings:
    reference: Reference  # from the rows' columns, without their own guesses
    parts: Parts  # nodes that carry some of it, by the names of its gains
    candidates: Bools  # the classes that a label, a name or a guess speaks for
    guesses: OwnGuesses | None = None


def class_reference(
    rows: LabeledPool, codes: Ints, n_classes: int, request: Request, *, quick: bool = False
) -> Findings | None:
    """``codes`` are those of ``rows.labeled``. Return None if nothing tells two classes apart."""
    kind, hints, candidates = request.structure, request.hints, np.ones(n_classes, bool)
    if not isinstance(kind, str):
        return Findings(_given(rows, codes, kind, request.class_prior), {}, candidates)
    lesson, guesses = None, None
    hinted: Floats = np.ones(n_classes)
    if hints.guesses is not None:
        guesses = hints.guesses[rows.positions]
        lesson = lesson_of(rows, hints.guesses, n_classes, kind, quick=quick)
    if lesson is not None and guesses is not None:
        hinted = guessed_shares(guesses, n_classes)
    elif not names_speak(rows.pool, kind, hints):
        candidates = np.bincount(codes, minlength=n_classes) > 0
        hinted = np.where(candidates, 1, _NO_SHARE)
    known = know(rows.distinct, rows.labeled, codes, request.class_prior, hinted)
    teacher = lesson if lesson is not None and lesson.is_patterned else None
    guessed = None if teacher is None else teacher.reference.logits
    found = column_reference(rows, known, kind, hints, guessed, quick=quick)
    if found is None:
        if lesson is None:
            return None
        found = lesson.reference, lesson.parts
    elif teacher is not None:
        found = join([found[0], teacher.reference], _TEACHERS, known), found[1] | teacher.parts
    findings = Findings(*found, candidates)
    if guesses is not None:
        seem_random = lesson is not None and teacher is None
        own = weigh_guesses(findings.reference, known, guesses, rows.labeled, seem_random)
        findings = replace(findings, guesses=own)
    is_borne_out = guesses is None and (known.has_label == candidates).all()
    return findings if is_borne_out else _modest(findings, codes)


def _given(
    rows: LabeledPool, codes: Ints, asked: OldModel | Clusterer, class_prior: Floats | None
) -> Reference:
    structure = rows.structure("none", 0)
    views = [view.take(structure.distinct.place) for view in structure.views]
    if isinstance(asked, OldModel):
        return reference_from_model(asked.answers(rows), views, rows.labeled, class_prior)
    return reference_from_clusters(asked.cluster, views, rows.labeled, codes, class_prior)


def _modest(findings: Findings, codes: Ints) -> Findings:
    """Names and guesses may agree with each other and still be wrong: only labels can tell."""
    reference, guesses = findings.reference, findings.guesses
    factor = modesty(reference.logits, codes)
    if guesses is not None:
        weights = guesses.weights
        own = modesty(weights.inform(reference.logits, guesses.codes), codes)
        weights = GuessWeights(
            own * weights.weight / factor, own * weights.offsets, own * weights.tables
        )
        guesses = replace(guesses, weights=weights)
    gains = {name: factor * gain for name, gain in reference.gains.items()}
    reference = replace(reference, logits=factor * reference.logits, gains=gains)
    return replace(findings, reference=reference, guesses=guesses)
