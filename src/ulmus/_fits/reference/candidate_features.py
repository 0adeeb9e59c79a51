"""How promising each candidate looks before any label is checked."""

import numpy as np

from ulmus._fits.reference.weighing import Features
from ulmus._fits.structure.geometry import Structure
from ulmus._types import Floats, Ints

# Few rows in few columns leave gaps by chance, which a graph takes for borders.
_FULL_GRAPH_ROWS, _FEW_COLUMNS = 1000, 6


def candidate_features(
    structure: Structure, mixtures: Floats, scores: Floats, starts: Ints, ends: Ints
) -> tuple[Features, float]:
    """Return the features, and the clarity: how cleanly the good candidates follow the graph.

    ``scores`` are the candidates' on some unlabeled rows, (c, rows, k). ``starts`` and ``ends``
    are the classes that they give to the two ends of some links between neighbors, (c, links).
    """
    kernels, views = structure.kernels, structure.views
    n_rows, n_columns = views[0].points.shape
    cleanness: Floats = np.zeros(len(mixtures))
    clarity = 0.0
    if starts.size:
        cleanness = _cleanness(starts, ends, scores.shape[2])
        clarity = min(float(np.quantile(cleanness, 0.75)) - 2, 2.0)
    # Raw units that leave few columns a say are seldom the right ones.
    breadths = {view.name: np.log(view.breadth / views[0].breadth) for view in views}
    has_column = mixtures @ [kernel.name == "column" for kernel in kernels] > 0
    features = {
        "unmixed": mixtures.max(axis=1) == 1,  # mixtures are many, and would win by their number
        "decisiveness": _decisiveness(scores),
        "cleanness": cleanness,
        "cleanness x clarity": cleanness * clarity,
        "column": has_column,
        "column x log columns": has_column * np.log(n_columns),
        "numeric view": mixtures @ [kernel.view == "numeric" for kernel in kernels],
        "log breadth of view": mixtures @ [breadths[k.view] * (k.view == "raw") for k in kernels],
    }
    for name in ("angles", "long range", "linear", "whitened"):
        features[name] = mixtures @ [kernel.name == name for kernel in kernels]
    for family in ("graph", "clusters", "components"):
        features[family] = mixtures @ [kernel.family == family for kernel in kernels]
        features[f"{family} x clarity"] = features[family] * clarity
    sparseness = max(np.log(_FULL_GRAPH_ROWS / n_rows), 0) * min(_FEW_COLUMNS / n_columns, 1)
    return features | {"graph x sparseness": features["graph"] * sparseness}, clarity


def _decisiveness(scores: Floats) -> Floats:
    """Return the mean log gap between the two best classes: few rows lie near a good boundary."""
    top = np.partition(scores, -2, axis=-1)
    return np.log(top[..., -1] - top[..., -2] + 0.05).mean(axis=-1)


def _cleanness(starts: Ints, ends: Ints, n_classes: int) -> Floats:
    """Return the log of how many times less often neighbors differ in class than any two rows."""
    shares = np.array([np.bincount(own, minlength=n_classes) for own in starts]) / starts.shape[1]
    return np.log((1.01 - (shares**2).sum(axis=1)) / ((starts != ends).mean(axis=1) + 0.003))
