"""Looking over the labeled and the blank rows of a pool, once a model is fitted to them."""

from dataclasses import replace

import numpy as np

from ulmus._data.sources import Batch
from ulmus._data.sources.sampling import draw_positions
from ulmus._elm.readout.intervals import Intervals
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.pool import Pool
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.estimate.review import review
from ulmus._model.records.network import Fitted

_BLANK_ROWS = 2_000  # enough to know a share to a point or two


def reviewed(fitted: Fitted, left_out: LeftOut, pool: Pool, labels: Labels) -> Fitted:
    """Add the review, and for amounts the reach of the labeled rows."""
    rows, network, targets = pool.with_labels(labels.positions), fitted.network, fitted.targets
    labeled = Batch(rows.table.take(rows.labeled), labels.values[rows.kept])
    some = draw_positions(len(rows.unlabeled), _BLANK_ROWS, np.random.default_rng(0))
    blank = Batch(rows.table.take(rows.unlabeled[some])) if len(some) else None
    if isinstance(fitted.uncertainty, Intervals):
        reach = network.reach(rows.Z[rows.labeled], targets.encode(labeled.targets))
        fitted = replace(fitted, uncertainty=replace(fitted.uncertainty, reach=reach))
    seen = review(
        pool.encoder,
        targets,
        network.importances,
        left_out,
        len(labels),
        labeled if len(labels) else None,
        blank,
    )
    return replace(fitted, review=seen)
