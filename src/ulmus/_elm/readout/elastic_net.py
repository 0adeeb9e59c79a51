"""The L1-L2-ELM's readout: an elastic net for each output, chosen by an information criterion."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ulmus._elm.moments import Moments
from ulmus._elm.readout.criteria import information
from ulmus._elm.readout.homotopy import Problem, follow_path, while_steady
from ulmus._elm.readout.relaxed import relaxed_path
from ulmus._elm.readout.span import select_forward
from ulmus._elm.readout.weights import Weights
from ulmus._progress import task
from ulmus._threads import in_order
from ulmus._types import Bools, Floats, Ints

# A path stops when it is this many nodes past its best score, or this far above it.
_PATIENCE, _HOPELESS = 100, 300.0
_L2_MULTIPLES = (0.1, 1.0)
# Similar nodes share their degrees of freedom, so the score alone may keep every one of them.
_MOST_GROWTH = 1.5  # the nodes that an L2 term may keep, for each one of the lasso's
# A node that varies less than this share of the mean is constant: at unit norm it would be wild.
_LEAST_SPREAD = 1e-6
_LEAST_DEVIATION = 1e-13  # of an output, as a share of its mean; less is rounding error


@dataclass(frozen=True, eq=False)
class ElasticNetPath:
    """One output's path at its chosen ``l2``: an entry for each time that a node enters or leaves.

    With ``criterion="auto"`` it has only some of those entries, each at its best relaxation and L2.

    Attributes
    ----------
    l2 : float
        The fitted model's L2 penalty.
    l1, n_nodes, df, score : ndarray of shape (n_knots,)
        The falling L1 penalty, and the model's nonzero weights, degrees of freedom and criterion.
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
    is_cut_by_budget: bool  # whether max_nodes left out nodes that would have been kept

    @property
    def score(self) -> float:
        return sum(float(path.score[path.chosen]) for path in self.paths)


@dataclass(frozen=True, eq=False)
class _Fit:
    coef: Floats  # (L,) for nodes of unit norm
    path: ElasticNetPath
    rss: float = np.nan  # only the choice of l2 needs it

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
    allowed: Bools | bool = True,
    steady: bool = False,
    are_classes: bool = False,
    n_threads: int = 1,
) -> SparseReadout:
    """Minimize ‖t - Hβ‖² + l2 ‖β‖² + l1 ‖β‖₁ for each output t, on centered nodes of unit norm.

    A penalty left at None is chosen for each output by ``criterion``. If the outputs together use
    more than ``max_nodes``, they are solved again on the best ``max_nodes`` of those nodes. Nodes
    that are constant, or not ``allowed``, are never used. ``steady`` ends each path as
    ``while_steady`` does. The criterion ``"auto"`` takes no penalties, and relaxes the lasso.
    """
    if criterion == "auto":
        fit_output = partial(_fit_relaxed, is_class=are_classes)
    else:
        score = partial(information, criterion, n_rows=moments.n_rows, n_nodes=len(moments.gram))
        fit_output = partial(_fit_output, l1=l1, l2=l2, score=score, steady=steady)

    def solve(nodes: Ints, *, is_cut_by_budget: bool) -> SparseReadout:
        scaled, norms = at_unit_norm(moments, nodes)
        problems, fits = _problems(scaled), []
        with task("Pruning", len(problems)) as advance:
            for fit in in_order(fit_output, problems, min(n_threads, len(problems))):
                fits.append(fit)
                advance(1)
        coef = np.column_stack([fit.coef for fit in fits]) / norms[:, None]
        is_used = coef.any(axis=1)
        kept = nodes[is_used]
        weights = Weights.through(coef[is_used], moments.hidden_mean[kept], moments.target_mean)
        return SparseReadout(kept, weights, tuple(fit.path for fit in fits), is_cut_by_budget)

    readout = solve(np.flatnonzero(_vary(moments) & allowed), is_cut_by_budget=False)
    used = readout.kept_nodes
    if max_nodes is None or len(used) <= max_nodes:
        return readout
    # Cutting the paths short would also meet the budget, but with heavily shrunk weights.
    scaled, _ = at_unit_norm(moments, used)
    cross = np.column_stack([p.cross / np.sqrt(p.squares or 1.0) for p in _problems(scaled)])
    best = select_forward(scaled.gram, cross, noise=scaled.noise, budget=max_nodes)
    return solve(used[best], is_cut_by_budget=True)


