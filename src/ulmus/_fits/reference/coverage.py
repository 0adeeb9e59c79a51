"""Which cells of rows belong to no labeled class.

A kernel ridge fit to the labels scores each cell by how well they cover it. If the labels come
from all classes, a left-out label is covered about as well as a blank row of its class. So blank
rows that score lower than the labels do are of another kind. Every threshold on the score is a
rival, and the labels' left-out scores weigh them.
"""

from itertools import product

import numpy as np
from scipy.special import expit, logsumexp, softmax
from sklearn.metrics.pairwise import euclidean_distances

from ulmus._fits.reference.evidence import SLIP
from ulmus._fits.reference.kernel_ridge import Ridge
from ulmus._types import Bools, Floats, Ints

_NOISE = 0.5
_LOCAL_SHARE, _LOCAL_WIDTH = 0.25, 0.25  # of a Gaussian kernel beside the linear one
_BEST_CLASS = 2.0  # what a cell's best class adds to the sum of all its classes
_THRESHOLDS, _SLOPES = 24, (4.0, 10.0)  # the slopes are in deviations of the scores
_USUAL_SHARE = 0.25  # of new rows, where there are any
# The prior odds that a class is missing: the more classes there are, the easier one is overlooked.
_ODDS_A_CLASS, _MOST_ODDS = 0.025, 0.25
_USUAL_BLUR, _LEAST_BLUR = 0.3, 0.02  # see _sharpness
_LEAST_BELIEF = 1e-3  # so that the rows are ranked even where there seem to be no new ones


def chances_of_new(
    centers: Floats,
    anchors: Floats,
    in_cells: Floats,
    codes: Ints,
    is_judge: Bools,
    blank: Floats,
    predicted: Floats,
) -> Floats:
    """Return each cell's chance that a row of it is of none of the classes.

    ``anchors`` are the rows that stand for the classes ``codes``, with memberships ``in_cells``.
    ``blank`` has some blank rows' memberships, and ``predicted`` their classes' probabilities.
    All points are centered.
    """
    # Halfway to its cells, a row has lost much of its own noise.
    points = (anchors + in_cells @ centers) / 2
    scores, left_out = _scores(centers, blank.mean(axis=0), points, codes, is_judge)
    on_blank = blank @ scores
    thresholds = np.linspace(np.quantile(on_blank, 0.01), np.median(on_blank), _THRESHOLDS)
    ends, slopes = np.array(list(product(thresholds, _SLOPES)), np.float32).T[:, :, None]
    slopes = slopes / (on_blank.std() or np.float32(1))
    chances = expit(slopes * (ends - scores))  # (rivals, cells)

    # People do not label the classes evenly, so a label is compared with its own class's rows.
    by_class = (predicted + 1 / len(predicted)).T @ blank
    usual = (by_class / by_class.sum(axis=1, keepdims=True))[codes[is_judge]] @ chances.T
    own = [
        expit(slopes * (ends - cells)) @ weights
        for cells, weights in zip(left_out, in_cells[is_judge], strict=True)
    ]
    odds = (1 - (1 - SLIP) * np.reshape(own, usual.shape)) / (1 - (1 - SLIP) * usual)
    by_row = blank @ chances.T
    prior = softmax(-by_row.mean(axis=0) / _USUAL_SHARE) * _sharpness(by_row)
    prior *= min(_ODDS_A_CLASS * max(len(np.unique(codes)) - 1, 1), _MOST_ODDS)
    merits = np.log(prior) + np.log(odds).sum(axis=0)
    # Squared odds keep a mere suspicion from lowering the confidence of many rows.
    belief = max(expit(2 * logsumexp(merits)), _LEAST_BELIEF)
    return belief * softmax(merits) @ chances


def _sharpness(chances: Floats) -> Floats:
    """A threshold that few rows lie near parts a real group from the rest, and is likelier."""
    shares = chances.mean(axis=0)
    blur = (chances * (1 - chances)).mean(axis=0) / (shares * (1 - shares) + 1e-9)
    return np.maximum(_USUAL_BLUR / (blur + _LEAST_BLUR), 1)


def _scores(
    centers: Floats, shares: Floats, points: Floats, codes: Ints, is_judge: Bools
) -> tuple[Floats, list[Floats]]:
    """Return how well the cells are covered; and that again without each judge."""
    both, m = np.vstack([centers, points]), len(centers)
    squared = euclidean_distances(both, squared=True)
    local = np.exp(-squared / (_LOCAL_WIDTH * np.median(squared[:m, :m]) or 1.0))
    means = local[:, :m] @ shares
    local += shares @ means[:m] - means - means[:, None]
    linear = both @ both.T
    kernel = (1 - _LOCAL_SHARE) * linear / (np.diag(linear).mean() or 1.0) + _LOCAL_SHARE * local
    ridge, T = Ridge.of(kernel[m:, m:], _NOISE), codes[:, None] == np.unique(codes)
    coef, pulls = ridge.solve(T), kernel[:m, m:] @ ridge.inverse / np.diag(ridge.inverse)
    outputs = kernel[:m, m:] @ coef

    def score(outputs: Floats) -> Floats:
        return outputs.sum(axis=1) + _BEST_CLASS * outputs.max(axis=1)

    without = [score(outputs - np.outer(pulls[:, i], coef[i])) for i in np.flatnonzero(is_judge)]
    return score(outputs), without
