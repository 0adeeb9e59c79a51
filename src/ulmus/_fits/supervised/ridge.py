"""The ridge readout: in the dual, by factorization or by iteration, whichever is quickest."""

from dataclasses import dataclass

import numpy as np

from ulmus._checks import check_number, is_auto
from ulmus._data.sources.sampling import thin
from ulmus._elm.moments import Engine
from ulmus._elm.readout.conjugate import plan_iterations, solve_iteratively
from ulmus._elm.readout.dual import solve_dual
from ulmus._elm.readout.gcv import gcv_penalty
from ulmus._elm.readout.ridge import (
    RidgeSolution,
    left_out_outputs,
    solve_pseudoinverse,
    solve_ridge,
)
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._fits.supervised.problem import Method, Problem, Solution
from ulmus._model.records.details import RidgeDetails
from ulmus._threads import limit_blas
from ulmus._types import Precision

_ROWS_FOR_LEAVE_ONE_OUT = 400
_ROWS_WORTH_THREADS = 1000  # below this, NumPy's and SciPy's lose more to each other than they gain


def _by_iteration(problem: Problem, alpha: float, engine: Engine) -> RidgeSolution | None:
    """Solve by conjugate gradients, if they are quicker here than forming the moments."""
    batch, setup = problem.in_memory, problem.setup
    if batch is None or engine.device is not None:
        return None
    plan = plan_iterations(batch.table.n_rows, setup.layer, setup.targets.n_outputs)
    if plan is None:
        return None
    sample = thin(batch, plan.sample_rows, np.random.default_rng(0))
    sampled = engine.moments(setup.layer, *setup.rows(sample, np.float32))
    rows = setup.rows(batch, np.float32)
    return solve_iteratively(setup.layer, *rows, sampled, alpha, plan.most_passes, engine)


def _by_factorization(
    problem: Problem, alpha: float | None, is_fine: bool
) -> tuple[RidgeSolution, float, Precision]:
    """Return the solution, its penalty (by GCV if none is given) and the precision it needed."""
    # float32 runs at twice the rate, and whether it is fine enough shows only in the solution.
    precisions: list[Precision] = [np.float64] if is_fine else [np.float32, np.float64]
    for dtype in precisions:
        moments = problem.moments(dtype)
        penalty = gcv_penalty(moments) if alpha is None else alpha
        if (solved := solve_ridge(moments, penalty)) is not None:
            return solved, penalty, dtype
    return solve_pseudoinverse(moments, penalty), penalty, dtype


@dataclass(frozen=True)
class Ridge(Method):
    alpha: float | str = "auto"

    takes_boxes = True

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha)

    def solved_size(self, n_nodes: int, n_rows: int) -> int:
        return min(n_nodes, n_rows)

    def solve(self, problem: Problem, request: LayerRequest, engine: Engine) -> Solution:
        layer, check = problem.setup.layer, problem.check
        alpha = problem.suggested_alpha if is_auto(self.alpha) else float(self.alpha)
        chosen_by = "the search" if is_auto(self.alpha) else None
        if problem.is_whole and len(check.Z) <= max(layer.n_nodes, _ROWS_FOR_LEAVE_ONE_OUT):
            with limit_blas(1 if len(check.Z) < _ROWS_WORTH_THREADS else engine.n_threads):
                dual = solve_dual(layer.activate(check.Z), check.T, check.weights, alpha)
            details = RidgeDetails(dual.alpha, "leave-one-out" if alpha is None else chosen_by)
            return Solution(dual.weights, dual.left_out, details)

        is_fine = problem.needs_float64 if is_auto(self.alpha) else alpha == 0
        solved = _by_iteration(problem, alpha, engine) if alpha and not is_fine else None
        dtype: Precision = np.float32
        penalty = alpha or 0.0
        if solved is None:
            solved, penalty, dtype = _by_factorization(problem, alpha, is_fine)
        with limit_blas(1):  # NumPy's BLAS threads would fight SciPy's, which are still spinning
            H = layer.activate(check.Z.astype(dtype))
            outputs = solved.weights.outputs(H)
        left_out = left_out_outputs(outputs, check.T, solved.leverages(H, check.weights))
        details = RidgeDetails(penalty, "GCV" if alpha is None else chosen_by)
        return Solution(solved.weights, left_out, details)
