"""All that is fitted: the quick model behind guesses, the picks, and the full models."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.table import LONG_ROWS
from ulmus._data.sources import Batch
from ulmus._data.sources.source import MemorySource
from ulmus._elm.moments import Engine
from ulmus._estimators.semi_classifier import SemiSupervisedELMClassifier
from ulmus._estimators.semi_regressor import SemiSupervisedELMRegressor
from ulmus._fits.few_labels import Pool, classify, pick_next, prepare, regress
from ulmus._labeling import accuracy
from ulmus._labeling.book import Snapshot
from ulmus._labeling.checks import Checks
from ulmus._labeling.labels import Label, Labels, objects, spelling
from ulmus._labeling.promise import Prediction
from ulmus._types import Floats, Ints

_MOST_ROWS = 16_000  # in the pool. Rows outside it have no guess until the finish.
_MOST_LABELS = 5_000  # behind guesses and the accuracy. The pool would drop checks among more.
_KEPT_MODELS = 5  # a promise needs up to four
_ROWS_AT_ONCE = 20_000
_LEAST_FOR_GAIN = 20
_NEXT_DOUBLING = 0.5  # what it gains, as a share of the last one; benchmarks/labeling.py checks it


@dataclass(frozen=True, eq=False)
class Fit:
    """The model's view of the pool's rows. Column j is the class ``classes[j]``."""

    revision: int
    is_quick: bool
    classes: list[Label]  # empty for amounts
    outputs: Floats  # (pool's rows, classes) of probabilities, or (pool's rows, 1) of amounts
    doubts: list[tuple[int, Label, float]]  # a labeled row, a likelier class, its probability
    accuracy: accuracy.Accuracy | None
    gain: float | None

    @property
    def can_guess(self) -> bool:
        return self.outputs.size > 0 and len(self.classes) != 1

    @cached_property
    def best(self) -> Ints:
        return self.outputs.argmax(axis=1)


class Learner:
    """One thread may use it at a time."""

    def __init__(self, table: Table, seed: int, **options: Any) -> None:
        table = replace(table, is_rough=table.n_rows >= LONG_ROWS)
        self._table, self._seed, self._options = table, seed, options
        engine = Engine.create(options.get("n_jobs"), options.get("device", "cpu"))
        own = {name: options[name] for name in ("columns", "encoder") if name in options}
        source = MemorySource(Batch(table))
        self.pool = Pool(source, engine=engine, seed=seed, most_rows=_MOST_ROWS, **own)
        prepare(self.pool)
        self.is_unread = self.pool.unread()
        self._earlier: tuple[Any, Any] = (None, None)
        self._keys: dict[int, int] = {}  # by row: a hash of it as encoded
        self._models: OrderedDict[Any, tuple[Any, Prediction | None]] = OrderedDict()

    def nearest(self, place: int, others: Ints, count: int) -> Ints:
        """Return the positions of the pool's rows ``others`` that are nearest to one of them.

        This only reads, so any thread may call it at any time.
        """
        Z = self.pool.Z
        distances = np.square(Z[others] - Z[place]) @ np.square(self.pool.geometry.views[0].scale)
        return self.pool.positions[others[np.argsort(distances, kind="stable")[:count]]]

    def pick(self, snapshot: Snapshot, pending: Sequence[int], count: int) -> list[int]:
        """Return the rows that would teach most, as if the ``pending`` ones were labeled.

        The checks' labels play no part. If they did, picks would keep away from the checks, which
        would then be harder than the other rows for any model that leaves them out.
        """
        labels, is_amounts = snapshot[:2]
        lessons = labels.lessons()
        rows = np.flatnonzero(lessons != UNLABELED)
        taken = np.union1d(rows, np.array(pending, np.intp))
        codes = None if is_amounts else lessons[taken]
        closed = np.array(sorted(labels.skipped | labels.checks.keys()), np.intp)
        return pick_next(self.pool, taken, count, codes=codes, exclude=closed).tolist()

    def fit(self, snapshot: Snapshot, *, quick: bool) -> Fit:
        """Fit as the estimator does, or if ``quick``, without what needs folds or a search."""
        labels, is_amounts, order, revision = snapshot
        if not len(rows := _enough_rows(labels)):
            return Fit(revision, quick, [], np.empty((len(self.pool.positions), 0)), [], None, None)
        checks, earlier = Checks.of(order, labels), self._with_half(snapshot, rows, quick=quick)
        is_blank = labels.codes[self.pool.positions] == UNLABELED
        rows, gains = np.sort(rows), None
        at = np.searchsorted(rows, checks.rows)
        twins = self._twins(rows, at)
        if is_amounts:
            y = _amounts(labels, labels.codes[rows])
            amounts = regress(self.pool, rows, y[:, None], quick=quick)
            outputs, said = amounts.outputs, amounts.left_out[at, 0]
            said[list(twins)] = [y[others].mean() for others in twins.values()]
            classes, doubts, measured = [], [], accuracy.of_amounts(y[at], said)
            if earlier is not None and y.var() > 0:
                gains = (outputs[:, 0] - earlier) ** 2 / y.var()
        else:
            used, codes, answers = self._classify(labels, rows, quick=quick)
            outputs, left_out = answers.probabilities, answers.left_out
            classes, said = labels.decode(used).tolist(), left_out[at].argmax(axis=1)
            said[list(twins)] = [np.bincount(codes[others]).argmax() for others in twins.values()]
            # A class's only label is a miss: without it, the class would be unknown.
            is_right = (said == codes[at]) & (np.bincount(codes)[codes[at]] > 1)
            for k in twins:  # and the model need not follow a twin
                if (place := self.pool.places(checks.rows[[k]])[0]) >= 0:
                    is_right[k] &= outputs[place].argmax() == said[k]
            predicted = outputs[is_blank if is_blank.any() else slice(None)].argmax(axis=1)
            baseline = accuracy.commonest_share(predicted, said, codes[at], len(used))
            measured = accuracy.of_classes(is_right, baseline, checks)
            doubts = [
                (int(rows[j]), classes[likelier], float(left_out[j, likelier]))
                for j in answers.doubtful
                if (likelier := left_out[j].argmax()) != codes[j]
            ]
            if earlier is not None:
                columns = np.searchsorted(used, earlier)
                gains = outputs.max(axis=1) - outputs[np.arange(len(outputs)), columns]
        gain = None
        if gains is not None and is_blank.any():
            gain = _NEXT_DOUBLING * float(gains[is_blank].mean())
        return Fit(revision, quick, classes, outputs, doubts, measured, gain)

    def _classify(self, labels: Labels, rows: Ints, *, quick: bool) -> tuple[Ints, Ints, Any]:
        """Return the codes in use, each row's place among them, and the pool's answers."""
        used, codes = np.unique(labels.codes[rows], return_inverse=True)
        names = labels.decode(used).tolist()  # beside texts, they are evidence too
        return used, codes, classify(self.pool, rows, codes, len(used), quick=quick, names=names)

    def _twins(self, rows: Ints, at: Ints) -> dict[int, list[int]]:
        """Return, for each of the places ``at`` in ``rows``, the others that are equal to it.

        A fit leaves equal rows out together, but a blank row with a labeled twin has it easy.
        """
        if len(new := np.setdiff1d(rows, list(self._keys))) and len(at):
            places = self.pool.places(new)
            Z = self.pool.Z[places]
            if (outside := places < 0).any():
                Z[outside] = self.pool.encode(self._table.take(new[outside]))
            self._keys.update(zip(new.tolist(), (hash(own.tobytes()) for own in Z), strict=True))
        groups, keys = defaultdict(list), [self._keys.get(row) for row in rows.tolist()]
        for j, key in enumerate(keys):
            groups[key].append(j)
        others = ([i for i in groups[keys[j]] if i != j] for j in at.tolist())
        return {k: own for k, own in enumerate(others) if own}

    def _with_half(self, snapshot: Snapshot, rows: Ints, *, quick: bool) -> Any:
        """Return the pool's predictions from about the first half of these rows, if enough.

        By the present model's own account, what it does better is what the last doubling gained.
        """
        labels, is_amounts = snapshot[:2]
        if len(rows) < _LEAST_FOR_GAIN:
            return None
        # The half grows in steps of a fifth, so that few answers pay for its fit.
        rows = np.sort(rows[: round(2 ** (round(4 * np.log2(len(rows) / 2)) / 4))])
        key = (rows.tolist(), labels.codes[rows].tolist(), is_amounts, quick)
        if self._earlier[0] != key:
            if is_amounts:
                y = _amounts(labels, labels.codes[rows])
                self._earlier = key, regress(self.pool, rows, y[:, None], quick=quick).outputs[:, 0]
            else:
                used, _, answers = self._classify(labels, rows, quick=quick)
                self._earlier = key, used[answers.probabilities.argmax(axis=1)]
        return self._earlier[1]

    def model(self, labels: Labels, codes: Ints, is_amounts: bool) -> Any:
        """Return the estimator for each row's code, or raise ValueError if they are too few."""
        return self._models[self._fit_model(labels, codes, is_amounts)][0]

    def predict(self, labels: Labels, codes: Ints) -> Prediction:
        """Return the class of every row of the table, from each row's code."""
        used = np.unique(codes[codes != UNLABELED])
        if len(used) < 2:
            only = used[0] if len(used) else UNLABELED - 1  # no label, and no blank either
            return Prediction(np.full(len(codes), only), np.full(len(codes), len(used) / 2))
        key = self._fit_model(labels, codes, is_amounts=False)
        model, prediction = self._models[key]
        if prediction is None:
            parts = [
                (P.argmax(axis=1), P.max(axis=1)) for P in map(model.predict_proba, self._parts())
            ]
            prediction = Prediction(*map(np.concatenate, zip(*parts, strict=True)))
            self._models[key] = model, prediction
        own = np.array([labels.find(label) for label in model.classes_.tolist()])
        return Prediction(own[prediction.codes], prediction.confidence)

    def amounts(self, labels: Labels) -> tuple[Floats, Floats, Floats]:
        """Return every row's amount, and the ends of its interval. A labeled row has its own."""
        model, rows = self.model(labels, labels.codes, is_amounts=True), labels.rows
        parts = [(model.predict(part), *model.predict_interval(part)) for part in self._parts()]
        middle, low, high = np.hstack(parts).astype(np.float64)
        middle[rows] = low[rows] = high[rows] = _amounts(labels, labels.codes[rows])
        return middle, low, high

    def _parts(self) -> Iterator[Table]:
        """All rows' probabilities for many classes would not fit in memory at once."""
        for start in range(0, self._table.n_rows, _ROWS_AT_ONCE):
            yield self._table.slice(start, start + _ROWS_AT_ONCE)

    def _fit_model(self, labels: Labels, codes: Ints, is_amounts: bool) -> Any:
        rows = np.flatnonzero(codes != UNLABELED)
        y = _amounts(labels, codes[rows]) if is_amounts else sortable(labels.decode(codes[rows]))
        key = (rows.tobytes(), tuple(y.tolist()), is_amounts)
        if key not in self._models:
            if len(rows if is_amounts else set(key[1])) < 2:
                what = "rows" if is_amounts else "classes"
                raise ValueError(f"a model needs labels for two {what}. Answer more questions.")
            options = {"random_state": self._seed, **self._options}
            model = (
                SemiSupervisedELMRegressor(**options)
                if is_amounts
                else SemiSupervisedELMClassifier(unlabeled=None, **options)
            )
            self._models[key] = model._fit_pool(self.pool, rows, y), None
            if len(self._models) > _KEPT_MODELS:
                self._models.popitem(last=False)
        self._models.move_to_end(key)
        return key


def _enough_rows(labels: Labels) -> Ints:
    """Return labeled rows in the order of their coming: all checks, and up to so many others."""
    given = np.random.default_rng(0).permutation(np.setdiff1d(labels.rows, list(labels.answered)))
    rows = np.append(given, list(labels.answered)).astype(np.intp)
    is_kept = np.isin(rows, list(labels.checks))
    is_kept[-_MOST_LABELS:] = True
    return rows[is_kept]


def _amounts(labels: Labels, codes: Ints) -> Floats:
    return labels.decode(codes).astype(np.float64)


def sortable(classes: Any) -> Any:
    """Return labels of one type, as an estimator needs: text, unless all are whole or boolean."""
    kinds = Counter(type(label) for label in classes)
    if set(kinds) == {bool}:
        return classes.astype(bool)
    if set(kinds) <= {int, float} and all(
        float(x).is_integer() and abs(x) < 2**53 for x in classes
    ):
        return classes.astype(np.int64)
    return objects(map(spelling, classes))
