"""Threads that each run one BLAS thread, so that all of the work is parallel, not only BLAS's."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the libraries are listed)
from threadpoolctl import LibController, ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = threading.Lock()
_limits: list[int] = []
_unlimited: list[int] = []


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _libraries(*, per_thread: bool) -> list[LibController]:
    """Return the libraries whose limit holds for the calling thread alone, or the others."""
    return [
        library
        for library in _blas().lib_controllers
        if per_thread
        == (library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp")
    ]


def blas_threads() -> int | None:
    """Return the number of threads that BLAS may use now, or None if it does not say."""
    return min((library.num_threads or 1 for library in _blas().lib_controllers), default=None)


@contextmanager
def limit_blas(n_threads: int) -> Iterator[None]:
    """Cap BLAS's threads. Apple's Accelerate offers no way to, and is left as it is."""
    with _limit_shared(n_threads), _limit_own(n_threads):
        yield


@contextmanager
def _limit_own(n_threads: int) -> Iterator[None]:
    before = [(library, library.num_threads or 1) for library in _libraries(per_thread=True)]
    for library, count in before:
        library.set_num_threads(min(count, n_threads))
    try:
        yield
    finally:
        for library, count in before:
            library.set_num_threads(count)


@contextmanager
def _limit_shared(n_threads: int) -> Iterator[None]:
    """Fits in several threads may end in any order, so their open caps are tracked together.

    Restoring what each one found would leave BLAS throttled for good.
    """
    libraries = _libraries(per_thread=False)

    def apply() -> None:
        for library, before in zip(libraries, _unlimited, strict=True):
            library.set_num_threads(min([before, *_limits]))
        # threadpoolctl ignores all threads but the one that set a limit, until it leaves a block.
        with _blas().limit(limits=None):
            pass

    with _lock:
        if not _limits:
            _unlimited[:] = [library.num_threads or 1 for library in libraries]
        _limits.append(n_threads)
        apply()
    try:
        yield
    finally:
        with _lock:
            _limits.remove(n_threads)
            apply()


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> Iterator[Result]:
    """Yield ``work(item)`` in the items' order, from threads that each run one BLAS thread."""
    if n_threads == 1:
        yield from map(work, items)
        return
    with limit_blas(1):
        yield from running_ahead(_limit_own(1)(work), items, n_threads, n_threads + 1)


def running_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], n_threads: int, n_ahead: int
) -> Iterator[Result]:
    """Yield ``work(item)`` in the items' order, at most ``n_ahead`` items ahead of the consumer."""
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(n_threads)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > n_ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
