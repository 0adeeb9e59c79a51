"""Cutting rows into pieces. A thread takes a *chunk*, and works through it *block* by block."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from ulmus._types import Floats

_BLOCK_BYTES = 1 << 19  # stays in a core's cache from the activation to the product
_CHUNK_BYTES = 16 << 20
FEWEST_BLOCK_ROWS = 320  # below this BLAS falls short of its full rate
# A chunk is summed in working precision, so its length also bounds the rounding error.
MOST_CHUNK_ROWS = 8000
_OPERATIONS_WORTH_A_THREAD = 3e7


class Rows(Protocol):
    """A matrix that hands out runs of rows: an array, or ``LazyRows``."""

    def __len__(self) -> int: ...
    def __getitem__(self, span: slice, /) -> Floats: ...


@dataclass(frozen=True)
class LazyRows:
    """Rows that are computed when asked for, in the thread that asks, and never held whole."""

    n_rows: int
    compute: Callable[[slice], Floats]
    bound: float | None = None  # the size that no entry exceeds, if it is known

    def __len__(self) -> int:
        return self.n_rows

    def __getitem__(self, span: slice, /) -> Floats:
        return self.compute(span)


def even_spans(n_rows: int, n_spans: int) -> list[slice]:
    n_spans = max(1, min(n_spans, n_rows))
    return [slice(*ends) for ends in pairwise(n_rows * i // n_spans for i in range(n_spans + 1))]


def block_spans(n_rows: int, row_bytes: int, fewest_rows: int) -> list[slice]:
    longest = max(fewest_rows, _BLOCK_BYTES // max(row_bytes, 1))
    return even_spans(n_rows, -(-n_rows // longest))


def chunk_spans(n_rows: int, row_bytes: int, row_operations: float, n_threads: int) -> list[slice]:
    """Cut rows into chunks of equal length, the same number for each thread worth starting."""
    worthwhile = min(n_rows * row_operations / _OPERATIONS_WORTH_A_THREAD, n_rows / 128)
    n_threads = max(1, min(n_threads, int(worthwhile)))
    longest = min(MOST_CHUNK_ROWS, max(FEWEST_BLOCK_ROWS, _CHUNK_BYTES // max(row_bytes, 1)))
    return even_spans(n_rows, n_threads * -(-n_rows // (longest * n_threads)))
