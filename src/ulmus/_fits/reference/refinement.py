"""Self-training: sharpen the first guess by treating it as labels for every row.

Two models of a class can do so. In one it is a region of the graph; in the other, a Gaussian
cloud whose shape all classes share. Each is a large gain on some data and a loss on other data.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ulmus._fits.reference.class_sizes import balance
from ulmus._fits.reference.evidence import probabilities_of
from ulmus._fits.structure.views import View
from ulmus._types import Floats, Ints

_STIFFNESS = 3.0
_HOPS = 4
_SHRINKAGE, _MEANING_SHRINKAGE = 0.05, 0.5
_NEIGHBORS_VOTE = 1.5
_ROWS_A_COMPONENT = 3


@dataclass(frozen=True, eq=False)
class Refinement:
    """Each round's logits are ``memory`` times the first ones, plus ``vote(probabilities)``."""

    name: str
    vote: Callable[[Floats], Floats]
    memory: float
    rounds: int
    softening: float = 0.4  # self-training is too sure of itself
    sharpening: float = 1.0  # of the logits that are taken for labels

    def run(self, first: Floats, labeled: Ints, codes: Ints, *, keep_sizes: bool) -> Floats:
        """Return refined logits. Class sizes may drift a little, unless they are to be kept."""
        logits, shares = first, probabilities_of(first).mean(axis=0)
        stiffness, steps = (np.inf, 30) if keep_sizes else (_STIFFNESS, 4)
        for _ in range(self.rounds):
            P = probabilities_of(np.float32(self.sharpening) * logits)
            P[labeled] = 0
            np.add.at(P, (labeled, codes), 1 / np.bincount(labeled)[labeled])
            logits = np.float32(self.memory) * first + self.vote(P)
            logits += balance(logits, shares, stiffness, steps)
        return logits


def along_graph(walk: sparse.csr_array) -> Refinement:
    """Diffuse and sharpen in turn, which moves boundaries to where the graph is thin."""

    def vote(P: Floats) -> Floats:
        for _ in range(_HOPS):
            P = walk @ P
        return 10 * P

    return Refinement("graph", vote, memory=0.6, rounds=5)


def by_discriminant(view: View) -> Refinement:
    """Refit a linear discriminant to all rows, which finds the directions that part classes."""
    count = max(1, len(view.points) // _ROWS_A_COMPONENT)
    white, variances = view.whitened(count, 1), view.deviations[:count] ** 2
    total = 1.01 + _SHRINKAGE * variances.mean() / variances
    logits_of = _discriminant(white, total)
    return Refinement("discriminant", lambda P: logits_of(P) / 2, memory=0.7, rounds=4)


def by_meaning(view: View, walk: sparse.csr_array) -> Refinement:
    """For texts and pictures: a discriminant that is shrunk far, and the neighbors' vote."""
    variances = view.deviations**2
    logits_of = _discriminant(view.components, variances + _MEANING_SHRINKAGE * variances.mean())

    def vote(P: Floats) -> Floats:
        sizes = P.sum(axis=0) + np.float32(1e-3)
        return logits_of(P) + _NEIGHBORS_VOTE * (walk @ P) + np.log(sizes)

    return Refinement("discriminant", vote, memory=0.7, rounds=3, softening=0.27, sharpening=1.5)


def _discriminant(components: Floats, total: Floats) -> Callable[[Floats], Floats]:
    """Return what turns all rows' probabilities into logits. ``total`` holds the variances."""
    own_pull = (components * components) @ (1 / total)

    def logits_of(P: Floats) -> Floats:
        sizes = P.sum(axis=0) + np.float32(1e-3)
        means = (P.T @ components) / sizes[:, None]
        within = np.diag(total) - (means.T * (sizes / len(P))) @ means
        slopes = np.linalg.solve(within, means.T)
        logits = components @ slopes - np.einsum("ij,ji->i", means, slopes) / 2
        # A row pulls its class's mean toward itself, and would confirm its own guess.
        return logits - P * (own_pull[:, None] / sizes)

    return logits_of
