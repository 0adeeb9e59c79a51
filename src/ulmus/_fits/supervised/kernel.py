"""The kernel ELM: a Gaussian node on every row, and a penalty on the function's norm."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ulmus._checks import is_auto
from ulmus._data.sources import Source
from ulmus._data.sources.sampling import draw_positions, sample_rows
from ulmus._elm.hidden import HiddenLayer, median_distance, radial_group
from ulmus._elm.moments import Engine, require_memory
from ulmus._elm.readout.dual import solve_kernel
from ulmus._fits.supervised.assessment import assess
from ulmus._fits.supervised.plan import Plan, set_up_columns
from ulmus._fits.supervised.problem import Problem, Solution
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.details import RidgeDetails
from ulmus._model.records.network import Fitted
from ulmus._model.records.setup import CheckRows
from ulmus._progress import task

MOST_ROWS = 10_000  # the time grows with their cube, and is minutes here
_ROWS_FOR_WIDTH = 1_000
_WIDTHS = 2.0 ** np.arange(4, -7, -1)  # in median distances; the widest wins a tie
_SQUARE_MATRICES = 6  # of doubles, held at once


def fit_kernel(
    alpha: float | None, plan: Plan, source: Source, engine: Engine, rng: np.random.Generator
) -> tuple[Fitted, LeftOut]:
    """Fit to all rows at once. What is left open is chosen by exact leave-one-out."""
    _check_size(plan, source.n_rows)
    drawn = sample_rows(source, rng)
    setup, sample = set_up_columns(plan, source, drawn, engine, rng)
    rows = setup.check_rows(sample, None)
    if not len(rows.Z):
        raise ValueError("every row has a weight of zero. Give some class a weight above zero.")
    typical = median_distance(rows.Z[rng.permutation(len(rows.Z))])
    if is_auto(plan.layer.width):
        some = rows.take(draw_positions(len(rows.Z), _ROWS_FOR_WIDTH, rng))
        width, how = _best_width(some, typical, alpha), ", chosen by leave-one-out"
        rows = replace(rows, optimism=1.0)
    else:
        width, how = float(plan.layer.width), ""
    layer = HiddenLayer((radial_group("gaussian", rows.Z, width * typical),))
    dual = solve_kernel(layer.activate(rows.Z), rows.T, rows.weights, alpha)
    note = f"A kernel of width {width:.3g}{how}. Its centers are the training rows."
    setup = replace(setup, layer=layer, layer_note=note)
    problem = Problem(setup, rows, True, lambda dtype: setup.moments(source, engine, dtype))
    details = RidgeDetails(dual.alpha, "leave-one-out" if alpha is None else None)
    return assess(problem, Solution(dual.weights, dual.left_out, details), source.n_rows, drawn)


def _check_size(plan: Plan, n_rows: int) -> None:
    cure = 'Fit it to a sample, or use nodes="auto", which takes any number.'
    if not is_auto(plan.layer.n_nodes):
        raise ValueError('nodes="kernel" has a node for each row. Leave out n_nodes.')
    if n_rows > MOST_ROWS:
        raise ValueError(f'nodes="kernel" takes up to {MOST_ROWS:,} rows, not {n_rows:,}. {cure}')
    require_memory(_SQUARE_MATRICES * 8 * n_rows**2, f"a kernel of {n_rows:,} rows", cure)


def _best_width(rows: CheckRows, typical: float, alpha: float | None) -> float:
    """Try every power of two, and then half a step to either side of the best."""
    squares = squareform(pdist(rows.Z / typical, "sqeuclidean"))

    @cache
    def error(width: float) -> float:
        # Without a floor, denormal numbers would stall the processor.
        kernel = np.exp(-np.minimum(squares / width**2, 60))
        left_out = solve_kernel(kernel, rows.T, rows.weights, alpha).left_out
        errors = np.average((left_out - rows.T) ** 2, axis=0, weights=rows.weights)
        advance(1)
        return float(np.log(errors + np.finfo(float).tiny).mean())  # whatever the outputs' units

    with task("Choosing the width", len(_WIDTHS) + 2) as advance:
        best = min(_WIDTHS, key=error)
        return float(min(best, best * 2**0.5, best / 2**0.5, key=error))
