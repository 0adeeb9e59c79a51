"""What the page shows a sitting with, and the little that it remembers between requests."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ulmus._apps.page.cards import Cards
from ulmus._apps.page.outputs import Outputs
from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._labeling import Sitting


@dataclass(eq=False)
class Screen:
    sitting: Sitting
    cards: Cards
    outputs: Outputs
    style: NumberStyle = field(default_factory=NumberStyle)  # in which amounts are typed
    notes: Sequence[str] = ()
    lock: threading.RLock = field(default_factory=threading.RLock)
    checks_left: int = 0  # of a run of checks alone
    last: tuple[Any, tuple[str, str]] | None = None  # the revision, and what led to it
    asked: tuple[Any, dict[str, Any]] | None = None  # what the question was made for, and itself

    def rank_columns(self) -> None:
        evidence, task = self.sitting.evidence, self.sitting.task
        codes = evidence.codes[rows := evidence.rows]
        if self.cards.wants_ranking(len(rows)) and task.can_learn(codes):
            self.cards.rank(rows, evidence.decode(codes), is_amounts=not task.has_classes)

    def position(self, given: Any) -> int:
        if type(given) is not int or not 0 <= given < self.sitting.n_rows:
            raise ValueError("the table has no such row.")
        return given

    def classes(self) -> dict[str, Any]:
        """Return the classes by the names that the page knows them by."""
        evidence = self.sitting.evidence
        labels = (evidence.values[code] for code in evidence.class_codes)
        return {cell_text(label): label for label in labels}
