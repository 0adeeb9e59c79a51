"""The reference from a pool's texts and pictures."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from ulmus._data.columns.blocks import Block, blocks_of
from ulmus._elm.hidden import HiddenLayer, NodeGroup
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.labels_alone import Part, Parts
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Hints
from ulmus._fits.reference.block_weights import weigh_blocks
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.meanings import consult_meanings
from ulmus._fits.reference.priors import hint_of_guesses, hint_of_names
from ulmus._fits.reference.reference import Reference, conclude
from ulmus._fits.reference.space import LEAST_ROWS, Space, spread_of
from ulmus._fits.structure.views import make_views
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

MEANINGS = "meanings"  # the name of its linear nodes, among the parts of a fit
_LINEAR_PENALTY = 0.05  # times the encoded columns' mean variance


def has_meanings(pool: Pool, hints: Hints | None = None) -> bool:
    """Words alone are read this way too, unless they are one column among others."""
    blocks = blocks_of(pool.encoder)
    is_wanted = any(b.name == "vectors" for b in blocks) or not len(other_columns(pool))
    is_wanted |= hints is not None and bool(hints.descriptions)
    return bool(blocks) and is_wanted and len(pool.geometry.distinct.first) >= LEAST_ROWS


def other_columns(pool: Pool) -> Ints:
    """Return the encoded columns that stand for no text or picture."""
    is_other = np.ones(pool.Z.shape[1], bool)
    for block in blocks_of(pool.encoder):
        is_other[block.columns] = False
    return np.flatnonzero(is_other)


def name_directions(pool: Pool, hints: Hints) -> Floats:
    """Return (classes, encoded columns): where each class's name and description point."""

    def build() -> Floats:
        directions = np.zeros((len(hints.names), pool.Z.shape[1]), np.float32)
        for block in blocks_of(pool.encoder):
            directions[:, block.columns] = block.directions(hints.names, hints.descriptions)
        return directions

    return pool.geometry.latest("names", (hints.names, hints.descriptions), build)


def meaning_reference(
    rows: LabeledPool, known: Known, hints: Hints, guessed: Floats | None, *, quick: bool
) -> tuple[Reference, Parts]:
    """Also return linear nodes that carry most of it. ``guessed`` are logits learned of guesses."""
    pool, blocks, distinct = rows.pool, blocks_of(rows.pool.encoder), rows.distinct
    sizes = zip(blocks, _sizes(pool), strict=True)
    labeled = [rows.Z[rows.labeled, block.columns] / size for block, size in sizes]
    weights = weigh_blocks(labeled, np.array([b.share for b in blocks]), known)
    space = pool_space(pool, weights)
    space = space.with_rows(rows.Z[distinct.first[len(space.points) :]], pool.engine)
    likeness = np.zeros((len(space.points), len(known.shares)), np.float32)
    for block, weight in zip(blocks, weights, strict=True) if hints.names else ():
        directions = name_directions(pool, hints)[:, block.columns]
        likeness += space.points[:, block.columns] @ np.float32(weight**0.5 * directions.T)
    is_alone = guessed is None and not known.has_label.all()
    priors = [hint_of_names(space, likeness, is_alone=is_alone)]
    priors += [] if guessed is None else [hint_of_guesses(guessed[distinct.first])]
    blends = consult_meanings(space, known, priors, pool.engine, quick=quick)
    reference = replace(conclude(blends, space.view, distinct.place), gains={MEANINGS: 1.0})
    return reference, {MEANINGS: partial(_linear_part, rows, reference.logits, blocks)}


def pool_space(pool: Pool, weights: Floats | None = None) -> Space:
    """Return the space of the distinct rows, with these weights for the blocks or their usual."""
    blocks, scale, shares = blocks_of(pool.encoder), np.zeros(pool.Z.shape[1]), Counter[str]()
    usual = np.array([block.share for block in blocks])
    usual = usual / usual.sum()
    weights = usual if weights is None else weights
    for block, weight, size in zip(blocks, weights, _sizes(pool), strict=True):
        scale[block.columns] = weight**0.5 / size
        shares[block.name] += weight
    name = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())

    def build() -> Space:
        Z, rng = pool.Z[pool.geometry.distinct.first], pool.geometry.rng(MEANINGS)
        (view,) = make_views(Z, {f"weighted ({name})": scale}, pool.engine, rng)
        # Pictures have neither words nor names to lean on, and gain from a longer reach.
        return Space.of(view, pool.engine, hops=1 if "words" in shares else 2)

    # Each is as large as the pool, and the weights seldom change back.
    return pool.geometry.latest((MEANINGS, np.array_equal(weights, usual)), scale.tobytes(), build)


@limit_blas(1)
def _linear_part(rows: LabeledPool, logits: Floats, blocks: list[Block]) -> Part:
    """Return a linear node for each class, fitted to the logits on all rows."""
    Z, columns = rows.Z, np.r_[tuple(block.columns for block in blocks)]
    X, logits = Z[:, columns], logits - logits.mean(axis=1, keepdims=True)
    center, level = X.mean(axis=0), logits.mean(axis=0)
    X -= center
    guests = rows.positions[len(rows.pool.positions) :].tobytes()
    gram = rows.pool.geometry.latest("linear nodes", guests, lambda: X.T @ X).astype(np.float64)
    gram += (_LINEAR_PENALTY * np.trace(gram) / len(gram) or 1.0) * np.eye(len(gram))
    slopes = np.zeros((len(level), Z.shape[1]), np.float32)
    slopes[:, columns] = np.linalg.solve(gram, X.T @ logits).T
    size = np.float32(logits.std() or 1)
    nodes = NodeGroup("linear", slopes / size, -slopes[:, columns] @ center / size)
    return Part(HiddenLayer((nodes,)), Weights(size * np.eye(len(level)), level))


def _sizes(pool: Pool) -> list[np.float32]:
    blocks = blocks_of(pool.encoder)
    return pool.geometry.kept("sizes", lambda: [spread_of(pool.Z[:, b.columns]) for b in blocks])
