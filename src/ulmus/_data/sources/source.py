"""All the rows, wherever they are. A fit takes a sample of them, then reduces over all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ulmus._data.columns import Table, as_table, concat_tables
from ulmus._data.columns.values import as_values, as_weights
from ulmus._types import Floats, Ints, Values

Summable = TypeVar("Summable")


def is_dask(value: Any) -> bool:
    return hasattr(value, "__dask_graph__")


def check_lengths(n_rows: int, n_targets: int) -> None:
    if n_rows != n_targets:
        raise ValueError(
            f"found inconsistent numbers of samples: {n_rows} rows in X and {n_targets} entries "
            "beside it. Give one for each row."
        )


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows in memory. ``start`` is the first one's position, if they are consecutive."""

    table: Table
    y: Values | None = None
    weights: Floats | None = None
    start: int = 0

    @classmethod
    def of(cls, X: Any, y: Any = None, sample_weight: Any = None, start: int = 0) -> "Batch":
        """Read and check what a user passes to ``fit``."""
        table = as_table(X)
        values = None if y is None else as_values(y)
        if values is not None:
            check_lengths(table.n_rows, len(values))
        weights = None if sample_weight is None else as_weights(sample_weight, table.n_rows)
        return cls(table, values, weights, start)

    @property
    def targets(self) -> Values:
        """Return y, for work that cannot do without."""
        if self.y is None:
            raise ValueError("this estimator requires y to be passed, but the target y is None.")
        return self.y

    def places_of(self, positions: Ints) -> Ints:
        """Return where this batch holds any of a source's rows, given in increasing order."""
        ends = [self.start, self.start + self.table.n_rows]
        return positions[slice(*np.searchsorted(positions, ends))] - self.start

    def own(self, values: Values | None) -> Values | None:
        """Return this batch's part of values that stand beside all of a source's rows."""
        return None if values is None else values[self.start : self.start + self.table.n_rows]

    def take(self, positions: Ints) -> "Batch":
        return Batch(
            self.table.take(positions),
            None if self.y is None else self.y[positions],
            None if self.weights is None else self.weights[positions],
        )


def join_batches(batches: Sequence[Batch]) -> Batch:
    def joined(parts: list[Any]) -> Any:
        return None if parts[0] is None else np.concatenate(parts)

    return Batch(
        concat_tables([batch.table for batch in batches]),
        joined([batch.y for batch in batches]),
        joined([batch.weights for batch in batches]),
    )


class Source(ABC):
    """Rows that can be visited batch by batch, as often as needed. No batch is empty."""

    @property
    @abstractmethod
    def n_rows(self) -> int: ...

    @abstractmethod
    def reduce(self, work: Callable[[Batch], Summable]) -> Summable:
        """Return the ``+`` of ``work(batch)`` over all batches, in their order."""

    @property
    def has_own_threads(self) -> bool:
        """Whether several batches are worked on at once, so that each should take one thread."""
        return False

    def map(self, work: Callable[[Batch], Values], empty: Values) -> Any:
        """Return ``work(batch)``, one entry a row, for all rows.

        The result may be lazy, so ``empty``, the result for no rows, tells its type and shape.
        """
        return np.concatenate(self.reduce(lambda batch: [work(batch)]))

    def take(self, positions: Ints) -> Batch:
        """Return the rows at these positions, which are distinct and in increasing order."""

        def own_rows(batch: Batch) -> list[Batch]:
            own = batch.places_of(positions)
            return [batch.take(own)] if len(own) else []

        return join_batches(self.reduce(own_rows))


@dataclass(frozen=True, eq=False)
class MemorySource(Source):
    """One batch, which may be memory-mapped."""

    batch: Batch

    @property
    def n_rows(self) -> int:
        return self.batch.table.n_rows

    def reduce(self, work: Callable[[Batch], Summable]) -> Summable:
        return work(self.batch)

    def map(self, work: Callable[[Batch], Values], empty: Values) -> Values:
        return work(self.batch)

    def take(self, positions: Ints) -> Batch:
        return self.batch if len(positions) == self.n_rows else self.batch.take(positions)
