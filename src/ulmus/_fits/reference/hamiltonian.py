"""A short run of Hamiltonian Monte Carlo, for settings that a few labels cannot pin down."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from ulmus._types import Floats

Cost = Callable[[Floats], tuple[float, Floats]]

# Trajectories before the first draw, and between draws, for so few settings and for more. Among
# many columns a chain is slow to find two that matter only together.
_FEW_SETTINGS, _PACE_IF_FEW, _PACE_IF_MANY = 15, (4, 1), (32, 2)
_LEAPS = 8
_FIRST_STEP = 0.15
_ACCEPTANCE = 0.75
_LIMIT = 5.0


def draw_settings(cost: Cost, size: int, n_draws: int, rng: np.random.Generator) -> Floats:
    """Return (n_draws, size) points z from about exp(−cost(z)) × a standard normal prior.

    ``cost`` returns its value and gradient. The chain starts at the mode, and its step never
    stops adapting: the draws are an ensemble to average over, not an exact posterior.
    """

    def energy(z: Floats) -> tuple[float, Floats]:
        value, gradient = cost(z)
        return value + float(z @ z) / 2, gradient + z

    bounds, options = [(-_LIMIT, _LIMIT)] * size, {"maxiter": 30, "ftol": 1e-3}
    z = minimize(energy, np.zeros(size), jac=True, bounds=bounds, options=options).x
    (value, gradient), step = energy(z), _FIRST_STEP
    visited, (warm_up, thinning) = [], _PACE_IF_FEW if size <= _FEW_SETTINGS else _PACE_IF_MANY
    for _ in range(warm_up + thinning * n_draws):
        momentum = rng.standard_normal(size)
        before = value + momentum @ momentum / 2
        moved, new_gradient = z, gradient
        for _ in range(_LEAPS):
            momentum -= step / 2 * new_gradient
            moved = np.clip(moved + step * momentum, -_LIMIT, _LIMIT)
            new_value, new_gradient = energy(moved)
            momentum -= step / 2 * new_gradient
        chance = np.exp(np.minimum(before - new_value - momentum @ momentum / 2, 0))
        if rng.random() < chance:
            z, value, gradient = moved, new_value, new_gradient
        step *= float(np.exp(0.6 * (chance - _ACCEPTANCE)))
        visited.append(z)
    return np.array(visited[warm_up + thinning - 1 :: thinning])
