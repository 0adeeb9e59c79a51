"""Making the columns' encoding small: its constants rounded, and only what the nodes read."""

from dataclasses import replace

import numpy as np

from ulmus._data.columns import Encoder
from ulmus._data.columns.categories import Categories
from ulmus._data.columns.dates import Dates
from ulmus._data.columns.encoder import KINDS, Part
from ulmus._data.columns.numbers import Numbers
from ulmus._data.columns.scaling import Scaler
from ulmus._data.columns.wide import WideNumbers
from ulmus._elm.hidden import BoxGroup, HiddenLayer, NodeGroup
from ulmus._model.formulas.storage import rounded
from ulmus._types import Bools, Floats, Ints

_MOST_SLIP = 0.2  # of a center or a scale, in scales; the nodes are fitted afterwards


def with_small_constants(encoder: Encoder) -> Encoder:
    """Round the scaling, and give up the ranks of rare levels, which would need all their names."""

    def small(part: Part) -> Part:
        if isinstance(part, Categories):
            part = _some_levels(part, np.arange(len(part.levels)))
            return replace(part, shares=rounded(part.shares))
        return replace(part, scaler=_rounded(part.scaler)) if isinstance(part, Numbers) else part

    return replace(encoder, parts=tuple(map(small, encoder.parts)))


def _rounded(scaler: Scaler) -> Scaler:
    def nearly(values: Floats) -> Floats:
        options = (rounded(values, np.int8), rounded(values, np.int16), values)
        return next(own for own in options if (abs(own - values) < _MOST_SLIP * scaler.scale).all())

    return replace(
        scaler,
        center=nearly(scaler.center),
        scale=nearly(scaler.scale),
        stretch=rounded(scaler.stretch),
        shift=rounded(scaler.shift),
        gap_share=rounded(scaler.gap_share),
    )


def narrowed(encoder: Encoder, layer: HiddenLayer) -> tuple[Encoder, HiddenLayer, Ints]:
    """Drop what no node reads. Also return the encoded columns that are left."""
    is_read = np.zeros(encoder.width, bool)
    for group in layer.groups:
        is_read[_columns_read(group)] = True
    encoder, kept = keep_columns(encoder, is_read)
    return encoder, HiddenLayer(tuple(_reading(group, kept) for group in layer.groups)), kept


def _columns_read(group: NodeGroup | BoxGroup) -> Ints:
    if isinstance(group, BoxGroup):
        return group.columns.ravel()
    if group.metric is not None:
        return np.flatnonzero(group.metric.reshape(group.n_inputs, -1).any(axis=1))
    return np.flatnonzero(group.weights.any(axis=0) | group.is_radial)


def _reading(group: NodeGroup | BoxGroup, kept: Ints) -> NodeGroup | BoxGroup:
    if isinstance(group, BoxGroup):
        return replace(group, n_inputs=len(kept), columns=np.searchsorted(kept, group.columns))
    if group.metric is None:
        return replace(group, weights=group.weights[:, kept])
    weights = group.weights[:, kept] if group.metric.ndim == 1 else group.weights
    return replace(group, weights=weights, metric=group.metric[kept])


def keep_columns(encoder: Encoder, is_wanted: Bools) -> tuple[Encoder, Ints]:
    """Return the encoder of these encoded columns and those that they entail, and which it has."""
    parts: list[Part] = []
    kept: list[Ints] = []
    stop, entailed = encoder.width, set[int | None]()
    for part in reversed(encoder.parts):  # a date may need an earlier one
        start = stop - len(part.origins)
        wanted, stop = is_wanted[start:stop].copy(), start
        wanted[0] |= isinstance(part, Dates) and part.position in entailed
        if wanted.any():
            part, own = _cut(part, wanted)
            entailed.add(part.previous if isinstance(part, Dates) else None)
            parts, kept = [part, *parts], [start + own, *kept]
    is_gone = encoder.is_used.copy()
    for part in parts:
        is_gone[part.positions if isinstance(part, WideNumbers) else part.origins] = False
    kinds = np.where(is_gone, KINDS.index("unneeded"), encoder.kinds).astype(encoder.kinds.dtype)
    smaller = replace(encoder, kinds=kinds, parts=tuple(parts))
    return smaller, np.concatenate(kept or [np.zeros(1, np.intp)])


def _cut(part: Part, is_wanted: Bools) -> tuple[Part, Ints]:
    own: Ints = np.flatnonzero(is_wanted)
    if isinstance(part, Categories):
        own = part.with_look_alikes(own)
        return _some_levels(part, own), own
    if isinstance(part, Numbers):
        scaler, inputs, own = _cut_scaler(part.scaler, is_wanted)
        return Numbers(part.positions[inputs], scaler), own
    if isinstance(part, Dates):
        n_scaled = len(part.scaler.sources)
        scaler, inputs, own = _cut_scaler(part.scaler, np.r_[True, is_wanted[1:n_scaled]])
        has_cycle = np.logical_or(*is_wanted[n_scaled:].reshape(2, -1))
        cycles = tuple(name for name, has in zip(part.cycles, has_cycle, strict=True) if has)
        previous = part.previous if len(inputs) > 1 else None
        waves = n_scaled + np.flatnonzero(np.tile(has_cycle, 2))
        return replace(part, cycles=cycles, previous=previous, scaler=scaler), np.r_[own, waves]
    assert isinstance(part, WideNumbers)
    fields = ("projection", "offset", "origins", "units")
    return replace(part, **{name: getattr(part, name)[..., own] for name in fields}), own


def _some_levels(part: Categories, own: Ints) -> Categories:
    """The others then count as unseen levels do."""
    levels = tuple(part.levels[j] for j in own)
    n_others = part.n_rare + len(part.ranked) - len(levels)
    gap_level = part.gap_level if part.gap_level in levels else None
    return Categories(part.position, levels, part.shares[own], n_others, gap_level)


def _cut_scaler(scaler: Scaler, is_wanted: Bools) -> tuple[Scaler, Ints, Ints]:
    """Return the scaler, and the inputs and outputs that it keeps. A gap's flag keeps its input."""
    inputs, n_inputs = np.unique(scaler.sources[is_wanted]), len(scaler.center)
    skewed, gapped = np.isin(scaler.skewed, inputs), is_wanted[n_inputs:]
    smaller = Scaler(
        scaler.center[inputs],
        scaler.scale[inputs],
        np.searchsorted(inputs, scaler.skewed[skewed]),
        scaler.stretch[skewed],
        scaler.shift[skewed],
        np.searchsorted(inputs, scaler.gapped[gapped]),
        scaler.gap_share[gapped],
    )
    return smaller, inputs, np.r_[inputs, n_inputs + np.flatnonzero(gapped)]
