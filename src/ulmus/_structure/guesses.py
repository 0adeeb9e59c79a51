"""The first guess at every row's class: an average of the candidates."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ulmus._moments import Engine
from ulmus._structure.candidates import Candidates, fit_candidates, label_columns
from ulmus._structure.class_sizes import expected_shares
from ulmus._structure.evidence import deal_folds, log_likelihood
from ulmus._structure.learning import Structure
from ulmus._structure.mislabels import credible_labels
from ulmus._structure.priors import log_priors
from ulmus._types import Bools, Floats, Ints

_FOLDS = 5
_SAMPLE_ROWS = 400
_LIKELIHOOD_WEIGHT = 0.5
_NEGLIGIBLE = 0.003
_OFFSET_SHARE = 0.7  # scores vary less than the targets do


@dataclass(frozen=True, eq=False)
class Guess:
    """Scores of deviation about one, and what they would be without some of the labels."""

    scores: Floats  # (n, k)
    kept: Bools  # the labels that were not set aside
    folds: list[Ints]  # places among those
    by_fold: list[Floats]  # the scores without each fold's labels
    left_out: Floats  # (kept labels, k)
    labels_alone: Floats  # (all labels, k): left-out scores that owe nothing to the structure
    kernel_shares: Floats


@dataclass(frozen=True, eq=False)
class _Average:
    """Scores are ``candidates.outputs(weights) + offsets``."""

    candidates: Candidates
    weights: Floats
    offsets: Floats
    T: Floats
    labels_alone: Floats
    kernel_shares: Floats


def weigh_kernels(
    structure: Structure, labeled: Ints, votes: Floats, class_prior: Floats | None, engine: Engine
) -> Guess:
    """Weigh the candidates on one-hot ``votes``; then again, if some labels seem wrong."""
    columns, codes = label_columns(structure.kernels, labeled, engine), votes.argmax(axis=1)
    average = first = _weigh(structure, columns, labeled, votes, class_prior, engine)
    kept = credible_labels(first.candidates.inverses, first.weights, first.T, first.offsets, codes)
    if not kept.all():
        columns = [K.compress(kept, axis=1) for K in columns]
        average = _weigh(structure, columns, labeled[kept], votes[kept], class_prior, engine)

    candidates, weights, offsets = average.candidates, average.weights, average.offsets
    folds = deal_folds(codes[kept], _FOLDS)
    scores, *by_fold = engine.map(
        lambda held: candidates.outputs(weights, held) + offsets, [None, *folds]
    )
    left_out = np.tensordot(weights, candidates.left_out, 1) + offsets
    return Guess(scores, kept, folds, by_fold, left_out, first.labels_alone, average.kernel_shares)


def _weigh(
    structure: Structure,
    columns: list[Floats],
    labeled: Ints,
    votes: Floats,
    class_prior: Floats | None,
    engine: Engine,
) -> _Average:
    """Weigh each candidate by its prior, and by how well it predicts left-out labels."""
    kernels, codes = structure.kernels, votes.argmax(axis=1)
    shares = expected_shares(codes, votes.shape[1]) if class_prior is None else class_prior
    T = votes - shares
    candidates = fit_candidates(kernels, columns, labeled, T, engine)
    rows = np.arange(len(structure.distinct.first))
    if len(rows) > len(labeled) + 5:
        rows = np.delete(rows, labeled)
    sample = candidates.outputs_at(rows[:: len(rows) // _SAMPLE_ROWS + 1])
    deviations = sample.std(axis=(1, 2), keepdims=True)
    # A kernel that gives all rows the same scores has nothing to scale up.
    scales = np.where(deviations > 1e-6, 1 / np.maximum(deviations, 1e-6), 0)
    target_deviation = np.sqrt((1 - shares @ shares) / len(shares))
    offsets = (_OFFSET_SHARE * (shares - shares.mean()) / target_deviation).astype(np.float32)

    left_out = candidates.left_out * scales + offsets
    ends = [(candidates.outputs_at(own) * scales + offsets).argmax(2) for own in structure.links]
    merits = log_priors(kernels, candidates.mixtures, sample * scales + offsets, *ends)
    merits += _LIKELIHOOD_WEIGHT * log_likelihood(left_out, codes)
    weights = softmax(merits)
    heard = np.flatnonzero(weights > _NEGLIGIBLE * weights.max())
    is_plain = candidates.mixtures @ [kernel.family == "plain" for kernel in kernels] == 1
    return _Average(
        candidates.take(heard),
        (weights * scales.ravel())[heard],
        offsets,
        T,
        labels_alone=np.tensordot(softmax(merits[is_plain]), left_out[is_plain], 1),
        kernel_shares=weights @ candidates.mixtures,
    )
