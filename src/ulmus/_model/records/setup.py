"""What a supervised fit fixes before its pass over the rows."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns import Encoder
from ulmus._data.columns.targets import NumberTargets, Targets, row_weights
from ulmus._data.columns.values import largest_size
from ulmus._data.sources import Batch, Source
from ulmus._elm.hidden import BoxGroup, HiddenLayer
from ulmus._elm.moments import Engine, LazyRows, Moments, Rows
from ulmus._model.records.network import encoded_rows
from ulmus._types import Floats, Ints, Precision

CHECK_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class CheckRows:
    """A random few of the training rows, of positive weight. Their left-out outputs calibrate."""

    Z: Floats
    T: Floats
    weights: Floats | None
    # If these rows helped to choose the layer: the factor by which their residuals are too small.
    optimism: float | None = None
    boxes: Floats | None = None  # the box nodes' predictions, from trees that did not see the row

    def take(self, rows: Ints) -> "CheckRows":
        weights, boxes = (None if own is None else own[rows] for own in (self.weights, self.boxes))
        return CheckRows(self.Z[rows], self.T[rows], weights, self.optimism, boxes)

    def times(self, factor: float) -> "CheckRows":
        return replace(self, weights=factor * self._counts)

    def __add__(self, other: "CheckRows") -> "CheckRows":
        boxes = [own.boxes for own in (self, other) if own.boxes is not None]
        return CheckRows(
            np.concatenate([self.Z, other.Z]),
            np.concatenate([self.T, other.T]),
            np.concatenate([self._counts, other._counts]),
            self.optimism,
            np.concatenate(boxes) if boxes else None,
        )

    @property
    def _counts(self) -> Floats:
        return np.ones(len(self.Z)) if self.weights is None else self.weights


@dataclass(frozen=True, eq=False)
class BoxNodes:
    """A node for each output. It predicts ``center`` + ``spread`` · node: a number or log odds."""

    group: BoxGroup
    center: Floats
    spread: Floats

    def predictions(self, Z: Floats) -> Floats:
        return self.center + self.spread * HiddenLayer((self.group,)).activate(Z)


@dataclass(frozen=True, eq=False)
class Setup:
    """What is fixed before the pass."""

    encoder: Encoder
    layer: HiddenLayer
    targets: Targets
    layer_note: str
    boxes: BoxNodes | None = None  # these stay out of the moments: they have seen the targets

    def check_rows(
        self, batch: Batch, optimism: float | None, held_out: Floats | None = None
    ) -> CheckRows:
        """``held_out`` stands in for the boxes' predictions, at rows that they were grown on."""
        rows, targets, weights = self.rows(batch, np.float64)
        Z, T = rows[0 : len(rows)], targets[:]
        boxes = self.boxes.predictions(Z) if self.boxes and held_out is None else held_out
        if weights is None:
            # T may be a view of y, a buffer that the caller can refill for the next batch.
            return CheckRows(Z, T.copy(), None, optimism, boxes)
        kept = weights > 0
        boxes = None if boxes is None else boxes[kept]
        return CheckRows(Z[kept], T[kept], weights[kept], optimism, boxes)

    def rows(self, batch: Batch, dtype: Precision) -> tuple[Rows, Rows, Floats | None]:
        """Return Z, T and the rows' weights; the first two are encoded as they are read."""
        y = batch.targets
        weights = row_weights(self.targets, y, batch.weights)

        def encode(span: slice) -> Floats:
            T = self.targets.encode(y[span])
            if weights is None or weights[span].all():
                return T
            # The target of a row that does not count may be wild, and would swamp the rounding.
            return np.where(weights[span, None] > 0, T, self.targets.encode(y[[heaviest]]))

        heaviest = 0 if weights is None else int(weights.argmax())
        bound: float | None = 1.0
        if isinstance(self.targets, NumberTargets):
            bound = largest_size(y) if weights is None and y.dtype.kind in "iuf" else None
        T = LazyRows(len(y), encode, bound)
        return encoded_rows(self.encoder, batch.table, dtype), T, weights

    def moments(self, source: Source, engine: Engine, dtype: Precision) -> Moments:
        """Make one pass over all rows."""
        engine = engine.for_batches_of(source)
        return source.reduce(
            lambda batch: engine.moments(self.layer, *self.rows(batch, dtype), dtype)
        )
