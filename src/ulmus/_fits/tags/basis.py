"""The features that all tags are fitted on. They need no label, so a pool keeps them."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns.blocks import blocks_of
from ulmus._elm.hidden import HiddenLayer, NodeGroup, draw_layer
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.labels_alone import Part
from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.reference.space import LEAST_ROWS, Space, spread_of
from ulmus._fits.structure.views import make_views
from ulmus._types import Floats, Ints

_NODES = 600
_WIDTH = 0.7  # of the sine nodes: their kernel falls to a tenth between two usual rows
_COPY_PENALTY = 0.01  # beside rows of unit length


@dataclass(frozen=True, eq=False)
class Basis:
    """Each group of ``features`` is centered, and its rows have a mean squared length of one.

    The groups are "texts" (also pictures), the other "columns", sine "nodes" on those, and the
    means of each row's "neighbors". All but the last are functions of a row alone.
    """

    features: dict[str, Floats]  # (the pool's rows and any guests, ·)
    n_own: int  # without the guests
    others: Ints  # the encoded columns that stand for no text or picture
    space: Space | None
    _scalers: dict[str, tuple[Ints, Floats, Floats]]  # a group's inputs, their means and scales
    _nodes: HiddenLayer
    _axes: Floats  # the principal ones of the groups that a model can compute
    _components: Floats
    _variances: Floats  # summed over the pool's rows

    def with_guests(self, Z: Floats, pool: Pool) -> "Basis":
        if not len(Z):
            return self
        own = _features(Z, self._scalers, self._nodes)
        components = np.vstack([self._components, np.hstack(list(own.values())) @ self._axes])
        features = {name: np.vstack([self.features[name], F]) for name, F in own.items()}
        if (space := self.space) is not None:
            space = space.with_rows(Z, pool.engine)
            features["neighbors"] = _neighbors(space)
        return replace(self, features=features, space=space, _components=components)

    def from_others(self, T: Floats, noise: float, at: Ints | slice = slice(None)) -> Floats:
        """Return a ridge fit to T on the pool's rows, each without its own T."""
        own, shrunk = self._components[at], 1 / (self._variances + np.float32(noise))
        mean = T[: self.n_own].mean(axis=0)
        coef = self._components[: self.n_own].T @ (T[: self.n_own] - mean) * shrunk[:, None]
        is_own = np.arange(len(T))[at] < self.n_own
        leverages = (np.einsum("ij,ij,j->i", own, own, shrunk) * is_own)[:, None]
        return mean + (own @ coef - leverages * (T[at] - mean)) / (1 - leverages)

    def carry(self, logits: Floats, width: int) -> Part:
        """Return an ELM that copies these on the pool's rows. No node of it is a row.

        ``width`` is the number of encoded columns.
        """
        level, k = logits[: self.n_own].mean(axis=0), logits.shape[1]
        rotated = self._components[: self.n_own].T @ (logits[: self.n_own] - level)
        coef = self._axes @ (rotated / (self._variances[:, None] + _COPY_PENALTY))
        slopes = np.zeros((width + self._nodes.n_nodes, k))
        for inputs, means, scales in self._scalers.values():
            own, coef = np.split(coef, [len(inputs)])
            slopes[inputs] = scales[:, None] * own
            level = level - means @ slopes[inputs]
        linear = NodeGroup("linear", slopes[:width].T.astype(np.float32), np.zeros(k))
        readout = Weights(np.vstack([np.eye(k), slopes[width:]]), level)
        return Part(HiddenLayer((linear, *self._nodes.groups)), readout)


def basis_of(pool: Pool) -> Basis:
    return pool.geometry.kept("tags", lambda: _build(pool))


def _build(pool: Pool) -> Basis:
    Z, rng, scale = pool.Z, pool.geometry.rng("tags"), np.zeros(pool.Z.shape[1], np.float32)
    for block in blocks_of(pool.encoder):
        scale[block.columns] = block.share**0.5 / spread_of(Z[:, block.columns])
    texts, others = np.flatnonzero(scale), np.flatnonzero(scale == 0)
    nodes, is_other = HiddenLayer(()), (scale == 0).astype(np.float32)
    if len(others):
        metric = is_other * np.sqrt(Z.shape[1], dtype=np.float32) / spread_of(Z[:, others])
        nodes = draw_layer(Z, "sine", _NODES, _WIDTH, rng, metric)
        (group,) = nodes.groups
        assert isinstance(group, NodeGroup)
        nodes = HiddenLayer((replace(group, offsets=rng.uniform(0, 2 * np.pi, _NODES)),))
    inputs, scalers = _inputs(Z, nodes), dict[str, tuple[Ints, Floats, Floats]]()
    groups = {"texts": texts, "columns": others, "nodes": np.arange(Z.shape[1], inputs.shape[1])}
    for name, own in groups.items():
        if len(own):
            weights = scale[own] if name == "texts" else np.ones(len(own), np.float32)
            scales = weights / spread_of(inputs[:, own] * weights)
            scalers[name] = own, inputs[:, own].mean(axis=0), scales
    features, space = _features(Z, scalers, nodes), None
    F = np.hstack(list(features.values()))
    variances, axes = np.linalg.eigh((F.T @ F).astype(np.float64))
    variances, axes = np.maximum(variances, 0).astype(np.float32), axes.astype(np.float32)
    if len(pool.geometry.distinct.first) >= LEAST_ROWS:
        (view,) = make_views(Z, {"tags": scale if len(texts) else is_other}, pool.engine, rng)
        features["neighbors"] = _neighbors(space := Space.of(view, pool.engine))
    return Basis(features, len(Z), others, space, scalers, nodes, axes, F @ axes, variances)


def _inputs(Z: Floats, nodes: HiddenLayer) -> Floats:
    return np.hstack([Z, nodes.activate(Z)]) if nodes.groups else Z


def _features(
    Z: Floats, scalers: dict[str, tuple[Ints, Floats, Floats]], nodes: HiddenLayer
) -> dict[str, Floats]:
    inputs = _inputs(Z, nodes)
    return {name: (inputs[:, own] - mean) * scale for name, (own, mean, scale) in scalers.items()}


def _neighbors(space: Space) -> Floats:
    means = space.walk @ space.view.components
    return (means - means.mean(axis=0)) / spread_of(means)
