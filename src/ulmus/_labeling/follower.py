"""Keeps the picks, the guesses and the one whole fit in step with the evidence."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ulmus._labeling.counting import Count
from ulmus._labeling.draft import FIRST_QUESTIONS, Draft
from ulmus._labeling.evidence import Journal, StoreError
from ulmus._labeling.findings import Findings
from ulmus._labeling.goals import Fill, Find, Goal, Moment
from ulmus._labeling.hints import Hints
from ulmus._labeling.learner import Learner
from ulmus._labeling.questions import Queue
from ulmus._labeling.result import Outcome
from ulmus._labeling.tasks import Prediction, Task
from ulmus._labeling.worker import Worker
from ulmus._phrases import advising, cures

_PICKS_AHEAD = 16  # in the background: enough for a quick person during a slow fit
_MOST_STALE_PICKS = 4  # then new picks come before new guesses
# A whole fit keeps the guesses waiting, so it starts after a pause as long as the last one took.
_LEAST_PAUSE_SECONDS = 1.0
_ANY_ERROR = 0.01  # all promises rest on the same fits, and a strict one needs each of them


class Follower:
    """Without a ``background`` it works only when it is asked to, so that a run repeats exactly."""

    def __init__(
        self,
        journal: Journal,
        make_learner: Callable[[], Learner],
        aim: Callable[[], tuple[Task, Goal]],
        *,
        background: bool,
    ) -> None:
        self._journal, self._make_learner, self._aim = journal, make_learner, aim
        self.is_background, self.queue = background, Queue()
        self.glance: tuple[int, Prediction | None] = (-1, None)  # with its revision
        self.outcome: Outcome | None = None  # of the last whole fit
        self._fit_seconds = 0.0
        self._prepared: Outcome | None = None  # whose promises need no further fit
        self._count: Count | None = None
        self._fitting = threading.RLock()  # taken before the journal's lock, never inside it
        self._starting = threading.Lock()  # that one is never taken inside it
        self._learner: Learner | None = None
        self._draft: Draft | None = None
        self._worker: Worker | None = None

    @property
    def error(self) -> Exception | None:
        """Of the last piece of work in the background."""
        return None if self._worker is None else self._worker.error

    @property
    def is_current(self) -> bool:
        outcome = self.outcome
        return outcome is not None and outcome.figures.revision == self._journal.evidence.revision

    @property
    def is_drafting(self) -> bool:
        return self._learner is None and self._draft is not None

    def begin(self) -> Learner:
        """Get ready for the first questions: with a draft, if `start` would take long."""
        if (known := self._learner or self._draft) is not None:
            return known
        task, goal = self._aim()
        is_wanted = not isinstance(goal, Find) and (self.is_background or self._is_early(1))
        if (draft := Draft.before(self._make_learner()) if is_wanted else None) is None:
            return self.start()
        goal.prepare(draft, task)
        self._draft = draft
        if self.is_background:  # its caller goes on to `start`, and can show how far that is
            self._follow()
        return draft

    def start(self) -> Learner:
        """Build the pool, which is slow, unless that is done. A draft works on meanwhile."""
        if self._learner is not None:
            return self._learner
        with self._starting:
            if (known := self._learner) is not None:
                return known
            if self._draft is not None:
                self._draft.stop()
            task, goal = self._aim()
            goal.prepare(learner := self._make_learner(), task)
            with self._journal.lock:
                self._learner, self.glance = learner, (-1, None)
        if self.is_background:
            self._follow()
        return learner

    def hints(self) -> Hints:
        self.catch_up()
        draft = self._draft or self.start()
        with self._journal.lock:
            learner, evidence = self._learner or draft, self._journal.evidence
            return Hints(learner, evidence, *self.glance, self.outcome)

    @contextmanager
    def turning(self) -> Iterator[None]:
        """Inside, the goal changes. What was worked out for the last one is dropped."""
        with self._fitting:
            with self._journal.lock:
                yield
                self.queue, self.glance = Queue(), (-1, None)
                self.outcome = self._count = None
            if self._learner is not None:
                task, goal = self._aim()
                goal.prepare(self._learner, task)
            if self._worker is not None:
                self.pick(_PICKS_AHEAD)
        self.wake()

    def wake(self) -> None:
        if self._worker is not None:
            self._worker.wake()

    def catch_up(self) -> None:
        """Fit now, or see to it that the background does: another process may have answered."""
        if not self.is_background:
            self._assess()
        elif self._worker is not None and self.error is None and not self.is_current:
            self._worker.wake_if_idle()

    def wait(self) -> None:
        if self._worker is not None:
            self._worker.wait()

    def close(self) -> None:
        if self._draft is not None:
            self._draft.stop()
        if self._worker is not None:
            self._worker.close()

    @contextmanager
    def settled(self) -> Iterator[Outcome]:
        """Wait for the outcome of the evidence as it is now, and keep other fits out meanwhile."""
        self.start()  # outside the lock, which a draft needs meanwhile
        with self._fitting:
            yield self._assess()

    def count(self) -> Count:
        """Wait for the folds' fits to the evidence as it is now."""
        self.start()
        with self._fitting:
            moment, last = self.moment(), self._count
            if last is None or last.moment.evidence.revision != moment.evidence.revision:
                last = self._count = Count.of(moment)
            return last

    def pick(self, count: int) -> None:
        is_early = not self.is_background and self._is_early(count)
        if self._draft is None or not (is_early or self.is_background):
            self.start()
        with self._fitting:
            with self._journal.lock:
                queue = self.queue
                moment, queue.n_taken = self._moment(is_early=is_early), 0
                asked = queue.still_open(moment.evidence)
            pending = [row for row in asked if row not in moment.evidence.checks]
            queue.picks = self._aim()[1].pick(moment, pending, count)
            queue.picked_at = moment.evidence.revision
            if is_early and self._draft is not None and self._learner is None:
                self._draft.encode_behind()  # only now, or it would slow the first pick

    def moment(self) -> Moment:
        self.start()
        return self._moment()

    def _moment(self, *, is_early: bool = False) -> Moment:
        learner = (self._draft or self._learner) if is_early else (self._learner or self._draft)
        assert learner is not None
        with (journal := self._journal).lock:
            known = journal.evidence, journal.sample, journal.history(), journal.n_void
            return Moment(learner, self._aim()[0], *known)

    def _is_early(self, count: int) -> bool:
        """Whether so many further questions are still among the first."""
        with self._journal.lock:
            evidence = self._journal.evidence
            n_open = len(self.queue.still_open(evidence))
        return len(evidence.answered) + len(evidence.skipped) + n_open + count <= FIRST_QUESTIONS

    def _follow(self) -> None:
        with self._fitting:
            self.pick(_PICKS_AHEAD)
            self._worker = self._worker or Worker(advising(cures())(self._learn))
        self._worker.wake()

    def _learn(self) -> bool:
        """Do the most urgent piece of work, and return whether there was one."""
        evidence, queue, outcome = self._journal.evidence, self.queue, self.outcome
        n_assessed = 0 if outcome is None else len(outcome.moment.evidence.answered)
        n_stale, goal = abs(len(evidence.answered) - n_assessed), self._aim()[1]
        is_due = outcome is None or n_stale >= goal.most_stale_answers
        assert self._worker is not None
        if queue.n_taken >= _MOST_STALE_PICKS:
            self.pick(_PICKS_AHEAD)
        elif is_due and not self.is_drafting:
            self._assess()
        elif self.glance[0] != evidence.revision:
            with self._fitting:
                guesses = goal.glance(moment := self._moment())
                with self._journal.lock:
                    if moment.learner is (self._learner or self._draft):
                        self.glance = moment.evidence.revision, guesses
        elif queue.picked_at != evidence.revision:
            self.pick(_PICKS_AHEAD)
        elif self.is_drafting or (self.is_current and not self._expects_finish()):
            return False
        elif self._worker.pauses(max(self._fit_seconds, _LEAST_PAUSE_SECONDS)):
            if self.is_current:
                self._prepare_finish()
            else:
                self._assess()
        return True

    def _expects_finish(self) -> bool:
        outcome = self.outcome
        return outcome is not None and outcome is not self._prepared and outcome.can_prepare_finish

    def _prepare_finish(self) -> None:
        with self.settled() as outcome:
            self._prepared = outcome
            outcome.promise(Fill(_ANY_ERROR))

    def _assess(self) -> Outcome:
        with self._fitting:
            if self.outcome is None or not self.is_current:
                moment, goal, start = self.moment(), self._aim()[1], time.monotonic()
                outcome = (
                    Findings(moment, goal) if isinstance(goal, Find) else Outcome(moment, goal)
                )
                with suppress(StoreError):  # the next answer will report the cause
                    if (point := outcome.point) is not None:
                        self._journal.note(point)
                self.glance = moment.evidence.revision, outcome.guesses
                self.outcome, self._fit_seconds = outcome, time.monotonic() - start
            return self.outcome
