"""A stand-in for the learner, which picks the first questions while the rows are being encoded."""

import warnings
from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.encoded import values_of
from ulmus._data.columns.encoder_choice import EncoderChoice, picture_names
from ulmus._data.encoders import Behind, Pretrained, costs_of
from ulmus._fits.few_labels import Pool, pick_next
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.learner import Learner
from ulmus._labeling.tasks import Prediction, Task
from ulmus._types import Ints

FIRST_QUESTIONS = 20  # of a run that must repeat, and so cannot go by the clock or the cache
_ROWS = 1_000
_LONG_WAIT = 400_000  # characters: about 6,000 short texts or 200 pictures, or ten seconds


class Draft(Learner):
    """It knows a small sample, texts by their words, and pictures not at all.

    It gives picks and quick guesses, but no model: figures and results rest on the encoder.
    """

    def __init__(self, whole: Learner) -> None:
        self._whole, table = whole, whole.table
        encoder, seed = whole.options["encoder"], whole.options["random_state"]
        self._choice = EncoderChoice(encoder, table.names, table.n_columns, is_put_off=True)
        super().__init__(table, seed, whole.given, **whole.options | {"encoder": self._choice})
        self._behind: Behind | None = None

    @classmethod
    def before(cls, whole: Learner) -> "Draft | None":
        """Return a draft if encoding the pool's rows is a long wait, whatever the cache holds."""
        table = whole.table
        if whole.options.get("encoder") is None or table.is_matrix:
            return None
        if _most_cost(table.take(whole.positions)) < _LONG_WAIT:
            return None
        with warnings.catch_warnings(action="ignore"):  # the learner gives them all again
            _ = (draft := cls(whole)).pool
        cost = sum(costs_of(model.medium, own).sum() for model, own in draft._values.items())
        return draft if cost >= _LONG_WAIT else None

    @cached_property
    def pool(self) -> Pool:
        return self._pool_of(_ROWS)

    def prepare(self, task: Task) -> None:
        with self.working():
            pick_next(self.pool, np.arange(0), 1)  # the first pick compares the rows
        _ = self.is_unread

    def glance(self, task: Task, evidence: Evidence, without: Any = ()) -> Prediction | None:
        is_blind = any(model.medium == "image" for model in self._values)
        return None if is_blind else super().glance(task, evidence, without)

    def model(self, task: Task, evidence: Evidence, codes: Ints) -> None:
        return None

    def encode_behind(self) -> None:
        if self._behind is None:
            self._behind = Behind(self._values, self.engine.n_threads, self.engine.device)

    def stop(self) -> None:
        if self._behind is not None:
            self._behind.stop()

    @cached_property
    def _values(self) -> dict[Pretrained, set[str]]:
        """What each model has to encode for the learner's pool."""
        table = self.pool.encoder.align(self.table.take(self._whole.positions))
        values: dict[Pretrained, set[str]] = defaultdict(set)
        for position, model in self._choice.chosen.items():
            values[model].update(filter(None, values_of(table, position, model.medium)))
        return values


def _most_cost(table: Table) -> int:
    """Return the work of encoding if every column of strings held texts or pictures."""
    columns = (table.column(j) for j in range(table.n_columns))
    cells = (own.values for own in columns if own.values.dtype == object)
    return sum(
        int(costs_of("image" if picture_names(own) else "text", set(map(str, own))).sum())
        for own in cells
    )
