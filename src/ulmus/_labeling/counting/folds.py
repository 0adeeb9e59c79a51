"""Predictions by models that have not seen the rows that will judge them."""

from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.goals import Moment
from ulmus._model.estimate.shares import tempered
from ulmus._types import Floats, Ints

_FOLDS, _SLOW_FOLDS = 5, 2  # of quick fits, and of whole ones


@dataclass(frozen=True, eq=False)
class Predicted:
    rows: Ints  # ascending
    values: Floats  # (rows, columns)

    @classmethod
    def of(cls, moment: Moment, checks: Ints, held_out: Ints, wanted: Ints) -> "Predicted":
        """Predict the pool's rows and the ``wanted`` ones, by the mean of the folds' models.

        Each row of ``held_out`` is predicted by the one model that lacks its label.
        """
        rows = np.union1d(moment.learner.pool.positions, wanted)
        n = _FOLDS if len(rows) == len(moment.learner.pool.positions) else _SLOW_FOLDS
        folds = [held_out[k::n] for k in range(np.clip(len(held_out), 1, n))]
        mean = np.zeros((len(rows), len(moment.task.columns(moment.evidence))))
        is_held = np.isin(rows, held_out)
        for fold in folds:
            shares = np.where(is_held, np.isin(rows, fold), 1 / len(folds))
            mean += shares[:, None] * _predict(moment, fold, rows)
        task, evidence = moment.task, moment.evidence
        labels = task.numbers(evidence, evidence.codes[checks])
        labels = np.where(task.speak_for(evidence, checks), labels, np.nan)
        return cls(rows, tempered(mean, np.searchsorted(rows, checks), labels))

    def on(self, rows: Ints, columns: Ints | slice = slice(None)) -> Floats:
        return self.values[np.searchsorted(self.rows, rows), columns]


def _predict(moment: Moment, without: Ints, rows: Ints) -> Floats:
    """The quick fit is about as good as the whole one, but knows only the pool's rows."""
    task, evidence, learner = moment.task, moment.evidence, moment.learner
    codes = evidence.codes.copy()
    codes[without] = UNLABELED
    if len(rows) == len(learner.pool.positions):
        prediction = learner.glance(task, evidence, without)
    else:
        model = learner.model(task, evidence, codes)
        prediction = None if model is None else model.on(rows)
    if prediction is not None:
        return task.expected(prediction, evidence)
    only = task.numbers(evidence, codes[[np.argmax(codes != UNLABELED)]])
    return np.nan_to_num(only).repeat(len(rows), axis=0)
