"""A Dask collection as delayed runs of rows, with X, y and the weights kept in step.

Dask optimizes each collection by itself: X and y from one frame may be cut at other rows, and get
a shuffle each. A shuffle on disk or between workers gives another order each time that it runs.
"""

import re
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.core import get_dependencies
from dask.utils import key_split

from ulmus._data.columns.values import as_values
from ulmus._data.sources.source import check_lengths
from ulmus._types import Values

_REORDERING = re.compile("merge|hashjoin|shuffle|sort_index|operation")  # in the names of tasks
UNSTEADY = (
    "This Dask collection comes from a shuffle (a merge, sort or new index), which gives its rows "
    "in another order each time that it runs."
)


@dataclass(frozen=True, eq=False)
class Partitions:
    parts: list[Any]  # delayed
    shuffles: frozenset[Any]  # the tasks that give rows in no fixed order
    held_shuffles: frozenset[Any]  # the persisted parts that are named after such a task
    known_lengths: tuple[int, ...] | None = None

    @classmethod
    def of(cls, collection: Any) -> "Partitions":
        lengths = None
        if isinstance(collection, da.Array):
            collection = collection.rechunk({1: -1}) if collection.ndim == 2 else collection
            lengths = None if np.isnan(collection.shape[0]) else collection.chunks[0]
        # Without the optimizer, columns of one frame share its shuffle.
        parts = _delayed(collection, optimize=False)
        shuffles, held = _shuffles(parts[0].dask), _held_shuffles(parts[0].dask)
        parts = parts if shuffles else _delayed(collection, optimize=True)
        return cls(parts, shuffles, held, lengths)

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        return self.known_lengths or dask.compute(*(part.shape[0] for part in self.parts))

    def cut(self, values: "Partitions | Values | None") -> list[Any]:
        """Cut targets or weights, lazy or in memory, where these rows are cut."""
        if values is None:
            return [None] * len(self.parts)
        spans = list(pairwise(accumulate(self.lengths, initial=0)))
        if not isinstance(values, Partitions):
            check_lengths(sum(self.lengths), len(values))
            return [dask.delayed(values[start:stop], traverse=False) for start, stop in spans]
        check_lengths(sum(self.lengths), sum(values.lengths))
        if values.lengths == self.lengths:
            return values.parts
        return [values._between(start, stop) for start, stop in spans]

    def _between(self, start: int, stop: int) -> Any:
        spans = pairwise(accumulate(self.lengths, initial=0))
        pieces = [
            dask.delayed(as_values)(part)[max(start - first, 0) : stop - first]
            for part, (first, end) in zip(self.parts, spans, strict=True)
            if max(first, start) < min(end, stop)
        ]
        return dask.delayed(np.concatenate)(pieces)


def out_of_step(name: str, cure: str) -> ValueError:
    return ValueError(f"{UNSTEADY} X and {name} would be out of step. {cure}")


def in_step(X: Partitions, *beside: Any) -> list[Any]:
    """Return X and what stands beside it, so that every pass meets the same rows together."""
    given = [X, *(values for values in beside if values is not None)]
    if any(getattr(values, "shuffles", frozenset()) != X.shuffles for values in given):
        raise out_of_step(
            "y",
            "Pass both as columns of the same Dask data frame, or call persist() on it before you "
            "take them from it.",
        )
    if len({getattr(values, "held_shuffles", None) or X.held_shuffles for values in given}) > 1:
        warnings.warn(
            "X and y were persisted apart after a merge, a sort or a new index, so their rows may "
            "be out of step. Call persist() on the data frame, and take both from the result.",
            stacklevel=2,
        )
    if not X.shuffles:
        return [X, *beside]
    held = iter(dask.persist(*(values.parts for values in given)))
    return [values and replace(values, parts=next(held)) for values in (X, *beside)]


def _delayed(collection: Any, *, optimize: bool) -> list[Any]:
    parts = collection.to_delayed(optimize_graph=optimize)
    return list(parts.ravel() if isinstance(collection, da.Array) else parts)


def _shuffles(graph: Any) -> frozenset[Any]:
    """Find the tasks behind a shuffle's barrier. An array's rechunking has one, but keeps order."""
    tasks = dict(graph)
    barriers = {key for key in tasks if "barrier" in key_split(key)}
    return frozenset(
        key
        for key in (tasks if barriers else ())
        if barriers & get_dependencies(tasks, key) and "rechunk" not in key_split(key)
    )


def _held_shuffles(graph: Any) -> frozenset[Any]:
    """Persisting cuts a shuffle from the graph. Only the result's name may still tell of it."""
    tasks = dict(graph)
    named = (key for key in tasks if _REORDERING.search(str(key)))
    return frozenset(key for key in named if not get_dependencies(tasks, key))
