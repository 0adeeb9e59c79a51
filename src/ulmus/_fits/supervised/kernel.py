"""The kernel ELM: a Gaussian node on every row, and a penalty on the function's norm."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ulmus._checks import is_auto
from ulmus._data.sources import Source
from ulmus._data.sources.sampling import draw_positions, sample_rows
from ulmus._elm.hidden import RADIAL, HiddenLayer, median_distance, radial_group
from ulmus._elm.moments import Engine, require_memory
from ulmus._elm.readout.dual import DualSolution, solve_kernel
from ulmus._fits.supervised.assessment import assess
from ulmus._fits.supervised.plan import Plan, set_up_columns
from ulmus._fits.supervised.problem import Problem, Solution
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.details import RidgeDetails
from ulmus._model.records.network import Fitted
from ulmus._model.records.setup import CheckRows
from ulmus._progress import task
from ulmus._types import Floats

_MOST_ROWS = 10_000  # the time grows with their cube
_TRIAL_ROWS = 1_000  # at these, an eigendecomposition tries every penalty
_PENALTY_STEP, _LEAST_GAIN = 4.0, 1e-3
_LEAST_PENALTY = 1e-11  # times the rows' weight; a Cholesky factor is sound above it
_WIDTHS = 2.0 ** np.arange(4, -7, -1)  # in median distances; the widest wins a tie
_SQUARE_MATRICES = 5  # of doubles, held at once


def fit_kernel(
    alpha: float | None, plan: Plan, source: Source, engine: Engine, rng: np.random.Generator
) -> tuple[Fitted, LeftOut]:
    """Fit to all rows at once. What is left open is chosen by exact leave-one-out."""
    _check_size(plan, source.n_rows)
    drawn = sample_rows(source, rng)
    setup, sample = set_up_columns(plan, source, drawn, engine, rng)
    rows = setup.check_rows(sample, None)
    typical = median_distance(rows.Z[rng.permutation(len(rows.Z))])
    some = draw_positions(len(rows.Z), _TRIAL_ROWS, rng)
    if is_auto(plan.layer.width):
        width, how = _best_width(rows.take(some), typical, alpha), ", chosen by leave-one-out"
        rows = replace(rows, optimism=1.0)
    else:
        width, how = float(plan.layer.width), ""
    layer = HiddenLayer((radial_group("gaussian", rows.Z, width * typical),))
    K = layer.activate(rows.Z)
    if alpha is None and len(some) < len(K):
        dual = _descend(K, rows, _solve(K[np.ix_(some, some)], rows.take(some), None).alpha)
    else:
        dual = _solve(K, rows, alpha)
    note = f"A kernel of width {width:.3g}{how}. Its centers are the training rows."
    setup = replace(setup, layer=layer, layer_note=note)
    problem = Problem(setup, rows, True, lambda dtype: setup.moments(source, engine, dtype))
    details = RidgeDetails(dual.alpha, "leave-one-out" if alpha is None else None)
    return assess(problem, Solution(dual.weights, dual.left_out, details), source.n_rows, drawn)


def _check_size(plan: Plan, n_rows: int) -> None:
    cure = 'Fit it to a sample, or use nodes="auto", which takes any number.'
    if not is_auto(plan.layer.n_nodes):
        raise ValueError('nodes="kernel" has a node for each row. Leave out n_nodes.')
    if n_rows > _MOST_ROWS:
        raise ValueError(f'nodes="kernel" takes up to {_MOST_ROWS:,} rows, not {n_rows:,}. {cure}')
    require_memory(_SQUARE_MATRICES * 8 * n_rows**2, f"a kernel of {n_rows:,} rows", cure)


def _best_width(rows: CheckRows, typical: float, alpha: float | None) -> float:
    """Try every power of two, and then half a step to either side of the best."""
    squares = squareform(pdist(rows.Z / typical, "sqeuclidean"))

    @cache
    def error(width: float) -> float:
        RADIAL["gaussian"](np, kernel := squares / width**2)
        advance(1)
        return _error(_solve(kernel, rows, alpha), rows)

    with task("Choosing the width", len(_WIDTHS) + 2) as advance:
        best = min(_WIDTHS, key=error)
        return float(min(best, best * 2**0.5, best / 2**0.5, key=error))


def _descend(K: Floats, rows: CheckRows, alpha: float) -> DualSolution:
    """Move the penalty while that helps. A few factors cost less than the eigenvectors."""
    least = _LEAST_PENALTY * (len(K) if rows.weights is None else rows.weights.sum())
    best = start = _solve(K, rows, max(alpha, least))
    for step in (1 / _PENALTY_STEP, _PENALTY_STEP):
        while step * best.alpha >= least:
            other = _solve(K, rows, step * best.alpha)
            if not _error(other, rows) < _error(best, rows) - _LEAST_GAIN:
                break
            best = other
        if best is not start:
            break
    return best


def _solve(K: Floats, rows: CheckRows, alpha: float | None) -> DualSolution:
    return solve_kernel(K, rows.T, rows.weights, alpha)


def _error(dual: DualSolution, rows: CheckRows) -> float:
    """Return the mean log of the outputs' left-out errors, to which their units do not matter."""
    errors = np.average((dual.left_out - rows.T) ** 2, axis=0, weights=rows.weights)
    return float(np.log(errors + np.finfo(float).tiny).mean())
