"""The experts that come from refining the first guess, each judged on folds of the labels."""

import numpy as np
from scipy import sparse

from ulmus._elm.moments import Engine
from ulmus._fits.reference.blend import Expert
from ulmus._fits.reference.class_sizes import Scaling
from ulmus._fits.reference.guesses import Guess, Panel
from ulmus._fits.reference.refinement import along_graph, by_discriminant
from ulmus._fits.structure.kernels import GraphKernel
from ulmus._fits.structure.views import View
from ulmus._progress import task
from ulmus._types import Floats, Ints

_SOFTENING = np.float32(0.4)  # self-training is too sure of itself
_MINOR = 0.2  # of the best graph's share, below which a graph is not followed


def refined_experts(
    panel: Panel, guess: Guess, scaling: Scaling, view: View, engine: Engine
) -> list[Expert]:
    known, walk = panel.known, _mixed_walk(panel, guess, view)
    ways = [] if walk is None else [along_graph(walk)]
    if any(kernel.family == "clusters" for kernel in panel.structure.kernels):
        ways.append(by_discriminant(view))

    def attempt(job: tuple[Floats, Ints]) -> list[Floats]:
        start, held = scaling.logits(job[0]), job[1]
        rest = known.take(np.setdiff1d(np.flatnonzero(panel.credible), held))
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
        held_out = scaling.logits(guess.left_out) / _SOFTENING
        held_out[~panel.credible] = logits[known.rows[~panel.credible]]
        for held, runs in zip(guess.folds, by_fold, strict=True):
            held_out[held] = runs[place]
        held_out = _SOFTENING * (held_out - known.own_pull)
        experts.append(Expert(way.name, (_SOFTENING * logits).__getitem__, held_out, True, True))
    return experts


def _mixed_walk(panel: Panel, guess: Guess, view: View) -> sparse.csr_array | None:
    """Mix the random walks of the graphs that have earned a say."""
    graphs = [
        (share + 1e-9 * (kernel.view == view.name), kernel)
        for kernel, share in zip(panel.structure.kernels, guess.kernel_shares, strict=True)
        if isinstance(kernel, GraphKernel)
    ]
    if not graphs:
        return None
    most = max(share for share, _ in graphs)
    graphs = [(share, kernel) for share, kernel in graphs if share > _MINOR * most]
    total = sum(share for share, _ in graphs)
    return sparse.csr_array(sum(kernel.walk() * np.float32(s / total) for s, kernel in graphs))
