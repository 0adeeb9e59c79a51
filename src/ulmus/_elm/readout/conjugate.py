"""Ridge regression by conjugate gradients, preconditioned by the moments of a sample.

The objective is that of ``ridge``. Forming the moments costs nL², and a pass that only multiplies
by them costs nL(d + k). A sample of m rows is so like the whole that each pass cuts the excess loss
about m / L times, so with many rows and many nodes a few such passes are the quicker way.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Engine, Moments, Rows, cpu
from ulmus._elm.moments.products import Layout
from ulmus._elm.readout.ridge import NOISE_MARGIN, RidgeSolution, solve_ridge
from ulmus._elm.readout.weights import Weights
from ulmus._threads import limit_blas
from ulmus._types import Floats

# The outputs end about 0.1% of the targets' deviation, or 1% of the residuals', from exact.
_EXCESS_OVER_VARIANCE = 1e-6
_EXCESS_OVER_RESIDUAL = 1e-4
_USUAL_PASSES = 4
_LARGEST_COST = 0.8  # as a share of the direct solution's; a smaller gain is not worth the risk
# In the time of a product's operations, for each entry of H. `speed.py iterate` checks them.
_ACTIVATION_COST = 35
_THIN_PRODUCT_COST = 450  # BLAS runs a product with few outputs far below its full rate


@dataclass(frozen=True)
class Plan:
    sample_rows: int
    most_passes: int  # more than these cost more than forming the moments


def plan_iterations(n_rows: int, layer: HiddenLayer, n_outputs: int) -> Plan | None:
    """Weigh the operations for each entry of H. Return None if the moments are the cheaper way."""
    n_nodes, making = layer.n_nodes, 2 * layer.n_inputs + _ACTIVATION_COST
    pass_cost = (making + _THIN_PRODUCT_COST + 4 * n_outputs) / (making + n_nodes + 2 * n_outputs)
    sample_rows = int(np.clip(pass_cost * n_rows, 16 * n_nodes, 64 * n_nodes))
    if sample_rows / n_rows + _USUAL_PASSES * pass_cost > _LARGEST_COST:
        return None
    return Plan(sample_rows, int(1 / pass_cost))


def solve_iteratively(
    layer: HiddenLayer,
    Z: Rows,
    T: Rows,
    weights: Floats | None,
    sampled: Moments,
    alpha: float,
    most_passes: int,
    engine: Engine,
) -> RidgeSolution | None:
    """Return the solution, or None as soon as it is clear that ``most_passes`` will not do."""
    if not sampled.target_squares.all():
        return None
    count = len(Z) if weights is None else float(weights.sum())
    share, n_nodes, n_outputs = sampled.count / count, layer.n_nodes, len(sampled.target_mean)
    start = solve_ridge(sampled, max(alpha * share, NOISE_MARGIN * sampled.noise))
    if start is None:
        return None
    # Unknowns are in units of each target's deviation, with the intercept as their last row.
    deviations = np.sqrt(sampled.target_squares / sampled.count)
    shift = sampled.hidden_mean.astype(np.float32)
    layout = Layout(shift[:, None], sampled.target_mean, deviations, count / len(Z))
    unknowns = np.vstack([start.weights.coef / deviations, np.zeros(n_outputs)])

    def one_pass(vectors: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """With E = [H 1] vectors − T targets, return the half gradient at ``vectors``, and ‖E‖²."""
        times = np.vstack([vectors[:-1], -targets, vectors[-1:]])
        sums, _ = cpu.sum_products(layer, layout, Z, T, weights, engine.n_threads, times)
        sums *= layout.weight_scale
        gradient = np.vstack([sums[:n_nodes] + alpha * vectors[:-1], sums[-1:]])
        return gradient, (times * sums).sum(axis=0)

    def preconditioned(residual: Floats) -> Floats:
        with limit_blas(1):
            solved = linalg.cho_solve((start.factor, False), residual[:-1], check_finite=False)
        return np.vstack([share * solved, residual[-1:] / count])

    gradient, loss = one_pass(unknowns, np.eye(n_outputs))
    residual = -gradient
    direction = correction = preconditioned(residual)
    excess = first_excess = (residual * correction).sum(axis=0) + np.finfo(float).tiny
    for done in range(1, most_passes):
        curved, _ = one_pass(direction, np.zeros((n_outputs, n_outputs)))
        step = excess / ((direction * curved).sum(axis=0) + np.finfo(float).tiny)
        unknowns += step * direction
        residual -= step * curved
        loss -= step * excess
        correction = preconditioned(residual)
        previous, excess = excess, (residual * correction).sum(axis=0) + np.finfo(float).tiny
        direction = correction + excess / previous * direction

        allowed = np.minimum(_EXCESS_OVER_VARIANCE * count, _EXCESS_OVER_RESIDUAL * loss)
        if (excess <= allowed).all():
            coef = unknowns[:-1] * deviations
            level = sampled.target_mean + unknowns[-1] * deviations
            scaled = replace(sampled, count=count)
            factor = start.factor / np.sqrt(share)
            return RidgeSolution(Weights.through(coef, shift, level), scaled, factor, True)
        rate = np.minimum(excess / first_excess, 1) ** (1 / done)
        if done > 1 and (excess * rate ** (most_passes - 1 - done) > allowed).any():
            break
    return None
