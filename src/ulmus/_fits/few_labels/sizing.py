"""How many nodes the copy of a large pool's reference needs. Each costs time at every later row."""

from collections.abc import Callable

import numpy as np

from ulmus._fits.few_labels.labels_alone import Part
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.reference.reference import Reference

_FEW_NODES = 300
_NODES = 900  # and one for each label: a reference from few labels has little detail
_LABELS_A_CLASS = 10  # names and guesses give as much detail as these would
_MOST_LOSS = 0.004  # of any class's expected accuracy


def smallest_copy(
    carried_by: Callable[[int], Part], rows: LabeledPool, reference: Reference
) -> Part:
    """Try few nodes first. Rows that no label reaches need nodes of their own to stay unsure."""
    if not reference.remote.any():
        small, P = carried_by(_FEW_NODES), reference.probabilities
        chosen, best = small.outputs(rows.Z, rows.pool.engine).argmax(axis=1), P.argmax(axis=1)
        losses = P.max(axis=1) - P[np.arange(len(P)), chosen]
        if (np.bincount(best, losses) <= _MOST_LOSS * np.bincount(best)).all():
            return small
    n_labels = max(len(rows.labeled), _LABELS_A_CLASS * reference.logits.shape[1])
    return carried_by(_NODES + n_labels)
