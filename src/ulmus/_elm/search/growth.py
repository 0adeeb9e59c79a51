"""Double a layer, with new nodes near the rows that it gets wrong, while held-out rows gain."""

from dataclasses import dataclass

import numpy as np

from ulmus._elm.hidden import HiddenLayer, NodeGroup
from ulmus._elm.moments import Engine
from ulmus._elm.readout.ridge import NOISE_MARGIN, solve_anyhow
from ulmus._elm.readout.weights import Weights
from ulmus._elm.search.centers import Centers
from ulmus._elm.search.recipe import at_most
from ulmus._elm.search.sample import Sample
from ulmus._elm.search.sizes import Sizes
from ulmus._elm.search.steps import find_steps
from ulmus._types import Bools, Floats

_MOST_FITTED_ROWS = 6000
_LEAST_GAIN = 0.02
_PENALTY_STEP = 4.0
_MOST_PENALTY_STEPS = 6


@dataclass(frozen=True, eq=False)
class Fit:
    layer: HiddenLayer
    alpha: float
    weights: Weights
    outputs: Floats  # at the held rows
    loss: float


@dataclass(frozen=True, eq=False)
class Grower:
    sample: Sample
    centers: Centers
    has_node: Bools  # for each row; updated as nodes are added
    rng: np.random.Generator
    engine: Engine

    def grow(self, layer: HiddenLayer, alpha: float, sizes: Sizes) -> tuple[HiddenLayer, float]:
        """Return a layer within the sizes, and its penalty.

        Where there are box nodes, what counts is the loss of the blend with them.
        """
        held, fit = self.sample[-self.sample.n_held :], self._fit(layer, alpha)
        share, loss = held.blended(fit.outputs)
        least, most = sizes.for_share(share)
        # The last step is not checked: that would cost as much as the final pass does.
        while 3.3 * fit.layer.n_nodes < most:
            larger = self._fit(self._extended(fit, 2 * fit.layer.n_nodes), 2 * fit.alpha)
            previous, (_, loss) = loss, held.blended(larger.outputs)
            if loss > (1 - _LEAST_GAIN) * previous:
                return self._finish(larger if loss < previous else fit, least)
            fit = larger
        return self._finish(fit, most)

    def _finish(self, fit: Fit, n_nodes: int) -> tuple[HiddenLayer, float]:
        if n_nodes <= fit.layer.n_nodes:
            return fit.layer, fit.alpha
        layer = self._extended(fit, n_nodes)
        return layer, fit.alpha * n_nodes / fit.layer.n_nodes

    def _extended(self, fit: Fit, n_nodes: int) -> HiddenLayer:
        rows = self.sample[: -self.sample.n_held]
        outputs = self.engine.outputs(fit.layer, rows.Z, fit.weights.coef, np.float64)
        outputs += fit.weights.intercept
        n_new = n_nodes - fit.layer.n_nodes
        steps = at_most(n_new // 2, find_steps(rows, outputs, self.centers.view))
        radial = self._draw_by_loss(rows.losses(outputs), n_new - len(steps.offsets))
        added = [group for group in (steps, radial) if len(group.offsets)]
        return HiddenLayer((*fit.layer.groups, *added))

    def _draw_by_loss(self, losses: Floats, count: int) -> NodeGroup:
        """Put nodes near rows drawn without replacement, by the square of their loss."""
        n_rows = len(losses)
        need = (losses + 1e-3 * losses.mean() + 1e-30) ** 2 / self.rng.exponential(size=n_rows)
        chosen = np.resize(np.argsort(np.where(self.has_node[:n_rows], 0, -need)), count)
        self.has_node[chosen] = True
        return self.centers.near(chosen)

    def _fit(self, layer: HiddenLayer, alpha: float) -> Fit:
        """Fit the readout, moving the penalty from ``alpha`` for as long as the held rows gain."""
        n_held = self.sample.n_held
        seen, held = self.sample[:-n_held][:_MOST_FITTED_ROWS], self.sample[-n_held:]
        moments = self.engine.moments(layer, seen.Z, seen.T, seen.weights, np.float64)
        H = layer.activate(held.Z.astype(np.float64))

        def at(alpha: float) -> Fit:
            alpha = max(alpha, 8 * NOISE_MARGIN * moments.noise, 1e-12)
            weights = solve_anyhow(moments, alpha).weights
            outputs = weights.outputs(H)
            return Fit(layer, alpha, weights, outputs, float(held.losses(outputs).mean()))

        best = start = at(alpha)
        for factor in (_PENALTY_STEP, 1 / _PENALTY_STEP):
            for _ in range(_MOST_PENALTY_STEPS):
                other = at(best.alpha * factor)
                if other.loss >= best.loss * 0.999:
                    break
                best = other
            if best is not start:
                break
        return best
