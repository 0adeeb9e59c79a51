"""The supervised default, fitted to a pool's labeled rows: its smooth nodes, and its boxes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns.targets import NumberTargets, Targets
from ulmus._data.sources import Batch
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Engine, Moments
from ulmus._elm.readout.dual import solve_dual
from ulmus._elm.readout.gcv import gcv_penalty
from ulmus._elm.readout.ridge import left_out_outputs, solve_pseudoinverse, solve_ridge
from ulmus._elm.readout.weights import Weights
from ulmus._elm.search import Choice
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.supervised.boxes import learn_boxes
from ulmus._fits.supervised.layer import LayerRequest, choose_layer
from ulmus._types import Floats, Ints, Values


@dataclass(frozen=True, eq=False)
class Part:
    """Some nodes of a model, and their readout."""

    layer: HiddenLayer
    weights: Weights

    def outputs(self, Z: Floats, engine: Engine) -> Floats:
        coef = self.weights.coef
        return engine.outputs(self.layer, Z, coef, np.float64) + self.weights.intercept

    def times(self, matrix: Floats) -> "Part":
        """Return the part whose outputs are these, times a matrix."""
        weights = Weights(self.weights.coef @ matrix, self.weights.intercept @ matrix)
        return replace(self, weights=weights)


Parts = dict[str, Callable[[], Part]]  # by name; each is made only if the model is to have it


def side_by_side(parts: Sequence[Part]) -> Part:
    """Return the model whose outputs are the sum of the parts'."""
    layer = HiddenLayer(tuple(group for part in parts for group in part.layer.groups))
    intercept = np.sum([part.weights.intercept for part in parts], axis=0)
    return Part(layer, Weights(np.vstack([part.weights.coef for part in parts]), intercept))


@dataclass(frozen=True, eq=False)
class Supervised:
    name: str
    part: Part
    held_out: Floats  # each labeled row's outputs, from a fit without it


def fit_labels_alone(
    rows: LabeledPool,
    targets: Targets,
    y: Values,
    request: LayerRequest,
    surplus: Callable[[HiddenLayer], list[Moments]] = lambda layer: [],
    *,
    with_boxes: bool = True,
) -> list[Supervised]:
    """Fit ``rows.labeled``, and the moments of any ``surplus`` of labeled rows."""
    pool, T, rng = rows.pool, targets.encode(y), rows.pool.geometry.rng("labels alone")
    batch = Batch(pool.encoder.align(rows.table.take(rows.labeled)), y)
    choice = choose_layer(
        request,
        pool.encoder,
        batch,
        T,
        classification=not isinstance(targets, NumberTargets),
        n_rows=len(rows.owner),
        rng=rng,
        engine=pool.engine,
    )
    Z = rows.Z[rows.labeled]
    fits = [_fit_smooth(choice, Z, T, surplus(choice.layer), pool.engine)]
    return fits + (_fit_boxes(pool, targets, Z, T, rng) if with_boxes else [])


def fit_boxes_on(columns: Ints, rows: LabeledPool, targets: Targets, T: Floats) -> list[Supervised]:
    """Fit boxes alone, and to only these encoded columns."""
    Z = np.zeros((len(T), rows.Z.shape[1]), np.float32)
    Z[:, columns] = rows.Z[np.ix_(rows.labeled, columns)]
    return _fit_boxes(rows.pool, targets, Z, T, rows.pool.geometry.rng("boxes"))


def _fit_boxes(
    pool: Pool, targets: Targets, Z: Floats, T: Floats, rng: np.random.Generator
) -> list[Supervised]:
    """Return one fit to the encoded rows Z, or none where trees could not help."""
    if not (grown := learn_boxes(pool.encoder, targets, Z, T, None, pool.engine, rng)):
        return []
    boxes, held_out = grown
    part = Part(HiddenLayer((boxes.group,)), Weights(np.diag(boxes.spread), boxes.center))
    return [Supervised("boxes", part, held_out)]


def _fit_smooth(
    choice: Choice, Z: Floats, T: Floats, surplus: list[Moments], engine: Engine
) -> Supervised:
    H = engine.outputs(choice.layer, Z.astype(np.float64), None, np.float64)
    if len(Z) <= choice.layer.n_nodes and not surplus:
        dual = solve_dual(H, T, None, choice.alpha)
        weights, left_out = dual.weights, dual.left_out
    else:
        moments = sum(surplus, Moments.of(H, T))
        alpha = choice.alpha or gcv_penalty(moments)
        ridge = solve_ridge(moments, alpha) or solve_pseudoinverse(moments, alpha)
        weights = ridge.weights
        left_out = left_out_outputs(weights.outputs(H), T, ridge.leverages(H))
    # A row that shaped the layer is left out of the readout only, so its residual is too small.
    residuals = (left_out - T) * (choice.optimism or 1.0)
    if choice.unseen is not None:
        seen = np.delete(np.arange(len(T)), choice.unseen)
        fair, flattered = (np.square(residuals[own]).mean() for own in (choice.unseen, seen))
        residuals[seen] *= np.sqrt(max(1.0, fair / max(flattered, 1e-30)))
    return Supervised("smooth", Part(choice.layer, weights), T + residuals)
