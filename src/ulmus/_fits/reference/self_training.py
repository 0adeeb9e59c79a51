"""The experts that come from refining the first guess, each judged on folds of the labels."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from ulmus._elm.moments import Engine
from ulmus._fits.reference.blend import Expert
from ulmus._fits.reference.class_sizes import Scaling
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.panel import FirstGuess
from ulmus._fits.reference.refinement import Refinement, along_graph, by_discriminant
from ulmus._fits.structure.kernels import GraphKernel, Kernel
from ulmus._fits.structure.views import View
from ulmus._progress import task
from ulmus._types import Floats, Ints

_MINOR = 0.2  # of the best graph's share, below which a graph is not followed


def refinements(kernels: Sequence[Kernel], shares: Floats, view: View) -> list[Refinement]:
    """Return the ways that these kernels allow, given their shares in the first guess."""
    walk = _mixed_walk(kernels, shares, view)
    ways = [] if walk is None else [along_graph(walk)]
    if any(kernel.family == "clusters" for kernel in kernels):
        ways.append(by_discriminant(view))
    return ways


def refined_experts(
    ways: Sequence[Refinement],
    guess: FirstGuess,
    scaling: Scaling,
    known: Known,
    sources: Mapping[str, float],
    engine: Engine,
) -> list[Expert]:
    def attempt(job: tuple[Floats, Ints]) -> list[Floats]:
        start, held = scaling.logits(job[0]), job[1]
        rest = known.take(np.setdiff1d(np.flatnonzero(guess.credible), held))
        runs = [
            way.run(start, rest.rows, rest.codes, keep_sizes=known.are_shares_given) for way in ways
        ]
        return [logits[known.rows[held]] for logits in runs] if len(held) else runs

    jobs = [(guess.scores, np.arange(0)), *zip(guess.by_fold, guess.folds, strict=True)]
    with task("Refining", 1):
        results, *by_fold = engine.map(attempt, jobs)
    experts = []
    for place, (way, logits) in enumerate(zip(ways, results, strict=True)):
        # A class's only label is in no fold, and keeps the first guess's logits.
        held_out = scaling.logits(guess.left_out) / way.softening
        held_out[~guess.credible] = logits[known.rows[~guess.credible]]
        for held, runs in zip(guess.folds, by_fold, strict=True):
            held_out[held] = runs[place]
        held_out = way.softening * (held_out - known.own_pull)
        logits_at = (way.softening * logits).__getitem__
        experts.append(Expert(way.name, logits_at, held_out, uses_unlabeled=True, sources=sources))
    return experts


def _mixed_walk(kernels: Sequence[Kernel], shares: Floats, view: View) -> sparse.csr_array | None:
    """Mix the random walks of the graphs that have earned a say."""
    graphs = [
        (share + 1e-9 * (kernel.view == view.name), kernel)
        for kernel, share in zip(kernels, shares, strict=True)
        if isinstance(kernel, GraphKernel)
    ]
    if not graphs:
        return None
    most = max(share for share, _ in graphs)
    graphs = [(share, kernel) for share, kernel in graphs if share > _MINOR * most]
    total = sum(share for share, _ in graphs)
    return sparse.csr_array(sum(kernel.walk() * np.float32(s / total) for s, kernel in graphs))
