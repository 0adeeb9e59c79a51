"""The row that the page asks about, with a guess that stays as it was first shown."""

from typing import Any, NamedTuple

from ulmus._apps.page.cards import Cards
from ulmus._apps.page.labels import shown
from ulmus._apps.page.runs import Run
from ulmus._data.columns.cells import cell_text
from ulmus._labeling import Sitting
from ulmus._labeling.evidence import Step

_MOST_GUESSES = 9


class Hint(NamedTuple):
    """Classes are codes here, which a new name does not change."""

    shares: list[tuple[int, float]]
    amount: float | None
    similar: list[int]
    ticked: list[int] | None = None  # of tags


class Asking:
    """Keys go by the guess. So a row that an undo brings back has the one that it had, and never
    that of a model which has learned the slip."""

    def __init__(self, sitting: Sitting, cards: Cards) -> None:
        self._sitting, self._cards = sitting, cards
        self.run: Run | None = None
        self._hints: dict[int, Hint] = {}
        self._undone: set[int] = set()
        self._card: dict[str, Any] = {"position": None}  # of the row on the screen

    def start(self, run: Run | None) -> None:
        self.run = run
        self._hints.clear()

    def follow(self, step: Step, *, is_undone: bool = False) -> None:
        if self.run is not None:
            self.run.follow(step, is_undone=is_undone)
        if is_undone:
            self._undone.update(step.rows)
            if step.rows and self._card["position"] not in step.rows:  # it may rest on the slip
                self._hints.pop(self._card["position"], None)

    def question(self) -> dict[str, Any] | None:
        questions = self.run.questions(self._sitting, 2) if self.run else []
        if not questions:
            self.run, questions = None, self._sitting.questions(2)
        if self._sitting.hints().is_current:
            self._undone.clear()
        if not questions:
            return None
        (row, is_check), *later = questions
        if self._card["position"] != row:
            self._card = self._cards.whole(row)
        if not (is_check or row in self._hints or row in self._undone) and (own := self._hint(row)):
            self._hints[row] = own
        return {
            "row": self._card,
            "isCheck": is_check,
            **self._shown(None if is_check else self._hints.get(row)),
            "nextPictures": [a for each in later for a in self._cards.addresses(each.row).values()],
        }

    def _hint(self, row: int) -> Hint | None:
        if self._sitting.is_search:
            return None
        evidence, guess = self._sitting.evidence, self._sitting.hints().guess(row)
        labels: list[Any] = guess.labels if guess else []
        best = guess.label if guess else None
        if self.run is not None and self.run.guesses is not None:
            best, _ = self.run.guesses.best(row)
            labels = self.run.guesses.ranked(row)[:_MOST_GUESSES]
        codes = ((evidence.find(label), share) for label, share in labels if share is not None)
        shares = [(code, share) for code, share in codes if code is not None]
        if not shares and (guess is None or guess.amount is None):
            return None
        similar = [other for other, _ in guess.similar] if guess else []
        tags = map(evidence.find, best) if isinstance(best, tuple) else None
        ticked = None if tags is None else [code for code in tags if code is not None]
        return Hint(shares, guess.amount if guess else None, similar, ticked)

    def _shown(self, hint: Hint | None) -> dict[str, Any]:
        evidence, hint = self._sitting.evidence, hint or Hint([], None, [])
        classes = set(evidence.class_codes) if hint.shares else set()
        shares = [(code, share) for code, share in hint.shares if code in classes]
        first = shares[0][0] if shares else None
        return {
            "guesses": [(cell_text(evidence.values[code]), share) for code, share in shares],
            "estimate": hint.amount,
            "ticked": hint.ticked
            and [cell_text(evidence.values[code]) for code in hint.ticked if code in classes],
            "similar": [
                self._cards.brief(row) | {"label": shown(label)}
                for row in hint.similar
                if (label := evidence.label(row)) is not None
                and (hint.amount is not None or first in evidence.members(evidence.codes[row]))
            ],
        }
