"""Each row's log odds for each tag, on a pool's rows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from ulmus._data.columns.targets import MultilabelTargets
from ulmus._fits.few_labels.labels_alone import Part, fit_boxes_on
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.tags.basis import Basis, basis_of
from ulmus._fits.tags.hints import hints_of
from ulmus._fits.tags.labels import TagLabels
from ulmus._fits.tags.link import Link, Scores, fit_link
from ulmus._fits.tags.ridge import TagRidge, weighted_features
from ulmus._types import Floats, Ints

_FOLDS, _ECHO_NOISE = 5, 1.0
_MOST_ECHOED = 1500  # labels; with more, the blank rows add little but time


@dataclass(frozen=True, eq=False)
class TagReference:
    rows: LabeledPool
    basis: Basis
    logits: Floats  # (the pool's rows and its guests, tags)
    link: Link  # its ``left_out`` are those of ``rows.labeled``
    boxes: Part | None  # with their weights in the logits
    is_hinted: bool  # whether names or guesses say anything


def tag_reference(pool: Pool, labels: TagLabels, *, quick: bool = False) -> TagReference:
    """``quick`` leaves out what needs folds."""
    kinds = np.unique(np.nan_to_num(labels.values, nan=-1), axis=0, return_inverse=True)[1]
    rows = pool.with_labels(labels.positions, kinds.reshape(-1, 1))
    basis, Y = basis_of(pool).with_guests(rows.Z[len(pool.Z) :], pool), labels.values[rows.kept]
    labeled, is_known = rows.labeled, ~np.isnan(Y)
    hints, usual = hints_of(rows, basis, labels)
    shares, left_out_shares = _shares(Y, usual)
    T = np.nan_to_num(Y - shares)
    F, noise = weighted_features(basis.features, labeled, T)
    ridge = TagRidge.of(F[labeled], noise) if len(Y) else None

    def scores_by(coef: Floats) -> dict[str, Floats]:
        return _scores(F @ coef, shares) | hints

    coef: Floats = np.zeros((F.shape[1], len(shares)), np.float32)
    own: Floats = np.zeros(Y.shape, np.float32)
    if ridge is not None:
        coef, own, on_others = ridge.solve(T, is_known)
        own = own + on_others * (shares - left_out_shares)  # the share has seen the row, too
    scores = scores_by(coef)
    left_out = _scores(own, left_out_shares) | {name: S[labeled] for name, S in hints.items()}
    link = fit_link(left_out, Y)
    if quick:
        return TagReference(rows, basis, link.logits(scores), link, None, bool(hints))

    def echo(logits: Floats, held: Ints, at: Ints | slice) -> Scores:
        """Take the probabilities for labels, and ask each row what the other rows say of it."""
        P, seen = expit(logits), np.delete(np.arange(len(Y)), held)
        P[labeled[seen]] = np.where(is_known[seen], Y[seen], P[labeled[seen]])
        mean = P.mean(axis=0).clip(1e-4, 1 - 1e-4)
        S = _scores(basis.from_others(P, _ECHO_NOISE, at) - mean, mean)
        return {
            "echo": S["score"],
            "scaled echo": S["scaled score"],
            "echo behind the best": S["behind the best"],
        }

    if ridge is not None and _FOLDS <= len(Y) <= min(_MOST_ECHOED, len(rows.unlabeled)):
        further = echo(link.logits(scores), np.arange(0), slice(None))
        left_out |= {name: S[labeled] for name, S in further.items()}
        for held in (np.arange(fold, len(Y), _FOLDS) for fold in range(_FOLDS)):
            is_seen = is_known.copy()
            is_seen[held] = False
            logits = link.logits(scores_by(ridge.solve(T, is_seen).coef))
            for name, S in echo(logits, held, labeled[held]).items():
                left_out[name][held] = S
        scores |= further
    boxes = _boxes(rows, basis, np.where(is_known, Y, link.left_out > 0))
    if boxes is not None:
        scores["boxes"], left_out["boxes"] = boxes[0].outputs(rows.Z, pool.engine), boxes[1]
    link = fit_link(left_out, Y)
    part = None if boxes is None else boxes[0].times(np.diag(link.weights["boxes"]))
    return TagReference(rows, basis, link.logits(scores), link, part, bool(hints))


def _shares(Y: Floats, usual: Floats) -> tuple[Floats, Floats]:
    """Return each tag's share of the rows, and for each labeled row that share without it."""
    is_known, has = ~np.isnan(Y), np.nan_to_num(Y)
    imagined = 0.5 / usual  # rows, with half a row of the tag
    hits, total = has.sum(axis=0) + 0.5, is_known.sum(axis=0) + imagined
    return (hits / total).astype(np.float32), ((hits - has) / (total - is_known)).astype(np.float32)


def _scores(S: Floats, shares: Floats) -> dict[str, Floats]:
    """S is a ridge fit to the labels less their shares."""
    whole = S + shares
    return {
        "constant": np.ones((1, 1), np.float32),
        "share": logit(shares),
        "score": whole,
        "scaled score": S / np.sqrt(shares * (1 - shares)),
        "behind the best": whole - whole.max(axis=1, keepdims=True),
    }


def _boxes(rows: LabeledPool, basis: Basis, Y: Floats) -> tuple[Part, Floats] | None:
    """Grow trees on the columns beside the texts. Also return their held-out log odds."""
    if not len(basis.others):
        return None
    targets = MultilabelTargets(Y.shape[1], np.array([0, 1]))
    if not (fits := fit_boxes_on(basis.others, rows, targets, 2.0 * Y - 1)):
        return None
    part, held_out = fits[0].part, fits[0].held_out
    level = held_out.mean(axis=0)
    weights = replace(part.weights, intercept=part.weights.intercept - level)
    return Part(part.layer, weights), held_out - level
