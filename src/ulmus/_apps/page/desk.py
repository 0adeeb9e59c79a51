"""What the routes talk to, from the moment that the server listens."""

from collections.abc import Mapping
from typing import Any

from ulmus._apps.page.actions import perform
from ulmus._apps.page.outputs import Outputs
from ulmus._apps.page.sitting import Sitting
from ulmus._apps.page.state import describe
from ulmus._progress import listening


class Stale(Exception):
    """The page acted on what it showed, but another has changed the answers since."""

    def __init__(self, state: dict[str, Any]) -> None:
        self.state = state


class Desk:
    def __init__(self, *, file: str, target: str, n_rows: int) -> None:
        self._about = {"file": file, "target": target, "nRows": n_rows}
        self._work: dict[str, Any] | None = None
        self._opened: tuple[Sitting, Outputs] | None = None

    def show_work(self, doing: str, share: float) -> None:
        self._work = {"doing": doing, "share": share} if share < 1 else None

    def open(self, sitting: Sitting, outputs: Outputs) -> None:
        self._opened, self._work = (sitting, outputs), None

    @property
    def sitting(self) -> Sitting:
        return self._ready()[0]

    def poll(self) -> dict[str, Any]:
        """Return the state. What is too slow to follow a key is done here."""
        if self._opened is not None:
            self.sitting.rank_columns()
        return self._state()

    def act(self, details: Mapping[str, Any]) -> dict[str, Any]:
        sitting, outputs = self._ready()
        if details.get("action") == "write":
            self._check_fresh(details)
            return self._write(outputs, details)
        with sitting.lock:
            self._check_fresh(details)
            perform(sitting, details)
            return self._state()

    def _ready(self) -> tuple[Sitting, Outputs]:
        if self._opened is None:
            raise ValueError("the rows are still being prepared.")
        return self._opened

    def _state(self) -> dict[str, Any]:
        state = self._about | {"work": self._work, "isReady": self._opened is not None}
        if self._opened is None:
            return state
        sitting, outputs = self._opened
        with sitting.lock:
            return state | describe(sitting) | {"output": outputs.usual.name}

    def _check_fresh(self, details: Mapping[str, Any]) -> None:
        if details.get("revision") != self.sitting.session.revision:
            raise Stale(self._state())

    def _write(self, outputs: Outputs, details: Mapping[str, Any]) -> dict[str, Any]:
        name, max_error = details.get("name"), details.get("maxError")
        if not isinstance(name, str) or not isinstance(max_error, float | None):
            raise ValueError("give the table's name, and the error to accept.")
        flags = {flag: details.get(flag) is True for flag in ("model", "report", "replace")}
        try:
            with listening(self.show_work):
                return outputs.write(name, max_error, **flags)
        finally:
            self._work = None
