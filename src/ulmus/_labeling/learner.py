"""The pool of a table's rows, and the models that were last fitted on it."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.table import LONG_ROWS
from ulmus._data.encoders import running_on
from ulmus._data.sources import Batch
from ulmus._data.sources.sampling import draw_positions
from ulmus._data.sources.source import MemorySource
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.request import NothingToLearn, Request
from ulmus._fits.few_labels.review import reviewed
from ulmus._fits.finding.ranker import Ranker
from ulmus._fits.reference.scouting import LARGE_POOL
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.tasks import Prediction, Task
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.shortcut import Shortcut
from ulmus._progress import task as progress_of
from ulmus._threads import limit_blas
from ulmus._types import Bools, Ints

_MOST_ROWS = 16_000  # in the pool. Rows outside it have no guess until the finish.
_MOST_LABELS = 5_000  # behind a glance
_KEPT_MODELS = 5  # a promise needs up to four
_ROWS_AT_ONCE = 20_000
_MOST_PROBABILITIES = 20_000_000


class Learner:
    """``options`` are parameters of the estimators. One thread may use it at a time."""

    def __init__(self, table: Table, seed: int, given: Any = None, **options: Any) -> None:
        self.given = given  # the table's own labels, which judge a column that counts the rows
        self.table = replace(table, is_rough=table.n_rows >= LONG_ROWS)
        self.options = {"random_state": seed, **options}
        self.engine = Engine.create(options.get("n_jobs"), options.get("device", "cpu"))
        self._reading = {name: options[name] for name in ("columns", "encoder") if name in options}
        self._keys: dict[int, int] = {}  # by row: a hash of it as encoded
        self._models: OrderedDict[Any, Model] = OrderedDict()

    @cached_property
    def pool(self) -> Pool:
        return self._pool_of(_MOST_ROWS)

    @cached_property
    def positions(self) -> Ints:
        """Of the pool's rows, known before those are read."""
        rng = np.random.default_rng(self.options["random_state"])
        return draw_positions(self.table.n_rows, _MOST_ROWS, rng)

    @cached_property
    def is_unread(self) -> Bools:
        """Which of the pool's rows are empty, or have a picture that cannot be read."""
        return self.pool.unread()

    @cached_property
    def ranker(self) -> Ranker:
        with self.working():
            return Ranker(self.table, seed=self.options["random_state"], **self._reading)

    def prepare(self, task: Task) -> None:
        """Build the pool and its graphs now, which would otherwise wait for their first use."""
        with self.working():
            task.prepare(self.pool)
        _ = self.is_unread

    def glance(self, task: Task, evidence: Evidence, without: Any = ()) -> Prediction | None:
        """Return quick guesses for the pool's rows, if the labels are enough."""
        given = np.setdiff1d(evidence.rows, list(evidence.answered))
        rows = np.append(np.random.default_rng(0).permutation(given), list(evidence.answered))
        rows = np.sort(rows[~np.isin(rows, without)][-_MOST_LABELS:].astype(np.intp))
        if task.can_learn(evidence.codes[rows]) or task.can_start(evidence):
            with self.working(), suppress(NothingToLearn):
                return task.glance(self.pool, evidence, rows)
        return None

    def model(self, task: Task, evidence: Evidence, codes: Ints) -> "Model | None":
        """Return the model for each row's code, if there is enough to learn from."""
        rows = np.flatnonzero(codes != UNLABELED)
        if task.can_learn(codes[rows]) or task.can_start(evidence):
            with suppress(NothingToLearn):
                return self._model(task, task.lesson(evidence, rows, codes[rows]))
        return None

    def _model(self, task: Task, labels: Labels) -> "Model":
        if (key := (task, labels.key)) not in self._models:
            layer = {name: self.options.get(name, "auto") for name in ("nodes", "n_nodes")}
            with self.working():
                labels = task.narrowed(self.pool, labels)
                fitted, left_out = task.fit(self.pool, labels, Request(layer=LayerRequest(**layer)))
                fitted = reviewed(fitted, left_out, self.pool, labels)
            self._models[key] = Model(self, task, labels, fitted, left_out)
            if len(self._models) > _KEPT_MODELS:
                self._models.popitem(last=False)
        self._models.move_to_end(key)
        return self._models[key]

    def nearest(self, place: int, others: Ints, count: int) -> Ints:
        """Return the positions of the pool's rows ``others`` that are nearest to one of them.

        This only reads, so any thread may call it at any time.
        """
        Z = self.pool.Z
        distances = np.square(Z[others] - Z[place]) @ np.square(self.pool.geometry.views[0].scale)
        return self.pool.positions[others[np.argsort(distances, kind="stable")[:count]]]

    def twins(self, rows: Ints, labeled: Ints) -> dict[int, Ints]:
        """Return, by place in ``rows``, the other ``labeled`` rows that are equal to it."""
        if not len(rows):
            return {}
        new = np.setdiff1d(labeled, list(self._keys))
        for start in range(0, len(new), _ROWS_AT_ONCE):
            places = self.pool.places(some := new[start : start + _ROWS_AT_ONCE])
            Z = self.pool.Z[places]
            if (outside := places < 0).any():
                with self.working():
                    Z[outside] = self.pool.encode(self.table.take(some[outside]))
            self._keys.update(zip(some.tolist(), (hash(own.tobytes()) for own in Z), strict=True))
        groups = defaultdict(list)
        for row in labeled.tolist():
            groups[self._keys[row]].append(row)
        others = ([own for own in groups[self._keys[row]] if own != row] for row in rows.tolist())
        return {k: np.array(own) for k, own in enumerate(others) if own}

    @contextmanager
    def working(self) -> Iterator[None]:
        engine = self.engine
        with limit_blas(engine.n_threads), running_on(engine.n_threads, engine.device):
            yield

    def _pool_of(self, most_rows: int) -> Pool:
        source, seed = MemorySource(Batch(self.table, self.given)), self.options["random_state"]
        return Pool(source, engine=self.engine, seed=seed, most_rows=most_rows, **self._reading)


