"""From a row's scores for a tag to the log odds that it has the tag.

Most tags have too few labels for a link of their own. So one logistic regression is fitted to all
of them, starting from weights that suit most tables, and each tag then departs from it a little.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ulmus._types import Floats

# For each score: its usual weight, how far a table's may lie from that, and how far a tag's from
# its table's. benchmarks/tags.py prints the weights that labels give.
PRIORS = {
    "constant": (-1.0, 2.0, 0.5),
    "share": (1.0, 0.3, 0.0),
    "score": (3.0, 2.0, 0.0),
    "scaled score": (1.0, 1.0, 0.3),
    "behind the best": (0.5, 1.0, 0.0),
    "name by vectors": (0.5, 0.3, 0.15),
    "name by words": (0.2, 0.2, 0.1),
    "name by neighbors": (0.3, 0.3, 0.0),
    "echo": (0.0, 2.0, 0.0),
    "scaled echo": (0.0, 1.0, 0.0),
    "echo behind the best": (0.0, 1.0, 0.0),
    "others' guesses": (2.5, 1.0, 0.3),
    "boxes": (0.0, 0.5, 0.3),
    # A second link, for the rows that have a guess of their own.
    "level": (-1.5, 1.0, 0.4),
    "model": (0.9, 0.2, 0.0),
    "guess": (4.0, 1.5, 0.7),
}
# While the labels are few, nothing else says what the names say. So these weigh more: by so much
# without any label, and by half of that with so many.
_AT_FIRST = {"name by vectors": 1.0, "name by words": 0.4, "name by neighbors": 0.6}
_AT_FIRST_LEVEL, _LABELS_TO_HALVE = -0.5, 40
_MOST_CELLS = 100_000  # for the shared weights, which are few
_MOST_STEPS, _SETTLED = 40, 1e-2

Scores = Mapping[str, Floats]  # each is (rows, tags), or can be broadcast to that


@dataclass(frozen=True, eq=False)
class Link:
    weights: dict[str, Floats]  # (tags,) for each score
    left_out: Floats  # the labeled rows' log odds, each from a link that has not seen it

    def logits(self, scores: Scores) -> Floats:
        terms = [weight * scores[name] for name, weight in self.weights.items()]
        return sum(terms[1:], terms[0])


def fit_link(scores: Scores, Y: Floats) -> Link:
    """``scores`` are the labeled rows', each as it would be without the row's own labels."""
    names, (n, k) = list(scores), Y.shape
    F = np.stack([np.broadcast_to(scores[name], Y.shape).T for name in names], axis=-1)
    usual, spreads, own_spreads = np.array([PRIORS[name] for name in names]).T
    if _AT_FIRST.keys() & scores.keys():
        at_first = _AT_FIRST | {"constant": _AT_FIRST_LEVEL}
        usual += np.array([at_first.get(name, 0) for name in names]) / (1 + n / _LABELS_TO_HALVE)
    some = slice(None, None, n * k // _MOST_CELLS + 1)
    cells = F[:, some].reshape(1, -1, len(names))
    steps, _ = _newton(cells, Y.T[:, some].reshape(1, -1), cells @ usual, spreads)
    shared, is_own = usual + steps[0], own_spreads > 0
    steps, left_out = _newton(F[..., is_own], Y.T, F @ shared, own_spreads[is_own])
    weights = np.tile(shared, (k, 1))
    weights[:, is_own] += steps
    return Link(dict(zip(names, weights.T.astype(np.float32), strict=True)), left_out.T)


def _newton(F: Floats, Y: Floats, offsets: Floats, spreads: Floats) -> tuple[Floats, Floats]:
    """Minimize the log loss of offsets + F·w plus ½‖w / spreads‖², for each of F's first axis.

    Also return the logits had each cell been left out, by one step of Newton's method.
    """
    F, is_known, y = F * spreads, ~np.isnan(Y), np.nan_to_num(Y)
    w = np.zeros((len(F), F.shape[2], 1))

    def at(w: Floats) -> tuple[Floats, Floats]:
        logits = offsets + (F @ w)[..., 0]
        loss = (np.logaddexp(0, logits) - y * logits) * is_known
        return logits, loss.sum(axis=1) + np.square(w).sum(axis=(1, 2)) / 2

    (logits, loss), lengths = at(w), np.ones(len(F))
    for _ in range(_MOST_STEPS):
        P = expit(logits)
        errors, curvatures = (y - P) * is_known, P * (1 - P) * is_known
        inverse = np.linalg.inv(F.swapaxes(1, 2) @ (F * curvatures[..., None]) + np.eye(F.shape[2]))
        slope = F.swapaxes(1, 2) @ errors[..., None] - w
        step = inverse @ slope
        if (step * slope).sum(axis=1).max() < _SETTLED:
            break
        tried, its_loss = at(w + lengths[:, None, None] * step)
        is_lower = its_loss <= loss
        w += (lengths * is_lower)[:, None, None] * step
        logits[is_lower], loss[is_lower] = tried[is_lower], its_loss[is_lower]
        lengths = np.where(is_lower, 1.0, lengths / 4)
    reach = ((F @ inverse) * F).sum(axis=2)
    return w[..., 0] * spreads, logits - reach * errors / (1 - reach * curvatures)
