"""Left-out outputs of an elastic net, taking each output's nodes and signs as they are.

On a fixed active set the elastic net is a ridge fit plus a constant, so ridge's leverages apply.
"""

from dataclasses import replace

import numpy as np

from ulmus._moments import Moments
from ulmus._readout.elastic_net import SparseReadout
from ulmus._readout.ridge import left_out_outputs, solve_pseudoinverse, solve_ridge
from ulmus._types import Floats


def left_out_of(
    readout: SparseReadout, moments: Moments, H: Floats, T: Floats, weights: Floats | None
) -> tuple[Floats, bool]:
    """Return the left-out outputs of training rows, and whether the moments were fine enough.

    H holds the kept nodes only.
    """
    outputs, are_fine = readout.weights.outputs(H), True
    kept = moments.take(readout.kept_nodes)
    for output, path in enumerate(readout.paths):
        active = np.flatnonzero(readout.weights.coef[:, output])
        leverages = (np.ones(len(H)) if weights is None else weights) / moments.count
        if len(active):
            own = kept.take(active)
            own = replace(own, gram=own.gram + path.l2 * np.diag(own.gram.diagonal()))
            if (solved := solve_ridge(own, 0.0)) is None:
                solved, are_fine = solve_pseudoinverse(own), False
            leverages = solved.leverages(H[:, active], weights)
        column = slice(output, output + 1)
        outputs[:, column] = left_out_outputs(outputs[:, column], T[:, column], leverages)
    return outputs, are_fine
