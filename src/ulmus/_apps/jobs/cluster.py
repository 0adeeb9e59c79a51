"""Working on a Dask cluster. Each worker reads its own pieces of the file."""

import operator
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from ulmus._data.sources import Batch, Source, join_batches
from ulmus._data.sources.source import Summable
from ulmus._data.tables import FileRows
from ulmus._data.tables.file_source import FileSource, Run
from ulmus._data.tables.pieces import Piece
from ulmus._threads import limit_blas
from ulmus._types import Ints

T = TypeVar("T")

_CONNECT_SECONDS = 10
_PIECES_A_THREAD = 2


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """Yield a Dask client, or None if there is no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise ImportError('--scheduler needs Dask: pip install "ulmus[dask]".') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ValueError(
            f'no Dask scheduler answers at "{address}". Give an address such as tcp://host:8786.'
        ) from error
    with client:
        if not client.nthreads():
            raise ValueError(f'the scheduler at "{address}" has no workers. Start some.')
        try:
            yield client
        except KilledWorker as error:
            raise ValueError("workers keep dying on this file. Give them more memory.") from error


@contextmanager
def _on_worker() -> Iterator[None]:
    try:
        with limit_blas(1):
            yield
    except FileNotFoundError as error:
        raise ValueError(
            f'a worker cannot open "{error.filename}". Put the table, as uncompressed UTF-8 or '
            "Parquet, where all workers find it under the same path."
        ) from error


def _visit(run: Run, work: Callable[[Batch], T]) -> T:
    with _on_worker():
        return work(run.batch())


def _take(wanted: tuple[Run, Ints]) -> Batch:
    with _on_worker():
        return wanted[0].batch(wanted[1])


def _answer(work: Callable[[FileRows], T], piece: Piece) -> T:
    with _on_worker():
        return work(piece.read())


class _ClusterSource(FileSource):
    @property
    def has_own_threads(self) -> bool:
        return True

    def reduce(self, work: Callable[[Batch], Summable]) -> Summable:
        import dask
        import dask.bag

        runs = dask.bag.from_sequence(self.runs, partition_size=1)
        results = runs.map(_visit, dask.delayed(work, traverse=False))
        return results.fold(operator.add, split_every=4).compute()

    def take(self, positions: Ints) -> Batch:
        import dask.bag

        wanted = [(run, own) for run in self.runs if len(own := run.own(positions))]
        return join_batches(dask.bag.from_sequence(wanted, partition_size=1).map(_take).compute())


def cluster_source(runs: list[Run]) -> Source:
    return _ClusterSource(runs)


def map_in_order(
    client: Any, work: Callable[[FileRows], T], pieces: Sequence[Piece]
) -> Iterator[T]:
    """Yield ``work`` on each piece, with only a few results waiting at any time."""
    shared = client.submit(operator.getitem, [work], 0, pure=False)  # sent to each worker once
    ahead = _PIECES_A_THREAD * sum(client.nthreads().values())
    waiting: deque[Any] = deque()
    for piece in pieces:
        waiting.append(client.submit(_answer, shared, piece, pure=False))
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
