"""Compiling loops with numba. Import this, and the modules that use it, late: it is slow to load.

Plain loops over arrays that the caller has made compile far faster than array syntax.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache

from ulmus._head_start import helper_of
from ulmus._progress import announce

F = TypeVar("F", bound=Callable[..., object])

REORDERED_SUMS = frozenset({"reassoc", "contract"})
FINITE_NUMBERS = REORDERED_SUMS | {"nnan", "ninf", "nsz", "arcp"}


class _FirstUse(event.Listener):
    """numba tells of a function only if its cache lacks it."""

    is_told = False

    def on_start(self, compiling: event.Event) -> None:
        if str(compiling.data["dispatcher"].py_func.__module__).startswith("ulmus."):
            self.tell()

    def tell(self) -> None:
        if not self.is_told:
            self.is_told = True
            announce(
                "compiling some loops for this computer. That takes some seconds, "
                "and later runs reuse them."
            )

    def on_end(self, compiling: event.Event) -> None:
        pass


_first_use = _FirstUse()
event.register("numba:compile", _first_use)


class _ForgivingCache(FunctionCache):
    """A cache that is damaged, full or not writable costs only the time to compile."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        self._loop = function.__name__

    def load_overload(self, *arguments: Any) -> Any:
        found = self._load(*arguments)
        if found is None and (helper := helper_of(self._loop)):
            _first_use.tell()
            helper.wait()
            return self._load(*arguments)
        return found

    def _load(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # a damaged pickle may raise anything
            with suppress(OSError):
                self.flush()  # or the damaged index would stop the saving too
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def compiled(
    liberties: frozenset[str] = REORDERED_SUMS, *, inner: bool = False
) -> Callable[[F], F]:
    """Compile on first use, free of the interpreter's lock, and keep the result on disk.

    An ``inner`` function is for compiled ones to call, and is spared the code that Python needs.
    """
    options = {"nogil": True, "error_model": "numpy", "fastmath": set(liberties)}
    options |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": inner, "_nrt": False}
    # Or a process that compiles would call its own copy, which rounds unlike the cached one.
    options["forceinline"] = inner

    def decorate(function: F) -> F:
        loop = njit(**options)(function)
        with suppress(RuntimeError, OSError):  # there is no writable folder for the cache
            loop._cache = _ForgivingCache(function)
        return loop

    return decorate
