"""The supervised default, as experts that join the blend with nodes of their own."""

from functools import partial

import numpy as np

from ulmus._data.columns.labels import Classes
from ulmus._data.columns.targets import ClassTargets
from ulmus._fits.few_labels.labels_alone import Part, Parts, fit_boxes_on, fit_labels_alone
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.reference.tables import Outsider
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._types import Floats, Ints


def outsiders_of(
    rows: LabeledPool, codes: Ints, distinct: Ints, only: Ints | None = None
) -> tuple[list[Outsider], Parts]:
    """Fit with an output for each class, and run on the ``distinct`` rows.

    Given ``only`` some of the encoded columns, boxes alone are fitted, and to those.
    """
    n_classes, pool = int(codes.max()) + 1, rows.pool
    spread = np.array([[-0.5, 0.5]]) if n_classes == 2 else np.eye(n_classes)
    targets = ClassTargets(Classes(np.arange(n_classes)))
    if only is None:
        fits = fit_labels_alone(rows, targets, codes, LayerRequest())
    else:
        fits = fit_boxes_on(only, rows, targets, targets.encode(codes))

    def outputs_at(part: Part, some: Ints | slice) -> Floats:
        return part.outputs(rows.Z[distinct[some]], pool.engine).astype(np.float32)

    outsiders: list[Outsider] = []
    parts: Parts = {}
    for fit in fits:
        parts[fit.name] = partial(fit.part.times, spread)
        outputs, held_out = partial(outputs_at, fit.part.times(spread)), fit.held_out @ spread
        outsiders.append(Outsider(fit.name, outputs, held_out, are_logits=fit.name == "boxes"))
    return outsiders, parts
