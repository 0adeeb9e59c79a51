"""The first guess when there are more labels than the kernels can afford.

It blends two models whose cost hardly grows with the labels: a ridge on hidden outputs, and the
labels diffused along one graph.
"""

from collections.abc import Callable

import numpy as np

from ulmus._moments import Engine, Moments
from ulmus._readout.gcv import gcv_penalty
from ulmus._readout.ridge import solve_pseudoinverse, solve_ridge
from ulmus._structure.evidence import deal_folds, log_likelihood
from ulmus._structure.graphs import Graph
from ulmus._structure.guesses import Guess
from ulmus._structure.kernels import GraphKernel, Kernel
from ulmus._types import Floats, Ints

_FOLDS = 3
_REACH = 0.97
_GRAPH_SHARES = np.array([0, 0.25, 0.5, 0.75, 1], np.float32)

Model = Callable[[Ints], Floats]  # from the labels to leave out, to every row's scores


def blend_models(
    kernels: list[Kernel],
    view: str,
    H: Floats,
    labeled: Ints,
    votes: Floats,
    engine: Engine,
) -> Guess:
    """Blend the two by the likelihood of held-out folds. H has a row for every row."""
    folds = deal_folds(votes.argmax(axis=1), _FOLDS)
    own = [place for place, kernel in enumerate(kernels) if kernel.view == view]
    graphs = [(j, kernel.graph) for j in own if isinstance(kernel := kernels[j], GraphKernel)][-1:]
    models = [_ridge(H, labeled, votes), *(_diffusion(g, labeled, votes) for _, g in graphs)]
    runs = engine.map(lambda held: [model(held) for model in models], [np.arange(0), *folds])
    scales = np.array([1 / (scores.std() or 1) for scores in runs[0]], np.float32)

    left_out = np.zeros((len(models), *votes.shape), np.float32)
    for held, run in zip(folds, runs[1:], strict=True):
        left_out[:, held] = [scores[labeled[held]] for scores in run]
    blends = (
        np.column_stack([1 - _GRAPH_SHARES, _GRAPH_SHARES]) if graphs else np.ones((1, 1), "f4")
    )
    fits = log_likelihood(np.tensordot(blends * scales, left_out, 1), votes.argmax(axis=1))
    blend = blends[fits.argmax()]
    shares = np.zeros(len(kernels))
    shares[[own[0], *(place for place, _ in graphs)]] = blend
    scores, *by_fold = (np.tensordot(blend * scales, run, 1) for run in runs)
    kept, blended = np.ones(len(labeled), bool), np.tensordot(blend * scales, left_out, 1)
    return Guess(scores, kept, folds, by_fold, blended, left_out[0], shares)


def _ridge(H: Floats, labeled: Ints, votes: Floats) -> Model:
    own, T = H[labeled], votes - 1 / votes.shape[1]
    alpha = gcv_penalty(Moments.of(own, T))

    def scores(held: Ints) -> Floats:
        rest = Moments.of(np.delete(own, held, axis=0), np.delete(T, held, axis=0))
        weights = (solve_ridge(rest, alpha) or solve_pseudoinverse(rest, alpha)).weights
        return H @ weights.coef.astype(np.float32) + weights.intercept.astype(np.float32)

    return scores


def _diffusion(graph: Graph, labeled: Ints, votes: Floats) -> Model:
    def scores(held: Ints) -> Floats:
        sources = np.zeros((len(graph.scale), votes.shape[1]), np.float32)
        sources[labeled] = votes
        sources[labeled[held]] = 0
        spread = graph.diffuse(sources, _REACH)
        # Each row's shares of what reaches it. A row's own label would drown the rest, so the
        # scores are those of its neighbors.
        spread = graph.walk() @ spread
        spread /= np.maximum(spread.sum(axis=1, keepdims=True), np.float32(1e-12))
        return spread - spread.mean(axis=1, keepdims=True)

    return scores
