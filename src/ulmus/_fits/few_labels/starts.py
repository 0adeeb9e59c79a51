"""Where the regressor's biased step starts: a hidden layer, and w₀ on standardized outputs.

A reference reaches the ELM by being carried: w₀ is fitted to it on all rows. The supervised
default is its rival, and the two are blended.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ulmus._checks import is_auto
from ulmus._elm.hidden import HiddenLayer, NodeGroup, unordered
from ulmus._elm.readout.blend import blend_numbers
from ulmus._elm.readout.intervals import Intervals
from ulmus._fits.few_labels.carrier import carry_outputs, draw_carrier
from ulmus._fits.few_labels.labels_alone import Part, Supervised, side_by_side
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.reference.regression import NumberReference
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._types import Floats

_CHECK_ROWS = 1200
_ROWS_A_SLOPE = 5  # with fewer, a trend that is fitted first fits noise, and swings on new rows
_LINEAR_SIZE = 0.2  # against a radial node's output of about one, where they are fitted together


@dataclass(frozen=True, eq=False)
class Start:
    part: Part
    left_out: Floats  # (l, k)
    slips: Floats  # (any, k): errors that w₀ makes on new rows and ``left_out`` does not show

    def widen(self, intervals: Intervals, scale: Floats) -> Intervals:
        """Add the slips to left-out errors, quantile by quantile, as deviations add."""
        levels = np.linspace(0, 1, len(intervals.errors) + 2)[1:-1]
        slips = np.quantile(np.abs(self.slips), levels, axis=0)
        return replace(intervals, errors=np.hypot(intervals.errors, scale * slips))


def carry(
    reference: NumberReference, rows: LabeledPool, request: LayerRequest, rng: np.random.Generator
) -> Start:
    """Fit an ELM to the reference. A second one, made without some rows, measures the slips."""
    Z, outputs, view, engine = rows.Z, reference.outputs, reference.view, rows.pool.engine

    def fit(Z: Floats, outputs: Floats) -> Part:
        layer = draw_carrier(Z, view, request, rng, on_rows=rows.pool.graph is not None)
        if not (is_auto(request.nodes) and is_auto(request.n_nodes)):
            return carry_outputs(layer, Z, outputs, engine)
        # Linear nodes go first, since radial ones would flatten a trend away from the rows.
        slopes = np.ascontiguousarray(unordered(view.axes).T * view.scale, dtype=np.float32)
        if len(Z) < _ROWS_A_SLOPE * len(slopes):
            slopes *= np.float32(_LINEAR_SIZE * layer.n_nodes**0.5)
            small = NodeGroup("linear", slopes, np.zeros(len(slopes)))
            return carry_outputs(HiddenLayer((*layer.groups, small)), Z, outputs, engine)
        linear = HiddenLayer((NodeGroup("linear", slopes, np.zeros(len(slopes))),))
        trend = carry_outputs(linear, Z, outputs, engine)
        rest = carry_outputs(layer, Z, outputs - trend.outputs(Z, engine), engine)
        return side_by_side([rest, trend])

    part, some = fit(Z, outputs), rng.permutation(len(Z))[:_CHECK_ROWS]
    held, seen = np.split(some, [len(some) // 6 + 1])
    slips = fit(Z[seen], outputs[seen]).outputs(Z[held], engine) - outputs[held]
    return Start(part, reference.all_left_out(rows.labeled), slips)


def supervised_start(fits: Sequence[Supervised], T: Floats) -> Start:
    """Blend the smooth nodes and the boxes, as the supervised default does."""
    starts = [Start(fit.part, fit.held_out, np.zeros_like(T[:1])) for fit in fits]
    return reduce(lambda one, other: blend(one, other, rival_shares(one, other, T)), starts)


def rival_shares(start: Start, rival: Start, T: Floats) -> Floats:
    """Return the rival's share of each output, going by the left-out errors."""
    return blend_numbers(start.left_out, rival.left_out, T, np.ones(len(T))).boxes


def blend(start: Start, rival: Start, shares: Floats) -> Start:
    parts = [start.part.times(np.diag(1 - shares)), rival.part.times(np.diag(shares))]
    left_out = (1 - shares) * start.left_out + shares * rival.left_out
    return Start(side_by_side(parts), left_out, (1 - shares) * start.slips)
