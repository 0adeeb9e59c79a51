"""The reference: every row's class probabilities, from a blend of experts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from ulmus._fits.reference.blend import Blends, Expert
from ulmus._fits.reference.evidence import probabilities_of
from ulmus._fits.reference.known import Known
from ulmus._fits.structure.duplicates import Distinct
from ulmus._fits.structure.views import View
from ulmus._types import Bools, Floats, Ints

_PROBE_ROWS = 500
_LEAST_SHARE = 0.1  # of an expert with nodes of its own, for those to be worth keeping
_UNHEARD = 1e-3  # a smaller share is not worth the expert's time


@dataclass(frozen=True, eq=False)
class Reference:
    """Class probabilities, and where they came from."""

    logits: Floats  # (n, k)
    left_out: Floats  # (l, k): each labeled row's probabilities, had its label not been given
    labels_alone: Floats | None  # (l, k): left-out scores without the structure
    view: View
    sources: dict[str, float]  # each kind of structure's share
    remote: Bools  # rows that no label reaches
    refinement: str | None = None
    gains: dict[str, float] = field(default_factory=dict)  # each outsider's factor in the logits
    is_blend: bool = True  # or else the user's own, whose probabilities the labels have not tuned

    @cached_property
    def probabilities(self) -> Floats:
        return probabilities_of(self.logits)


def know(
    distinct: Distinct,
    labeled: Ints,
    codes: Ints,
    class_prior: Floats | None,
    hinted: Floats | None = None,
) -> Known:
    known = Known.of(labeled, codes, labeled, class_prior, hinted)
    return located(known, distinct, labeled)


def located(known: Known, distinct: Distinct, labeled: Ints) -> Known:
    """Say where the ``labeled`` rows, and a probe of the others, are among these distinct ones."""
    place = distinct.place
    others = np.delete(place, labeled) if len(place) > 1.1 * len(labeled) + 5 else place
    step = len(others) // max(_PROBE_ROWS, 10 * (len(known.shares) - 1)) + 1
    return replace(known, rows=place[labeled], probe=others[::step])


def conclude(blends: Blends, view: View, place: Ints) -> Reference:
    """Average the blends. ``place`` holds each row's among those that the experts know."""
    weights, experts = blends.weights(), blends.experts
    least = np.where([expert.from_kernels for expert in experts], _UNHEARD, _LEAST_SHARE)
    weights[blends.shares @ (weights @ blends.shares < least) > 0] = 0
    weights /= weights.sum()
    factors, shares = (weights @ blends.factors).tolist(), (weights @ blends.shares).tolist()
    logits, sources, gains = blends.base, Counter[str](), Counter[str]()
    for expert, factor, share in zip(experts, factors, shares, strict=True):
        if factor:
            logits = logits + factor * expert.logits_at(slice(None))
            sources.update({name: share * own for name, own in expert.sources.items()})
            gains.update({name: factor * own for name, own in expert.gains.items()})
    foremost, alone = experts[int(np.argmax(shares))].name, None
    if len({expert.uses_unlabeled for expert in experts}) > 1:
        alone = blends.held_out(labels_alone=True)
    return Reference(
        np.asarray(logits)[place],
        probabilities_of(blends.held_out()),
        alone,
        view,
        dict(sources.most_common()),
        np.zeros(len(place), bool),
        foremost if foremost in ("graph", "discriminant") else None,
        dict(gains),
    )


def join(
    references: Sequence[Reference],
    mixes: Mapping[tuple[float, ...], float],
    known: Known,
) -> Reference:
    """Blend references, each in what it adds to the classes' shares. The first one's view stays.

    ``mixes`` are the factors to weigh, with their log priors.
    """
    base, first = np.log(known.shares).astype(np.float32), references[0]

    def as_expert(own: Reference) -> Expert:
        logits_at, held_out = (own.logits - base).__getitem__, np.log(own.left_out + 1e-9) - base
        return Expert("", logits_at, held_out, sources=own.sources, gains=own.gains)

    blends = Blends.by_prior([as_expert(own) for own in references], mixes, {1.0: 0.0}, known, base)
    joined = conclude(blends, first.view, np.arange(len(first.logits)))
    return replace(joined, refinement=first.refinement)


def with_all_classes(reference: Reference, heard: Bools, shares: Floats) -> Reference:
    """Widen a reference for the ``heard`` classes. Every row has the others' usual ``shares``."""

    def widened(logits: Floats) -> Floats:
        total = logsumexp(logits, axis=1, keepdims=True)
        whole = (total + np.log(shares / shares[heard].sum())).astype(np.float32)
        whole[:, heard] = logits
        return whole

    left_out = probabilities_of(widened(np.log(reference.left_out + 1e-30)))
    return replace(
        reference, logits=widened(reference.logits), left_out=left_out, labels_alone=None
    )
