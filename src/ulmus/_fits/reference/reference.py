"""The reference: every row's class probabilities, from the structure and the labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ulmus._elm.moments import Engine
from ulmus._fits.reference.assessment import are_right, is_better
from ulmus._fits.reference.blend import Blends, Expert, RowsToScores, list_blends
from ulmus._fits.reference.class_sizes import Scaling, fit_scaling
from ulmus._fits.reference.evidence import probabilities_of
from ulmus._fits.reference.fitted_weights import WEIGHTS
from ulmus._fits.reference.guesses import Guess, Panel, convene
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.relevance import column_kernels, emphasize
from ulmus._fits.reference.self_training import refined_experts
from ulmus._fits.structure.geometry import Structure
from ulmus._fits.structure.remoteness import remote_rows
from ulmus._fits.structure.views import View, blend_scales
from ulmus._threads import limit_blas
from ulmus._types import Bools, Floats, Ints

_PROBE_ROWS = 500
_LEAST_SHARE = 0.1  # of an outsider, for its nodes to be worth keeping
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


@dataclass(frozen=True, eq=False)
class Reference:
    """Class probabilities, and where they came from."""

    probabilities: Floats  # (n, k)
    left_out: Floats  # (l, k): each labeled row's probabilities, had its label not been given
    labels_alone: Floats | None  # (l, k): left-out scores without the structure
    view: View
    sources: dict[str, float]  # each kind of structure's share
    remote: Bools  # rows that no label reaches
    refinement: str | None = None
    logits: Floats | None = None  # (n, k), if the probabilities have any
    gains: dict[str, float] = field(default_factory=dict)  # each outsider's factor in those


def know(structure: Structure, labeled: Ints, codes: Ints, class_prior: Floats | None) -> Known:
    place = structure.distinct.place
    others = np.delete(place, labeled) if len(place) > 1.1 * len(labeled) + 5 else place
    step = len(others) // max(_PROBE_ROWS, 10 * int(codes.max())) + 1
    return Known.of(place[labeled], codes, others[::step], class_prior)


@limit_blas(1)  # The engine's threads do the large products.
def find_reference(
    structure: Structure,
    known: Known,
    outsiders: Sequence[Outsider],
    engine: Engine,
    *,
    quick: bool = False,
) -> Reference:
    """Classify all rows. ``quick`` leaves out all that needs folds or a second fit."""
    panel, guess, view, blends, gains = consult(structure, known, outsiders, engine, quick=quick)
    weights, experts = blends.weights(WEIGHTS["blend"]), blends.experts
    is_outsider = np.array([not expert.from_kernels for expert in experts])
    weights[blends.shares @ (is_outsider & (weights @ blends.shares < _LEAST_SHARE)) > 0] = 0
    weights /= weights.sum()
    factors = dict(zip((e.name for e in experts), (weights @ blends.factors).tolist(), strict=True))
    heard = [expert for expert in experts if factors[expert.name]]
    logits = np.sum([factors[e.name] * e.logits_at(slice(None)) for e in heard], axis=0)
    P, remote = probabilities_of(logits), remote_rows(structure, view, known.rows)
    P[remote] = _REMOTE_CONFIDENCE * P[remote] + (1 - _REMOTE_CONFIDENCE) / P.shape[1]
    logits[remote] = np.log(P[remote])

    sources: Counter[str] = Counter()
    shares = weights @ blends.shares
    for expert, share in zip(experts, shares.tolist(), strict=True):
        if not expert.uses_unlabeled:
            sources["plain"] += share
            continue
        for kernel, own in zip(panel.structure.kernels, guess.kernel_shares.tolist(), strict=True):
            sources[kernel.family] += share * own
    foremost, alone = experts[int(shares.argmax())].name, None
    if len({expert.uses_unlabeled for expert in experts}) > 1:
        alone = blends.held_out(WEIGHTS["blend"], labels_alone=True)
    place = structure.distinct.place
    return Reference(
        P[place],
        probabilities_of(blends.held_out(WEIGHTS["blend"])),
        alone,
        view,
        dict(sources.most_common()),
        remote[place],
        foremost if foremost in ("graph", "discriminant") else None,
        logits[place],
        {name: factors[name] * gain for name, gain in gains.items()},
    )


def consult(
    structure: Structure,
    known: Known,
    outsiders: Sequence[Outsider],
    engine: Engine,
    *,
    quick: bool,
) -> tuple[Panel, Guess, View, Blends, dict[str, float]]:
    """Gather the experts. Also return the factor that turned each outsider's outputs to logits."""
    views, has_structure = structure.views, any(k.family != "plain" for k in structure.kernels)
    picked = column_kernels(views[0], known)
    structure = replace(structure, kernels=[*structure.kernels, *picked])
    panel = convene(structure, known, engine, quick=quick)
    experts, gains = [], {}
    guess = panel.guess(engine, with_folds=has_structure and not quick)
    shares, names = guess.kernel_shares, np.array([kernel.view for kernel in structure.kernels])
    view = blend_scales(views, np.array([shares[names == view.name].sum() for view in views]))
    view = emphasize(view, views[0], picked, shares[len(shares) - len(picked) :])
    if has_structure:
        first, scaling = _scaled("guess", guess.scores.__getitem__, guess.left_out, known, True)
        experts.append(replace(first, uses_unlabeled=True))
        experts += [] if quick else refined_experts(panel, guess, scaling, view, engine)
    if not (has_structure and quick):
        plain = panel.guess(engine, plain=True) if has_structure else guess
        experts.append(_scaled("plain", plain.scores.__getitem__, plain.left_out, known)[0])
    rights = [are_right(expert.held_out, known.codes) for expert in experts]
    for other in outsiders:
        expert, gain = _outside_expert(other, known)
        # Where no label is missed, the likelihood hardly minds a share of a far worse expert.
        right = are_right(expert.held_out, known.codes)
        if not any(is_better(own, right, _OUTDONE) for own in rights):
            experts.append(expert)
            gains[other.name] = gain
    facts = {
        "clarity": panel.clarity,
        "log labels": np.log(min(len(known.rows), 500) / _USUAL_LABELS),
        "log columns": np.log(np.clip(views[0].points.shape[1], 5, 500) / _USUAL_COLUMNS),
    }
    return panel, guess, view, list_blends(experts, known, facts), gains


def _scaled(
    name: str, scores_at: RowsToScores, held_out: Floats, known: Known, seek_gaps: bool = False
) -> tuple[Expert, Scaling]:
    scaling = fit_scaling(scores_at(known.probe), held_out, known, seek_gaps=seek_gaps)
    held_out = scaling.logits(held_out) - known.own_pull
    return Expert(name, lambda rows: scaling.logits(scores_at(rows)), held_out, True), scaling


def _outside_expert(other: Outsider, known: Known) -> tuple[Expert, float]:
    if other.are_logits:
        return Expert(other.name, other.outputs_at, other.held_out, False), 1.0
    on_probe = other.outputs_at(known.probe)
    center = on_probe.mean(axis=0)
    scale = 1 / max(float((on_probe - center).std()), 1e-6)

    def scores_at(rows: Ints | slice) -> Floats:
        return (other.outputs_at(rows) - center) * scale

    expert, scaling = _scaled(other.name, scores_at, (other.held_out - center) * scale, known)
    return replace(expert, from_kernels=False), scale * scaling.sharpness
