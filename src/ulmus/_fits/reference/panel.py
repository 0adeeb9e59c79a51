"""The first guess at every row's class: an average of the candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ulmus._elm.moments import Engine
from ulmus._fits.reference.candidate_features import candidate_features
from ulmus._fits.reference.candidates import Candidates, fit_candidates, label_columns
from ulmus._fits.reference.evidence import deal_folds, label_evidence
from ulmus._fits.reference.fitted_weights import WEIGHTS
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.landmarks import fit_in_span, pick_landmarks
from ulmus._fits.reference.mislabels import credible_labels
from ulmus._fits.reference.relevance import ColumnKernel
from ulmus._fits.reference.weighing import Rivals, weights_among
from ulmus._fits.structure.geometry import Structure
from ulmus._fits.structure.kernels import Kernel
from ulmus._types import Bools, Floats, Ints

MOST_WEIGHING_LABELS, _MOST_COLUMNS = 200, 600  # the costs grow with their cubes
# Of the largest weight: for a candidate to be evaluated, and a kernel to get further columns.
_NEGLIGIBLE, _MINOR = 0.003, 0.1
_OFFSET_SHARE = 0.7  # scores vary less than the targets do
_SHARPNESSES = (0.5, 1.0, 2.0, 4.0, 8.0)


@dataclass(frozen=True, eq=False)
class FirstGuess:
    """Scores of deviation about one, and what they would be without some of the labels."""

    scores: Floats  # (n, k)
    left_out: Floats  # (l, k)
    folds: list[Ints]  # places among the labels
    by_fold: Sequence[Floats]  # the scores without each fold's labels
    credible: Bools  # for each label, whether it was not set aside
    kernel_shares: Floats


@dataclass(frozen=True, eq=False)
class Panel:
    """The candidates, fitted to the labels at the places ``seen``, and what speaks for each."""

    structure: Structure
    known: Known
    seen: Ints
    candidates: Candidates
    scales: Floats  # (c, 1, 1): from outputs to scores
    on_probe: Floats  # (c, rows, k) scores
    rivals: Rivals
    clarity: float
    credible: Bools  # for each label, whether it was not set aside

    def weights(self, allowed: Bools | bool = True, without: Ints | None = None) -> Floats:
        """Return the candidates' weights, as if some labels were not given."""
        return weights_among(allowed, self.rivals.log_weights(WEIGHTS["candidates"], without))

    def guess(self, engine: Engine, *, plain: bool = False, with_folds: bool = False) -> FirstGuess:
        """Average the candidates, or only the ``plain`` ones, which use the labels alone."""
        kernels, mixtures = self.structure.kernels, self.candidates.mixtures
        allowed = mixtures @ [plain and kernel.family != "plain" for kernel in kernels] == 0
        weights = self.weights(allowed)
        codes, shares = self.known.codes, weights @ mixtures
        if len(codes) > MOST_WEIGHING_LABELS:
            return self._refit(shares, deal_folds(codes) if with_folds else [], engine)

        # A column that a label helped to pick has no say in that label's scores.
        is_fair = mixtures @ [_needs(kernel, len(codes))[self.seen] for kernel in kernels] == 0
        is_fair &= allowed[:, None]
        folds = deal_folds(codes[self.seen]) if with_folds else []
        by_fold = [self.weights(is_fair[:, own].all(axis=1), own) for own in folds]
        every = np.array([weights, *by_fold])
        heard = np.flatnonzero((every > _NEGLIGIBLE * every.max(axis=1, keepdims=True)).any(axis=0))
        candidates, offsets = self.candidates.take(heard), _offsets(self.known.shares)
        scores, *fold_scores = engine.map(
            lambda job: candidates.outputs(*job) + offsets,
            zip((every * self.scales.ravel())[:, heard], [None, *folds], strict=True),
        )
        by_label = weights_among(is_fair, self.rivals.log_weights_by_label(WEIGHTS["candidates"]))
        by_label *= self.scales[:, 0]
        left_out = scores[self.known.rows]
        left_out[self.seen] = np.einsum("cl,clk->lk", by_label, self.candidates.left_out) + offsets
        folds = [self.seen[own] for own in folds]
        return FirstGuess(scores, left_out, folds, fold_scores, self.credible, shares)

    def _refit(self, shares: Floats, folds: list[Ints], engine: Engine) -> FirstGuess:
        known, used = self.known, np.flatnonzero(shares > _MINOR * shares.max())
        basis = known.rows[pick_landmarks(known.rows, known.codes, _MOST_COLUMNS)]
        mixed: Floats = np.zeros((), np.float32)
        for j in used:
            own = self.structure.kernels[j].unit_columns(basis)
            own *= np.float32(shares[j] / shares[used].sum())
            mixed = np.add(own, mixed, out=own)
        fit = fit_in_span(mixed, basis, known.rows, known.targets)
        outputs = engine.map(fit.outputs, [None, *folds])
        scale, offsets = _scales(outputs[0][None, known.probe])[0], _offsets(known.shares)
        scores, *by_fold, left_out = (scale * own + offsets for own in [*outputs, fit.left_out])
        return FirstGuess(scores, left_out, folds, by_fold, self.credible, shares)


