"""The L1-L2-ELM's readout: an elastic net for each output, chosen by an information criterion."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ulmus._moments import Moments
from ulmus._readout.criteria import information
from ulmus._readout.homotopy import Problem, follow_path
from ulmus._readout.span import select_forward
from ulmus._readout.weights import Weights
from ulmus._types import Floats, Ints

_PATIENCE = 100  # a path stops this many nodes past its best score
_L2_MULTIPLES = (0.1, 1.0, 10.0)
# A node that varies less than this share of the mean is constant: at unit norm it would be wild.
_LEAST_SPREAD = 1e-6
_LEAST_DEVIATION = 1e-13  # of an output, as a share of its mean; less is rounding error


@dataclass(frozen=True, eq=False)
class ElasticNetPath:
    """One output's path at its chosen ``l2``: an entry for each time that a node enters or leaves.

    Attributes
    ----------
    l2 : float
        The L2 penalty, the same all along.
    l1, n_nodes, df, score : ndarray of shape (n_knots,)
        The falling L1 penalty, and the model's nonzero weights, degrees of freedom and BIC or AIC.
    chosen : int
        The position of the fitted model.
    best_at_end : bool
        Whether the score was at its best where the path ran out, so more nodes may fit better.
    """

    l2: float
    l1: Floats
    n_nodes: Ints
    df: Floats
    score: Floats
    chosen: int
    best_at_end: bool


@dataclass(frozen=True, eq=False)
class SparseReadout:
    kept_nodes: Ints  # those that some output uses
    weights: Weights  # for the kept nodes
    paths: tuple[ElasticNetPath, ...]
    met_budget: bool  # whether max_nodes left out nodes that would have been kept


@dataclass(frozen=True, eq=False)
class _Fit:
    coef: Floats  # (L,) for nodes of unit norm
    rss: float
    path: ElasticNetPath

    @property
    def score(self) -> float:
        return float(self.path.score[self.path.chosen])


def solve_elastic_net(
    moments: Moments,
    *,
    l1: float | None = None,
    l2: float | None = None,
    criterion: str = "bic",
    max_nodes: int | None = None,
    map_outputs: Callable[..., Iterable[Any]] = map,
) -> SparseReadout:
    """Minimize ‖t - Hβ‖² + l2 ‖β‖² + l1 ‖β‖₁ for each output t, on centered nodes of unit norm.

    A penalty left at None is chosen for each output by ``criterion``. If the outputs together use
    more than ``max_nodes``, they are solved again on the best ``max_nodes`` of those nodes.
    """
    spread = moments.gram.diagonal()
    score = partial(information, criterion, n_rows=moments.n_rows, n_nodes=len(spread))
    fit_output = partial(_fit_output, l1=l1, l2=l2, score=score)

    def solve(nodes: Ints, *, met_budget: bool) -> SparseReadout:
        fits = list(map_outputs(fit_output, _problems(moments, nodes)))
        coef = np.column_stack([fit.coef for fit in fits]) / np.sqrt(spread[nodes, None])
        is_used = coef.any(axis=1)
        kept = nodes[is_used]
        weights = Weights.through(coef[is_used], moments.hidden_mean[kept], moments.target_mean)
        return SparseReadout(kept, weights, tuple(fit.path for fit in fits), met_budget)

    readout = solve(_varying_nodes(moments), met_budget=False)
    used = readout.kept_nodes
    if max_nodes is None or len(used) <= max_nodes:
        return readout
    # Cutting the paths short would also meet the budget, but with heavily shrunk weights.
    problems = _problems(moments, used)
    gram, noise = problems[0].gram, problems[0].noise
    cross = np.column_stack([p.cross / np.sqrt(p.squares or 1.0) for p in problems])
    return solve(used[select_forward(gram, cross, noise=noise, budget=max_nodes)], met_budget=True)


def _varying_nodes(moments: Moments) -> Ints:
    spread = moments.gram.diagonal()
    floor = max(moments.noise, _LEAST_SPREAD * spread.mean())
    rounding = moments.count * (np.finfo(np.float32).eps * moments.hidden_mean) ** 2
    return np.flatnonzero(spread > np.maximum(floor, rounding))


def _problems(moments: Moments, nodes: Ints) -> list[Problem]:
    """Scale the given nodes to unit norm."""
    spread = moments.gram.diagonal()
    norms = np.sqrt(spread[nodes])
    gram = moments.gram[np.ix_(nodes, nodes)]
    gram /= norms
    gram /= norms[:, None]
    noise = moments.noise / spread.mean() if len(nodes) else 0.0
    varies = moments.target_squares > moments.count * (_LEAST_DEVIATION * moments.target_mean) ** 2
    crosses = moments.cross[nodes] / norms[:, None] * varies
    return [
        Problem(gram, cross, float(squares), moments.n_rows, noise)
        for cross, squares in zip(crosses.T, moments.target_squares, strict=True)
    ]


def _fit_output(
    problem: Problem, *, l1: float | None, l2: float | None, score: Callable[..., Floats]
) -> _Fit:
    """Choose ``l2`` around the value that the lasso's own weights suggest."""
    follow = partial(_best_on_path, problem, l1=l1, score=score)
    if l2 is not None:
        return follow(l2=l2)
    best = follow(l2=0.0)
    if not best.coef.any():
        return best
    # Hoerl, Kennard and Baldwin's rule: the noise's variance over the mean squared weight.
    suggested = best.rss / problem.n_rows / np.mean(best.coef[best.coef != 0] ** 2)
    for multiple in _L2_MULTIPLES:
        fit = follow(l2=float(multiple * suggested))
        best = fit if fit.score <= best.score else best
    return best


def _best_on_path(
    problem: Problem, *, l1: float | None, l2: float, score: Callable[..., Floats]
) -> _Fit:
    """Follow one path down to the given ``l1``, or until it is well past its best score."""
    stretches = []
    seen, least, chosen, most_nodes = 0, np.inf, 0, 0
    for knots in follow_path(problem, l2=l2, l1=l1 or 0.0):
        scores = score(rss=knots.rss, df=knots.df)
        n_nodes = np.count_nonzero(knots.coef, axis=1)
        stretches.append((knots.l1, n_nodes, knots.df, scores))
        best = int(scores.argmin()) if l1 is None else len(scores) - 1
        if l1 is not None or scores[best] < least:
            least, chosen, most_nodes = scores[best], seen + best, n_nodes[best] + _PATIENCE
            coef, rss = knots.coef[best], float(knots.rss[best])
        seen += len(scores)
        if l1 is None and (n_nodes[-1] >= most_nodes or np.isinf(scores[-1])):
            break
    l1s, n_nodes, df, scores = map(np.concatenate, zip(*stretches, strict=True))
    best_at_end = l1 is None and 0 < chosen == seen - 1
    return _Fit(coef, rss, ElasticNetPath(l2, l1s, n_nodes, df, scores, chosen, best_at_end))
