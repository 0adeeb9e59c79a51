"""The L1-L2 readout: an elastic net for each output, and only the nodes that they use."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ulmus._checks import check_choice, check_count, check_number, is_auto
from ulmus._data.columns import Encoder
from ulmus._data.columns.targets import NumberTargets
from ulmus._data.sources import Batch
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Engine
from ulmus._elm.readout.criteria import CRITERIA
from ulmus._elm.readout.elastic_net import SparseReadout, solve_elastic_net
from ulmus._elm.readout.elastic_net_left_out import left_out_of
from ulmus._elm.search import Choice
from ulmus._fits.supervised.layer import LayerRequest, choose_layer
from ulmus._fits.supervised.offers import bumps_of, plain_offer, readable_offer, thrifty_offer
from ulmus._fits.supervised.problem import Method, Problem, Solution
from ulmus._model.records.details import SparseDetails
from ulmus._types import Bools, Floats, Precision

_NODES_ON_OFFER = 450
_LARGEST_SHARE_OF_A_ROW = 0.75  # of a node's variance
_ROWS_A_WEIGHT_FOR_FLOAT32 = 10
_CLEAN = 1e-3  # of an output's variance; float32 moments may be all that keeps its error so high


@dataclass(frozen=True)
class ElasticNet(Method):
    l1: float | str = "auto"
    l2: float | str = "auto"
    criterion: str = "auto"
    max_nodes: int | None = None

    def __post_init__(self) -> None:
        check_number("l1", self.l1)
        check_number("l2", self.l2)
        check_choice("criterion", self.criterion, ("auto", *CRITERIA))
        if self.max_nodes is not None:
            check_count("max_nodes", self.max_nodes)

    def nodes_wanted(self, request: LayerRequest) -> int:
        return _NODES_ON_OFFER if is_auto(request.n_nodes) else int(request.n_nodes)

    @property
    def rule(self) -> str:
        """The criterion in force. A given penalty means what it does in the published method."""
        is_given = not (is_auto(self.l1) and is_auto(self.l2))
        return "bic" if is_given and is_auto(self.criterion) else self.criterion

    def choose_layer(
        self, request: LayerRequest, encoder: Encoder, sample: Batch, T: Floats, **options: Any
    ) -> Choice:
        if request.nodes == "rules":
            return readable_offer(request, encoder, sample, T, options["rng"])
        if not is_auto(request.nodes):
            return choose_layer(request, encoder, sample, T, **options)
        offer = thrifty_offer if is_auto(self.rule) else plain_offer
        return offer(request, encoder, sample, T, **options)

    def solve(self, problem: Problem, request: LayerRequest, engine: Engine) -> Solution:
        layer, check = problem.setup.layer, problem.check
        allowed = _rest_on_several_rows(layer.activate(check.Z)) if problem.is_whole else True
        solve_on = partial(
            solve_elastic_net,
            l1=None if is_auto(self.l1) else float(self.l1),
            l2=None if is_auto(self.l2) else float(self.l2),
            criterion=self.rule,
            max_nodes=self.max_nodes,
            # Wide nodes of the user's choice may fit only by canceling.
            steady=all(map(is_auto, (self.l1, request.nodes, request.width))),
            are_classes=not isinstance(problem.setup.targets, NumberTargets),
            n_threads=engine.n_threads,
        )
        bumps = bumps_of(layer) & (is_auto(self.rule) and is_auto(request.nodes))
        for dtype in _precisions(problem):
            moments = problem.moments(dtype)
            readout = solve_on(moments, allowed=allowed)
            if bumps.any():  # the lasso reaches for sharp nodes first, even where these do better
                smooth = solve_on(moments, allowed=allowed & bumps)
                if smooth.score <= readout.score + _luck(layer, readout, bumps, moments.n_rows):
                    readout = smooth
            H = layer.take(readout.kept_nodes).activate(check.Z)
            left_out, are_fine = left_out_of(readout, moments, H, check.T, check.weights)
            # The relaxed path stops by itself where rounding hides the error, so it seems fine.
            is_clean = (left_out - check.T).var(axis=0) < _CLEAN * check.T.var(axis=0)
            if are_fine and not (is_auto(self.rule) and is_clean.any()):
                break
        criterion = self.rule if is_auto(self.l1) or is_auto(self.l2) else None
        details = SparseDetails(readout.paths, criterion, layer.n_nodes, readout.is_cut_by_budget)
        return Solution(readout.weights, left_out, details, readout.kept_nodes)


def _luck(layer: HiddenLayer, readout: SparseReadout, bumps: Bools, n_rows: int) -> float:
    """What the whole offer's score gains by chance, from more choice and from fitted thresholds."""
    kept = layer.take(readout.kept_nodes).groups
    n_rules = sum(group.n_nodes for group in kept if group.kind == "box")
    return float(n_rules * np.log(n_rows) - 2 * np.log(bumps.mean()))


def _precisions(problem: Problem) -> list[Precision]:
    """Try float32 first only where the pass is most of the work, and can be made again.

    It runs at twice the rate, but whether it was fine enough shows only in the solution.
    """
    n_weights, rows = problem.setup.layer.n_nodes * problem.check.T.shape[1], problem.in_memory
    is_long = rows is not None and rows.table.n_rows >= _ROWS_A_WEIGHT_FOR_FLOAT32 * n_weights
    return [np.float32, np.float64] if is_long and not problem.is_whole else [np.float64]


def _rest_on_several_rows(H: Floats) -> Bools:
    """Find the nodes that no one row dominates. The others fit its noise, and swing on new rows."""
    squares = (H - H.mean(axis=0)) ** 2
    return squares.max(axis=0) <= _LARGEST_SHARE_OF_A_ROW * squares.sum(axis=0)
