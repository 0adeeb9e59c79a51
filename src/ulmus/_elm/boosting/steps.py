"""The compiled steps of boosting. Import this late: numba is slow to load.

g is a row's negative gradient and h its curvature. A histogram holds both in one integer, g in the
upper half and h in the lower, so that a row costs one addition and differences are exact.
Indices in the inner loops are unsigned, which spares the check for negative ones.
"""

import math
from typing import NamedTuple

import numpy as np

from ulmus._compiling import FINITE_NUMBERS, compiled
from ulmus._elm.boosting.losses import LOGISTIC, SQUARED
from ulmus._elm.boosting.schedule import Pace
from ulmus._types import Floats, Ints, Values

f4, u4, u8 = np.float32, np.uint32, np.uint64

_WHOLE = 2.0**30  # what the sizes of all g, or all h, add up to as integers
_EVEN_SHARE = 0.3  # of a row's chance to be drawn; the rest goes by the size of its gradient
_NEVER = 255  # no bin lies above this cut


class Room(NamedTuple):
    """Arrays to work in, for n rows, k outputs, and histograms of up to ``width`` bins in all."""

    G: Floats  # (k, n)
    H: Floats  # (k, n)
    g: Floats  # (n,)
    h: Floats  # (n,)
    chance: Floats  # (n,)
    rows: Ints  # (2, n): the drawn rows, and those of them on the last question's rarer side
    packed: Ints  # (2, n): their g and h
    places: Ints  # (2, n): their leaves, and where those leaves' histograms begin
    leaf: Values  # (n,)
    histograms: Ints  # (leaves / 2 * width,), summed up to each bin
    gains: Floats  # (width,)
    sums: Floats  # (2, leaves)

    @classmethod
    def of(cls, n: int, k: int, width: int, depth: int) -> "Room":
        return cls(
            *np.empty((2, k, n), f4),
            *np.empty((3, n), f4),
            rows=np.empty((2, n), u4),
            packed=np.empty((2, n), np.int64),
            places=np.empty((2, n), u4),
            leaf=np.empty(n, np.uint8),
            histograms=np.empty(width << (depth - 1), np.int64),
            gains=np.empty(width, f4),
            sums=np.empty((2, 1 << depth), f4),
        )


@compiled(FINITE_NUMBERS)
def find_bins(values: Floats, edges: Floats, bins: Values) -> None:
    """Count the edges below each value. Each column has 255 of them, in order."""
    for column in range(len(bins)):
        own, found = edges[column], bins[column]
        for i in range(len(found)):
            value, count = values[column, i], u8(0)
            for shift in range(7, -1, -1):
                count += u8(own[count + u8((1 << shift) - 1)] < value) << u8(shift)
            found[i] = count


@compiled(FINITE_NUMBERS, inner=True)
def _uniform(key: int) -> float:
    """Hash a number into [0, 1). Unlike a generator's draws, many can be made at once."""
    bits = u4(u4(key) * u4(0x9E3779B1))
    bits = u4(u4(bits ^ (bits >> u4(15))) * u4(0x85EBCA77))
    bits = u4(u4(bits ^ (bits >> u4(13))) * u4(0xC2B2AE3D))
    return f4(np.int32(bits >> u4(8))) * f4(2.0**-24)


@compiled(FINITE_NUMBERS, inner=True)
def _exp(x: float) -> float:
    """Return exp(x) for x ≤ 0, to four digits where it matters, in steps that vectorize."""
    x = max(x, f4(-30)) * f4(1 / 64)
    y = f4(1) + x * (f4(1) + x * (f4(1 / 2) + x * (f4(1 / 6) + x * f4(1 / 24))))
    for _ in range(6):
        y *= y
    return y


@compiled(FINITE_NUMBERS, inner=True)
def derive(F: Floats, T: Floats, weights: Floats, loss: int, mix: Floats, room: Room) -> None:
    """Fill in G and H at the outputs F, and g and h for the one ``mix`` of the outputs."""
    G, H, g, h = room.G, room.H, room.g, room.h
    k, n = F.shape
    if loss == SQUARED:
        for c in range(k):
            for i in range(n):
                G[c, i], H[c, i] = weights[i] * (T[c, i] - F[c, i]), weights[i]
    else:
        if loss == LOGISTIC:
            for c in range(k):
                for i in range(n):
                    odds = _exp(-abs(F[c, i]))
                    G[c, i] = (f4(1) if F[c, i] > 0 else odds) / (f4(1) + odds)
        else:
            for i in range(n):
                g[i], h[i] = F[0, i], 0
            for c in range(k):
                for i in range(n):
                    g[i] = max(g[i], F[c, i])
            for c in range(k):
                for i in range(n):
                    G[c, i] = _exp(F[c, i] - g[i])
                    h[i] += G[c, i]
            for c in range(k):
                for i in range(n):
                    G[c, i] /= h[i]
        for c in range(k):
            for i in range(n):
                p = G[c, i]
                G[c, i], H[c, i] = weights[i] * (T[c, i] - p), weights[i] * p * (f4(1) - p)
    for i in range(n):
        g[i], h[i] = 0, 0
    for c in range(k):
        share = mix[c]
        for i in range(n):
            g[i] += share * G[c, i]
            h[i] += share * share * H[c, i]


