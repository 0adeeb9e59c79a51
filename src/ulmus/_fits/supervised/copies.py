"""A row and its copies become one row of their joint weight, which is left out as a whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ulmus._data.columns import Encoder
from ulmus._data.columns.repeats import are_rare, first_copy, row_keys, with_targets
from ulmus._data.sources import Batch, Source
from ulmus._data.sources.source import MemorySource, Summable
from ulmus._elm.moments.blocks import MOST_CHUNK_ROWS, even_spans
from ulmus._types import Floats, Ints


def merge_sample(sample: Batch, encoder: Encoder) -> Batch:
    first = first_copy(encoder.align(sample.table), np.unique(encoder.origins), sample.targets)
    distinct, groups = np.unique(first, return_inverse=True)
    if len(distinct) == len(first):
        return sample
    return replace(sample.take(distinct), weights=np.bincount(groups, sample.weights).astype(float))


def merge_source(source: Source, sample: Batch, encoder: Encoder) -> Source:
    """Merge the copies among all rows. It costs a pass, and some 50 bytes a row."""
    columns, known, n_rows = np.unique(encoder.origins), encoder.align(sample.table), source.n_rows

    def describe(batch: Batch) -> list[tuple[Any, ...]]:
        table, n, parts = encoder.align(batch.table), batch.table.n_rows, []
        weights = np.ones(n) if batch.weights is None else batch.weights
        for span in even_spans(n, 1 + n // (4 * MOST_CHUNK_ROWS)):
            rows = table.slice(span.start, span.stop)
            keys = with_targets(row_keys(rows, columns), batch.targets[span])
            parts.append((keys, are_rare(rows, columns, known, n_rows), weights[span]))
        return parts

    keys, is_rare, weights = map(np.concatenate, zip(*source.reduce(describe), strict=True))
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    first = np.where(is_rare, first[groups], np.arange(n_rows))
    kept = np.flatnonzero(first == np.arange(n_rows))
    merged = _Merged(source, kept, np.bincount(first, weights)[kept].astype(float))
    is_held = isinstance(source, MemorySource)
    return MemorySource(merged.take(np.arange(len(kept)))) if is_held else merged


@dataclass(frozen=True, eq=False)
class _Merged(Source):
    source: Source
    kept: Ints
    weights: Floats

    @property
    def n_rows(self) -> int:
        return len(self.kept)

    @property
    def has_own_threads(self) -> bool:
        return self.source.has_own_threads

    def take(self, positions: Ints) -> Batch:
        return replace(self.source.take(self.kept[positions]), weights=self.weights[positions])

    def reduce(self, work: Callable[[Batch], Summable]) -> Summable:
        kept, weights = self.kept, self.weights

        def on_kept(batch: Batch) -> _Maybe:
            start, own = int(np.searchsorted(kept, batch.start)), batch.places_of(kept)
            if not len(own):
                return _Maybe(None)
            own_weights = weights[start : start + len(own)]
            return _Maybe(work(replace(batch.take(own), weights=own_weights, start=start)))

        return self.source.reduce(on_kept).result


@dataclass(frozen=True, eq=False)
class _Maybe:
    """A batch's result, or None from one that holds only copies."""

    result: Any

    def __add__(self, other: "_Maybe") -> "_Maybe":
        if self.result is None or other.result is None:
            return other if self.result is None else self
        return _Maybe(self.result + other.result)
