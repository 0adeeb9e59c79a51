"""Least squares on a growing set of nodes, and the best few nodes that all outputs must share."""

import numpy as np

from ulmus._types import Bools, Floats, Ints


class Span:
    """Keeps what every node and output has left outside the span of the nodes added so far."""

    def __init__(self, gram: Floats, cross: Floats, *, noise: float) -> None:
        self.nodes: list[int] = []
        self.spread = gram.diagonal().copy()  # (L,) squared distance from the span
        self.cross = cross.copy()  # (L, k) with the least-squares residuals
        self._gram, self._noise = gram, noise
        self._factor = np.empty_like(gram)

    @property
    def outside(self) -> Bools:
        return self.spread > self._noise

    def add(self, node: int) -> None:
        known = self._factor[: len(self.nodes)]
        norm = np.sqrt(self.spread[node])
        row = self._factor[len(known)] = (self._gram[node] - known[:, node] @ known) / norm
        self.cross -= np.outer(row, self.cross[node] / norm)
        self.spread -= row**2
        self.spread[node] = 0.0
        self.nodes.append(node)


def select_forward(gram: Floats, cross: Floats, *, noise: float, budget: int) -> Ints:
    """Pick up to ``budget`` nodes, each the one that removes most squared error. Sorted."""
    span = Span(gram, cross, noise=noise)
    for _ in range(budget):
        gain = (span.cross**2).sum(axis=1) / np.where(span.outside, span.spread, np.inf)
        if not gain.any():
            break
        span.add(int(gain.argmax()))
    return np.array(sorted(span.nodes), dtype=np.intp)
