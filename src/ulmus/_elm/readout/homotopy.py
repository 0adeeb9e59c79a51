"""The exact path of the elastic net, from moments alone (LARS-EN)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ulmus._types import Bools, Floats

_STEPS_A_STRETCH = 32
_MOST_STEPS_A_NODE = 200  # real paths take under 20
_SMALLEST_BOUND = 1e-13  # as a share of the first; below it, correlations are rounding error
_MOST_CANCELLATION = 10.0  # ‖β‖ ‖residual‖ / ‖t‖²; sound fits stay under 3


@dataclass(frozen=True, eq=False)
class Problem:
    """One output's least squares, on centered nodes of unit norm."""

    gram: Floats  # (L, L) HᵀH
    cross: Floats  # (L,) Hᵀt
    squares: float  # tᵀt
    n_rows: int
    noise: float  # the rounding error in the eigenvalues of gram


@dataclass(frozen=True, eq=False)
class Knots:
    """Successive points of a path at which a node enters or leaves. It is linear between them."""

    l1: Floats  # (m,)
    coef: Floats  # (m, L)
    df: Floats  # (m,) trace(G_A (G_A + l2 I)⁻¹) over the active nodes A
    rss: Floats  # (m,) squared residual, never below its own rounding error


def is_steady(problem: Problem, length: Floats, rss: Floats) -> Bools:
    """Whether weights of this squared length cancel by no more than the noise can justify.

    Others gain next to nothing on the training rows, and explode just outside their range.
    """
    return np.sqrt(length) * np.sqrt(rss) <= _MOST_CANCELLATION * problem.squares


def while_steady(problem: Problem, path: Iterator[Knots]) -> Iterator[Knots]:
    """End a path at its first knot that is not steady."""
    for knots in path:
        length = np.einsum("ij,ij->i", knots.coef, knots.coef)
        is_wild = ~is_steady(problem, length, knots.rss)
        if not is_wild.any():
            yield knots
            continue
        if end := int(is_wild.argmax()):
            yield Knots(knots.l1[:end], knots.coef[:end], knots.df[:end], knots.rss[:end])
        return


def follow_path(problem: Problem, *, l2: float, l1: float = 0.0) -> Iterator[Knots]:
    """Minimize ‖t - Hβ‖² + l2 ‖β‖² + λ ‖β‖₁ for every λ from where β = 0 down to ``l1``.

    The path comes a stretch at a time, so a caller that has seen enough pays for no more. A node
    stays out while the active ones span it to within the noise.
    """
    from ulmus._elm.readout.homotopy_steps import Walk, advance

    n_nodes = len(problem.cross)
    bound = float(np.abs(problem.cross).max(initial=0.0))
    end = max(l1 / 2, _SMALLEST_BOUND * bound)
    walk = Walk(
        gram=np.require(problem.gram, np.float64, ["C", "W"]),
        l2=float(l2),
        noise=float(problem.noise),
        coef=np.zeros(n_nodes),
        correlation=np.array(problem.cross, dtype=np.float64),
        signs=np.zeros(n_nodes),
        refused=np.zeros(n_nodes, dtype=bool),
        exits=np.zeros(n_nodes, dtype=np.int64),
        active=np.zeros(n_nodes, dtype=np.int64),
        factor=np.empty((n_nodes, n_nodes)),
        velocity=np.empty(n_nodes),
        slope=np.empty(n_nodes),
        work=np.empty(n_nodes),
    )
    yield _describe(problem, l2, np.array([[max(bound, end), 0.0, 0.0]]), np.zeros((1, n_nodes)))
    size, trace, steps = 0, 0.0, 0
    while bound > end:
        if (steps := steps + _STEPS_A_STRETCH) > _MOST_STEPS_A_NODE * n_nodes:
            raise RuntimeError(
                "the elastic net's path does not end, as the nodes are too nearly alike. "
                "Give a larger l2, or fewer nodes."
            )
        knots, coef = np.empty((_STEPS_A_STRETCH, 3)), np.empty((_STEPS_A_STRETCH, n_nodes))
        filled, size, trace, bound = advance(walk, size, trace, bound, end, knots, coef)
        if filled:
            yield _describe(problem, l2, knots[:filled], coef[:filled])


def _describe(problem: Problem, l2: float, knots: Floats, coef: Floats) -> Knots:
    bound, df, overlap = knots.T
    length = np.einsum("ij,ij->i", coef, coef)
    rss = problem.squares - coef @ problem.cross - overlap - l2 * length
    rounding = problem.noise * (problem.squares + length)
    return Knots(l1=2 * bound, coef=coef, df=np.maximum(df, 0.0), rss=np.maximum(rss, rounding))
