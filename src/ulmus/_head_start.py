"""Compiling the trees' grower in a second process, while a first command loads and reads.

It takes two thirds of the time that numba needs, and is called late. The result comes through
numba's cache, so it is the same as without this. Nothing here is slow to import.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_STEPS = Path(__file__).parent / "_elm" / "boosting" / "steps.py"
_GROWER, _PROGRAM = "grow_trees", "ulmus._elm.boosting.first_tree"

_helpers: list[subprocess.Popen[bytes]] = []


def start_compiling() -> None:
    """If the grower seems never to have been compiled, and there is a core for it, begin.

    After a short command the process runs on for its few seconds, or every run would begin again.
    """
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError):
        if not _helpers and (n_cores or 1) > 1 and _is_cache_empty():
            command = [sys.executable, "-P", "-m", _PROGRAM]
            quiet = subprocess.DEVNULL
            _helpers.append(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet))


def helper_of(loop: str) -> subprocess.Popen[bytes] | None:
    """Return the process that is still compiling the loop of this name, if there is one."""
    is_busy = loop == _GROWER and _helpers and _helpers[0].poll() is None
    return _helpers[0] if is_busy else None


def _is_cache_empty() -> bool:
    """Look where numba would write. To ask numba would take much of the head start."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        root, folder = Path(chosen), f"{_STEPS.parent.name}_*"
    else:
        root, folder = _STEPS.parent, "__pycache__"
    root.mkdir(parents=True, exist_ok=True)
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    indexes = root.glob(f"{folder}/{_STEPS.stem}.{_GROWER}-*.{python}*.nbi")
    is_known = any(index.stat().st_mtime >= _STEPS.stat().st_mtime for index in indexes)
    return not is_known and os.access(root, os.W_OK)
