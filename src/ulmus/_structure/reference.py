"""The reference: every row's class probabilities, from the structure and the labels."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ulmus._moments import Engine
from ulmus._progress import task
from ulmus._structure.class_sizes import fit_scaling
from ulmus._structure.evidence import deal_folds, log_likelihood, probabilities_of
from ulmus._structure.guesses import Guess, fit_features, weigh_kernels
from ulmus._structure.kernels import GraphKernel
from ulmus._structure.learning import Structure
from ulmus._structure.refinement import along_graph, by_discriminant, cut_share
from ulmus._structure.remoteness import remote_rows
from ulmus._structure.views import View, most_coherent
from ulmus._types import Bools, Floats, Ints

MOST_KERNEL_LABELS = 300
_REMOTE_CONFIDENCE = 0.1


@dataclass(frozen=True, eq=False)
class Reference:
    """Class probabilities, and where they came from."""

    probabilities: Floats  # (n, k)
    left_out: Floats  # (l, k): each labeled row's probabilities, had its label not been given
    labels_alone: Floats | None  # (l, k): left-out scores without the structure
    view: View
    sources: dict[str, float]  # each kind of structure's share
    refinement: str | None = None
    remote: Bools | None = None


def find_reference(
    structure: Structure,
    labeled: Ints,
    codes: Ints,
    H: Floats | None,
    class_prior: Floats | None,
    engine: Engine,
) -> Reference:
    """Classify all rows, given the class numbers of the ``labeled`` ones.

    With more than ``MOST_KERNEL_LABELS`` labels, pass all rows' hidden outputs as H.
    """
    n_classes, distinct = int(codes.max()) + 1, structure.distinct
    rows, votes, owner = distinct.merge(labeled, np.eye(n_classes)[codes])
    T, codes = votes - 1 / n_classes, votes.argmax(axis=1)
    if H is None:
        guess = weigh_kernels(structure.kernels, rows, T, len(distinct.first), engine)
    else:
        guess = fit_features(H[distinct.first], rows, T, len(structure.kernels))
    view = _best_view(structure, guess, rows, codes)
    refinement, logits, left_out = _refine(structure, guess, view, rows, codes, class_prior, engine)

    P = probabilities_of(logits)
    remote = remote_rows(structure, view, rows, engine)
    P[remote] = _REMOTE_CONFIDENCE * P[remote] + (1 - _REMOTE_CONFIDENCE) / n_classes
    sources: Counter[str] = Counter()
    for kernel, share in zip(structure.kernels, guess.kernel_shares.tolist(), strict=True):
        sources[kernel.family] += share
    return Reference(
        P[distinct.place],
        probabilities_of(left_out)[owner],
        guess.labels_alone[owner],
        view,
        dict(sources.most_common()) if H is None else {"plain": 1.0},
        refinement,
        remote[distinct.place],
    )


def _best_view(structure: Structure, guess: Guess, rows: Ints, codes: Ints) -> View:
    if not guess.kernel_shares.any():
        return most_coherent(structure.views, rows, codes)
    names = np.array([kernel.view for kernel in structure.kernels])
    return max(structure.views, key=lambda view: guess.kernel_shares[names == view.name].sum())


def _mixed_walk(structure: Structure, guess: Guess, view: View) -> sparse.csr_array | None:
    """Mix the random walks of the graphs that have earned a say."""
    graphs = [
        (share + 1e-9 * (kernel.view == view.name), kernel.graph)
        for kernel, share in zip(structure.kernels, guess.kernel_shares, strict=True)
        if isinstance(kernel, GraphKernel)
    ]
    if not graphs:
        return None
    most = max(share for share, _ in graphs)
    graphs = [(share, graph) for share, graph in graphs if share > 0.2 * most]
    total = sum(share for share, _ in graphs)
    return sparse.csr_array(sum(graph.walk() * np.float32(s / total) for s, graph in graphs))


def _refine(
    structure: Structure,
    guess: Guess,
    view: View,
    rows: Ints,
    codes: Ints,
    class_prior: Floats | None,
    engine: Engine,
) -> tuple[str | None, Floats, Floats]:
    """Return the best refinement's name, its logits, and its left-out logits."""
    scaling = fit_scaling(guess.scores, guess.left_out, codes, class_prior)
    first, left_out = scaling.logits(guess.scores), scaling.logits(guess.left_out)
    walk = _mixed_walk(structure, guess, view)
    options = [] if walk is None else [along_graph(walk)]
    if any(kernel.family == "clusters" for kernel in structure.kernels):
        options.append(by_discriminant(view))
    if not options:
        return None, first, left_out

    def attempt(held: Ints | None) -> list[Floats]:
        """Return logits as they are and under each option: of all rows, or of the held ones."""
        start = first if held is None else scaling.logits(guess.without(held))
        kept = np.ones(len(rows), bool) if held is None else ~np.isin(range(len(rows)), held)
        keep_sizes = class_prior is not None
        runs = [way.run(start, rows[kept], codes[kept], keep_sizes=keep_sizes) for way in options]
        return [logits if held is None else logits[rows[held]] for logits in (start, *runs)]

    folds = deal_folds(codes, 5)
    with task("Refining", 1):
        results, *by_fold = engine.map(attempt, [None, *folds])
    held_out = np.repeat(left_out[None], len(results), axis=0)
    for held, logits in zip(folds, by_fold, strict=True):
        held_out[:, held] = logits

    merits = 0.4 * log_likelihood(held_out / 4, codes)
    if walk is not None:
        cuts = [cut_share(walk, logits) + 0.005 for logits in results]
        for place, option in enumerate(options, start=1):
            is_graph = option.name == "graph"
            merits[place] += (
                3 - 15 * cuts[0] if is_graph else 2 - 15 * np.log(cuts[place] / cuts[0])
            )
    best = int(merits.argmax())
    return (
        (options[best - 1].name, results[best], held_out[best]) if best else (None, first, left_out)
    )
