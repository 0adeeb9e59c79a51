"""The reference on a pool's rows, without the ELM that would carry it to others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ulmus._fits.few_labels.copies import copy_logits
from ulmus._fits.few_labels.labels_alone import Part
from ulmus._fits.few_labels.meanings import has_meanings, meaning_reference
from ulmus._fits.few_labels.outsiders import outsiders_of
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Clusterer, OldModel, Request
from ulmus._fits.reference.assessment import doubtful_labels
from ulmus._fits.reference.given import reference_from_clusters, reference_from_model
from ulmus._fits.reference.reference import Reference, know
from ulmus._fits.reference.regression import NumberReference, find_number_reference
from ulmus._fits.reference.tables import table_reference
from ulmus._fits.structure.clusters import memberships
from ulmus._fits.structure.kernels import FeatureKernel
from ulmus._types import Floats, Ints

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
) -> ClassAnswers:
    """Classify the pool's rows, given the class numbers at these positions of its source.

    A class without a label has no probability, unless none has one. ``quick`` leaves out what
    needs folds or a search.
    """
    positions, codes = np.asarray(positions, np.intp), np.asarray(codes, np.intp)
    present, own_codes = np.unique(codes, return_inverse=True)
    P, left_out = (np.zeros((count, n_classes), np.float32) for count in (len(pool.Z), len(codes)))
    if len(present) < 2:
        alike = present if len(present) else np.arange(n_classes)
        P[:, alike] = left_out[:, alike] = 1 / max(len(alike), 1)
        return ClassAnswers(P, left_out, np.arange(0))
    rows = pool.with_labels(positions, own_codes)
    request = Request(class_names=tuple(names[k] for k in present) if names else ())
    reference, _ = class_reference(rows, own_codes[rows.kept], request, quick=quick)
    odds = reference.probabilities * np.exp(copy_logits(rows, own_codes[rows.kept], len(present)))
    P[:, present] = (odds / odds.sum(axis=1, keepdims=True))[: len(P)]
    left_out[:, present] = rows.by_label(reference.left_out, 1 / len(present))
    doubtful = doubtful_labels(reference.left_out, own_codes[rows.kept])
    return ClassAnswers(P, left_out, rows.kept[doubtful])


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


def class_reference(
    rows: LabeledPool, codes: Ints, request: Request, *, quick: bool = False
) -> tuple[Reference, dict[str, Part]]:
    """``codes`` are those of ``rows.labeled``. Also return the supervised fits, by name."""
    asked, prior, labeled = request.structure, request.class_prior, rows.labeled
    if asked == "auto" and has_meanings(rows.pool):
        return meaning_reference(rows, codes, request, quick=quick)
    if isinstance(asked, str):
        structure = rows.structure(asked if len(rows.unlabeled) else "none", int(codes.max()) + 1)
        known, distinct = know(structure.distinct, labeled, codes, prior), structure.distinct.first
        outsiders, parts = ([], {}) if quick else outsiders_of(rows, codes, distinct)
        return table_reference(structure, known, outsiders, rows.pool.engine, quick=quick), parts
    structure = rows.structure("none", 0)
    views = [view.take(structure.distinct.place) for view in structure.views]
    if isinstance(asked, OldModel):
        return reference_from_model(asked.answers(rows), views, labeled, prior), {}
    return reference_from_clusters(asked.cluster, views, labeled, codes, prior), {}


def number_reference(rows: LabeledPool, T: Floats, request: Request) -> NumberReference:
    """T holds the standardized targets of ``rows.labeled``, and an old model answers likewise."""
    asked, pool = request.structure, rows.pool
    if isinstance(asked, OldModel):
        view, outputs = pool.geometry.views[0], asked.answers(rows)
        reference = NumberReference(outputs, np.arange(0), T[:0], None, view, {"model": 1.0})
        return reference.leveled(rows.labeled, T) if request.alpha == "auto" else reference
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
