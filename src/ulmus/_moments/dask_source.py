"""Rows in a Dask array or data frame. Workers visit the partitions; results merge in a tree."""

import functools
import operator
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import dask
import dask.array as da
import numpy as np

from ulmus._columns.values import as_values, as_weights
from ulmus._moments.engine import Engine
from ulmus._moments.source import Batch, Source, Summable, check_lengths, is_dask
from ulmus._moments.threads import limit_blas
from ulmus._types import Values

_FAN_IN = 4


def _partitions(collection: Any) -> list[Any]:
    """Return the delayed runs of whole rows."""
    if not isinstance(collection, da.Array):
        return list(collection.to_delayed())
    if collection.ndim == 2:
        collection = collection.rechunk({1: -1})
    return list(collection.to_delayed().ravel())


def _lengths(collection: Any) -> tuple[int, ...]:
    if not isinstance(collection, da.Array):
        return tuple(map(int, collection.map_partitions(len).compute()))
    if np.isnan(collection.chunks[0]).any():
        collection = collection.copy().compute_chunk_sizes()
    return collection.chunks[0]


def _cut_like(values: Any, lengths: tuple[int, ...]) -> list[Any]:
    """Cut targets or weights, lazy or in memory, where X is cut."""
    if values is None:
        return [None] * len(lengths)
    if not is_dask(values):
        check_lengths(sum(lengths), len(values))
        ends = pairwise(accumulate(lengths, initial=0))
        return [dask.delayed(values[start:stop], traverse=False) for start, stop in ends]
    own = _lengths(values)
    check_lengths(sum(lengths), sum(own))
    if own == lengths:
        return _partitions(values)
    if isinstance(values, da.Array):
        array = values.copy().compute_chunk_sizes() if np.isnan(values.shape[0]) else values
    else:
        array = values.to_dask_array(lengths=own)
    return [
        dask.delayed(operator.getitem)(array[start:stop], slice(None))
        for start, stop in pairwise(accumulate(lengths, initial=0))
    ]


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
        self._X = X
        self._y = y if y is None or is_dask(y) else as_values(y)
        self._weights = sample_weight
        if not (sample_weight is None or is_dask(sample_weight)):
            self._weights = as_weights(sample_weight, self.n_rows)

    @functools.cached_property
    def _sizes(self) -> tuple[int, ...]:
        sizes = _lengths(self._X)
        if not sum(sizes):
            raise ValueError("X has no rows. Pass at least one.")
        return sizes

    @functools.cached_property
    def _batches(self) -> list[tuple[Any, ...]]:
        """The arguments of ``Batch.of`` for each partition that has rows."""
        starts = list(accumulate(self._sizes, initial=0))[:-1]
        y, weights = _cut_like(self._y, self._sizes), _cut_like(self._weights, self._sizes)
        batches = zip(_partitions(self._X), y, weights, starts, strict=True)
        return [batch for batch, size in zip(batches, self._sizes, strict=True) if size]

    @property
    def n_rows(self) -> int:
        return sum(self._sizes)

    def engine(self, engine: Engine) -> Engine:
        """Take one thread: Dask runs a partition on each of its own."""
        return replace(engine, n_threads=1)

    def reduce(self, work: Callable[[Batch], Summable]) -> Summable:
        shared = dask.delayed(work, traverse=False)  # sent to each worker once
        level = [dask.delayed(_visit)(shared, None, *batch) for batch in self._batches]
        while len(level) > 1:
            starts = range(0, len(level), _FAN_IN)
            level = [dask.delayed(_add)(*level[start : start + _FAN_IN]) for start in starts]
        return level[0].compute()

    def map(self, work: Callable[[Batch], Values], empty: Values) -> Any:
        if self._y is None:
            batches: list[tuple[Any, ...]] = [(part,) for part in _partitions(self._X)]
            is_array = isinstance(self._X, da.Array)
            sizes = self._X.chunks[0] if is_array else [np.nan] * len(batches)
        else:
            batches, sizes = self._batches, [size for size in self._sizes if size]
        shared = dask.delayed(work, traverse=False)
        parts = [
            da.from_delayed(
                dask.delayed(_visit)(shared, empty, *batch), (size, *empty.shape[1:]), meta=empty
            )
            for batch, size in zip(batches, sizes, strict=True)
        ]
        return da.concatenate(parts, allow_unknown_chunksizes=True)
