"""A thread that works off what is due, so that nobody waits for it."""

import threading
from collections.abc import Callable


class Worker:
    """Calls ``step`` after each ``wake``, again and again until it returns False."""

    def __init__(self, step: Callable[[], bool]) -> None:
        self._step = step
        self._changed = threading.Condition()
        self._is_due = self._is_busy = self._is_closed = self._is_awaited = False
        self.error: Exception | None = None  # of the last step
        self._thread = threading.Thread(target=self._run, name="ulmus-learner", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        with self._changed:
            self._is_due = True
            self._changed.notify_all()

    def wake_if_idle(self) -> None:
        """Like ``wake``, but it ends no pause."""
        with self._changed:
            if not self._is_busy:
                self.wake()

    def pauses(self, seconds: float) -> bool:
        """For a step: wait so long, and return whether nobody called ``wake`` meanwhile."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._is_due or self._is_closed or self._is_awaited, seconds
            )
            return not (self._is_due or self._is_closed)

    def wait(self) -> None:
        """Return when nothing is left to do."""
        with self._changed:
            self._is_awaited = True
            self.wake()
            self._changed.wait_for(lambda: self._is_closed or not (self._is_due or self._is_busy))
            self._is_awaited = False
        if self.error is not None:
            raise self.error

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._is_busy = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._is_due or self._is_closed)
                if self._is_closed:
                    return
                self._is_due, self._is_busy = False, True
            try:
                if self._step():
                    self.wake()
                self.error = None
            except Exception as error:  # answering must go on, and the next answer may mend it
                self.error = error
