"""Refusing work that cannot fit in memory, before it starts."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def _installed_bytes() -> float:
    """Return the memory of the machine or its container; infinity where the system won't say."""
    limits = [float("inf")]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def require_memory(n_bytes: float, what: str, cure: str) -> None:
    """Raise a MemoryError that names ``what`` and the ``cure``, if the machine is too small."""
    if n_bytes > _installed_bytes():
        raise MemoryError(
            f"{what} would need about {n_bytes / 1e9:,.1f} GB of memory, and this machine has "
            f"{_installed_bytes() / 1e9:,.1f} GB. {cure}"
        )
