"""The figures of a sparse model: each output's nodes, and the score that chose them."""

from typing import Any

import numpy as np

from ulmus._apps.report.axes import Axis
from ulmus._elm.readout.elastic_net import ElasticNetPath

_MOST_CURVES = 6
_MOST_BARS = 20
_MOST_KNOTS = 200


def describe_pruning(model: Any) -> dict[str, Any]:
    """Describe the outputs that keep the most nodes. A lone output has no name."""
    counts = model.support_.sum(axis=1)
    names = getattr(model, "classes_", None) if len(counts) > 1 else None
    order = np.argsort(-counts, kind="stable")[:_MOST_BARS]
    outputs = [{"name": None if names is None else names[j], "size": counts[j]} for j in order]
    curves = [
        output | _curve(model.paths_[j])
        for output, j in zip(outputs[:_MOST_CURVES], order, strict=False)
    ]
    return {"n_outputs": len(counts), "outputs": outputs, "curves": curves}


def _curve(path: ElasticNetPath) -> dict[str, Any]:
    knots = np.linspace(0, len(path.score) - 1, _MOST_KNOTS).astype(int)
    # The score is infinite where a model has as many nodes as there are rows.
    knots = np.union1d(knots[np.isfinite(path.score[knots])], [path.chosen])
    nodes, scores = path.n_nodes[knots].astype(float), np.nan_to_num(path.score[knots], posinf=0)
    across, up = Axis.around(nodes), Axis.around(scores)
    points = list(zip(across.place(nodes), up.place(scores), strict=True))
    return {
        "points": points,
        "chosen": points[np.searchsorted(knots, path.chosen)],
        "x_ticks": across.ticks(whole=True),
        "y_ticks": up.ticks(),
    }
