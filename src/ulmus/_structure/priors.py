"""How promising each candidate looks before any label is checked.

With a handful of labels this decides more than they do. The constants were fitted to about forty
data sets, and rounded.
"""

import numpy as np

from ulmus._structure.kernels import Kernel
from ulmus._types import Floats, Ints

# For each family: its log prior, and how that grows with the clarity of the graph.
_FAMILIES = {
    "graph": (2.0, 1.6),
    "clusters": (-1.4, -1.0),
    "components": (1.0, 0.0),
    "plain": (-0.6, 0.0),
}
_ANGLES = 0.7
_UNMIXED = 1.5  # mixtures are many, and would otherwise win by their number
_DECISIVENESS = 2.0
_CLEANNESS = (0.8, 1.3)


def log_priors(
    kernels: list[Kernel], mixtures: Floats, scores: Floats, starts: Ints, ends: Ints
) -> Floats:
    """Return a number for each candidate.

    ``scores`` are the candidates' on some unlabeled rows, (c, rows, k). ``starts`` and ``ends``
    are the classes that they give to the two ends of some links between neighbors, (c, links).
    """
    priors = _UNMIXED * (mixtures.max(axis=1) == 1) + _DECISIVENESS * _decisiveness(scores)
    clarity = 0.0
    if starts.size:
        cleanness = _cleanness(starts, ends, scores.shape[2])
        clarity = min(float(np.quantile(cleanness, 0.75)) - 2, 2.0)
        priors += (_CLEANNESS[0] + _CLEANNESS[1] * clarity) * cleanness
    by_kernel = [
        np.dot(_FAMILIES[kernel.family], (1, clarity)) + _ANGLES * (kernel.name == "angles")
        for kernel in kernels
    ]
    return priors + mixtures @ by_kernel


def _decisiveness(scores: Floats) -> Floats:
    """Return the mean log gap between the two best classes: few rows lie near a good boundary."""
    top = np.partition(scores, -2, axis=-1)
    return np.log(top[..., -1] - top[..., -2] + 0.05).mean(axis=-1)


def _cleanness(starts: Ints, ends: Ints, n_classes: int) -> Floats:
    """Return the log of how many times less often neighbors differ in class than any two rows."""
    shares = np.array([np.bincount(own, minlength=n_classes) for own in starts]) / starts.shape[1]
    return np.log((1.01 - (shares**2).sum(axis=1)) / ((starts != ends).mean(axis=1) + 0.003))
