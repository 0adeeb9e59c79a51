"""What the routes talk to, from the moment that the server listens."""

from collections.abc import Callable, Mapping
from typing import Any

from ulmus._apps.page.actions import perform
from ulmus._apps.page.outputs import Outputs
from ulmus._apps.page.refusals import Stale
from ulmus._apps.page.rows import Query
from ulmus._apps.page.screen import Screen
from ulmus._apps.page.state import describe
from ulmus._progress import listening


class Desk:
    def __init__(self, *, file: str, target: str, n_rows: int) -> None:
        self._about = {"file": file, "target": target, "nRows": n_rows}
        self._work: dict[str, Any] | None = None
        self._screen: Screen | None = None
        self._is_closed = False

    def show_work(self, doing: str, share: float) -> None:
        self._work = {"doing": doing, "share": share} if share < 1 else None

    def open(self, screen: Screen) -> None:
        self._screen, self._work = screen, None

    @property
    def screen(self) -> Screen:
        if self._screen is None:
            raise ValueError("the rows are still being prepared.")
        return self._screen

    def poll(self) -> dict[str, Any]:
        """Return the state. What is too slow to follow a key is done here."""
        if self._screen is not None:
            self.screen.rank_columns()
        return self._state()

    def view(self, show: Callable[[Screen, Query], Any], query: Query) -> Any:
        """Some views wait for every row to be predicted, and the state says how far that is."""

        def follow(doing: str, share: float) -> None:
            if self._is_closed:  # the server waits for its requests
                raise ValueError("Ulmus is stopping.")
            self.show_work(doing, share)

        with listening(follow):
            return show(self.screen, query)

    def close(self) -> None:
        self._is_closed = True

    def act(self, details: Mapping[str, Any]) -> dict[str, Any]:
        screen = self.screen
        if details.get("action") == "write":
            self._check_fresh(details)
            if isinstance(split := details.get("shares"), dict):
                screen.counting.save(split, screen.outputs, replace=details.get("replace") is True)
            else:
                self._write(screen.outputs, details)
            return self._state()
        with screen.lock:
            self._check_fresh(details)
            perform(screen, details)
            return self._state()

    def _state(self) -> dict[str, Any]:
        state = self._about | {"work": self._work, "isReady": self._screen is not None}
        if self._screen is None:
            return state
        screen = self._screen
        with screen.lock:
            return state | describe(screen)

    def _check_fresh(self, details: Mapping[str, Any]) -> None:
        """Other people may have answered meanwhile, unless this action rests on what they said."""
        sitting, seen = self.screen.sitting, details.get("revision")
        is_final = details.get("action") == "write" or details.get("chosen") == "conflict"
        least = sitting.evidence.revision if is_final else sitting.journal.own_revision
        is_fresh = type(seen) is int and least <= seen <= sitting.evidence.revision
        if not is_fresh or details.get("as", sitting.person) != sitting.person:
            raise Stale(self._state())

    def _write(self, outputs: Outputs, details: Mapping[str, Any]) -> None:
        name, max_error = details.get("name"), details.get("maxError")
        if not isinstance(name, str) or not isinstance(max_error, float | None):
            raise ValueError("give the table's name, and the error to accept.")
        flags = {
            flag: details.get(flag) is True for flag in ("model", "report", "found", "replace")
        }
        try:
            with listening(self.show_work):
                outputs.write(name, max_error, details["revision"], **flags)
        finally:
            self._work = None
