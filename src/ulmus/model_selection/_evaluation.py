"""``evaluate``: cross-validation of Ulmus and of simple models, all on the same folds."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from ulmus import _progress
from ulmus._checks import check_choice, check_count, generator
from ulmus._data.columns import Encoder, Table, as_table, is_labeled, learn_encoder
from ulmus._data.columns.frames import typed
from ulmus._data.columns.labels import UNLABELED, Classes, Tally, find_labels, learn_classes
from ulmus._data.columns.markers import without_marker
from ulmus._data.columns.repeats import first_copy
from ulmus._data.columns.tag_targets import find_tags, tag_values
from ulmus._data.columns.target_column import are_codes
from ulmus._data.columns.values import as_numbers, as_values, find_blanks
from ulmus._data.columns.written_targets import read_targets
from ulmus._data.sources import Batch, Source, open_source
from ulmus._data.sources.opening import in_memory
from ulmus._data.sources.sampling import SAMPLE_ROWS, draw_positions, thin
from ulmus._data.sources.source import check_lengths, is_dask
from ulmus._estimators.predictor import Predictor
from ulmus._estimators.ridge import ELMClassifier, ELMRegressor
from ulmus._estimators.semi_base import SemiSupervisedELM
from ulmus._estimators.semi_classifier import SemiSupervisedELMClassifier
from ulmus._estimators.semi_regressor import SemiSupervisedELMRegressor
from ulmus._model.verdict.quality import leak_warning
from ulmus._model.verdict.summary import Summary
from ulmus._types import Floats, Ints, Values
from ulmus.model_selection._result import as_summary
from ulmus.model_selection._scores import class_scores, number_scores
from ulmus.model_selection._splits import make_folds
from ulmus.model_selection._yardsticks import yardsticks

_MOST_ROWS = 50_000  # labeled ones, and as many unlabeled
_MOST_CELLS = 20_000_000


def evaluate(
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    times: Any = None,
    tested: Any = None,
    folds: int = 5,
    task: str = "auto",
    models: Mapping[str, Predictor] | None = None,
    unlabeled: Any = "auto",
    columns: dict[Any, str] | None = None,
    encoder: Any = None,
    random_state: Any = 0,
) -> Summary:
    """Cross-validate Ulmus beside simple models, as ``ulmus evaluate`` does.

    Only labeled rows are tested. A row and its copies count once, and are never parted.

    Parameters
    ----------
    X : array, sparse matrix, or pandas, polars, Arrow or Dask table
        All rows. Of a large table, up to 50,000 labeled and 50,000 blank ones are used.
    y : array or series
        Each row's class or number, blank where it is unknown. Tags are refused.
    groups : array or series, optional
        Rows with the same value here, such as one patient's, are never parted by a fold.
    times : array or series of dates or numbers, optional
        Models then learn from earlier rows, and are tested on later ones.
    tested : array of booleans, optional
        Only these rows are scored, such as those that were drawn at random. The others only teach.
    folds : int
        The number of folds.
    task : "auto", "classification" or "regression"
        ``"auto"`` takes text, and whole numbers that look like codes, for classes.
    models : dict, optional
        Ulmus estimators by name, in place of the defaults. Only the semi-supervised ones see the
        blank rows.
    unlabeled : "auto", None or a value
        What marks an unlabeled row besides a blank, as in `SemiSupervisedELMClassifier`.
    columns, encoder, random_state
        See `ELMFeatures`. The first two also hold for ``models``, which keep their own encoders.

    Returns
    -------
    str
        The scores as a table. Its ``to_dict()`` gives them as plain data.
    """
    check_count("folds", folds, least=2)
    check_choice("task", task, ("auto", "classification", "regression"))
    if not (y is None or is_dask(y) or isinstance(X, Table | Source)):
        _refuse_tags(tag_values(y), task)
    rng, source = generator(random_state), open_source(X, y)
    seed = int(rng.integers(2**31))
    positions = choose_rows(source, rng)
    rows = source.take(positions)
    labels, classes = _read_targets(rows.targets, _task_of(models, task), unlabeled)
    rows = Batch(rows.table, labels)
    options = {"columns": columns, "encoder": encoder}
    models = models or _default_models(labels, random_state=seed)
    sample = thin(rows, SAMPLE_ROWS, rng)
    learned = learn_encoder(sample.table, seed=seed, y=sample.y, **options)
    models = {name: _with_options(model, **options) for name, model in models.items()}
    copies = first_copy(learned.align(rows.table), np.unique(learned.origins))
    splits = make_folds(
        labels,
        copies,
        None if groups is None else _group_numbers(_beside("groups", groups, source, positions)),
        None if times is None else _moments_of(_beside("times", times, source, positions)),
        folds,
        seed,
    )
    if tested is not None:
        scored = _true_rows(_beside("tested", tested, source, positions))
        splits = [
            (train, own) for train, test in splits if len(own := np.intersect1d(test, scored))
        ]
        if not splits:
            raise ValueError("none of the tested rows can be scored. Label some of them.")
    usable = [(train, test) for train, test in splits if _can_learn(labels[train])]
    if not usable:
        cure = "Label more rows."
        if groups is not None and times is not None:
            cure = "By time, a tested group's earlier rows are left out. Try without the groups."
        raise ValueError(f"no fold leaves two different labels to learn from. {cure}")

    answers, seconds, leaks = defaultdict(list), defaultdict(list), dict[str, None]()
    with _progress.showing("auto"), _progress.task("Cross-validating", len(usable)) as advance:
        for train, test in usable:
            fold = rows.take(train), rows.table.take(test)
            for name, answer, spent, found in _try_all(models, learned, classes, *fold):
                answers[name].append(answer)
                seconds[name].append(spent)
                leaks |= dict.fromkeys(found)
            advance(1)

    truth = np.concatenate([labels[test] for _, test in usable])
    n_copies = int(is_labeled(labels).sum()) - len(np.unique(copies[is_labeled(labels)]))
    remarks = {
        f"evaluated on a random {len(positions):,} of the {source.n_rows:,} rows.": (
            source.n_rows - len(positions)
        ),
        f"skipped {len(splits) - len(usable)} of the folds, with too few labels to learn from.": (
            len(splits) - len(usable)
        ),
        f"{n_copies:,} labeled rows are repeated. A row and its copies count once.": n_copies,
    }
    notes = [remark for remark, applies in remarks.items() if applies]
    notes += [leak_warning(list(leaks))] if leaks else []
    for note in notes:
        warnings.warn(note, stacklevel=2)
    ways = ["by group"] * (groups is not None) + ["by time"] * (times is not None)
    schema = rows.table.schema
    return as_summary(
        {
            "target": schema.target.name if schema and schema.target else getattr(y, "name", None),
            "task": "regression" if classes is None else "classification",
            "split": " and ".join(ways) or "at random",
            "folds": len(usable),
            "n_tested": len(truth),
            "models": [
                {"model": name, **_scores(truth, np.concatenate(parts), classes)}
                | {"seconds": float(np.mean(seconds[name]))}
                for name, parts in answers.items()
            ],
            "warnings": notes,
        }
    )


def choose_rows(source: Source, rng: np.random.Generator) -> Ints:
    """Return the positions of as many labeled and blank rows as are worth the time."""
    first = source.take(np.arange(1))
    if first.targets.size > 1:
        raise ValueError("y has several columns. Evaluate one at a time.")
    most = min(_MOST_ROWS, _MOST_CELLS // first.table.n_columns)
    blank = np.concatenate(source.reduce(lambda batch: [find_blanks(batch.targets).ravel()]))
    parts = np.flatnonzero(~blank), np.flatnonzero(blank)
    return np.sort(np.concatenate([part[draw_positions(len(part), most, rng)] for part in parts]))


def _refuse_tags(y: Values, task: str) -> None:
    tags = find_tags(y) if y.size == len(y) else None
    if tags is not None and (tags.are_lists or task == "auto"):
        cure = "" if tags.are_lists else ' To keep each cell whole, pass task="classification".'
        raise ValueError(
            "y holds tags, and evaluate compares models of classes or amounts. Evaluate one tag at "
            f"a time, or fit a SemiSupervisedELMClassifier and read its summary().{cure}"
        )


def _task_of(models: Mapping[str, Any] | None, task: str) -> str:
    if not models:
        return task
    if not (isinstance(models, Mapping) and all(isinstance(m, Predictor) for m in models.values())):
        raise TypeError("models must be a dict of Ulmus's own estimators, by name.")
    tasks = {"classification" if is_classifier(m) else "regression" for m in models.values()}
    if len(tasks | {task} - {"auto"}) > 1:
        raise ValueError("models must be all classifiers or all regressors, as the task is.")
    return tasks.pop()


def _read_targets(y: Values, task: str, unlabeled: Any) -> tuple[Values, Classes | None]:
    """Return numbers with NaN, or objects with None and their classes."""
    y = without_marker(y.ravel(), unlabeled)
    given = y[find_labels(y, unlabeled)]
    if task == "auto" and len(given) and not any(isinstance(v, str | bytes) for v in set(given)):
        distinct, sizes = np.unique(as_numbers(given), return_counts=True)
        if (distinct % 1).any() or not are_codes(distinct, sizes):
            task = "regression"
    if task == "regression":
        return as_numbers(read_targets(y))[:, 0], None
    classes = learn_classes(Tally.of(y), unlabeled)
    codes = classes.codes(y)
    labels = classes.values.astype(object)[codes]
    labels[codes == UNLABELED] = None
    return labels, classes


def _default_models(labels: Values, **options: Any) -> dict[str, Predictor]:
    if labels.dtype == object:
        few: Predictor = SemiSupervisedELMClassifier(unlabeled=None, **options)
        full: Predictor = ELMClassifier(**options)
    else:
        few, full = SemiSupervisedELMRegressor(**options), ELMRegressor(**options)
    return ({} if is_labeled(labels).all() else {"ulmus label": few}) | {"ulmus fit": full}


def _with_options(model: Predictor, columns: dict[Any, str] | None, encoder: Any) -> Predictor:
    """A column that the simple models may not see is dropped for all."""
    columns = {**(model.columns or {}), **(columns or {})} or None
    encoder = encoder if model.encoder is None else model.encoder
    return clone(model).set_params(columns=columns, encoder=encoder)


def _beside(name: str, values: Any, source: Source, positions: Ints) -> Values:
    if isinstance(values, str):
        raise ValueError(f'{name} is the text "{values}". Pass the column itself.')
    check_lengths(source.n_rows, len(values := as_values(in_memory(values, name))))
    return values[positions]


def _true_rows(tested: Values) -> Ints:
    """Text and NaN would pass for true, and rows that were no fair draw would be scored."""
    if find_blanks(tested).any() or not set(tested.flat) <= {True, False}:
        raise ValueError("tested must hold True or False for every row.")
    return np.flatnonzero(tested)


def _group_numbers(groups: Values) -> Ints:
    return np.unique(groups.astype(str), axis=0, return_inverse=True)[1].ravel()


def _moments_of(times: Values) -> Floats:
    column = typed(as_table({"times": times}), None).column(0)
    if column.values.dtype == object or np.isnan(column.values).any():
        raise ValueError("times must hold a date or a number for every row.")
    return column.values


def _can_learn(y: Values) -> bool:
    return len(set(y[is_labeled(y)].tolist())) >= 2


def _try_all(
    models: Mapping[str, Predictor],
    encoder: Encoder,
    classes: Classes | None,
    seen: Batch,
    unseen: Table,
) -> Iterator[tuple[str, Floats, float, list[str]]]:
    """Yield each model's name, answers and seconds, and the columns that it finds to leak."""
    known = seen.take(np.flatnonzero(is_labeled(seen.targets)))
    for name, blueprint in models.items():
        model, start = clone(blueprint), perf_counter()
        rows = seen if isinstance(model, SemiSupervisedELM) else known
        model.fit(rows.table, rows.y)
        spent = perf_counter() - start
        if classes is None:
            answers = model.predict(unseen).reshape(-1, 1)
        else:
            answers = np.zeros((unseen.n_rows, len(classes)))
            answers[:, classes.codes(model.classes_)] = model.predict_proba(unseen)
        yield name, answers, spent, model.summary().to_dict()["leaks"]

    Z, new = (encoder.encode(encoder.align(table), np.float64) for table in (known.table, unseen))
    T = known.targets[:, None]
    if classes is not None:
        T = np.eye(len(classes))[classes.codes(known.targets)]
    for name, answer in yardsticks(is_numeric=classes is None).items():
        start = perf_counter()
        yield name, answer(Z, T, new), perf_counter() - start, []


def _scores(truth: Values, answers: Floats, classes: Classes | None) -> dict[str, Any]:
    if classes is None:
        return number_scores(truth, answers[:, 0])
    return class_scores(classes.codes(truth), answers, classes.values.tolist())
