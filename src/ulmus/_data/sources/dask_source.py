"""Rows in a Dask array or data frame. Workers visit the partitions; results merge in a tree."""

import functools
import operator
import warnings
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import dask
import dask.array as da
import numpy as np

from ulmus._data.columns.values import as_values, as_weights
from ulmus._data.sources.dask_partitions import UNSTEADY, Partitions, in_step
from ulmus._data.sources.source import Batch, Source, Summable, is_dask
from ulmus._threads import limit_blas
from ulmus._types import Values

_FAN_IN = 4


def _visit(work: Callable[[Batch], Any], empty: Any, X: Any, *rest: Any) -> Any:
    if X.shape[0] == 0:
        return empty
    with limit_blas(1):
        return work(Batch.of(X, *rest))


def _add(*parts: Summable) -> Summable:
    return functools.reduce(operator.add, parts)


class DaskSource(Source):
    """Nothing is computed until ``reduce``, or until the partitions' lengths are needed."""

    def __init__(self, X: Any, y: Any = None, sample_weight: Any = None) -> None:
        if X.ndim != 2:
            raise ValueError(f"X has {X.ndim} dimensions. Pass a table of rows and columns.")
        self._X = Partitions.of(X)
        self._beside = y, sample_weight

    @functools.cached_property
    def _batches(self) -> list[tuple[Any, tuple[Any, ...]]]:
        """Each partition that has rows: its length, and the arguments of ``Batch.of``."""
        beside = [Partitions.of(part) if is_dask(part) else part for part in self._beside]
        X, y, weights = in_step(self._X, *beside)
        if not (n_rows := sum(X.lengths)):
            raise ValueError("X has no rows. Pass at least one.")
        if not (y is None or isinstance(y, Partitions)):
            y = as_values(y)
        if not (weights is None or isinstance(weights, Partitions)):
            weights = as_weights(weights, n_rows)
        starts = list(accumulate(X.lengths, initial=0))[:-1]
        batches = zip(X.parts, X.cut(y), X.cut(weights), starts, strict=True)
        return [(length, batch) for length, batch in zip(X.lengths, batches, strict=True) if length]

    @property
    def n_rows(self) -> int:
        return sum(length for length, _ in self._batches)

    @property
    def has_own_threads(self) -> bool:
        return True

    def reduce(self, work: Callable[[Batch], Summable]) -> Summable:
        shared = dask.delayed(work, traverse=False)  # sent to each worker once
        level = [dask.delayed(_visit)(shared, None, *batch) for _, batch in self._batches]
        while len(level) > 1:
            starts = range(0, len(level), _FAN_IN)
            level = [dask.delayed(_add)(*level[start : start + _FAN_IN]) for start in starts]
        return level[0].compute()

    def map(self, work: Callable[[Batch], Values], empty: Values) -> Any:
        if self._X.shuffles:
            warnings.warn(
                f"{UNSTEADY} So answers for its rows may not line up with it. Call persist() on "
                "the data frame first, and take X from the result.",
                stacklevel=5,
            )
        if self._beside[0] is None:
            lengths = self._X.known_lengths or [np.nan] * len(self._X.parts)
            batches = [(n, (part,)) for n, part in zip(lengths, self._X.parts, strict=True)]
        else:
            batches = self._batches
        shared = dask.delayed(work, traverse=False)
        parts = [
            da.from_delayed(
                dask.delayed(_visit)(shared, empty, *batch), (size, *empty.shape[1:]), meta=empty
            )
            for size, batch in batches
        ]
        return da.concatenate(parts, allow_unknown_chunksizes=True)