def _vary(moments: Moments) -> Bools:
    spread = moments.gram.diagonal()
    floor = max(moments.noise, _LEAST_SPREAD * spread.mean())
    rounding = moments.count * (np.finfo(np.float32).eps * moments.hidden_mean) ** 2
    return spread > np.maximum(floor, rounding)


def at_unit_norm(moments: Moments, nodes: Ints) -> tuple[Moments, Floats]:
    """Return the moments of these nodes, each divided by its norm, and the norms."""
    own = moments.take(nodes)
    norms = np.sqrt(own.gram.diagonal())
    scaled = replace(
        own,
        hidden_mean=own.hidden_mean / norms,
        gram=own.gram / np.outer(norms, norms),
        cross=own.cross / norms[:, None],
        noise=moments.noise / moments.gram.diagonal().mean() if len(nodes) else 0.0,
    )
    return scaled, norms


def _problems(moments: Moments) -> list[Problem]:
    varies = moments.target_squares > moments.count * (_LEAST_DEVIATION * moments.target_mean) ** 2
    return [
        Problem(moments.gram, cross, float(squares), moments.n_rows, moments.noise)
        for cross, squares in zip((moments.cross * varies).T, moments.target_squares, strict=True)
    ]


def _fit_relaxed(problem: Problem, *, is_class: bool) -> _Fit:
    scores, l1, l2, df, coef = map(
        np.array, zip(*relaxed_path(problem, is_class=is_class), strict=True)
    )
    best, n_nodes = int(scores.argmin()), np.count_nonzero(coef, axis=1)
    path = ElasticNetPath(float(l2[best]), l1, n_nodes, df, scores, best, 0 < best == len(l1) - 1)
    return _Fit(coef[best], path)


def _fit_output(
    problem: Problem,
    *,
    l1: float | None,
    l2: float | None,
    score: Callable[..., Floats],
    steady: bool,
) -> _Fit:
    """Choose ``l2`` around the value that the lasso's own weights suggest."""
    follow = partial(_best_on_path, problem, l1=l1, score=score, steady=steady)
    if l2 is not None:
        return follow(l2=l2)
    best = follow(l2=0.0)
    if not (n_nodes := np.count_nonzero(best.coef)):
        return best
    # Hoerl, Kennard and Baldwin's rule: the noise's variance over the mean squared weight.
    suggested = best.rss / problem.n_rows * n_nodes / (best.coef @ best.coef)
    for l2 in (float(multiple * suggested) for multiple in _L2_MULTIPLES):
        if l2 < problem.noise:
            continue
        fit = follow(l2=l2)
        if np.count_nonzero(fit.coef) > _MOST_GROWTH * n_nodes:
            break
        best = fit if fit.score <= best.score else best
    return best


def _best_on_path(
    problem: Problem, *, l1: float | None, l2: float, score: Callable[..., Floats], steady: bool
) -> _Fit:
    """Follow one path down to the given ``l1``, or until it is well past its best score."""
    stretches = []
    seen, least, chosen, most_nodes = 0, np.inf, 0, 0
    path = follow_path(problem, l2=l2, l1=l1 or 0.0)
    for knots in while_steady(problem, path) if steady else path:
        scores = score(rss=knots.rss, df=knots.df)
        n_nodes = np.count_nonzero(knots.coef, axis=1)
        stretches.append((knots.l1, n_nodes, knots.df, scores))
        best = int(scores.argmin()) if l1 is None else len(scores) - 1
        if l1 is not None or scores[best] < least:
            least, chosen, most_nodes = scores[best], seen + best, n_nodes[best] + _PATIENCE
            coef, rss = knots.coef[best], float(knots.rss[best])
        seen += len(scores)
        if l1 is None and (n_nodes[-1] >= most_nodes or scores[-1] > least + _HOPELESS):
            break
    l1s, n_nodes, df, scores = map(np.concatenate, zip(*stretches, strict=True))
    best_at_end = l1 is None and 0 < chosen == seen - 1
    return _Fit(coef, ElasticNetPath(l2, l1s, n_nodes, df, scores, chosen, best_at_end), rss)
