"""``Labeler``: from no labels to a labeled table with a known error."""

import logging
import weakref
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ulmus._fits.themes import Theme
from ulmus._labeling.agreement import Agreement
from ulmus._labeling.goals.promise import LOOKS
from ulmus._labeling.goals.terms import check_max_error
from ulmus._labeling.sitting import Sitting
from ulmus._labeling.status import Status
from ulmus._progress import showing
from ulmus._types import Ints, Values


class Labeler:
    """Asks for the labels that teach most, learns from each, and measures itself on the way.

    About one question in five is a check: a row drawn at random. Only checks measure accuracy,
    and only they vouch for the rows that `finish` fills.

    Parameters
    ----------
    X : array, sparse matrix, or pandas, polars or Arrow table
        All rows, without the column to be filled.
    y : array or series, optional
        The labels so far, blank (None, NaN, NA, "" or "nan") where they are unknown. Among whole
        numbers with no blank, -1 is one too, unless `classes` has it or the scale goes lower. Tags
        are lists, cells such as "price; staff" or "none", or 0/1 columns.
    classes : list, or dict of names and descriptions, optional
        Classes known beforehand. Others may still appear. For texts they are enough to start from.
    guesses : column or columns, optional
        Each row's class according to a language model, a rule or an earlier model: loosely
        spelled, and blank where there is none. They teach the model, `ask` starts where they are
        likely wrong, and `agreement` says how good they are. Leave them out of X.
    find : label, optional
        A rare class, of which nearly all rows are to be found. `ask` then gives the likeliest
        rows first, and later rows at random, until the recall can be promised. It starts from the
        class's rows in y, from its description in ``classes``, or from nothing. A store keeps it.
    min_recall : float, default=0.95
        The share of that class to find, with 90% confidence.
    store : path or list of paths, optional
        A file that keeps every answer, and that a later `Labeler` or ``ulmus annotate`` resumes
        from, also after the table was sorted or extended. Of a list, the first is that file, and
        the answers of the others are added to it.
    person : str, optional
        Who answers. People with different names get different rows, also in separate stores, but
        for one in five, which all answer. Nobody's answer replaces another's: see `agreement`.
    task : "auto", "classification", "tags" or "regression"
        With ``"tags"`` a row takes any number of labels. ``"auto"`` takes labels for tags if they
        plainly are, and numbers for amounts, unless they are whole and look like codes.
    columns, encoder
        See `ELMFeatures`.
    random_state : int, generator or None
        Seeds all random draws. A store keeps the seed of its checks.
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
        person: str | None = None,
        task: str = "auto",
        columns: Any = None,
        encoder: Any = None,
        random_state: Any = 0,
    ) -> None:
        store, *others = store or [None] if isinstance(store, list | tuple) else [store]
        with showing("auto"):
            self._sitting = Sitting(
                X,
                y,
                classes=classes,
                guesses=guesses,
                find=find,
                min_recall=min_recall,
                store=store,
                others=others,
                person=person,
                task=task,
                columns=columns,
                encoder=encoder,
                random_state=random_state,
            )
            weakref.finalize(self, self._sitting.close)
            self._sitting.begin()
        self._max_error: float | None = None
        for note in (*self._sitting.notes, *self._sitting.dispute_notes):
            _say(note)

    def ask(self, n: int = 10, *, checks: bool = False) -> Ints:
        """Return the positions of the next n rows to label, or of as many as are left.

        They are asked again until they are told. With ``checks=True`` all are checks. After
        `finish`, those are drawn where they count for its promise.
        """
        with showing("auto"):
            sitting = self._sitting
            # A few checks go to the accuracy, if that is what the advice asks for.
            is_aimed = self._max_error is not None and checks
            is_aimed = is_aimed and (n >= min(LOOKS) or sitting.status().next != "check")
            return np.array([q.row for q in sitting.questions(n, checks, aimed=is_aimed)], np.intp)

    def tell(self, rows: Any, labels: Any) -> None:
        """Give any rows a label each, or one for all. They are in the store when this returns.

        None takes a label back. On a row that has none it skips the row, and a skipped check
        counts against the model. A row's tags are a list, and ``[]`` is "no tag". A tag that is
        new is unknown for the rows that were told before.
        """
        before = self._sitting.evidence.disputes
        self._sitting.tell(rows, labels)
        if self._sitting.evidence.disputes.keys() - before.keys():
            _say(*self._sitting.dispute_notes)

    def settle(self, rows: Any, labels: Any) -> None:
        """Give rows their final labels, over all that other people have said of them so far."""
        self._sitting.tell(rows, labels, "conflict")

    def agreement(self) -> Agreement:
        """Return how far people agree, on the rows that several have answered blind.

        It prints as a few sentences, and has ``to_dict()``. ``alpha`` is Krippendorff's and
        ``kappa`` Cohen's; each of ``classes`` has both, and each of ``pairs`` its kappa. Each of
        ``conflicts`` has a ``row`` and everybody's ``answers``. Such a row has no label until you
        `settle` it.

        Each of ``guesses`` is a column's ``accuracy`` on the checks, with its 90% interval from
        ``low`` to ``high``, and its ``confusions``.
        """
        return self._sitting.agreement()

    def predict(self) -> Values:
        """Return every row's label as things stand: its own, or else the model's."""
        with showing("auto"):
            sitting = self._sitting
            labels = sitting.findings().guessed() if sitting.is_search else sitting.result().labels
            labels = sitting.task.shown(labels)
        kinds = set(map(type, labels))
        return np.array(labels.tolist()) if kinds <= {int, float} or kinds == {bool} else labels

    def status(self) -> Status:
        """Return how things stand. It prints as a few sentences, and has ``to_dict()``.

        ``accuracy`` is the share of right predictions among the blank rows (for amounts, R²), and
        ``low`` to ``high`` its 90% interval; all three are None until there are checks. ``gain``
        is what twice the labels would likely add, and ``advice`` says what to do next. Each of
        ``classes`` counts the blank rows that are ``found`` and ``missed``, and has its
        ``precision`` and ``recall``, all with their ranges.
        After `finish`, ``promise`` has its ``n_filled``, ``more_checks`` and ``would_fill``.

        With ``find``, ``search`` has the counts, and ``next`` is "finish" only when the promise
        about the recall holds.
        """
        with showing("auto"):
            status = self._sitting.status()
            if self._max_error is None or not self._sitting.task.has_classes:
                return status
            return replace(status, promise=self._sitting.promise(self._max_error))

    def finish(self, max_error: float = 0.05) -> Values:
        """Return every row's label, with None where the promise does not reach.

        With 90% confidence, at most the share ``max_error`` of the predicted ones is wrong, and a
        row of tags is wrong if any is. That holds however often this is called. If rows stay blank,
        the logger "ulmus" says how many more checks would fill more of them.

        With ``find`` no row is predicted: the unread ones are None. The logger says so if the
        promise about the recall does not hold yet.
        """
        if self._sitting.is_search:
            if not (findings := self._sitting.findings()).search.holds:
                _say(findings.search.advice)
            return findings.read().labels
        check_max_error(max_error, self._sitting.task)
        with showing("auto"):
            result = self._sitting.result(max_error)
        self._max_error = max_error
        self._sitting.aim(max_error)
        if result.promise is not None and result.promise.n_filled < result.promise.n_blank:
            _say(result.promise.sentence)
        return self._sitting.task.shown(result.labels)

    def themes(self, n: int | None = None) -> list[Theme]:
        """Return groups of the blank rows that no class explains, the largest first.

        With no class yet, those are all rows. There are ``n``, or as many as the rows suggest. Each
        has a ``name`` from its own words or values, its ``rows``, and a few typical ``examples``.
        To make one a class, `tell` its examples.
        """
        with showing("auto"):
            return self._sitting.themes(n)

    def shares(self, by: Any = None, weights: Any = None) -> pa.Table:
        """Return each class's ``share`` of all rows, with a 90% interval from ``low`` to ``high``.

        Random checks correct the model's count, so the intervals hold however poor it is. Answer
        about 200, with ``ask(200, checks=True)``. For amounts, the one ``class`` is "mean".

        ``by`` gives a ``segment`` to each row, and ``weights`` a survey weight. Either is the name
        of a column of X, or has a value for each row.
        """
        with showing("auto"):
            shares = self._sitting.shares(self._sitting.segments(by, weights))
        self._max_error = None  # further checks are for the shares, and so from all rows
        for sentence in [shares.basis] * shares.needs_checks + shares.cautions:
            _say(sentence)
        return shares.table()

    def model(self) -> Any:
        """Return the semi-supervised estimator, fitted to all labels so far."""
        with showing("auto"):
            return self._sitting.model()


def _say(sentence: str) -> None:
    logging.getLogger("ulmus").warning("%s", sentence)
