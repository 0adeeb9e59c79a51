"""A labeling session, with the little that the page adds to it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ulmus._apps.page.cards import Cards
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._labeling import Session


@dataclass(eq=False)
class Sitting:
    session: Session
    cards: Cards
    store: Path
    style: NumberStyle = field(default_factory=NumberStyle)  # in which amounts are typed
    notes: Sequence[str] = ()
    lock: threading.RLock = field(default_factory=threading.RLock)
    checks_left: int = 0  # of a run of checks alone
    last: tuple[Any, tuple[str, str]] | None = None  # the revision, and what led to it
    asked: tuple[Any, dict[str, Any]] | None = None  # what the question was made for, and itself

    def rank_columns(self) -> None:
        status = self.session.status()
        if status.next != "start" and self.cards.wants_ranking(status.n_given + status.n_answers):
            labels = self.session.snapshot().labels
            known = labels.decode(labels.codes[rows := labels.rows])
            self.cards.rank(rows, known, is_amounts=self.session.is_amounts)

    def position(self, given: Any) -> int:
        if type(given) is not int or not 0 <= given < self.session.n_rows:
            raise ValueError("the table has no such row.")
        return given
