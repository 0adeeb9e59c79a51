"""What the labels of one moment come to: the model, the promise, and the filled column."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.book import Snapshot
from ulmus._labeling.filling import Filling, Promise, check_max_error
from ulmus._labeling.learner import Fit, Learner
from ulmus._model.records.network import Fitted
from ulmus._model.records.semi_details import SemiDetails
from ulmus._types import Floats, Ints, Values


@dataclass(frozen=True, eq=False)
class Result:
    """Every row's label, or None, and where it is from: "given", "answered" or "predicted"."""

    labels: Values
    source: Values
    confidence: Floats  # 1 unless predicted; NaN for amounts and blanks
    low: Floats | None  # of an amount's 90% interval
    high: Floats | None
    promise: Promise | None


@dataclass(frozen=True, eq=False)
class Outcome:
    """Answers that come later do not change it. It holds ``fitting`` while it uses the learner."""

    snapshot: Snapshot
    learner: Learner
    fitting: AbstractContextManager[Any]
    fit_of: Callable[[Snapshot], Fit]

    def model(self) -> Any:
        """Return the estimator. It reports the accuracy that the checks measured, if they did."""
        labels = self.snapshot.labels
        with self.fitting:
            model = deepcopy(self.learner.model(labels, labels.codes, self.snapshot.is_amounts))
            own = self.fit_of(self.snapshot).accuracy if labels.checks else None
        if own is not None:
            fitted, checked = model._fitted, (own.estimate, own.low, own.high)
            review = replace(fitted.review, checked=checked, baseline=own.baseline)
            model._state = replace(fitted, review=review)
        if not self.snapshot.is_amounts:
            model._state = _without_doubts(model._fitted, labels.checks.keys() | labels.confirmed)
        return model

    def promise(self, max_error: float) -> Promise:
        check_max_error(max_error, is_amounts=self.snapshot.is_amounts)
        with self.fitting:
            return self._filling.promise(max_error)

    def result(self, max_error: float | None = None) -> Result:
        """Fill the blank rows: those that the promise reaches, or without ``max_error``, all."""
        labels, is_amounts = self.snapshot.labels, self.snapshot.is_amounts
        promise = None if max_error is None else self.promise(max_error)
        values, is_known = labels.decode(labels.codes), labels.codes != UNLABELED
        confidence = np.where(is_known & (not is_amounts), 1.0, np.nan)
        rows: Ints = np.flatnonzero(~is_known & is_known.any())
        low, high = None, None
        with self.fitting:
            if is_amounts:
                middle, low, high = self.learner.amounts(labels)
                values[rows] = middle[rows].tolist()
            elif len(rows):
                rows = rows if max_error is None else self._filling.rows(max_error)
                values[rows] = labels.decode(self._filling.present.codes[rows])
                confidence[rows] = self._filling.present.confidence[rows]
        source = np.where(is_known, np.array("given", object), np.array(None))
        source[list(labels.answered)], source[rows] = "answered", "predicted"
        return Result(values, source, confidence, low, high, promise)

    @cached_property
    def _filling(self) -> Filling:
        labels = self.snapshot.labels
        return Filling(self.snapshot.order, labels, partial(self.learner.predict, labels))


def _without_doubts(fitted: Fitted, rows: set[int]) -> Fitted:
    """As in `Session.doubtful`: to reconsider only the checks it missed would flatter the model."""
    details = fitted.details
    assert isinstance(details, SemiDetails)
    is_kept = ~np.isin(details.label_issues, list(rows))
    issues, likelier = details.label_issues[is_kept], details.likelier_codes[is_kept]
    return replace(fitted, details=replace(details, label_issues=issues, likelier_codes=likelier))