@compiled(FINITE_NUMBERS, inner=True)
def draw_rows(n: int, share: float, seed: int, room: Room) -> tuple[int, float, float, float]:
    """Draw about this share of the rows, weighted to stand for all.

    Return their number, the mean of h over all rows, and the units of the packed g and h.
    """
    g, h, chance, rows, packed = room.g, room.h, room.chance, room.rows[0], room.packed[0]
    g_total, h_total = f4(1e-20), f4(1e-20)
    for i in range(n):
        g_total += abs(g[i])
        h_total += h[i]
    slope, floor = f4(share * (1 - _EVEN_SHARE) * n / g_total), f4(share * _EVEN_SHARE)
    g_drawn, h_drawn = f4(1e-20), f4(1e-20)
    for i in range(n):
        p = min(f4(1), abs(g[i]) * slope + floor)
        chance[i] = f4(1) / p if _uniform(seed + i) < p else f4(0)
        g_drawn += abs(g[i]) * chance[i]
        h_drawn += h[i] * chance[i]
    g_scale, h_scale, count = f4(_WHOLE / g_drawn), f4(_WHOLE / h_drawn), u8(0)
    for i in range(n):
        rows[count] = i
        count += u8(chance[i] > 0)
    for j in range(np.int64(count)):
        i = rows[j]
        upper = np.int64(g[i] * chance[i] * g_scale)
        packed[j] = (upper << 32) + np.int64(h[i] * chance[i] * h_scale)
    return np.int64(count), h_total / n, g_drawn / _WHOLE, h_drawn / _WHOLE


@compiled(FINITE_NUMBERS, inner=True)
def ask(
    bins: Values,
    offered: Ints,
    starts: Ints,
    n_drawn: int,
    penalty: float,
    noise: float,
    seed: int,
    columns: Ints,
    cuts: Values,
    worth: Floats,
    room: Room,
) -> None:
    """Choose a tree's questions in turn, each for its gain over all leaves, and a little at random.

    A leaf's gain is (Σg)² / (Σh + penalty), in packed units. Column ``offered[a]`` has the bins
    from ``starts[a]`` on. ``worth`` receives each question's gain.
    """
    rows, packed, leaf = room.rows[0], room.packed[0], room.places[0]
    new_rows, new_packed, new_places = room.rows[1], room.packed[1], room.places[1]
    sums, gains, width, n_new = room.histograms, room.gains, u8(starts[len(offered)]), n_drawn
    for i in range(n_drawn):
        new_rows[i], new_packed[i], new_places[i], leaf[i] = rows[i], packed[i], 0, 0
    for level in range(len(columns)):
        # Only the rows on the rarer side are counted. The other side is what remains.
        n_leaves = 1 << level
        older = u8(n_leaves >> 1) * width
        for j in range(older, u8(n_leaves) * width):
            sums[j] = 0
        for a in range(len(offered)):
            values, first = bins[offered[a]], older + u8(starts[a])
            for i in range(n_new):
                sums[first + u8(new_places[i]) + u8(values[new_rows[i]])] += new_packed[i]
        for new in range(n_leaves >> 1, n_leaves):
            first = u8(new) * width
            for a in range(len(offered)):
                running = 0
                for j in range(first + u8(starts[a]), first + u8(starts[a + 1])):
                    running += sums[j]
                    sums[j] = running
            if level:
                parent, child = sums[np.int64(first - older) :], sums[np.int64(first) :]
                for j in range(width):
                    parent[j] -= child[j]

        for j in range(width):
            gains[j] = 0
        for own in range(n_leaves):
            first = u8(own) * width
            whole = sums[first + width - u8(1)]
            if whole != 0:
                g_all, h_all = f4(np.int32(whole >> 32)), f4(np.int32(whole)) + f4(penalty)
                for j in range(width):
                    both = sums[first + j]
                    g, h = f4(np.int32(both >> 32)), f4(np.int32(both))
                    h_low, h_high = h + f4(penalty), h_all - h
                    gains[j] += g * g / h_low + (g_all - g) * (g_all - g) / h_high

        idle, best, at = gains[width - u8(1)], f4(-1e30), u8(0)
        columns[level], cuts[level], worth[level] = offered[0], _NEVER, 0
        for a in range(len(offered)):
            for j in range(u8(starts[a]), u8(starts[a + 1] - 1)):
                score = math.sqrt(gains[j]) + f4(noise) * _uniform(seed + np.int64(j))
                if score > best and gains[j] != idle:
                    best, at, worth[level] = score, j, gains[j] - idle
                    columns[level], cuts[level] = offered[a], j - u8(starts[a])
        seed += np.int64(width)
        if level == len(columns) - 1:
            break

        balance = 0
        for own in range(n_leaves):
            first = u8(own) * width
            balance += np.int32(sums[first + width - u8(1)]) - 2 * np.int32(sums[first + at])
        values, cut, count = bins[columns[level]], cuts[level], u8(0)
        for i in range(n_drawn):
            is_new = u4((values[rows[i]] > cut) != (balance > 0))
            new_rows[count], new_packed[count] = rows[i], packed[i]
            new_places[count] = leaf[i] * width
            leaf[i] += is_new * u4(n_leaves)
            count += u8(is_new)
        n_new = np.int64(count)


