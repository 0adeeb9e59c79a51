"""The relaxed elastic net: the lasso picks the nodes, and then need not shrink them as much.

At a point of the lasso's path with active nodes A and signs s, the weights are

    β = (G_A + l2 I)⁻¹ (H_Aᵀt − φ · (l1 / 2) · s)

φ = 1 and l2 = 0 is the lasso itself, and φ = 0 a ridge fit to its nodes. One criterion chooses the
point, φ and l2 together.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ulmus._elm.readout.criteria import relaxed_information
from ulmus._elm.readout.homotopy import Problem, follow_path, is_steady, while_steady
from ulmus._types import Floats

_SHRINKAGES, _L2S = (own.ravel() for own in np.meshgrid([1, 0.5, 0], [0, 1e-4, 1e-3, 0.01, 0.1]))
_STEP = 0.8  # from one l1 that is tried to the next; each costs an eigendecomposition
_PATIENCE = 8  # such steps past the best score
# A class's squared error goes on falling after it is told from the others. With this share of its
# variance added to the error, what is gained below that share counts for less and less.
_TOLD_APART = 0.05


class Point(NamedTuple):
    """The best weights on the nodes that the lasso has at ``l1``."""

    score: float
    l1: float
    l2: float
    df: float
    coef: Floats


def relaxed_path(problem: Problem, *, is_class: bool) -> list[Point]:
    """Return points from the empty model on, until they are well past the best."""
    points: list[Point] = []
    for l1, coef in _spaced_knots(problem):
        points.append(_relaxed(problem, l1, coef, is_class))
        if len(points) - np.argmin([point.score for point in points]) > _PATIENCE:
            break
    return points


def _spaced_knots(problem: Problem) -> Iterator[tuple[float, Floats]]:
    bound, skipped = np.inf, None
    for knots in while_steady(problem, follow_path(problem, l2=0.0)):
        for l1, coef in zip(knots.l1.tolist(), knots.coef, strict=True):
            if 2 * np.count_nonzero(coef) > problem.n_rows:
                return
            if l1 > bound:
                skipped = l1, coef
                continue
            bound, skipped = _STEP * l1, None
            yield l1, coef
    if skipped is not None:
        yield skipped


def _relaxed(problem: Problem, l1: float, lasso: Floats, is_class: bool) -> Point:
    active = np.flatnonzero(lasso)
    spreads, axes = np.linalg.eigh(problem.gram[np.ix_(active, active)])
    spreads = np.maximum(spreads, problem.noise)
    cross, signs = problem.cross[active] @ axes, np.sign(lasso[active]) @ axes
    damped = spreads + _L2S[:, None]  # a row for each pair of φ and l2, in the axes' terms
    weights = (cross - np.outer(_SHRINKAGES * l1 / 2, signs)) / damped
    length = np.square(weights).sum(axis=1)
    rss = problem.squares - 2 * weights @ cross + np.square(weights) @ spreads
    rss = np.maximum(rss, problem.noise * (problem.squares + length))
    df = (spreads / damped).sum(axis=1)
    scores = relaxed_information(
        rss=rss + is_class * _TOLD_APART * problem.squares,
        df=df,
        shrinkage=_SHRINKAGES,
        n_kept=len(active),
        n_rows=problem.n_rows,
    )
    best = int(np.where(is_steady(problem, length, rss), scores, np.inf).argmin())
    coef = np.zeros(len(lasso))
    coef[active] = axes @ weights[best]
    return Point(float(scores[best]), l1, float(_L2S[best]), float(df[best]), coef)