def convene(structure: Structure, known: Known, engine: Engine, *, quick: bool) -> Panel:
    """Fit the candidates; then again, if some labels seem wrong and there is time."""
    seen = pick_landmarks(known.rows, known.codes, MOST_WEIGHING_LABELS)
    columns = label_columns(structure.kernels, known.rows[seen], engine)
    credible, offsets = np.ones(len(known.rows), bool), _offsets(known.shares)
    panel = _fit_panel(structure, known, seen, columns, credible, engine)
    if quick or len(seen) < len(known.rows):
        return panel
    weights = panel.weights()
    heard = weights > _NEGLIGIBLE * weights.max()
    inverses, weights = panel.candidates.inverses[heard], (weights * panel.scales.ravel())[heard]
    credible = credible_labels(inverses, weights, offsets, known)
    if credible.all():
        return panel
    columns = [K.compress(credible, axis=1) for K in columns]
    return _fit_panel(structure, known, seen[credible], columns, credible, engine)


def _fit_panel(
    structure: Structure,
    known: Known,
    seen: Ints,
    columns: list[Floats],
    credible: Bools,
    engine: Engine,
) -> Panel:
    own, offsets = known.take(seen), _offsets(known.shares)
    candidates = fit_candidates(structure.kernels, columns, own.rows, own.targets, engine)
    outputs = candidates.outputs_at(known.probe)
    scales = _scales(outputs)
    scores = outputs * scales + offsets
    ends = [(candidates.outputs_at(end) * scales + offsets).argmax(2) for end in structure.links]
    features, clarity = candidate_features(structure, candidates.mixtures, scores, *ends)
    left_out = (candidates.left_out * scales + offsets).astype(np.float32)
    evidence = np.array([label_evidence(t * left_out, own) for t in _SHARPNESSES])
    rivals = Rivals(features, evidence)
    return Panel(structure, known, seen, candidates, scales, scores, rivals, clarity, credible)


def _needs(kernel: Kernel, n_labels: int) -> Bools:
    return kernel.needs if isinstance(kernel, ColumnKernel) else np.zeros(n_labels, bool)


def _scales(outputs: Floats) -> Floats:
    deviations = outputs.std(axis=(1, 2), keepdims=True)
    # A kernel that gives all rows the same scores has nothing to scale up.
    return np.where(deviations > 1e-6, 1 / np.maximum(deviations, 1e-6), 0)


def _offsets(shares: Floats) -> Floats:
    """Return what restores the classes' sizes to scores that are centered."""
    target_deviation = np.sqrt((1 - shares @ shares) / len(shares))
    return (_OFFSET_SHARE * (shares - shares.mean()) / target_deviation).astype(np.float32)
