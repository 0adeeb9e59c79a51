"""Numeric columns: numbers, booleans and durations."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ulmus._data.columns.scaling import LARGEST, SMALLEST, Scaler, learn_scaler
from ulmus._data.columns.table import Matrix, Table, dense, infinity_error
from ulmus._types import Bools, Floats, Ints, Precision

_SAMPLE_CELLS = 120_000
_LEAST_SAMPLE_ROWS = 1024


@dataclass(frozen=True, eq=False)
class Numbers:
    """The columns at ``positions``, scaled."""

    positions: Ints
    scaler: Scaler

    @property
    def origins(self) -> Ints:
        return self.positions[self.scaler.sources]

    @property
    def units(self) -> Floats:
        return self.scaler.units

    def encode(self, table: Table, dtype: Precision) -> Floats:
        try:
            return self.scaler.apply(dense(table.numbers(self.positions)), dtype)
        except OverflowError as error:
            raise infinity_error(table, self.positions[error.args[0]]) from None

    def actions(self) -> dict[int, str]:
        actions = dict.fromkeys(self.positions.tolist(), "scaled")
        for position in self.positions[self.scaler.skewed].tolist():
            actions[position] = "long tail compressed, scaled"
        gapped = self.positions[self.scaler.gapped].tolist()
        for position, share in zip(gapped, self.scaler.gap_share, strict=True):
            actions[position] += f"; gaps ({100 * share:.2g}%) filled and flagged"
        return actions


@dataclass(frozen=True, eq=False)
class Extent:
    """Each column's least and greatest value (0 if it has none), and its share of gaps."""

    low: Floats
    high: Floats
    gap_share: Floats

    @classmethod
    def of(cls, X: Matrix) -> "Extent":
        if sparse.issparse(X):
            missing = np.isnan(X.data)
            gaps = np.bincount(X.indices[missing], minlength=X.shape[1])
            by_column = X.tocsc().astype(np.float64)
            if missing.any():  # some other value of the column, which moves neither extreme
                for j in np.flatnonzero(gaps):
                    stored = by_column.data[by_column.indptr[j] : by_column.indptr[j + 1]]
                    full = len(stored) == X.shape[0]
                    stored[np.isnan(stored)] = np.fmin.reduce(stored) if full else 0
            low, high = dense(by_column.min(axis=0)).ravel(), dense(by_column.max(axis=0)).ravel()
        else:
            low, high = X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)
            gaps = np.zeros(X.shape[1], np.intp)
            if (gapped := np.isnan(low)).any():
                part = X[:, gapped]
                low[gapped], high[gapped] = np.fmin.reduce(part), np.fmax.reduce(part)
                gaps[gapped] = np.isnan(part).sum(axis=0)
        ends = np.array([low, high])
        ends = np.where(np.isinf(ends), ends, np.clip(np.nan_to_num(ends), -LARGEST, LARGEST))
        return cls(ends[0], ends[1], gaps / X.shape[0])

    @property
    def varies(self) -> Bools:
        # A spread in the last bits of a float64 is rounding error.
        size = np.maximum(np.abs(self.low), np.abs(self.high))
        spread = self.high - self.low > 1e-15 * size + SMALLEST
        return spread | ((self.gap_share > 0) & (self.gap_share < 1))

    def select(self, columns: Bools | Ints) -> "Extent":
        return Extent(self.low[columns], self.high[columns], self.gap_share[columns])


def sorted_sample(X: Matrix, rng: np.random.Generator) -> Floats:
    """Return (columns, rows): enough rows of ``X`` to scale it by, each column sorted."""
    n_rows = max(_LEAST_SAMPLE_ROWS, _SAMPLE_CELLS // X.shape[1])
    if X.shape[0] > n_rows:
        X = X[np.sort(rng.choice(X.shape[0], n_rows, replace=False))]
    dtype: Precision = np.float32 if X.dtype == np.float32 else np.float64
    ordered: Floats = dense(X).T.astype(dtype, order="C")
    ordered.sort(axis=1)
    return ordered


def scaler_for(ordered: Floats, extent: Extent) -> Scaler:
    return learn_scaler(ordered, extent.low, extent.high, extent.gap_share)
