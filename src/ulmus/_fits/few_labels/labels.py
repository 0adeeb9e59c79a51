"""The labeled rows of a source, and filling in the others."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ulmus._data.columns.targets import ClassTargets
from ulmus._data.sources import Batch, Source
from ulmus._elm.moments import Engine
from ulmus._model.records.network import Fitted
from ulmus._types import Bools, Ints, Values


@dataclass(frozen=True, eq=False)
class Labels:
    positions: Ints  # in the source, increasing
    values: Values  # as the user gave them

    @classmethod
    def of(cls, positions: Ints, values: Values) -> "Labels":
        order = np.argsort(positions)
        return cls(np.asarray(positions)[order], values[order])

    @classmethod
    def read(cls, source: Source, is_labeled: Callable[[Values], Bools]) -> "Labels":
        def own(batch: Batch) -> list[tuple[Ints, Values]]:
            rows = np.flatnonzero(is_labeled(batch.targets))
            return [(batch.start + rows, batch.targets[rows])]

        return cls(*map(np.concatenate, zip(*source.reduce(own), strict=True)))

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for labels that give the same model."""
        return self.positions.tobytes(), repr(self.values.tolist())

    def __len__(self) -> int:
        return len(self.positions)

    def within(self, batch: Batch) -> tuple[Ints, Values]:
        """Return a batch's labeled rows, and their labels."""
        ends = batch.start, batch.start + batch.table.n_rows
        own = slice(*np.searchsorted(self.positions, ends))
        return self.positions[own] - batch.start, self.values[own]


def transduce(
    fitted: Fitted, source: Source, labels: Labels, engine: Engine, guesses: Ints | None = None
) -> tuple[Fitted, Any]:
    """Give each row its label, or else its prediction, given any guesses.

    They are stored in the fitted record if they are in memory, and else returned beside it.
    """
    network, targets, engine = fitted.network, fitted.targets, engine.for_batches_of(source)

    def fill(batch: Batch) -> Values:
        if guesses is not None and isinstance(targets, ClassTargets):
            P = fitted.probabilities(batch.table, engine, batch.own(guesses))
            filled = targets.classes.values[P.argmax(axis=1)]
        else:
            filled = network.outputs(batch.table, engine, targets.decode)
        rows, given = labels.within(batch)
        if len(rows):
            filled[rows] = targets.decode(targets.encode(given))
        return filled

    filled = source.map(fill, targets.decode(np.empty((0, len(network.weights.intercept)))))
    if not isinstance(filled, np.ndarray):
        return fitted, filled
    if isinstance(targets, ClassTargets):
        values = targets.classes.values
        filled = np.searchsorted(values, filled).astype(np.min_scalar_type(len(values)))
    return replace(fitted, transduction=filled), None
