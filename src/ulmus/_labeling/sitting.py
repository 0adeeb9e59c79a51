"""One sitting: a table, the evidence, a task and a goal, with a model that follows them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ulmus._checks import check_count, generator, is_integer
from ulmus._data.columns import Encoder, as_table
from ulmus._fits.themes import Theme
from ulmus._labeling import class_lines
from ulmus._labeling.agreement import Agreement
from ulmus._labeling.arguments import named_classes, person_name, positions_of
from ulmus._labeling.asking import next_questions
from ulmus._labeling.combining import combine
from ulmus._labeling.counting import Segments, Shares
from ulmus._labeling.evidence import Chosen, Evidence, Journal, Label, Line, Step, Store, StoreError
from ulmus._labeling.findings import Findings
from ulmus._labeling.follower import Follower
from ulmus._labeling.goals import Fill, Find, Goal, Promise
from ulmus._labeling.goals.filling import Plan, draw_aimed
from ulmus._labeling.guessing import against_checks, classes_guessed, guess_columns
from ulmus._labeling.hints import Hints
from ulmus._labeling.learner import Learner
from ulmus._labeling.notes import disputes_of, guess_notes, notes_of, row_name
from ulmus._labeling.questions import Question
from ulmus._labeling.result import Result, starting_figures
from ulmus._labeling.resuming import remember, resumed
from ulmus._labeling.rows import Cells, Layout
from ulmus._labeling.seeking import keep_goal, wanted_goal
from ulmus._labeling.status import Status
from ulmus._labeling.task_choice import TaskChoice
from ulmus._labeling.tasks import CLASSES, Task
from ulmus._labeling.telling import Telling
from ulmus._labeling.themes import themes_of
from ulmus._types import Ints


class Sitting:
    """Any thread may call any method. Only those that say so wait for a fit in the ``background``.

    Otherwise each method first fits what it needs, so that a run repeats exactly. Rows are known
    by their cells in ``cells``, if given, and else in X; and named by their ``row_numbers``.
    ``options`` are the estimator's, and ``others`` are stores whose answers are added.
    See `Labeler` for the other parameters.
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        *,
        classes: Any = None,
        guesses: Any = None,
        find: Any = None,
        min_recall: float | None = None,
        store: Any = None,
        others: Sequence[Any] = (),
        person: str | None = None,
        task: str | Task = "auto",
        random_state: Any = 0,
        background: bool = False,
        cells: Any = None,
        layout: Layout | None = None,
        row_numbers: Ints | None = None,
        **options: Any,
    ) -> None:
        named = named_classes(classes)
        self._choice = choice = TaskChoice(task, names := [name for name, _ in named])
        table, drawn = as_table(X), generator(random_state).integers(2**31)
        self.n_rows = table.n_rows
        self._seed = int(random_state if is_integer(random_state) else drawn)
        self._name_row = partial(row_name, row_numbers)
        store = store if isinstance(store, Store) else Store(store)
        try:
            start = resumed(store, table, options.get("columns"), guesses)
            self.table, options["columns"], guesses, self._left_out = start
            self.options = {name: value for name, value in options.items() if value is not None}
            given = choice.read_given(
                y, guesses, self.n_rows, store, is_search=find not in (None, "")
            )
            guessed = guess_columns(guesses, choice.fixed, given, names)
            given = replace(given, person=person_name(person), guesses=guessed)
            y = None if y is None else given.decode(given.codes)
            self.cells = Cells(table if cells is None else as_table(cells), given.codes >= 0)
            self.journal = Journal(store, self.cells, given, self._seed, layout)
            for other in others:
                self._left_out += combine(self.journal, other, self._name_row)
            self.goal: Goal = Fill(store.setting("max_error"))
            self._follower = Follower(
                self.journal,
                lambda: Learner(self.table, self._seed, y, **self.options),
                lambda: (self.task, self.goal),
                background=background,
            )
            choice.settle(store, self.evidence)
            unused = given.classes.keys() - given.named_at.keys()  # columns without a mark
            self._declare([*((given.values[code], "") for code in sorted(unused)), *named])
            self._take_guesses()
            self.seek(find, min_recall)
            self._respell()
        except BaseException:
            store.close()
            raise

    @property
    def evidence(self) -> Evidence:
        return self.journal.evidence

    @property
    def task(self) -> Task:
        return self._choice.fixed or self._choice.read_from(self.evidence)

    @property
    def is_search(self) -> bool:
        return isinstance(self.goal, Find)

    @property
    def person(self) -> str | None:
        return self.evidence.person

    @person.setter
    def person(self, name: Any) -> None:
        with self._follower.turning():
            self.journal.work_as(person_name(name))

    @property
    def notes(self) -> list[str]:
        error = self._follower.error
        failed = [] if error is None else [f"The last fit failed ({error}). Answers are kept."]
        with self.journal.lock:
            return [
                *self._choice.notes,
                *self._left_out,
                *notes_of(self.journal, self._name_row),
                *guess_notes(self.task, self.goal, self.evidence),
                *failed,
            ]

    @property
    def dispute_notes(self) -> list[str]:
        return list(disputes_of(self.evidence, self._name_row))

    @property
    def is_drafting(self) -> bool:
        """Whether the questions come from a draft, since `start` has not returned."""
        return self._follower.is_drafting

    def begin(self) -> None:
        """Get ready to ask. Where encoding is slow, the first questions do not wait for it."""
        self._follower.begin()

    def start(self) -> Learner:
        """Build the pool, which is slow. Answers can be given, and checks drawn, without it."""
        return self._follower.start()

    def encoder(self) -> Encoder:
        """How the goal reads the columns. This waits for `begin`."""
        learner = self._follower.begin()
        return learner.ranker.encoder if self.is_search else learner.pool.encoder

    def close(self) -> None:
        self._follower.close()
        self.journal.close()

    def wait(self) -> None:
        """Return when every answer has been learned from."""
        self._follower.wait()

    def seek(self, find: Any, min_recall: float | None = None) -> None:
        """Make it the goal to find this class, or with "" to fill the column again.

        What is None is as the store has it. This waits for the rows to be read.
        """
        with self.journal.lock:
            goal = wanted_goal(self.journal, self.table, find, min_recall)
        if goal is not None:
            goal.suits(self.task)
            self._choice.fixed = self.task
            self._declare([(goal.label, "")] * (goal.code(self.evidence) is None))
            if self.is_drafting:
                self.start()
        keep_goal(self.journal, goal)
        if goal is not None or self.is_search:
            with self._follower.turning():
                self.goal = goal or Fill(self.journal.store.setting("max_error"))

    def aim(self, max_error: float | None) -> None:
        """Say which error is accepted, so that checks are drawn where they count for it."""
        (goal := Fill(max_error)).suits(self.task)
        if isinstance(self.goal, Fill) and self.goal.max_error != max_error:
            self.goal = goal
            with self.journal.lock, suppress(StoreError):  # the next answer will report the cause
                self.journal.store.set("max_error", max_error)

    def questions(self, n: int = 1, checks: bool = False, *, aimed: bool = True) -> list[Question]:
        """Return the next questions: the same ones, until they are answered or skipped.

        Checks that are ``aimed`` at a promise may wait for a fit, and measure no accuracy.
        """
        check_count("n", n)
        if checks and aimed and (plan := self._plan(n)) is not None and plan.until is not None:
            with self.journal.lock:
                rows = draw_aimed(self.journal, plan, n)
            return [Question(row, True) for row in rows]
        return next_questions(self.journal, self._follower, self.goal, n, checks=checks)

    def tell(
        self, rows: Any, labels: Any, chosen: Chosen = "own", *, over_table: bool = True
    ) -> None:
        """Keep these answers, as one step. None takes a label back, or skips a row without one.

        Answers that were given while the rows were blank do not stand ``over_table``. Those that
        were ``chosen`` as a "conflict" settle it.
        """
        positions = positions_of(rows, self.n_rows)
        task = (choice := self._choice).shown_by(labels, self.evidence)
        values = (task or choice.fixed or CLASSES).told(labels, len(positions), self.evidence)
        if task is not None:
            self.goal.suits(task)
            choice.fixed = task
            with self.journal.lock:
                choice.settle(self.journal.store, self.evidence)
        with self.journal.lock:
            telling = Telling(self.evidence, set(self._follower.queue.pending), chosen, over_table)
            pairs = dict(zip(positions, values, strict=True)).items()
            self._write([telling.line(*pair) for pair in pairs])
            self._respell()

    def skip(self, rows: Any) -> None:
        with self.journal.lock:
            positions = positions_of(rows, self.n_rows)
            self._follower.queue.drop_second_asking(positions)
            self.tell([*filter(self.evidence.awaits, positions)], None)

    def note(self, row: int, text: str) -> None:
        self._write([Line("note", row, text)])

    def undo(self) -> Step | None:
        with self.journal.lock:
            undone = self.journal.undo()
            if undone is not None and len(undone.rows) == 1:
                self._follower.queue.pending = [*undone.rows, *self._follower.queue.pending]
        self._follower.wake()
        return undone

    def add_class(self, name: Any, description: str | None = None) -> None:
        """Make a class, or describe one."""
        self._write(class_lines.adding(self.task, name, description))

    def rename(self, old: Any, new: Any) -> None:
        """Rename a class, or merge it into ``new`` if that exists."""
        with self.journal.lock:
            self._write(class_lines.renaming(self.task, self.evidence, old, new))

    def remove_class(self, name: Any) -> None:
        """Its rows are blank again, also those that the table has labeled."""
        with self.journal.lock:
            self._write(class_lines.removing(self.task, self.evidence, name))

    def hints(self) -> Hints:
        return self._follower.hints()

    def status(self) -> Status:
        """In the background, the figures are those of the last whole fit."""
        (follower := self._follower).catch_up()
        evidence, outcome = self.evidence, follower.outcome
        figures = outcome.figures if outcome else starting_figures(evidence, self.task.noun)
        is_learning = follower.error is None and (
            not outcome or figures.revision != evidence.revision
        )
        return replace(Status.of(self.task, evidence, figures), is_learning=is_learning)

    def agreement(self) -> Agreement:
        with self.journal.lock:
            evidence, sample = self.evidence, self.journal.sample
        # A search draws only from the rows that its picks have left.
        guesses = () if self.is_search else against_checks(self.task, evidence, sample)
        return replace(Agreement.of(self.task, evidence), guesses=guesses)

    def segments(self, by: Any = None, weights: Any = None, cells: Any = None) -> Segments:
        """Names are of columns in ``cells``, if given, and else in X."""
        table = self.table if cells is None else as_table(cells)
        return Segments.of(table, by, weights, self._name_row)

    def themes(self, n: int | None = None, among: Ints | None = None) -> list[Theme]:
        """This waits for the fit."""
        with self._follower.settled() as outcome:
            return themes_of(outcome.moment, n, among)

    def shares(self, segments: Segments) -> Shares:
        """This waits for a few quick fits."""
        return Shares.of(self._follower.count(), segments)

    def promise(self, max_error: float) -> Promise:
        """This waits for the fit."""
        with self._follower.settled() as outcome:
            promise = outcome.promise(Fill(max_error))
        assert promise is not None
        return promise

    def result(self, max_error: float | None = None) -> Result:
        """This waits for the fit."""
        with self._follower.settled() as outcome:
            return outcome.result(Fill(max_error))

    def findings(self) -> Findings:
        """How the search for a class stands. It needs no fit, and so does not wait."""
        assert isinstance(self.goal, Find)
        return Findings(self._follower.moment(), self.goal)

    def model(self) -> Any:
        """Return the estimator. This waits for the fit."""
        with self._follower.settled() as outcome:
            return outcome.estimator()

    def finish(self, max_error: float | None = None) -> tuple[Evidence, Result, Any]:
        """Return the evidence, the result and the estimator of one and the same moment."""
        with self._follower.settled() as outcome:
            return outcome.moment.evidence, outcome.result(Fill(max_error)), outcome.estimator()

    def _plan(self, count: int) -> Plan | None:
        if not (isinstance(goal := self.goal, Fill) and self.task.has_classes):
            return None
        if not goal.needs_plan(self.journal.sample, self.evidence):
            return goal.plan
        with self._follower.settled() as outcome:
            planned = goal.planned(outcome.moment, outcome.review, count)
            if self.goal is goal:  # or another thread has chosen anew meanwhile
                self.goal = planned
        return planned.plan

    def _write(self, lines: list[Line]) -> None:
        self.journal.write(lines)
        self._follower.wake()

    def _declare(self, named: list[tuple[Label, str]]) -> None:
        self._write(class_lines.declaring(self.journal, named))

    def _respell(self) -> None:
        self._write([] if self.is_search else class_lines.respelling(self.evidence))

    def _take_guesses(self) -> None:
        """Unless somebody has listed the classes, the guesses do."""
        if (guesses := self.evidence.guesses) is None:
            return
        if not self.task.has_classes:
            raise ValueError("guesses are for classes. Beside amounts, make them a column of X.")
        self._choice.fixed = self.task
        if not self.journal.declared():
            self._declare([(name, "") for name in classes_guessed(self.task, self.evidence)])
        remember(self.journal.store, guesses.names, self.table, self.options.get("columns"))