@compiled(FINITE_NUMBERS, inner=True)
def _find_leaves(bins: Values, columns: Ints, cuts: Values, leaf: Values) -> None:
    for i in range(len(leaf)):
        leaf[i] = 0
    for level in range(len(columns)):
        values, cut, bit = bins[columns[level]], cuts[level], np.uint8(1 << level)
        for i in range(len(leaf)):
            leaf[i] |= bit if values[i] > cut else np.uint8(0)


@compiled(FINITE_NUMBERS)
def add_trees(
    bins: Values, columns: Ints, cuts: Values, leaves: Floats, leaf: Values, F: Floats
) -> None:
    """Add the trees' leaves, (trees, outputs, leaves), to F. ``leaf`` is room."""
    for t in range(len(leaves)):
        _find_leaves(bins, columns[t], cuts[t], leaf)
        for c in range(len(F)):
            steps, outputs = leaves[t, c], F[c]
            for i in range(len(leaf)):
                outputs[i] += steps[leaf[i]]


@compiled(FINITE_NUMBERS, inner=True)
def fill_leaves(
    bins: Values,
    columns: Ints,
    cuts: Values,
    rate: float,
    penalty: float,
    leaves: Floats,
    F: Floats,
    room: Room,
) -> None:
    """Give each leaf, (outputs, leaves), a share of Newton's step on all rows, and add it to F."""
    leaf, g_sums, h_sums = room.leaf, room.sums[0], room.sums[1]
    k, n = F.shape
    _find_leaves(bins, columns, cuts, leaf)
    for c in range(k):
        for own in range(len(g_sums)):
            g_sums[own], h_sums[own] = 0, penalty
        G, H, steps, outputs = room.G[c], room.H[c], leaves[c], F[c]
        for i in range(n):
            g_sums[leaf[i]] += G[i]
            h_sums[leaf[i]] += H[i]
        for own in range(len(g_sums)):
            steps[own] = rate * g_sums[own] / h_sums[own]
        for i in range(n):
            outputs[i] += steps[leaf[i]]


@compiled(FINITE_NUMBERS)
def grow_trees(
    bins: Values,
    T: Floats,
    weights: Floats,
    F: Floats,
    loss: int,
    pace: Pace,
    offered: Ints,
    starts: Ints,
    mixes: Floats,
    seeds: Ints,
    columns: Ints,
    cuts: Values,
    leaves: Floats,
    worth: Floats,
    room: Room,
) -> None:
    """Grow a tree for each row of the arrays from ``offered`` on, and bring F up to date."""
    n = F.shape[1]
    for t in range(len(columns)):
        derive(F, T, weights, loss, mixes[t], room)
        n_drawn, curvature, g_unit, h_unit = draw_rows(n, pace.row_share, seeds[t], room)
        squares = f4(0)
        for i in range(n):
            squares += room.g[i] * room.g[i]
        variance, unit = squares / (n * curvature), g_unit * g_unit / h_unit
        penalty = pace.penalty_rows * curvature + pace.least_penalty
        noise, shrinkage = pace.noise * math.sqrt(12 * variance / unit), min(penalty / h_unit, 1e18)
        own = offered[t], starts[t], n_drawn, shrinkage, noise, seeds[t] + n
        ask(bins, *own, columns[t], cuts[t], worth[t], room)
        for level in range(worth.shape[1]):
            worth[t, level] *= unit
        fill_leaves(bins, columns[t], cuts[t], pace.rate, penalty, leaves[t], F, room)
