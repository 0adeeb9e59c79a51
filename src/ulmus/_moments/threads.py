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
def _libraries() -> list[LibController]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def blas_threads() -> int | None:
    """Return the number of threads that BLAS may use now, or None if it does not say."""
    return min((library.num_threads or 1 for library in _libraries()), default=None)


@contextmanager
def limit_blas(n_threads: int) -> Iterator[None]:
    """Cap BLAS's threads.

    The cap is global, and fits in several threads may end in any order, so the open caps are
    tracked together: restoring what each one found would leave BLAS throttled for good.
    """

    def apply() -> None:
        for library, before in zip(_libraries(), _unlimited, strict=True):
            library.set_num_threads(min([before, *_limits]))

    with _lock:
        if not _limits:
            _unlimited[:] = [library.num_threads or 1 for library in _libraries()]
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
    """Yield ``work(item)`` in the items' order, running only a little ahead of the consumer."""
    if n_threads == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    with limit_blas(1):
        pool = ThreadPoolExecutor(n_threads)
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > n_threads + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
