"""The rows that trees are grown on, a byte for each cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ulmus._elm.boosting.binning import Bins
from ulmus._elm.hidden import LevelReader
from ulmus._types import Bools, Floats, Ints, Values

_FEWEST_BINS, _MOST_BINS = 32, 256
_ROWS_A_BIN = 8
MOST_INDICATORS = 32  # a category's rarer levels are reached through its scores
_CELLS_FOR_EDGES = 1_000_000


@dataclass(frozen=True, eq=False)
class BinnedRows:
    """Each array has a column for each row."""

    bins: Values  # (binned columns, rows)
    codes: Ints  # (categories, rows)
    T: Floats  # (outputs, rows)
    weights: Floats

    @classmethod
    def join(cls, parts: Sequence["BinnedRows"]) -> "BinnedRows":
        return cls(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Ints) -> "BinnedRows":
        return BinnedRows(*(array.take(rows, axis=-1) for array in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Binner:
    n_inputs: int
    columns: Ints  # the encoded columns that trees may ask about
    bins: Bins
    readers: Sequence[LevelReader]

    @classmethod
    def of(cls, Z: Floats, readers: Sequence[LevelReader], T: Floats | None = None) -> "Binner":
        """Edges that follow the targets T follow their noise too, unless other rows train."""
        is_used = Z.min(axis=0) < Z.max(axis=0)
        for reader in readers:
            is_used[reader.start + MOST_INDICATORS : reader.start + len(reader.weights)] = False
        columns = np.flatnonzero(is_used)
        stride = 1 + len(Z) * len(columns) // _CELLS_FOR_EDGES
        most = int(np.clip(len(Z) / _ROWS_A_BIN, _FEWEST_BINS, _MOST_BINS))
        bins = Bins.of(Z[::stride].T[columns], most, None if T is None else T[::stride])
        return cls(Z.shape[1], columns, bins, readers)

    @property
    def is_trend(self) -> Bools:
        """For each of ``columns``, whether it belongs to no category that has scores."""
        outside = np.ones(self.n_inputs, bool)
        for reader in self.readers:
            outside[reader.start : reader.start + len(reader.weights)] = False
        return outside[self.columns]

    def rows(self, Z: Floats, T: Floats, weights: Floats | None) -> BinnedRows:
        codes = np.array([reader.codes(np, Z) for reader in self.readers], np.int32)
        return BinnedRows(
            self.bins.find(Z.T[self.columns]),
            codes.reshape(len(codes), len(Z)),
            np.ascontiguousarray(T.T, np.float32),
            np.ones(len(Z), np.float32) if weights is None else weights.astype(np.float32),
        )
