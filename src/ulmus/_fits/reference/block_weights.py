"""How much each block of vectors or words counts, as far as the labels can tell."""

from collections.abc import Sequence

import numpy as np

from ulmus._fits.reference.evidence import can_judge, label_evidence
from ulmus._fits.reference.kernel_ridge import Ridge
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.space import NOISE, plain_kernel
from ulmus._types import Floats

_JUDGING_LABELS, _COMPANY = 400, 5
_FACTORS = (0.0, 0.2, 5.0)  # by which a block's weight may change
# The log-likelihood that a change must gain, and more for each label: the judge has no neighbors
# to smooth the words with, and so underrates them.
_CHANGE_COST, _COST_A_LABEL = 3.0, 0.04
_JUDGING_SHARPNESS = np.array([0.7, 1.0, 1.4, 2.0, 2.8], np.float32)


def weigh_blocks(blocks: Sequence[Floats], shares: Floats, known: Known) -> Floats:
    """Return the weights under which a kernel ridge fit best predicts each left-out label.

    ``blocks`` hold the labeled rows, with a mean squared length of one over all rows.
    """
    if len(blocks) == 1 or not can_judge(known.codes).any():
        return shares / shares.sum()
    # Of very many classes only the first judge, so that each judged label has company.
    n_labels, n_classes = len(known.codes), len(known.shares)
    step = max(1, min(-(-n_labels // _JUDGING_LABELS), n_labels // (_COMPANY * n_classes)))
    judged = np.sort(np.argsort(known.codes, kind="stable")[::step][:_JUDGING_LABELS])
    grams, few = np.array([own[judged] @ own[judged].T for own in blocks]), known.take(judged)

    def evidence(weights: Floats) -> float:
        scores = _left_out(np.tensordot(weights / weights.sum(), grams, 1), few.targets)
        logits = _JUDGING_SHARPNESS[:, None, None] * (scores / (scores.std() or 1))
        return float(label_evidence(logits + np.log(few.shares), few).sum(axis=1).max())

    weights = shares.copy()
    best = evidence(weights)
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
    return weights / weights.sum()


def _left_out(gram: Floats, T: Floats) -> Floats:
    lengths = np.sqrt(np.maximum(np.diag(gram), 1e-6))
    return Ridge.of(plain_kernel(gram / lengths / lengths[:, None]), NOISE).left_out(T)
