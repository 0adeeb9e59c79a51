"""The ELM autoencoder: a readout that rebuilds the rows becomes the next layer's weights."""

from dataclasses import replace

import numpy as np
from scipy.linalg import polar

from ulmus._elm.hidden import HiddenLayer, NodeGroup
from ulmus._elm.moments import Engine
from ulmus._elm.readout.gcv import gcv_penalty
from ulmus._elm.readout.ridge import solve_anyhow
from ulmus._types import Floats


def autoencode(
    drawn: NodeGroup, Z: Floats, alpha: float | None, width: float, engine: Engine
) -> HiddenLayer:
    """Return the nodes g(c B z), where B minimizes ‖Z − HB − b‖² + alpha ‖B‖².

    H holds the outputs of the drawn nodes, once their weights are orthonormal and their biases of
    unit norm. c puts the root mean square of the new nodes' arguments at 1 / width.
    """
    weights, _ = polar(drawn.weights.astype(np.float64))
    random = replace(drawn, weights=weights, offsets=drawn.offsets / np.linalg.norm(drawn.offsets))
    moments = engine.moments(HiddenLayer((random,)), Z, Z, None, np.float64)
    B = solve_anyhow(moments, gcv_penalty(moments) if alpha is None else alpha).weights.coef
    size = np.sqrt(np.vdot(Z.T @ Z, B.T @ B) / (len(Z) * len(B))) or 1.0
    return HiddenLayer((replace(drawn, weights=B / (size * width), offsets=np.zeros(len(B))),))
