"""How promising each candidate looks before any label is checked.

With a handful of labels this decides more than they do. The constants were fitted to about fifty
data sets, and rounded.
"""

import numpy as np

from ulmus._structure.kernels import Kernel
from ulmus._structure.views import View
from ulmus._types import Floats, Ints

# For each family: its log prior, and how that grows with the clarity of the graph.
_FAMILIES = {
    "graph": (2.4, 1.8),
    "clusters": (-0.9, -1.3),
    "components": (1.5, 0.0),
    "plain": (0.0, 0.0),
}
_ANGLES = 0.4
# Few rows in few columns leave gaps by chance, which a graph takes for borders.
_FULL_GRAPH_ROWS, _FEW_COLUMNS = 1000, 6
_NUMERIC = 0.4
_NARROWING = 0.55  # raw units that leave few columns a say are seldom the right ones
_COLUMN = (3.7, -0.9)  # the second goes with the log of how many columns it was picked from
_UNMIXED = 2.0  # mixtures are many, and would otherwise win by their number
_DECISIVENESS = 2.3
_CLEANNESS = (0.8, 0.9)


def log_priors(
    kernels: list[Kernel],
    views: list[View],
    mixtures: Floats,
    scores: Floats,
    starts: Ints,
    ends: Ints,
) -> Floats:
    """Return a number for each candidate.

    ``scores`` are the candidates' on some unlabeled rows, (c, rows, k). ``starts`` and ``ends``
    are the classes that they give to the two ends of some links between neighbors, (c, links).
    """
    n_rows, n_columns = views[0].points.shape
    priors = _UNMIXED * (mixtures.max(axis=1) == 1) + _DECISIVENESS * _decisiveness(scores)
    has_column = mixtures @ [kernel.name == "column" for kernel in kernels] > 0
    priors += has_column * np.dot(_COLUMN, (1, np.log(n_columns)))
    clarity = 0.0
    if starts.size:
        cleanness = _cleanness(starts, ends, scores.shape[2])
        clarity = min(float(np.quantile(cleanness, 0.75)) - 2, 2.0)
        priors += (_CLEANNESS[0] + _CLEANNESS[1] * clarity) * cleanness
    by_view = {view.name: _NARROWING * np.log(view.breadth / views[0].breadth) for view in views}
    by_view["numeric"] = _NUMERIC
    sparseness = max(np.log(_FULL_GRAPH_ROWS / n_rows), 0) * min(_FEW_COLUMNS / n_columns, 1)
    by_kernel = [
        np.dot(_FAMILIES[kernel.family], (1, clarity))
        - sparseness * (kernel.family == "graph")
        + _ANGLES * (kernel.name == "angles")
        + by_view[kernel.view]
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
