"""The ridge ELM."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ulmus._estimators.parameters import check_number, is_auto
from ulmus._estimators.problem import Problem, Solution
from ulmus._estimators.supervised import SupervisedClassifier, SupervisedELM, SupervisedRegressor
from ulmus._moments import Engine
from ulmus._readout.dual import solve_dual
from ulmus._readout.gcv import gcv_penalty
from ulmus._readout.ridge import left_out_outputs, solve_pseudoinverse, solve_ridge
from ulmus._types import Precision

_ROWS_FOR_LEAVE_ONE_OUT = 400


@dataclass(frozen=True)
class RidgeDetails:
    alpha: float
    chosen_by: str | None


class RidgeELM(SupervisedELM):
    alpha: float | str

    @property
    def alpha_(self) -> float:
        """The penalty that was used."""
        return self._fitted.details.alpha

    def _check_parameters(self) -> None:
        check_number("alpha", self.alpha)

    def _solved_size(self, n_nodes: int, n_rows: int) -> int:
        return min(n_nodes, n_rows)

    def _solve(self, problem: Problem, engine: Engine) -> Solution:
        layer, check = problem.setup.layer, problem.check
        alpha = problem.suggested_alpha if is_auto(self.alpha) else float(self.alpha)
        chosen_by = "the search" if is_auto(self.alpha) else None
        if problem.is_whole and len(check.Z) <= max(layer.n_nodes, _ROWS_FOR_LEAVE_ONE_OUT):
            dual = solve_dual(layer.activate(check.Z), check.T, check.weights, alpha)
            details = RidgeDetails(dual.alpha, "leave-one-out" if alpha is None else chosen_by)
            return Solution(dual.weights, dual.left_out, details)

        # float32 runs at twice the rate, and whether it is fine enough shows only in the solution.
        precisions: list[Precision] = [np.float64] if alpha == 0 else [np.float32, np.float64]
        for dtype in precisions:
            moments = problem.moments(dtype)
            penalty = gcv_penalty(moments) if alpha is None else alpha
            if (solved := solve_ridge(moments, penalty)) is not None:
                break
        else:
            solved = solve_pseudoinverse(moments, penalty)
        H = layer.activate(check.Z.astype(dtype))
        outputs, leverages = solved.weights.outputs(H), solved.leverages(H, check.weights)
        details = RidgeDetails(penalty, "GCV" if alpha is None else chosen_by)
        return Solution(solved.weights, left_out_outputs(outputs, check.T, leverages), details)

    def _describe(self) -> tuple[list[str], dict[str, Any]]:
        details = self._fitted.details
        how = f", chosen by {details.chosen_by}" if details.chosen_by else ""
        readout = f"ridge, alpha {details.alpha:.3g}{how}" if details.alpha else "Moore-Penrose"
        return [f"Readout: {readout}."], {"alpha": details.alpha}


class ELMClassifier(SupervisedClassifier, RidgeELM):
    """An extreme learning machine for classes, with a ridge readout.

    Minimizes Σ wᵢ ‖tᵢ − hᵢW − b‖² + alpha ‖W‖², where hᵢ is a row's hidden outputs and tᵢ is +1
    for its class and −1 for the others. y may also be a 0/1 matrix, a column for each label.

    Parameters
    ----------
    alpha : float or "auto"
        The ridge penalty. 0 gives the Moore-Penrose solution.
    class_weight : dict, "balanced" or None
        How many times a row of each class counts.
    n_nodes, nodes, width, random_state, n_jobs, device, verbose
        See `ELMFeatures`. Of the first three, those left at ``"auto"`` are chosen from the data.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: str | list[str] = "auto",
        width: float | str = "auto",
        alpha: float | str = "auto",
        class_weight: dict[Any, float] | str | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        device: str = "cpu",
        verbose: bool | str = "auto",
    ) -> None:
        self.n_nodes = n_nodes
        self.nodes = nodes
        self.width = width
        self.alpha = alpha
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose


class ELMRegressor(SupervisedRegressor, RidgeELM):
    """An extreme learning machine for one or many numbers, with a ridge readout.

    Minimizes Σ wᵢ ‖yᵢ − hᵢW − b‖² + alpha ‖W‖², where hᵢ is a row's hidden outputs.

    Parameters
    ----------
    alpha : float or "auto"
        The ridge penalty, shared by the outputs. 0 gives the Moore-Penrose solution.
    n_nodes, nodes, width, random_state, n_jobs, device, verbose
        See `ELMFeatures`. Of the first three, those left at ``"auto"`` are chosen from the data.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: str | list[str] = "auto",
        width: float | str = "auto",
        alpha: float | str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        device: str = "cpu",
        verbose: bool | str = "auto",
    ) -> None:
        self.n_nodes = n_nodes
        self.nodes = nodes
        self.width = width
        self.alpha = alpha
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose
