"""What the page shows a sitting with, and the little that it remembers between requests."""

import threading
from collections.abc import Sequence
from typing import Any

from ulmus._apps.page.asking import Asking
from ulmus._apps.page.cards import Cards
from ulmus._apps.page.counting import Counting
from ulmus._apps.page.number_keys import NumberKeys
from ulmus._apps.page.outputs import Outputs
from ulmus._apps.page.search import Search
from ulmus._apps.page.themes import Board
from ulmus._apps.page.typed import Amounts
from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._labeling import Sitting
from ulmus._labeling.listing import Guesses, Listing


class Screen:
    """Hold ``lock`` to change anything, but never while waiting for a fit."""

    def __init__(
        self,
        sitting: Sitting,
        cards: Cards,
        outputs: Outputs,
        counting: Counting,
        style: NumberStyle,
        notes: Sequence[str],
    ) -> None:
        self.sitting, self.cards, self.outputs, self.notes = sitting, cards, outputs, notes
        self.counting, self.lock = counting, threading.RLock()
        self.asking, self.search = Asking(sitting, cards), Search(cards)
        self.themes = Board(sitting, cards)
        self.keys, self.amounts = NumberKeys(sitting.journal), Amounts(style)
        self.last: tuple[int, tuple[str, str]] | None = None  # the revision, and what led to it
        self._guessed: tuple[Any, Guesses] | None = None  # all rows, and at which moment

    @property
    def has_guessed_all(self) -> bool:
        is_current = self._guessed is not None and self._guessed[0] == self._moment()
        return is_current or self.sitting.is_search  # which guesses nothing

    def guess_all(self) -> None:
        """This waits for the fit, and then predicts every row."""
        if not self.has_guessed_all:
            moment = self._moment()
            self._guessed = moment, Guesses.of_result(self.sitting.result(moment[1]))

    def listing(self) -> Listing:
        """The pool's guesses are newer than the last result's, but a long table has more rows."""
        hints, guessed = self.sitting.hints(), self._guessed
        if (
            guessed is not None
            and not self.sitting.is_search
            and (self.has_guessed_all or len(hints.learner.pool.positions) < self.sitting.n_rows)
        ):
            return Listing(hints.evidence, guessed[1])
        return Listing(hints.evidence, Guesses.of_pool(hints))

    def rank_columns(self) -> None:
        evidence, task = self.sitting.evidence, self.sitting.task
        codes = evidence.codes[rows := evidence.rows]
        if self.cards.wants_ranking(len(rows)) and task.can_learn(codes):
            labels = codes if task.has_classes else evidence.decode(codes)
            self.cards.rank(rows, labels, is_amounts=not task.has_classes)

    def position(self, given: Any) -> int:
        if type(given) is not int or not 0 <= given < self.sitting.n_rows:
            raise ValueError("the table has no such row.")
        return given

    def positions(self, listed: str) -> list[int]:
        return [self.position(int(own)) for own in listed.split()]

    def classes(self) -> dict[str, Any]:
        """Return the classes by the names that the page knows them by."""
        evidence = self.sitting.evidence
        labels = (evidence.values[code] for code in evidence.class_codes)
        return {cell_text(label): label for label in labels}

    def _moment(self) -> tuple[int, float | None]:
        return self.sitting.evidence.revision, self.sitting.goal.max_error