@dataclass(frozen=True, eq=False)
class Model:
    """One fit. Each row is predicted at most once, and only when that is asked for."""

    learner: Learner
    task: Task
    labels: Labels
    fitted: Fitted
    left_out: LeftOut

    @cached_property
    def on_pool(self) -> Prediction:
        """A large pool is not encoded again, which would take a third of a fit's time."""
        pool, table = self.learner.pool, self.learner.pool.table
        if table.n_rows >= LARGE_POOL:
            table = replace(table, is_rough=True, encoded=(pool.encoder, pool.Z))
        return self._predict(pool.positions, table)

    @cached_property
    def on_all(self) -> Prediction:
        table = self.learner.table
        if len(self.learner.pool.positions) == table.n_rows:
            return self.on_pool
        is_large = table.n_rows * len(self.on_pool.classes) > _MOST_PROBABILITIES
        rows = np.split(np.arange(table.n_rows), range(_ROWS_AT_ONCE, table.n_rows, _ROWS_AT_ONCE))
        parts = []
        with progress_of(f"Predicting {table.n_rows:,} rows", table.n_rows) as advance:
            for own in rows:
                part = self._predict(own, table.slice(own[0], own[-1] + 1))
                parts.append(replace(part, probabilities=None) if is_large else part)
                advance(len(own))
        return Prediction.joined(parts)

    @cached_property
    def is_unread(self) -> Bools:
        """Which of all rows get no prediction, for want of a text or a picture that can be read."""
        with self.learner.working():
            return self.fitted.network.encoder.unread_rows(self.learner.table)

    @property
    def shortcut(self) -> Shortcut | None:
        return self.fitted.network.shortcut

    def without_shortcut(self) -> "Model":
        if self.shortcut is None:
            return self
        network = replace(self.fitted.network, shortcut=None)
        return replace(self, fitted=replace(self.fitted, network=network))

    def on(self, rows: Ints) -> Prediction:
        if ((places := self.learner.pool.places(rows)) >= 0).all():
            return self.on_pool.take(places)
        return self._predict(rows, self.learner.table.take(rows))

    def _predict(self, rows: Ints, table: Table) -> Prediction:
        with self.learner.working():
            engine = self.learner.pool.engine
            return self.task.predict(self.fitted, self.labels, rows, table, engine)
