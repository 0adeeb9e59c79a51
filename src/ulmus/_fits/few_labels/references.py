"""The reference on a pool's rows, without the ELM that would carry it to others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ulmus._fits.few_labels.class_reference import class_reference
from ulmus._fits.few_labels.copies import copy_logits
from ulmus._fits.few_labels.meanings import has_meanings
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Clusterer, Hints, OldModel, Request
from ulmus._fits.reference.assessment import doubtful_labels
from ulmus._fits.reference.evidence import probabilities_of
from ulmus._fits.reference.regression import NumberReference, find_number_reference
from ulmus._fits.structure.clusters import memberships
from ulmus._fits.structure.kernels import FeatureKernel
from ulmus._types import Bools, Floats, Ints

_CLUSTERS_FOR_AMOUNTS = 4


@dataclass(frozen=True, eq=False)
class ClassAnswers:
    probabilities: Floats  # (the pool's rows, classes)
    left_out: Floats  # (labels, classes): each labeled row's, had its label not been given
    doubtful: Ints  # places among the labels, the most doubtful first


@dataclass(frozen=True, eq=False)
class AmountAnswers:
    outputs: Floats  # (the pool's rows, outputs)
    left_out: Floats  # (labels, outputs)


def prepare(pool: Pool) -> None:
    """Build the graphs now, which would otherwise wait for the first labels.

    Those of texts and pictures must wait, as the labels weigh their columns.
    """
    if not has_meanings(pool):
        pool.with_labels(np.arange(0)).structure("graph", 0)


def classify(
    pool: Pool,
    positions: Ints,
    codes: Ints,
    n_classes: int,
    *,
    quick: bool = False,
    names: Sequence[Any] = (),
    descriptions: Sequence[str] = (),
    guesses: Ints | None = None,
) -> ClassAnswers:
    """Classify the pool's rows, given the class numbers at these positions of its source.

    The last three are the fields of ``Hints``, and each row's own guesses count. A class that no
    label, name or guess speaks for has no probability, unless that is so of all. ``quick`` leaves
    out what needs folds or a search.
    """
    positions, codes = np.asarray(positions, np.intp), np.asarray(codes, np.intp)
    rows = pool.with_labels(positions, codes)
    own, hints = codes[rows.kept], Hints(tuple(names), tuple(descriptions), guesses)
    found = class_reference(rows, own, n_classes, Request(hints=hints), quick=quick)
    if found is None:
        alike = np.isin(np.arange(n_classes), codes) | (not len(codes))
        even = (alike / alike.sum()).astype(np.float32)
        return ClassAnswers(
            np.tile(even, (len(pool.Z), 1)), np.tile(even, (len(codes), 1)), codes[:0]
        )
    logits = found.reference.logits + copy_logits(rows, own, n_classes)
    left_out = found.reference.left_out
    if found.guesses is not None:
        logits = found.guesses.weights.inform(logits, found.guesses.codes)
        left_out = probabilities_of(found.guesses.left_out)
    P, left_out = (_among(found.candidates, each) for each in (probabilities_of(logits), left_out))
    doubtful = rows.kept[doubtful_labels(left_out, own)]
    return ClassAnswers(P[: len(pool.Z)], rows.by_label(left_out, 1 / n_classes), doubtful)


def _among(classes: Bools, P: Floats) -> Floats:
    return (P * classes / (P @ classes)[:, None]).astype(np.float32)


def regress(pool: Pool, positions: Ints, Y: Floats, *, quick: bool = False) -> AmountAnswers:
    """Estimate the amounts of the pool's rows, given those at these positions of its source."""
    mean, spread = location_and_scale(Y) if len(Y) else (np.zeros(Y.shape[1]), 1.0)
    outputs: Floats = np.zeros((len(pool.Z), Y.shape[1]))
    left_out: Floats = np.zeros(Y.shape)
    if len(Y) > 1:
        rows = pool.with_labels(np.asarray(positions, np.intp), Y)
        request = Request("none" if quick else "auto")
        reference = number_reference(rows, (Y[rows.kept] - mean) / spread, request)
        outputs = reference.outputs[: len(outputs)]
        left_out = rows.by_label(reference.all_left_out(rows.labeled), 0)
    return AmountAnswers(outputs * spread + mean, left_out * spread + mean)


def location_and_scale(Y: Floats) -> tuple[Floats, Floats]:
    return Y.mean(axis=0), np.where(np.ptp(Y, axis=0) > 0, Y.std(axis=0), 1.0)


def number_reference(rows: LabeledPool, T: Floats, request: Request) -> NumberReference:
    """T holds the standardized targets of ``rows.labeled``, and an old model answers likewise."""
    asked, pool = request.structure, rows.pool
    if isinstance(asked, OldModel):
        view, outputs = pool.geometry.views[0], asked.answers(rows)
        reference = NumberReference(outputs, np.arange(0), T[:0], None, view, {"model": 1.0})
        can_level = request.alpha == "auto" and len(T) > 1  # copies count once
        return reference.leveled(rows.labeled, T) if can_level else reference
    kind = asked if isinstance(asked, str) and len(rows.unlabeled) else "none"
    # Clusters make a number jump at their borders, and a graph finds the real gaps too.
    structure = rows.structure("graph" if kind == "auto" else kind, _CLUSTERS_FOR_AMOUNTS)
    if isinstance(asked, Clusterer):
        own = [
            FeatureKernel("clusters", "given", view.name, memberships(asked.cluster(view.columns)))
            for view in structure.views
        ]
        structure = replace(structure, kernels=[*structure.kernels, *own])
    rng = pool.geometry.rng("process")
    return find_number_reference(structure, rows.labeled, T, pool.engine, rng)
