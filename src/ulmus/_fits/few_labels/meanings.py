"""The reference for a pool of texts or pictures, with any other columns weighed beside them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.special import softmax

from ulmus._data.columns.blocks import Block, blocks_of
from ulmus._elm.hidden import HiddenLayer, NodeGroup
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.labels_alone import Part
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Request
from ulmus._fits.reference.evidence import label_evidence, probabilities_of
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.meanings import Space, classify_meanings, weigh_blocks
from ulmus._fits.reference.reference import Reference, find_reference, know
from ulmus._fits.structure.duplicates import Distinct
from ulmus._fits.structure.geometry import Geometry
from ulmus._fits.structure.views import View, column_scales, make_views
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

MEANINGS = "meanings"  # the name of its linear nodes, among the parts of a fit
_LEAST_ROWS = 30  # distinct ones; fewer show no neighbors or directions worth the name
_MOST_LABELS = 3_000  # the kernel has a column for each
_LINEAR_PENALTY = 0.05  # times the encoded columns' mean variance
# The factors of the first guess's logits and of the refined ones, and their log prior.
_REFINED_FACTOR = 0.27  # self-training is this much too sure of itself
_TEMPERATURES = [(t, -2 * np.log(t) ** 2) for t in (0.35, 0.5, 0.7, 1.0, 1.4, 2.0)]
_UNRELATED = (0.05, 0.7)  # a third of the prior: the classes may have nothing to do with the rows
_STAGES = [
    ((t * (1 - share), t * share * _REFINED_FACTOR), cost + prior)
    for share, cost in ((1.0, 0.0), (0.5, -3.0), (0.0, -7.0))
    for t, prior in _TEMPERATURES
] + [((0.0, _UNRELATED[0] * _REFINED_FACTOR), _UNRELATED[1])]
_FIRST_STAGE = [((t,), prior) for t, prior in [*_TEMPERATURES, _UNRELATED]]
_ALONE = [((t,), 0.0) for t in (0.0, 0.5, 1.0, 2.0)]  # of the scores from the labels alone
# Likewise of the texts' and pictures' logits, and of the other columns'.
_PARTNERS = [(pair, 0.0) for pair in product((0.0, 0.5, 1.0), repeat=2) if max(pair) == 1]


def has_meanings(rows: LabeledPool) -> bool:
    """Words alone are read this way too, unless they are one column among others."""
    blocks = blocks_of(rows.pool.encoder)
    is_wanted = any(b.name == "vectors" for b in blocks) or (blocks and not len(_others(rows.pool)))
    n_distinct = len(rows.pool.geometry.distinct.first)
    has_few_labels = len(rows.labeled) <= _MOST_LABELS and len(rows.unlabeled) > 0
    return bool(is_wanted) and n_distinct >= _LEAST_ROWS and has_few_labels


def meaning_reference(
    rows: LabeledPool, codes: Ints, request: Request, *, quick: bool
) -> tuple[Reference, dict[str, Part]]:
    """Also return linear nodes that carry most of what the texts and pictures say."""
    pool, blocks = rows.pool, blocks_of(rows.pool.encoder)
    structure = rows.structure("none", 0)
    known, distinct = know(structure, rows.labeled, codes, request.class_prior), structure.distinct
    sizes = pool.geometry.kept("block sizes", lambda: _sizes(pool.Z, blocks))
    labeled = [
        rows.Z[rows.labeled, b.columns] / size for b, size in zip(blocks, sizes, strict=True)
    ]
    weights, alone = weigh_blocks(labeled, np.array([b.share for b in blocks]), known)
    # With the classes' shares, or naming the commonest would pass for the unlabeled rows' help.
    alone = alone / (alone.std() or 1)
    alone = _combine([(alone, alone)], _ALONE, known, np.log(known.shares))[1] - known.own_pull
    space = _space(rows, distinct, blocks, weights, sizes)
    names = request.class_names or [None] * len(known.shares)
    likeness = np.sum(
        [
            space.points[:, block.columns] @ np.float32(weight**0.5 * block.directions(names).T)
            for block, weight in zip(blocks, weights, strict=True)
        ],
        axis=0,
        dtype=np.float32,
    )
    stages = classify_meanings(space, known, np.asarray(likeness), pool.engine, quick=quick)
    own, held_out, factors = _combine(stages, _FIRST_STAGE if quick else _STAGES, known)
    own, place = own[distinct.place], distinct.place
    reference = Reference(
        probabilities_of(own),
        probabilities_of(held_out),
        alone,
        space.view,
        {"graph": 1.0},
        np.zeros(len(place), bool),
        "discriminant" if factors[-1] > _REFINED_FACTOR * factors[0] and not quick else None,
        own,
        {MEANINGS: 1.0},
    )
    if len(_others(pool)):
        reference = _with_others(reference, rows, known, request, quick=quick)
    return reference, {} if quick else {MEANINGS: _linear_part(rows.Z, own, blocks)}


def _space(
    rows: LabeledPool, distinct: Distinct, blocks: list[Block], weights: Floats, sizes: Floats
) -> Space:
    pool, scale, shares = rows.pool, np.zeros(rows.Z.shape[1]), Counter[str]()
    for block, weight, size in zip(blocks, weights, sizes, strict=True):
        scale[block.columns] = weight**0.5 / size
        shares[block.name] += weight
    name = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
    # Pictures have neither words nor names to lean on, and gain from their neighbors' neighbors.
    hops = 1 if "words" in shares else 2

    def build() -> Space:
        Z, rng = pool.Z[pool.geometry.distinct.first], pool.geometry.rng(MEANINGS)
        return Space.of(
            make_views(Z, {f"weighted ({name})": scale}, pool.engine, rng)[0], pool.engine, hops
        )

    # Only the last one is kept: each is as large as the pool, and the weights seldom change back.
    spaces: dict[bytes, Space] = pool.geometry.kept(MEANINGS, dict)
    if (key := scale.tobytes()) not in spaces:
        spaces.clear()
        spaces[key] = build()
    space = spaces[key]
    guests = rows.Z[distinct.first[len(space.points) :]]
    return (
        Space.of(space.view.with_rows(guests), pool.engine, hops, space) if len(guests) else space
    )


def _with_others(
    meanings: Reference, rows: LabeledPool, known: Known, request: Request, *, quick: bool
) -> Reference:
    """Classify by the other columns alone, and let the labels weigh the two answers."""
    pool, others = rows.pool, _others(rows.pool)

    def build() -> Geometry:
        Z = pool.Z[:, others]
        scales = column_scales(Z, pool.encoder.units[others])
        return Geometry(Z, scales, seed=pool.seed, engine=pool.engine)

    geometry = pool.geometry.kept("other columns", build)
    structure = geometry.structure(rows.Z[:, others], "auto", len(known.shares))
    own_known = know(structure, rows.labeled, known.codes, request.class_prior)
    other = find_reference(structure, own_known, [], pool.engine, quick=quick)
    base = np.log(known.shares).astype(np.float32)
    answers = [
        (np.log(own.probabilities + 1e-9) - base, np.log(own.left_out + 1e-9) - base)
        for own in (meanings, other)
    ]
    logits, held_out, factors = _combine(answers, _PARTNERS, known, base)
    says = factors * [own.std(axis=0).mean() + 1e-9 for own, _ in answers]
    says /= says.sum()
    sources = Counter({name: says[1] * share for name, share in other.sources.items()})
    sources["graph"] += says[0]
    return replace(
        meanings,
        probabilities=probabilities_of(logits),
        left_out=probabilities_of(held_out),
        labels_alone=None,
        # The linear nodes carry the texts, so the radial ones serve the others if those count.
        view=_widened(other.view, others, rows.Z.shape[1]) if says[1] > 0.25 else meanings.view,
        sources={name: float(share) for name, share in sources.most_common()},
        logits=logits,
        gains={MEANINGS: float(factors[0])},
    )


def _combine(
    answers: Sequence[tuple[Floats, Floats]], options: Sequence[Any], known: Known, base: Any = 0
) -> tuple[Floats, Floats, Floats]:
    """Add up logits with their factors' posterior means. Also return held-out ones, and those.

    No label has a say in the factors of its own held-out logits.
    """
    factors, prior = (np.array(part, np.float32) for part in zip(*options, strict=True))
    logits, held_out = (np.array(part, np.float32) for part in zip(*answers, strict=True))
    evidence = label_evidence(np.tensordot(factors, held_out, 1) + base, known)
    merits = prior + evidence.sum(axis=1)
    mean = (softmax(merits) @ factors).astype(np.float32)
    by_label = softmax(merits[:, None] - evidence, axis=0).T @ factors
    held = np.einsum("la,alk->lk", by_label, held_out).astype(np.float32)
    return np.tensordot(mean, logits, 1) + base, held + base, mean


@limit_blas(1)
def _linear_part(Z: Floats, logits: Floats, blocks: list[Block]) -> Part:
    """Return a linear node for each class, fitted to the logits on all rows."""
    columns = np.r_[tuple(block.columns for block in blocks)]
    X, logits = Z[:, columns], logits - logits.mean(axis=1, keepdims=True)
    center, level = X.mean(axis=0), logits.mean(axis=0)
    X -= center
    gram = (X.T @ X).astype(np.float64)
    gram += (_LINEAR_PENALTY * np.trace(gram) / len(gram) or 1.0) * np.eye(len(gram))
    slopes = np.zeros((len(level), Z.shape[1]), np.float32)
    slopes[:, columns] = np.linalg.solve(gram, X.T @ logits).T
    size = np.float32(logits.std() or 1)
    nodes = NodeGroup("linear", slopes / size, -slopes[:, columns] @ center / size)
    return Part(HiddenLayer((nodes,)), Weights(size * np.eye(len(level)), level))


def _sizes(Z: Floats, blocks: list[Block]) -> Floats:
    return np.array([np.sqrt(Z[:, b.columns].var(axis=0).sum()) or 1 for b in blocks], np.float32)


def _others(pool: Pool) -> Ints:
    is_other = np.ones(pool.Z.shape[1], bool)
    for block in blocks_of(pool.encoder):
        is_other[block.columns] = False
    return np.flatnonzero(is_other)


def _widened(view: View, columns: Ints, width: int) -> View:
    """Return a view of some columns as one of all, which gives the rest no weight."""
    center, scale = np.zeros((2, width), np.float32)
    axes = np.zeros((width, view.axes.shape[1]), np.float32)
    center[columns], scale[columns], axes[columns] = view.center, view.scale, view.axes
    return replace(view, center=center, scale=scale, axes=axes)
