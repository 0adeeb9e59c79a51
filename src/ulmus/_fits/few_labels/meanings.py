"""The reference for a pool of texts or pictures, with any other columns weighed beside them."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ulmus._data.columns.blocks import Block, blocks_of
from ulmus._elm.hidden import HiddenLayer, NodeGroup
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.labels_alone import Part
from ulmus._fits.few_labels.outsiders import outsiders_of
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Request
from ulmus._fits.reference.block_weights import weigh_blocks
from ulmus._fits.reference.meanings import consult_meanings
from ulmus._fits.reference.reference import Reference, conclude, join, know
from ulmus._fits.reference.space import Space
from ulmus._fits.reference.tables import table_reference
from ulmus._fits.structure.duplicates import Distinct
from ulmus._fits.structure.geometry import Geometry
from ulmus._fits.structure.views import View, column_scales, make_views
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

MEANINGS = "meanings"  # the name of its linear nodes, among the parts of a fit
_LEAST_ROWS = 3  # distinct ones, or no row would have neighbors
_HEARD = 0.25  # of the logits' spread
_LINEAR_PENALTY = 0.05  # times the encoded columns' mean variance


def has_meanings(pool: Pool) -> bool:
    """Words alone are read this way too, unless they are one column among others."""
    blocks = blocks_of(pool.encoder)
    is_wanted = any(b.name == "vectors" for b in blocks) or (blocks and not len(_others(pool)))
    return bool(is_wanted) and len(pool.geometry.distinct.first) >= _LEAST_ROWS


def meaning_reference(
    rows: LabeledPool, codes: Ints, request: Request, *, quick: bool
) -> tuple[Reference, dict[str, Part]]:
    """Also return linear nodes that carry most of what the texts and pictures say."""
    pool, blocks = rows.pool, blocks_of(rows.pool.encoder)
    distinct = rows.distinct
    known = know(distinct, rows.labeled, codes, request.class_prior)
    sizes = pool.geometry.kept("block sizes", lambda: _sizes(pool.Z, blocks))
    labeled = [
        rows.Z[rows.labeled, b.columns] / size for b, size in zip(blocks, sizes, strict=True)
    ]
    weights = weigh_blocks(labeled, np.array([b.share for b in blocks]), known)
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
    blends = consult_meanings(space, known, np.asarray(likeness), pool.engine, quick=quick)
    reference = replace(conclude(blends, space.view, distinct.place), gains={MEANINGS: 1.0})
    parts = {} if quick else {MEANINGS: _linear_part(rows.Z, reference.logits, blocks)}
    if not len(_others(pool)):
        return reference, parts
    other, boxes = _by_other_columns(rows, codes, request, quick=quick)
    joined = join([reference, other], known)
    # The linear nodes carry the texts, so the radial ones serve the others if those count.
    rest = joined.logits - joined.gains.get(MEANINGS, 0) * reference.logits
    is_heard = rest.std(axis=0).mean() > _HEARD * joined.logits.std(axis=0).mean()
    return replace(joined, view=other.view if is_heard else reference.view), parts | boxes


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


def _by_other_columns(
    rows: LabeledPool, codes: Ints, request: Request, *, quick: bool
) -> tuple[Reference, dict[str, Part]]:
    pool, others = rows.pool, _others(rows.pool)

    def build() -> Geometry:
        Z = pool.Z[:, others]
        scales = column_scales(Z, pool.encoder.units[others])
        return Geometry(Z, scales, seed=pool.seed, engine=pool.engine)

    geometry = pool.geometry.kept("other columns", build)
    kind = "auto" if len(rows.unlabeled) else "none"
    structure = geometry.structure(rows.Z[:, others], kind, int(codes.max()) + 1)
    known = know(structure.distinct, rows.labeled, codes, request.class_prior)
    outsiders, parts = (
        ([], {}) if quick else outsiders_of(rows, codes, structure.distinct.first, others)
    )
    other = table_reference(structure, known, outsiders, pool.engine, quick=quick)
    return replace(other, view=_widened(other.view, others, rows.Z.shape[1])), parts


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
