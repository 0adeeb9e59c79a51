"""Classes of texts and pictures, from blocks of vectors in which angles tell what is alike.

1. The labels weigh the blocks, by how well a kernel ridge fit predicts each left-out label.
2. On the weighted rows, a kernel ridge fit to the rows and to the means of their neighbors gives
   a first guess. Its prior mean is the likeness of each row to each class's name.
3. A shrunk discriminant and the neighbors' vote refine the guess, taking it for labels.

docs/methods/meanings.md says on which sets the constants were chosen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import matrix_power
from scipy.special import softmax

from ulmus._elm.moments import Engine
from ulmus._fits.reference.class_sizes import balance, fit_scaling
from ulmus._fits.reference.evidence import deal_folds, label_evidence, probabilities_of
from ulmus._fits.reference.known import Known
from ulmus._fits.structure.kept_columns import KeptColumns
from ulmus._fits.structure.neighbors import Neighbors, nearest_neighbors
from ulmus._fits.structure.views import View
from ulmus._types import Floats, Ints

_NOISE = 0.2  # beside a kernel whose diagonal is 1
_CURVATURE = 2.0  # of the kernel exp(c · (cosine − 1))
_CURVED_SHARE, _LINEAR_SHARE, _SMOOTH_SHARE = 0.25, 0.2, 0.55
_NEIGHBORS = 10
_BLOCK_COLUMNS = 256

_JUDGING_LABELS, _COMPANY = 400, 5
_FACTORS = (0.0, 0.2, 5.0)  # by which a block's weight may change
# The log-likelihood that a change must gain, and more for each label: the judge has no neighbors
# to smooth the words with, and so underrates them.
_CHANGE_COST, _COST_A_LABEL = 3.0, 0.04
_JUDGING_SHARPNESS = np.array([0.7, 1.0, 1.4, 2.0, 2.8], np.float32)

# How far names foretell the classes, as a correlation, and how often that is so.
_NAME_STRENGTHS, _NAME_PRIOR = np.array([0, 0.15, 0.3, 0.5]), np.log([0.25, 0.15, 0.4, 0.2])
_NAME_BOOST = 2.5  # over the root of the labels a class: the fit shrinks names' errors too little

_ROUNDS = 3
_MEMORY, _VOTE = 0.7, 1.5  # the first guess's weight and the neighbors', beside the discriminant's
_SHRINKAGE = 0.5
_SHARPENING = 1.5
_STIFFNESS = 3.0
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Space:
    """Weighted rows of unit length, and the random walk among their neighbors."""

    view: View
    points: Floats
    neighbors: Neighbors
    walk: sparse.csr_array
    _columns: KeptColumns = field(default_factory=lambda: KeptColumns(_BLOCK_COLUMNS))

    @classmethod
    def of(
        cls, view: View, engine: Engine, hops: int = 1, earlier: "Space | None" = None
    ) -> "Space":
        """``earlier`` is the space of the view's first rows; the others then link to those."""
        points, ends = _unit(view.points), _unit(view.components)
        n_own = len(points if earlier is None else earlier.points)
        count = min(_NEIGHBORS, n_own - 1)
        if earlier is None:
            neighbors = nearest_neighbors(ends, count, engine)
        else:
            neighbors = earlier.neighbors + nearest_neighbors(
                ends[:n_own], count, engine, ends[n_own:]
            )
        likeness = np.maximum(1 - neighbors.squared_distances / 2, 0.01) ** 3
        starts = np.arange(len(points) + 1) * count
        links = sparse.csr_array(
            (likeness.ravel(), neighbors.positions.ravel(), starts), (len(points),) * 2
        )
        links = links + links.T
        walk = sparse.diags_array(1 / links.sum(axis=1)) @ links
        return cls(
            view, points, neighbors, sparse.csr_array(matrix_power(walk, hops), dtype=np.float32)
        )

    @cached_property
    def _smooth(self) -> Floats:
        """The means of the rows' neighbors, scaled to their share of the kernel."""
        means = self.walk @ self.points
        return means * np.float32(_SMOOTH_SHARE * len(means) / (np.vdot(means, means) or 1)) ** 0.5

    def kernel_columns(self, rows: Ints) -> Floats:
        """Return (n, len(rows)). The kernel's diagonal is about one."""

        def compute(some: list[int]) -> Floats:
            cosines = self.points[rows[some]] @ self.points.T
            smooth = self._smooth[rows[some]] @ self._smooth.T
            return smooth + _LINEAR_SHARE * cosines + _CURVED_SHARE * _curved(cosines)

        return self._columns.get(rows.tolist(), compute).T


