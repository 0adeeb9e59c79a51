"""Fills the cache in a thread, while the caller does something else."""

import threading
from collections.abc import Collection, Mapping
from contextlib import suppress

from ulmus._data.encoders.embedding import fill_cache, running_on
from ulmus._data.encoders.pretrained import Pretrained
from ulmus._progress import listening


class _StoppedError(Exception):
    pass


class Behind:
    """It only saves time: whoever needs the vectors stops it, and encodes what is left.

    That also meets any error again, where it can be reported.
    """

    def __init__(
        self, values: Mapping[Pretrained, Collection[str]], n_threads: int, device: str | None
    ) -> None:
        self._is_stopped = False

        def run() -> None:
            with suppress(Exception), running_on(n_threads, device), listening(self._go_on):
                for model, own in values.items():
                    fill_cache(model, own)

        self._thread = threading.Thread(target=run, name="ulmus-encoder", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Return when the step that is under way is in the cache."""
        self._is_stopped = True
        if threading.current_thread() is not self._thread:  # any thread may collect garbage
            self._thread.join()

    def _go_on(self, doing: str, share: float) -> None:
        if self._is_stopped:
            raise _StoppedError
