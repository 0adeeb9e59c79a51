"""The reference: every row's class probabilities, from the structure and the labels."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ulmus._moments import Engine
from ulmus._moments.threads import limit_blas
from ulmus._structure.decision import refine
from ulmus._structure.evidence import probabilities_of
from ulmus._structure.guesses import Guess, weigh_kernels
from ulmus._structure.learning import Structure
from ulmus._structure.many_labels import blend_models
from ulmus._structure.relevance import column_kernels, emphasize
from ulmus._structure.remoteness import remote_rows
from ulmus._structure.views import View, blend_scales, most_coherent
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
    remote: Bools  # rows that no label reaches
    refinement: str | None = None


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
    codes = votes.argmax(axis=1)
    if H is None:
        structure, guess, view = _weigh_all(structure, rows, votes, class_prior, engine)
    else:
        view, H = most_coherent(structure.views, rows, codes), H[distinct.first]
        guess = blend_models(structure.kernels, view.name, H, rows, votes, engine)
    with limit_blas(1):  # Once woken, BLAS's threads would spin beside the engine's.
        refined, logits, left_out = refine(structure, guess, view, rows, codes, class_prior, engine)
        remote = remote_rows(structure, view, rows, engine)

    P = probabilities_of(logits)
    P[remote] = _REMOTE_CONFIDENCE * P[remote] + (1 - _REMOTE_CONFIDENCE) / n_classes
    uses_unlabeled = any(kernel.family != "plain" for kernel in structure.kernels)
    sources: Counter[str] = Counter()
    for kernel, share in zip(structure.kernels, guess.kernel_shares.tolist(), strict=True):
        sources[kernel.family] += share
    return Reference(
        P[distinct.place],
        probabilities_of(left_out)[owner],
        guess.labels_alone[owner] if uses_unlabeled else None,
        view,
        dict(sources.most_common()),
        remote[distinct.place],
        refined,
    )


@limit_blas(1)  # The engine's threads do the large products.
def _weigh_all(
    structure: Structure, rows: Ints, votes: Floats, class_prior: Floats | None, engine: Engine
) -> tuple[Structure, Guess, View]:
    """Add the kernels that the labels pick, weigh them all, and scale the columns to match."""
    views = structure.views
    picked = column_kernels(views[0], rows, votes)
    structure = replace(structure, kernels=[*structure.kernels, *picked])
    guess = weigh_kernels(structure, rows, votes, class_prior, engine)
    shares, names = guess.kernel_shares, np.array([kernel.view for kernel in structure.kernels])
    blended = blend_scales(views, np.array([shares[names == view.name].sum() for view in views]))
    picked_shares = shares[len(shares) - len(picked) :]
    return structure, guess, emphasize(blended, views[0], picked, picked_shares)