def weigh_blocks(blocks: Sequence[Floats], shares: Floats, known: Known) -> tuple[Floats, Floats]:
    """Return the blocks' weights, and the labels' left-out scores from the labels alone.

    ``blocks`` hold the labeled rows, with a mean squared length of one over all rows.
    """
    # Of very many classes only the first judge, so that each judged label has company.
    n_labels, n_classes = len(known.codes), len(known.shares)
    step = max(1, min(-(-n_labels // _JUDGING_LABELS), n_labels // (_COMPANY * n_classes)))
    judged = np.sort(np.argsort(known.codes, kind="stable")[::step][:_JUDGING_LABELS])
    grams, few = np.array([own[judged] @ own[judged].T for own in blocks]), known.take(judged)

    def evidence(weights: Floats) -> float:
        scores = _plain_left_out(np.tensordot(weights / weights.sum(), grams, 1), few.targets)
        logits = _JUDGING_SHARPNESS[:, None, None] * (scores / (scores.std() or 1))
        return float(label_evidence(logits + np.log(few.shares), few).sum(axis=1).max())

    weights = shares.copy()
    best = evidence(weights) if len(blocks) > 1 else 0.0
    for _ in range(len(blocks) - 1):
        changes = [
            np.where(np.arange(len(blocks)) == j, factor * shares, weights)
            for j in np.flatnonzero(weights == shares)
            for factor in _FACTORS
        ]
        options = list({tuple((w / w.sum()).round(6)): w for w in changes if w.any()}.values())
        merits = [evidence(option) for option in options]
        if max(merits) < best + _CHANGE_COST + _COST_A_LABEL * len(judged):
            break
        weights, best = options[int(np.argmax(merits))], max(merits)
    weights = weights / weights.sum()
    gram = sum(weight * (own @ own.T) for weight, own in zip(weights, blocks, strict=True))
    return weights, _plain_left_out(np.asarray(gram), known.targets)


@dataclass(frozen=True, eq=False)
class FirstGuess:
    """Kernel ridge regression from a prior mean. Its scores have a deviation of about one."""

    columns: Floats  # (n, l) of the kernel
    inverse: Floats  # (l, l), of the labeled rows' kernel plus the noise
    coef: Floats  # (l, k)
    prior: Floats  # (n, k)
    left_out: Floats  # (l, k)

    @classmethod
    def fit(cls, space: Space, known: Known, likeness: Floats) -> "FirstGuess":
        """``likeness`` is each row's to each class's name."""
        rows, columns = known.rows, space.kernel_columns(known.rows)
        inverse, T = _inverse(columns[rows]), known.targets
        T = T / (T.std() or 1)
        hints = _standardized(likeness + space.walk @ likeness)
        hints *= _name_strength(inverse, T, hints[rows])
        coef = inverse @ (T - hints[rows])
        boost = np.float32(_NAME_BOOST * (T.shape[1] / len(T)) ** 0.5)
        left_out = T - coef / np.diag(inverse)[:, None] + boost * hints[rows]
        prior = (1 + boost) * hints
        size = (prior + columns @ coef.astype(np.float32))[known.probe].std() or np.float32(1)
        return cls(columns, inverse, coef / size, prior / size, left_out / size)

    def scores(self, without: Ints) -> Floats:
        """Return every row's scores, as if these labels were not given."""
        own = self.inverse[:, without]
        coef = self.coef - own @ np.linalg.solve(own[without], self.coef[without])
        return self.prior + self.columns @ coef.astype(np.float32)


def classify_meanings(
    space: Space, known: Known, likeness: Floats, engine: Engine, *, quick: bool
) -> list[tuple[Floats, Floats]]:
    """Return logits with the labels' held-out ones: the first guess's, then the refined ones."""
    guess = FirstGuess.fit(space, known, likeness)
    scores = guess.scores(np.arange(0))
    scaling = fit_scaling(scores[known.probe], guess.left_out, known, seek_gaps=True)
    first = scaling.logits(scores), scaling.logits(guess.left_out) - known.own_pull
    if quick:
        return [first]

    def without(held: Ints) -> list[Floats]:
        rest = known.take(np.delete(np.arange(len(known.rows)), held))
        start = scaling.logits(guess.scores(held))
        logits = _refine(space, start, rest)
        return [own[known.rows[held]] if len(held) else own for own in (start, logits)]

    # Both are judged on the same folds, or the refined one would be judged with fewer labels.
    folds = _whole_rows(deal_folds(known.codes, _FOLDS), known.rows)
    whole, *by_fold = engine.map(without, [np.arange(0), *folds])
    held_out = np.array([first[1], first[1]])
    for held, own in zip(folds, by_fold, strict=True):
        held_out[:, held] = own
    return list(zip(whole, held_out, strict=True))


def _whole_rows(folds: list[Ints], rows: Ints) -> list[Ints]:
    """Move the labels of equal rows into one fold."""
    fold_of = np.full(rows.max() + 1, -1)
    for number, held in enumerate(folds):
        fold_of[rows[held]] = number
    return [held for k in range(len(folds)) if len(held := np.flatnonzero(fold_of[rows] == k))]


def _refine(space: Space, first: Floats, known: Known) -> Floats:
    components, variances = space.view.components, space.view.deviations**2
    total = variances + np.float32(_SHRINKAGE) * variances.mean()
    own_pull = (components * components) @ (1 / total)
    logits, shares = first, probabilities_of(first).mean(axis=0)
    stiffness, steps = (np.inf, 30) if known.are_shares_given else (_STIFFNESS, 4)
    for _ in range(_ROUNDS):
        P = probabilities_of(np.float32(_SHARPENING) * logits)
        P[known.rows] = 0
        P[known.rows, known.codes] = 1
        sizes = P.sum(axis=0) + np.float32(1e-3)
        means = (P.T @ components) / sizes[:, None]
        slopes = np.linalg.solve(np.diag(total) - (means.T * (sizes / len(P))) @ means, means.T)
        logits = components @ slopes - np.einsum("ij,ji->i", means, slopes) / 2
        # A row pulls its class's mean toward itself, and would confirm its own guess.
        logits -= P * (own_pull[:, None] / sizes)
        logits += np.float32(_MEMORY) * first + np.float32(_VOTE) * (space.walk @ P)
        logits += np.log(sizes)
        logits += balance(logits, shares, stiffness, steps)
    return logits


def _curved(cosines: Floats) -> Floats:
    """The part of exp(c · cosine) that the constant and the linear kernel lack; at most 1."""
    top = math.expm1(_CURVATURE) - _CURVATURE
    return (np.exp(_CURVATURE * cosines) - 1 - _CURVATURE * cosines) / top


def _plain_left_out(gram: Floats, T: Floats) -> Floats:
    lengths = np.sqrt(np.maximum(np.diag(gram), 1e-6))
    cosines = gram / lengths / lengths[:, None]
    inverse = _inverse((cosines + _curved(cosines)) / 2)
    return (T - inverse @ T / np.diag(inverse)[:, None]).astype(np.float32)


def _inverse(kernel: Floats) -> Floats:
    factor = lapack.dpotrf(kernel + _NOISE * np.eye(len(kernel)), lower=True)[0]
    lower = lapack.dpotri(factor, lower=True)[0]
    return lower + np.tril(lower, -1).T


def _name_strength(inverse: Floats, T: Floats, hints: Floats) -> np.float32:
    """Return the posterior mean of b, where T − b · hints is the Gaussian process."""
    pulled = inverse @ hints
    variance = np.vdot(T, inverse @ T) / T.size or 1.0
    b = _NAME_STRENGTHS
    evidence = (b * np.vdot(pulled, T) - b**2 * np.vdot(pulled, hints) / 2) / variance
    # A row's targets add up to zero, so one of them says nothing new.
    return np.float32(softmax(_NAME_PRIOR + evidence * (1 - 1 / T.shape[1])) @ b)


def _standardized(likeness: Floats) -> Floats:
    """Give each name the same spread over the rows, and each row a sum of zero."""
    spreads = likeness.std(axis=0)
    scores = (likeness - likeness.mean(axis=0)) / np.where(spreads > 1e-5, spreads, np.inf)
    scores -= scores.mean(axis=1, keepdims=True)
    return (scores / (scores.std() or 1)).astype(np.float32)


def _unit(points: Floats) -> Floats:
    """Rows near the center, such as gaps, stay short: they have no direction to speak of."""
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), np.float32(0.3))
