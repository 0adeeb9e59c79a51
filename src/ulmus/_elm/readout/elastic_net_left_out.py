"""Left-out outputs of an elastic net, taking each output's nodes and signs as they are.

On a fixed active set the elastic net is a ridge fit plus a constant, so ridge's leverages apply.
"""

from dataclasses import replace

import numpy as np

from ulmus._elm.moments import Moments
from ulmus._elm.readout.elastic_net import SparseReadout, at_unit_norm
from ulmus._elm.readout.ridge import RidgeSolution, left_out_outputs, solve_anyhow
from ulmus._types import Floats

_DECISIVE_LEVERAGE = 0.8
_WHOLE_LEVERAGE = 1 - 1e-6


def left_out_of(
    readout: SparseReadout, moments: Moments, H: Floats, T: Floats, weights: Floats | None
) -> tuple[Floats, bool]:
    """Return the left-out outputs of training rows, and whether the moments were fine enough.

    H holds the kept nodes only.
    """
    outputs, are_fine = readout.weights.outputs(H), True
    kept, norms = at_unit_norm(moments, readout.kept_nodes)
    for output, path in enumerate(readout.paths):
        coef = readout.weights.coef[:, output] * norms
        leverages = (np.ones(len(H)) if weights is None else weights) / moments.count
        if len(active := np.flatnonzero(coef)):
            own, scaled = kept.take(active), H[:, active] / norms[active]
            solved = _ridge(own, np.full(len(active), path.l2))
            are_fine &= solved.is_triangular
            leverages = solved.leverages(scaled, weights)
            if (is_decisive := leverages > _DECISIVE_LEVERAGE).any():
                # Without such a row some node would leave. The ridge penalty that has the L1
                # penalty's slope at these weights lets it shrink to zero.
                solved = _ridge(own, path.l2 + path.l1[path.chosen] / 2 / np.abs(coef[active]))
                leverages[is_decisive] = solved.leverages(scaled, weights)[is_decisive]
        column = slice(output, output + 1)
        outputs[:, column] = left_out_outputs(outputs[:, column], T[:, column], leverages)
        if np.median(leverages) > _WHOLE_LEVERAGE:
            # The fit passes through its rows, so its residuals say nothing of new ones.
            outputs[:, output] = moments.target_mean[output]
    return outputs, are_fine


def _ridge(moments: Moments, penalties: Floats) -> RidgeSolution:
    penalized = replace(moments, gram=moments.gram + np.diag(penalties))
    return solve_anyhow(penalized, 0.0)
