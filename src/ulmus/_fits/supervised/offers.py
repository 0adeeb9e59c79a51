"""The nodes that a sparse readout may choose among."""

from dataclasses import replace
from typing import Any

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.columns import Encoder
from ulmus._data.sources import Batch
from ulmus._data.sources.sampling import thin
from ulmus._elm.boosting import Loss
from ulmus._elm.hidden import (
    HiddenLayer,
    NodeGroup,
    StandIns,
    apply_metric,
    median_distance,
    radial_group,
)
from ulmus._elm.search import Choice
from ulmus._elm.search.more_shapes import with_more_shapes
from ulmus._elm.search.recipe import View
from ulmus._fits.budget.rows import Rows
from ulmus._fits.budget.rules import find_rules
from ulmus._fits.supervised.layer import LayerRequest, choose_layer
from ulmus._model.formulas.storage import rounded
from ulmus._types import Bools, Floats, Ints

_TANH_SHARE = 0.44  # of the plain offer; the rest are searched
_BUMP_SHARE, _RULE_SHARE = 0.15, 0.1  # of the thrifty offer; the rest are a plain one
_BUMP_RADII = (0.6, 0.9)  # in median distances; narrower bumps would fit the noise
_ROWS_FOR_SHAPES, _ROWS_FOR_RULES = 1_000, 3_000


def plain_offer(
    request: LayerRequest, encoder: Encoder, sample: Batch, T: Floats, **options: Any
) -> Choice:
    """The nodes that the search finds best for ridge, and tanh nodes."""
    n_others, rng = int(_TANH_SHARE * int(request.n_nodes)), options["rng"]
    searched = replace(request, n_nodes=int(request.n_nodes) - n_others)
    choice = choose_layer(searched, encoder, sample, T, **options)
    if not n_others:
        return choice
    Z = encoder.encode(thin(sample, _ROWS_FOR_SHAPES, rng).table, np.float32)
    return replace(choice, layer=with_more_shapes(choice.layer, Z, n_others, _width(request), rng))


def thrifty_offer(
    request: LayerRequest, encoder: Encoder, sample: Batch, T: Floats, **options: Any
) -> Choice:
    """Also smooth bumps, and rules where they are called for; and all at a byte a weight."""
    count, rng = int(request.n_nodes), options["rng"]
    n_bumps, n_rules = int(_BUMP_SHARE * count), int(_RULE_SHARE * count)
    plain = replace(request, n_nodes=count - n_bumps - n_rules)
    choice = plain_offer(plain, encoder, sample, T, **options)
    rows = _rows(encoder, sample, T, choice.unseen, rng)
    groups = [group for group in choice.layer.groups if isinstance(group, NodeGroup)]
    if n_bumps and encoder.keeps_distances:
        U = apply_metric(rows.Z, metric := groups[0].metric)
        radii = _width(request) * median_distance(U) * np.geomspace(*_BUMP_RADII, n_bumps)
        centers = StandIns.of(U).draw(np.arange(n_bumps) % len(U), rng)
        groups.append(radial_group("gaussian", centers, radii, metric))
    return _with_rules(
        replace(choice, layer=HiddenLayer(tuple(map(_small, groups)))), rows, n_rules, rng
    )


def bumps_of(layer: HiddenLayer) -> Bools:
    """Mark a thrifty offer's bumps, which are its last group of Gaussian nodes."""
    groups = np.repeat(np.arange(len(layer.groups)), [group.n_nodes for group in layer.groups])
    gaussian = [j for j, group in enumerate(layer.groups) if group.kind == "gaussian"]
    return np.isin(groups, gaussian[-1:])


def readable_offer(
    request: LayerRequest, encoder: Encoder, sample: Batch, T: Floats, rng: np.random.Generator
) -> Choice:
    """Nodes that can each be said in a line: columns as they are, hinges on one, and rules."""
    rows, third = _rows(encoder, sample, T, None, rng), int(request.n_nodes) // 3
    Z, ordered = rows.Z, np.sort(rows.Z, axis=0)
    leaning = np.linalg.norm(Z.T @ (rows.T * rows.weights[:, None]), axis=1)
    columns = np.sort(np.argsort(-leaning)[: max(third, 1)])
    chosen = (columns[:, None] == np.arange(Z.shape[1])).astype(np.float32)
    groups = [NodeGroup("linear", chosen, np.zeros(len(columns)))]
    can_bend = np.count_nonzero(np.diff(ordered, axis=0), axis=0) > 1
    if third and can_bend.any():
        groups.append(View(np.ones(Z.shape[1]), can_bend / can_bend.sum()).hinges(Z, third, rng))
    choice = Choice(HiddenLayer(tuple(groups)), None, "Columns, hinges and rules.", optimism=1.0)
    return _with_rules(choice, rows, third, rng)


def _width(request: LayerRequest) -> float:
    return 1.0 if is_auto(request.width) else float(request.width)


def _rows(
    encoder: Encoder, sample: Batch, T: Floats, spared: Ints | None, rng: np.random.Generator
) -> Rows:
    """Return some rows in random order, but none of those that are to judge the model."""
    is_free = np.ones(len(T), bool) if sample.weights is None else sample.weights > 0
    if spared is not None:
        is_free[spared] = False
    own = rng.permutation(np.flatnonzero(is_free))[:_ROWS_FOR_RULES]
    some = sample.take(own)
    Z = encoder.encode(some.table, np.float32)
    return Rows.of(Z, T[own], some.weights, Loss.SQUARED)


def _with_rules(choice: Choice, rows: Rows, count: int, rng: np.random.Generator) -> Choice:
    if not (rules := find_rules(rows, choice.layer, count, rng).groups):
        return choice
    layer = HiddenLayer((*choice.layer.groups, *rules))
    return replace(choice, layer=layer, optimism=choice.optimism or 1.0)


def _small(group: NodeGroup) -> NodeGroup:
    """A node that is drawn at random is as good rounded."""
    metric = None if group.metric is None else rounded(group.metric)
    return NodeGroup(group.kind, rounded(group.weights), group.offsets.astype(np.float32), metric)
