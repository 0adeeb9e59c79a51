"""OP-ELM, the optimally pruned ELM (Miche et al. 2010)."""

from typing import Any

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin

from ulmus._elm.hidden import HiddenLayer, NodeGroup, draw_layer, median_distance, radial_group
from ulmus._elm.readout.ridge import left_out_outputs
from ulmus._elm.readout.span import Span
from ulmus._types import Floats, Ints
from ulmus.baselines._pruned_base import LEAST_SPREAD, PrunedClassifier, PrunedRival


def least_angle_order(H: Floats, T: Floats) -> Ints:
    """Rank unit-norm nodes by multiresponse sparse regression; for one output that is LARS.

    The fit moves toward least squares on the ranked nodes, until another node's correlations with
    the residuals have as large a norm as theirs.
    """
    correlations = H.T @ T
    span = Span(H.T @ H, correlations, noise=LEAST_SPREAD)
    while span.outside.any():
        now = (correlations**2).sum(axis=1)
        if span.nodes:
            # At a share s of the way, with r = s / (1 - s), the tie is ‖now + r · final‖ = largest.
            gap = np.maximum(now[span.nodes[-1]] - now, 0)
            along, final = (correlations * span.cross).sum(axis=1), (span.cross**2).sum(axis=1)
            candidates = span.outside & (final > 0)
            if not candidates.any():
                break
            ratios = np.full(len(now), np.inf)
            np.divide(np.sqrt(along**2 + final * gap) - along, final, out=ratios, where=candidates)
            node = int(ratios.argmin())
            correlations = (correlations + ratios[node] * span.cross) / (1 + ratios[node])
        else:
            node = int(now.argmax())
        span.add(node)
    return np.array(span.nodes, dtype=np.intp)


class _OPELM(PrunedRival):
    def __init__(self, *, n_nodes: int = 100, random_state: Any = 0) -> None:
        self.n_nodes = n_nodes
        self.random_state = random_state

    def _draw(self, Z: Floats, rng: np.random.Generator) -> HiddenLayer:
        columns = NodeGroup("linear", np.eye(Z.shape[1]), np.zeros(Z.shape[1]))
        count = self.n_nodes // 2
        sigmoids = draw_layer(Z, "sigmoid", self.n_nodes - count, 1.0, rng)
        # As published, the centers are rows. One that serves again gets another radius.
        rows = rng.permutation(Z)
        radii = np.full(count, median_distance(rows))
        radii[len(Z) :] *= rng.lognormal(sigma=0.5, size=len(radii[len(Z) :]))
        gaussians = radial_group("gaussian", rows[np.arange(count) % len(Z)], radii)
        return HiddenLayer((columns, *sigmoids.groups, gaussians))

    def _rank(self, H: Floats, T: Floats) -> Ints:
        return least_angle_order(H, T)

    def _score(self, residuals: Floats, leverages: Floats, n_kept: int) -> float:
        errors = left_out_outputs(residuals, np.zeros_like(residuals), leverages)
        return float(np.mean(errors**2))


class OPELMRegressor(MultiOutputMixin, RegressorMixin, _OPELM):
    """The optimally pruned ELM, for one or many numbers.

    It ranks the nodes by least-angle regression (for several outputs, by its multiresponse form),
    and keeps the prefix whose least-squares fit has the least leave-one-out error. The columns
    must be finite numbers; they are standardized.

    Parameters
    ----------
    n_nodes : int, default=100
        The number of random nodes, half sigmoid and half Gaussian. Each column is a node too.
    random_state : int, generator or None, default=0
        The seed of the nodes.
    """


class OPELMClassifier(PrunedClassifier, _OPELM):
    """The optimally pruned ELM for classes.

    It is `OPELMRegressor`, with the same parameters, on an output of ±1 for each class.
    """
