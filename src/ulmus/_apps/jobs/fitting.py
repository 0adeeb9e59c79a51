"""The job of ``fit``: a model of the labeled rows alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from ulmus._apps.jobs.cluster import connected
from ulmus._apps.jobs.dataset import Dataset, checked_target
from ulmus._apps.jobs.results import Files, judge_and_save
from ulmus._apps.jobs.table_and_answers import open_answered
from ulmus._apps.jobs.training import Recipe, train
from ulmus._apps.messages import note, uncapitalized, warn
from ulmus._apps.options import Columns, Reading
from ulmus._data.columns import is_labeled
from ulmus._data.sources.sampling import draw_positions
from ulmus._estimators.access import fitted_of, set_review
from ulmus._labeling import Sitting
from ulmus._labeling.evidence.checks import Checks
from ulmus._labeling.evidence.labels import objects, spelling
from ulmus._model.estimate.checked import Judged, of_amounts, of_classes, unseen_share
from ulmus._model.estimate.estimate import Estimate
from ulmus._model.formulas.size import describe_size
from ulmus._phrases import counted

_FOLDS, _BLANK_ROWS = 5, 2_000
NO_CHECKS = (
    "no check measures this table. Asked rows are harder than others, so scores on them are likely "
    "too low."
)


def fit_model(
    table: str,
    target: str,
    reading: Reading,
    columns: Columns,
    *,
    answers: Sequence[Path],
    recipe: Recipe,
    files: Files,
    scheduler: str | None,
) -> None:
    n_jobs = recipe.hardware.n_jobs
    with (
        connected(scheduler) as client,
        open_answered(table, target, reading, columns, answers, filling=False, n_jobs=n_jobs) as (
            dataset,
            sitting,
        ),
    ):
        if dataset.target is not None and dataset.target.tags is not None:
            _fit_tags(replace(dataset, labeled_only=False), sitting, recipe, files, client)
            return
        model = train(dataset, recipe, "sparse" if recipe.is_sparse else "ridge", client)
        n_rows = sum(run.n_rows for run in dataset.runs)
        if n_blank := dataset.table.n_rows - n_rows:
            note(
                f"left out {counted(n_blank, 'row')} with no label. "
                "To learn from those too, use ulmus label --model."
            )
        if sitting is not None and n_blank and (review := fitted_of(model).review):
            if (own := _on_checks(model, sitting)) is None:
                warn(NO_CHECKS)
            else:
                set_review(model, replace(review, checked=own, baseline=own.baseline or 0.0))
        judge_and_save(model, dataset, files)
    if recipe.max_bytes:
        for line in describe_size(fitted_of(model))[0]:
            note(uncapitalized(line))
    nodes, rows = counted(model.n_nodes_, "node"), counted(n_rows, "row")
    note(f'saved "{files.model}": {nodes}, fitted to {rows}.')


def _fit_tags(
    dataset: Dataset, sitting: Sitting | None, recipe: Recipe, files: Files, client: Any
) -> None:
    """Tags have one kind of model, which also learns from the blank rows."""
    if recipe.is_sparse:
        raise ValueError(
            "a model of tags cannot be pruned. Leave out --sparse and the limits on its size, or "
            "fit one model for each tag."
        )
    checked_target(dataset)
    model = train(dataset, recipe, "few labels", client) if sitting is None else sitting.model()
    judge_and_save(model, dataset, files)
    note(f'saved "{files.model}": {counted(len(model.classes_), "tag")}.')


def _on_checks(model: Any, sitting: Sitting) -> Estimate | None:
    """Predict the checks fold by fold, each fold from all other labels."""
    evidence, table, task = sitting.evidence, sitting.table, sitting.task
    checks = Checks.of(sitting.journal.sample, evidence)
    y = objects([*map(spelling, evidence.values), None])[evidence.codes]
    y = y if task.has_classes else evidence.decode(evidence.codes).astype(np.float64)
    outputs = np.zeros((len(checks.rows), len(model.classes_) if task.has_classes else 1))
    for fold in range(min(_FOLDS, len(checks.rows))):
        held = checks.rows[fold::_FOLDS]
        if not task.can_learn(evidence.codes[rest := np.setdiff1d(evidence.rows, held)]):
            return None
        own = clone(model).fit(table.take(rest), y[rest])
        if task.has_classes:
            columns = np.searchsorted(model.classes_, own.classes_)
            outputs[fold::_FOLDS, columns] = own.predict_proba(table.take(held))
        else:
            outputs[fold::_FOLDS, 0] = own.predict(table.take(held))
    if not task.has_classes:
        return of_amounts(y[checks.rows], outputs[:, 0])
    truth, blank = np.searchsorted(model.classes_, y[checks.rows]), np.flatnonzero(~is_labeled(y))
    blank = blank[draw_positions(len(blank), _BLANK_ROWS, np.random.default_rng(0))]
    return of_classes(
        Judged(truth, outputs, outputs.argmax(axis=1) == truth),
        model.predict_proba(table.take(blank)),
        unseen=unseen_share(evidence.sizes),
        n_unknown=checks.n_unknown,
    )
