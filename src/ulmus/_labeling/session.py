"""A book of answers with a model that follows it: what `Labeler` and the page both work on."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ulmus._checks import check_count, generator, is_integer
from ulmus._data.columns import Encoder, as_table
from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.answers import Line, Undone
from ulmus._labeling.book import Book, Question, Snapshot
from ulmus._labeling.checks import next_checks
from ulmus._labeling.filling import Promise
from ulmus._labeling.labels import Label, Labels, spelling
from ulmus._labeling.learner import Fit, Learner
from ulmus._labeling.outcome import Outcome, Result
from ulmus._labeling.status import Status, describe
from ulmus._labeling.store import StoreError
from ulmus._labeling.worker import Worker

_PICKS_A_CHECK = 4
_PICKS_AHEAD = 16  # in the background: enough for a quick person during a slow fit
_MOST_STALE_PICKS = 4  # then new picks come before the next fit
_GUESSES, _SIMILAR = 9, 3


class Guess(NamedTuple):
    labels: list[tuple[Label, float]]  # with their probabilities, the likeliest first
    amount: float | None
    similar: list[tuple[int, Label]]  # labeled rows, of the likeliest class


class ClassSize(NamedTuple):
    label: Label
    n_labeled: int
    n_predicted: int


class Doubt(NamedTuple):
    row: int
    label: Label
    likelier: Label
    probability: float


class Point(NamedTuple):
    n_answers: int
    accuracy: float
    low: float
    high: float


class Session(Book):
    """In the ``background``, only `promise`, `result` and `model` wait for a fit.

    Otherwise each method first fits what it needs, so that a run repeats exactly. Rows are known
    by their cells in ``cells``, if given, and else in X. ``options`` are the estimator's. See
    `Labeler` for the other parameters.
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        *,
        classes: Any = None,
        store: Any = None,
        task: str = "auto",
        random_state: Any = 0,
        background: bool = True,
        cells: Any = None,
        start: bool = True,
        **options: Any,
    ) -> None:
        self.table, drawn = as_table(X), generator(random_state).integers(2**31)
        self._seed = int(random_state if is_integer(random_state) else drawn)
        known_by = self.table if cells is None else as_table(cells)
        super().__init__(known_by, y, classes=classes, store=store, task=task, seed=self._seed)
        self._options = {name: value for name, value in options.items() if value is not None}
        self._is_background = background
        self._fitting = threading.RLock()  # taken before the book's lock, never inside it
        self._worker: Worker | None = None
        self._fit: Fit | None = None
        self._outcome: Outcome | None = None
        self._pending: list[int] = []  # handed out, and so asked again until they are answered
        self._picks: list[int] = []
        self._picked_at = -1
        self._n_taken = 0  # picks handed out since
        try:
            if start:
                self.start()
        except BaseException:
            super().close()
            raise

    def start(self) -> None:
        """Build the pool, which is slow. Until then only the methods of a `Book` work."""
        self._learner = Learner(self.table, self._seed, **self._options)
        if self._is_background:
            self._pick(_PICKS_AHEAD)
            self._worker = Worker(self._learn)
            self._worker.wake()

    def decline_encoder(self) -> None:
        """Read texts by their words alone. This must come before a start that succeeds."""
        self._options.pop("encoder", None)

    @property
    def encoder(self) -> Encoder:
        return self._learner.pool.encoder

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()
        super().close()

    def wait(self) -> None:
        """Return when every answer has been learned from."""
        if self._worker is not None:
            self._worker.wake()
            self._worker.wait()

    @property
    def notes(self) -> list[str]:
        error = None if self._worker is None else self._worker.error
        failed = [] if error is None else [f"The last fit failed ({error}). Answers are kept."]
        return [*super().notes, *failed]

    def undo(self) -> Undone | None:
        with self._lock:
            undone = super().undo()
            if undone is not None and len(undone.rows) == 1:
                self._pending = [*undone.rows, *self._pending]
        self._wake()
        return undone

    def questions(self, n: int = 1, checks: bool = False) -> list[Question]:
        """Return the next questions: the same ones, until they are answered or skipped."""
        check_count("n", n)
        if checks:
            return self.checks(n)
        if self._worker is None and (missing := n - len(self._open_pending())) > 0:
            self._pick(missing)
        with self._now() as labels:
            rows, drawn = self._mix(labels, n)
            self.mark_checks(drawn)
            self._n_taken += len(rows) - len(self._pending) - len(drawn)
            # Without a page that looks ahead, picks that were only glanced at can be made afresh.
            self._pending = rows if self._is_background else rows[:n]
            return [Question(row, row in self.answers.labels.checks) for row in rows[:n]]

    def guess(self, row: int) -> Guess | None:
        """Return None for a check that is not answered, and if there is nothing to go by."""
        fit, pool = self._latest(), self._learner.pool
        (place,) = pool.places(np.array(self.positions(row)))
        with self._now() as labels:
            is_hidden = row in labels.checks and labels.codes[row] == UNLABELED
            if fit is None or not fit.can_guess or place < 0 or is_hidden:
                return None
            if self._learner.is_unread[place]:
                return None
            outputs, others = fit.outputs[place], labels.codes[pool.positions]
            ranked = [
                (fit.classes[j], float(outputs[j]))
                for j in np.argsort(-outputs, kind="stable")[: _GUESSES if fit.classes else 0]
                if labels.find(fit.classes[j]) is not None  # unless renamed since the fit
            ]
            is_like = others == labels.find(ranked[0][0]) if ranked else others >= 0
            is_like[place] = False
            near = self._learner.nearest(place, np.flatnonzero(is_like), _SIMILAR)
            similar = [(own, labels.values[labels.codes[own]]) for own in near.tolist()]
        return Guess(ranked, None if fit.classes else float(outputs[0]), similar)

    def classes(self) -> list[ClassSize]:
        """Return the classes in the order of their first mention. Predictions are estimated."""
        fit, positions = self._latest(), self._learner.pool.positions
        with self._now() as labels:
            if self.is_amounts:
                return []
            sizes, predicted = self._class_sizes(), {}
            if fit is not None and len(fit.classes) > 1:
                best = fit.best[labels.codes[positions] == UNLABELED]
                shares = np.bincount(best, minlength=len(fit.classes)) / max(len(best), 1)
                counts = np.round(shares * (self.n_rows - sizes.sum())).astype(int).tolist()
                predicted = dict(zip(map(spelling, fit.classes), counts, strict=True))
            return [
                ClassSize(label, int(sizes[code]), predicted.get(spelling(label), 0))
                for code in self._class_codes()
                for label in [labels.values[code]]
            ]

    def predicted_as(
        self, label: Label, n: int = 24, *, surest: bool = True
    ) -> list[tuple[int, float]]:
        """Return blank rows that are predicted as a class, with its probability. No check is."""
        fit, positions = self._latest(), self._learner.pool.positions
        names = [] if fit is None else [spelling(own) for own in fit.classes]
        if fit is None or len(names) < 2 or spelling(label) not in names:
            return []
        column = names.index(spelling(label))
        with self._now() as labels:
            is_shown = (labels.codes[positions] == UNLABELED) & (fit.best == column)
            is_shown &= ~self._learner.is_unread
            places = np.flatnonzero(is_shown & ~np.isin(positions, list(labels.checks)))
        chances = fit.outputs[places, column]
        shown = np.argsort(-chances if surest else chances, kind="stable")[:n]
        return list(zip(positions[places[shown]].tolist(), chances[shown].tolist(), strict=True))

    def count_unread(self) -> int:
        """Count the blank rows that are known to have a picture that cannot be read."""
        rows = self._learner.pool.positions[self._learner.is_unread]
        with self._now() as labels:
            return int(np.count_nonzero(labels.codes[rows] == UNLABELED))

    def doubtful(self, n: int = 20) -> list[Doubt]:
        """Return labels that look wrong, the worst first.

        Checks are left out: to reconsider only those that the model missed would flatter it.
        """
        fit = self._latest()
        with self._now() as labels:
            return [
                Doubt(row, labels.values[code], likelier, probability)
                for row, likelier, probability in ([] if fit is None else fit.doubts)
                if row not in labels.checks and row not in labels.confirmed
                if (code := labels.codes[row]) != UNLABELED
                if labels.find(likelier) not in (code, None)
            ][:n]

    def status(self) -> Status:
        fit = self._latest()
        with self._now() as labels:
            status = describe(labels, self._class_sizes(), self.is_amounts, fit, self.answers.order)
            is_behind = fit is None or fit.revision != self.answers.revision
        has_failed = self._worker is not None and self._worker.error is not None
        return replace(status, is_learning=is_behind and not has_failed)

    def history(self) -> list[Point]:
        with self._now() as labels:
            points = map(Point._make, self._store.history())
            return [point for point in points if point.n_answers <= len(labels.answered)]

    def outcome(self) -> Outcome:
        if self._outcome is None or self._outcome.snapshot.revision != self.revision:
            self._outcome = Outcome(self.snapshot(), self._learner, self._fitting, self._fit_of)
        return self._outcome

    def promise(self, max_error: float) -> Promise:
        return self.outcome().promise(max_error)

    def result(self, max_error: float | None = None) -> Result:
        return self.outcome().result(max_error)

    def model(self) -> Any:
        return self.outcome().model()

    def _write(self, lines: Sequence[Line]) -> None:
        super()._write(lines)
        self._wake()

    def _wake(self) -> None:
        if self._worker is not None:
            self._worker.wake()

    def _open_pending(self) -> list[int]:
        with self._now() as labels:
            self._pending = list(filter(labels.is_open, dict.fromkeys(self._pending)))
            return self._pending

    def _mix(self, labels: Labels, n: int) -> tuple[list[int], list[int]]:
        """Return at least n rows to ask about, if there are as many, and the new checks among them.

        Where no pick is ready, a check takes its place: those need no model.
        """
        rows, since = list(self._open_pending()), labels.since_check
        for row in rows:
            since = 0 if row in labels.checks else since + 1
        picks = [row for row in self._picks if labels.is_open(row) and row not in labels.checks]
        checks = next_checks(self.answers.order, labels, 2 * max(n - len(rows), 0), set(rows))
        drawn: list[int] = []
        taken = set(rows)
        free_picks = (row for row in picks if row not in taken)
        free_checks = (row for row in checks if row not in taken)
        while len(rows) < n:
            if since < _PICKS_A_CHECK and (new := next(free_picks, None)) is not None:
                since += 1
            elif (new := next(free_checks, None)) is not None:
                since = 0
                drawn.append(new)
            else:
                break
            rows.append(new)
            taken.add(new)
        return rows, drawn

    def _latest(self) -> Fit | None:
        if self._fit is None or self._fit.revision != self.revision:
            if self._worker is None:
                self._refit()
            elif self._worker.error is None:
                self._worker.wake()  # another process may have answered
        return self._fit

    def _learn(self) -> bool:
        """Do the most urgent piece of work, and return whether there was one."""
        revision = self.revision
        needs_fit = self._fit is None or self._fit.revision != revision
        if needs_fit and self._n_taken < _MOST_STALE_PICKS:
            self._refit()
        elif self._picked_at != revision or self._n_taken >= _MOST_STALE_PICKS:
            self._pick(_PICKS_AHEAD)
        else:
            return False
        return True

    def _pick(self, count: int) -> None:
        with self._fitting:
            with self._lock:
                snapshot = self.snapshot()
                pending = [row for row in self._open_pending() if row not in snapshot.labels.checks]
                self._n_taken = 0
            self._picks = self._learner.pick(snapshot, pending, count)
            self._picked_at = snapshot.revision

    def _fit_of(self, snapshot: Snapshot, *, quick: bool = False) -> Fit:
        fit = self._fit
        if fit is not None and (fit.revision, fit.is_quick) == (snapshot.revision, quick):
            return fit
        return self._learner.fit(snapshot, quick=quick)

    def _refit(self) -> None:
        with self._fitting:
            snapshot = self.snapshot()
            self._fit = fit = self._fit_of(snapshot, quick=self._is_background)
            if (own := fit.accuracy) is not None:
                point = len(snapshot.labels.answered), own.estimate, own.low, own.high
                # The curve is not worth an error: the next answer will report the cause.
                with self._lock, suppress(StoreError), self._store.writing():
                    self._store.add_history(*point)
