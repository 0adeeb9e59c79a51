"""Experts on a table's columns: the panel's first guess, its refinements, and outsiders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ulmus._elm.moments import Engine
from ulmus._fits.reference.assessment import are_right, is_better
from ulmus._fits.reference.blend import Blends, Expert, RowsToScores, list_blends, scaled_expert
from ulmus._fits.reference.evidence import probabilities_of
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.panel import Panel, convene
from ulmus._fits.reference.reference import Reference, conclude
from ulmus._fits.reference.relevance import column_kernels, emphasize
from ulmus._fits.reference.self_training import refined_experts, refinements
from ulmus._fits.structure.geometry import Structure
from ulmus._fits.structure.remoteness import remote_rows
from ulmus._fits.structure.views import View, blend_scales
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

_OUTDONE = 2.58  # standard errors: an outsider that is as good is left out once in 200 times
_REMOTE_CONFIDENCE = 0.1
_USUAL_LABELS, _USUAL_COLUMNS = 50, 30  # they center the features, and no more


@dataclass(frozen=True, eq=False)
class Outsider:
    """A model that was fitted to the labels in some other way."""

    name: str
    outputs_at: RowsToScores  # (rows, k), among the distinct rows
    held_out: Floats  # (l, k)
    are_logits: bool  # or else scores, on any scale


@limit_blas(1)  # The engine's threads do the large products.
def table_reference(
    structure: Structure,
    known: Known,
    outsiders: Sequence[Outsider],
    engine: Engine,
    *,
    quick: bool = False,
) -> Reference:
    """Classify all rows. ``quick`` leaves out all that needs folds or a second fit."""
    _, view, blends = consult(structure, known, outsiders, engine, quick=quick)
    place = structure.distinct.place
    reference = conclude(blends, view, place)
    remote = remote_rows(structure, view, known.rows)[place]
    logits, P = reference.logits.copy(), probabilities_of(reference.logits[remote])
    logits[remote] = np.log(_REMOTE_CONFIDENCE * P + (1 - _REMOTE_CONFIDENCE) / P.shape[1])
    return replace(reference, logits=logits, remote=remote)


def consult(
    structure: Structure,
    known: Known,
    outsiders: Sequence[Outsider],
    engine: Engine,
    *,
    quick: bool,
) -> tuple[Panel, View, Blends]:
    """Gather the experts. Also return the view that their kernels favor."""
    views, has_structure = structure.views, any(k.family != "plain" for k in structure.kernels)
    picked = column_kernels(views[0], known)
    structure = replace(structure, kernels=[*structure.kernels, *picked])
    panel = convene(structure, known, engine, quick=quick)
    experts = []
    guess = panel.guess(engine, with_folds=has_structure and not quick)
    shares, names = guess.kernel_shares, np.array([kernel.view for kernel in structure.kernels])
    view = blend_scales(views, np.array([shares[names == view.name].sum() for view in views]))
    view = emphasize(view, views[0], picked, shares[len(shares) - len(picked) :])
    if has_structure:
        sources = Counter[str]()
        for kernel, share in zip(structure.kernels, shares.tolist(), strict=True):
            sources.update({kernel.family: share})
        scores_at = guess.scores.__getitem__
        first, scaling = scaled_expert("guess", scores_at, guess.left_out, known, seek_gaps=True)
        experts.append(replace(first, uses_unlabeled=True, sources=sources))
        if not quick:
            ways = refinements(structure.kernels, shares, view)
            experts += refined_experts(ways, guess, scaling, known, sources, engine)
    if not (has_structure and quick):
        plain = panel.guess(engine, plain=True) if has_structure else guess
        experts.append(scaled_expert("plain", plain.scores.__getitem__, plain.left_out, known)[0])
    rights = [are_right(expert.held_out, known.codes) for expert in experts]
    for other in outsiders:
        expert = _outside_expert(other, known)
        # Where no label is missed, the likelihood hardly minds a share of a far worse expert.
        right = are_right(expert.held_out, known.codes)
        if not any(is_better(own, right, _OUTDONE) for own in rights):
            experts.append(expert)
    facts = {
        "clarity": panel.clarity,
        "log labels": np.log(min(len(known.rows), 500) / _USUAL_LABELS),
        "log columns": np.log(np.clip(views[0].points.shape[1], 5, 500) / _USUAL_COLUMNS),
    }
    return panel, view, list_blends(experts, known, facts)


def _outside_expert(other: Outsider, known: Known) -> Expert:
    if other.are_logits:
        expert = Expert(other.name, other.outputs_at, other.held_out)
        return replace(expert, from_kernels=False, gains={other.name: 1.0})
    on_probe = other.outputs_at(known.probe)
    center = on_probe.mean(axis=0)
    scale = 1 / max(float((on_probe - center).std()), 1e-6)

    def scores_at(rows: Ints | slice) -> Floats:
        return (other.outputs_at(rows) - center) * scale

    expert, scaling = scaled_expert(other.name, scores_at, (other.held_out - center) * scale, known)
    return replace(expert, from_kernels=False, gains={other.name: scale * scaling.sharpness})
