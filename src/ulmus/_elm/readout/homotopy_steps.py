"""The compiled steps of the homotopy. Import this late: numba is slow to load.

M is the Gram matrix of the active nodes, plus ``l2`` on its diagonal. Along the path, each active
node's correlation with the residual is ±bound, where bound = l1 / 2, and no other's is larger.
"""

import math
from typing import NamedTuple

from ulmus._compiling import compiled
from ulmus._types import Bools, Floats, Ints

# A correlation that closes on the bound more slowly than this runs parallel to it.
_PARALLEL = 1e-12
_TIED = 1e-12  # a step shorter than this share of the bound goes nowhere
# Rounding can send a node in and out for ever at one bound. After so many exits it stays out.
_MOST_EXITS = 4


class Walk(NamedTuple):
    """Where a path stands. ``advance`` changes the arrays in place."""

    gram: Floats  # (L, L)
    l2: float
    noise: float
    coef: Floats  # (L,)
    correlation: Floats  # (L,) cross - (gram + l2) coef
    signs: Floats  # (L,) 0 for the nodes that are not active
    refused: Bools  # (L,) nodes that the active ones already span
    exits: Ints  # (L,) how often each node has left since the bound last fell
    active: Ints  # (L,) in the order of the factor's rows
    factor: Floats  # (L, L) lower Cholesky factor of M
    velocity: Floats  # (L,) rise of the active weights as the bound falls by 1
    slope: Floats  # (L,) fall of the correlations as the bound falls by 1
    work: Floats  # (L,)


@compiled()
def _solve_lower(factor: Floats, size: int, x: Floats) -> float:
    """Replace x by factor⁻¹ x, and return its squared norm."""
    squares = 0.0
    for i in range(size):
        row, known = factor[i], 0.0
        for j in range(i):
            known += row[j] * x[j]
        x[i] = (x[i] - known) / row[i]
        squares += x[i] * x[i]
    return squares


@compiled()
def _solve_upper(factor: Floats, size: int, x: Floats) -> float:
    """Replace x by factor⁻ᵀ x, and return its squared norm."""
    squares = 0.0
    for i in range(size - 1, -1, -1):
        row = factor[i]
        value = x[i] / row[i]
        x[i] = value
        for j in range(i):
            x[j] -= row[j] * value
        squares += value * value
    return squares


