"""Blank rows that copy a labeled one. Left-out labels say nothing of them."""

import numpy as np

from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._types import Floats, Ints

_LOG_ODDS_OF_COPY = 4.0  # about 50 to 1


def copy_logits(rows: LabeledPool, codes: Ints, n_classes: int) -> Floats | float:
    """Return further logits for the blank copies of a row that has the same label several times."""
    repeated = np.bincount(rows.owner[rows.owner >= 0]) > 1
    if not repeated.any():
        return 0.0
    place = rows.distinct.place
    repeated &= np.isin(place[rows.labeled], place[rows.unlabeled])
    logits = np.zeros((len(place), n_classes), np.float32)
    logits[place[rows.labeled[repeated]], codes[repeated]] = _LOG_ODDS_OF_COPY
    return logits[place]