@compiled()
def _aim(walk: Walk, size: int) -> None:
    """Set ``velocity`` and ``slope`` for the present active nodes."""
    gram, active, velocity, slope = walk.gram, walk.active, walk.velocity, walk.slope
    for i in range(size):
        velocity[i] = walk.signs[active[i]]
    _solve_lower(walk.factor, size, velocity)
    _solve_upper(walk.factor, size, velocity)
    for j in range(len(slope)):
        slope[j] = 0.0
    # Four rows at a time: this product is most of the work, and memory limits it.
    for i in range(0, size - size % 4, 4):
        a, b, c, d = gram[active[i]], gram[active[i + 1]], gram[active[i + 2]], gram[active[i + 3]]
        p, q, r, s = velocity[i], velocity[i + 1], velocity[i + 2], velocity[i + 3]
        for j in range(len(slope)):
            slope[j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
    for i in range(size - size % 4, size):
        a, p = gram[active[i]], velocity[i]
        for j in range(len(slope)):
            slope[j] += p * a[j]
    for i in range(size):
        slope[active[i]] += walk.l2 * velocity[i]


@compiled()
def _next_event(walk: Walk, size: int, bound: float, room: float) -> tuple[float, int]:
    """Return how far the bound can fall until a node enters or leaves, and the node, or -1."""
    signs, refused, slope, correlation = walk.signs, walk.refused, walk.slope, walk.correlation
    step, node = room, -1
    for j in range(len(slope)):
        if signs[j] == 0.0 and not refused[j]:
            for sign in (1.0, -1.0):
                gap, closing = bound - sign * correlation[j], 1.0 - sign * slope[j]
                if closing > _PARALLEL and gap < step * closing and step > 0.0:
                    step, node = gap / closing if gap > 0.0 else 0.0, j
    for i in range(size):
        j = walk.active[i]
        gap, closing = signs[j] * walk.coef[j], -signs[j] * walk.velocity[i]
        if closing > 0.0:
            reach = gap / closing if gap > 0.0 else 0.0
            # Ties go to the first node, which keeps steps of length zero from cycling.
            if reach < step or (reach == step and j < node):
                step, node = reach, j
    return step, node


@compiled()
def _admit(walk: Walk, size: int, node: int) -> float:
    """Add a node, and return the rise in trace(M⁻¹); or refuse it, and return 0."""
    row, work = walk.factor[size], walk.work
    for i in range(size):
        row[i] = walk.gram[node, walk.active[i]]
    pivot = walk.gram[node, node] + walk.l2 - _solve_lower(walk.factor, size, row)
    for i in range(size):
        work[i] = row[i]
    length = 1.0 + _solve_upper(walk.factor, size, work)
    # pivot / length is M's curvature along the direction that the node adds.
    if pivot <= walk.noise * length:
        walk.refused[node] = True
        return 0.0
    row[size] = math.sqrt(pivot)
    walk.active[size] = node
    walk.signs[node] = 1.0 if walk.correlation[node] > 0.0 else -1.0
    return length / pivot


@compiled()
def _dismiss(walk: Walk, size: int, node: int) -> float:
    """Remove a node, and return the fall in trace(M⁻¹)."""
    factor, active, work = walk.factor, walk.active, walk.work
    place = 0
    for i in range(size):
        work[i] = 0.0
        if active[i] == node:
            place, work[i] = i, 1.0
    diagonal = _solve_lower(factor, size, work)
    fall = _solve_upper(factor, size, work) / diagonal
    # Move the later rows up, and rotate away the entry that each brings above the diagonal.
    cosines, sines = work, walk.velocity
    for i in range(place, size - 1):
        row, below = factor[i], factor[i + 1]
        for j in range(place):
            row[j] = below[j]
        carried = below[place]
        for j in range(place, i):
            row[j] = cosines[j] * carried + sines[j] * below[j + 1]
            carried = cosines[j] * below[j + 1] - sines[j] * carried
        row[i] = math.sqrt(carried * carried + below[i + 1] * below[i + 1])
        cosines[i], sines[i] = carried / row[i], below[i + 1] / row[i]
        active[i] = active[i + 1]
    walk.coef[node] = walk.signs[node] = 0.0
    walk.exits[node] += 1
    for j in range(len(work)):
        walk.refused[j] = walk.exits[j] >= _MOST_EXITS
    return fall


@compiled()
def advance(
    walk: Walk,
    size: int,
    trace: float,
    bound: float,
    end: float,
    knots: Floats,
    coefs: Floats,
) -> tuple[int, int, float, float]:
    """Take as many steps as ``knots`` has rows, or fewer if the bound falls to ``end``.

    A row of ``knots`` gets the bound, the degrees of freedom and correlation · coef, and the same
    row of ``coefs`` the weights. Returns the rows filled, and the new size, trace(M⁻¹) and bound.
    """
    coef, correlation, slope = walk.coef, walk.correlation, walk.slope
    filled = 0
    for _ in range(len(knots)):
        if bound <= end:
            break
        _aim(walk, size)
        step, node = _next_event(walk, size, bound, bound - end)
        bound = bound - step if node >= 0 else end
        for i in range(size):
            coef[walk.active[i]] += step * walk.velocity[i]
        for j in range(len(slope)):
            correlation[j] -= step * slope[j]
            walk.exits[j] *= step <= _TIED * bound
        leaving = node >= 0 and walk.signs[node] != 0.0
        if leaving:
            trace -= _dismiss(walk, size, node)
            size -= 1
        if leaving or step > 0.0:
            overlap = 0.0
            for j in range(len(coef)):
                coefs[filled, j] = coef[j]
                overlap += correlation[j] * coef[j]
            knots[filled, 0] = bound
            knots[filled, 1] = size - walk.l2 * trace
            knots[filled, 2] = overlap
            filled += 1
        if node >= 0 and not leaving:
            trace += _admit(walk, size, node)
            size += walk.signs[node] != 0.0
    return filled, size, trace, bound
