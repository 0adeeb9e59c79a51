"""The job of ``evaluate``: cross-validating on a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import ulmus
from ulmus._apps.jobs.dataset import checked_target
from ulmus._apps.jobs.fitting import NO_CHECKS
from ulmus._apps.jobs.split_columns import read_groups, read_times
from ulmus._apps.jobs.table_and_answers import open_answered
from ulmus._apps.jobs.training import Family, Recipe
from ulmus._apps.messages import note, warn
from ulmus._apps.options import Columns, Reading
from ulmus._data.columns import is_labeled
from ulmus._labeling.evidence.checks import Checks
from ulmus._model.verdict.summary import Summary
from ulmus._phrases import counted
from ulmus.model_selection._evaluation import choose_rows


def cross_validate(
    table: str,
    target: str,
    reading: Reading,
    columns: Columns,
    *,
    answers: Sequence[Path],
    recipe: Recipe,
    folds: int,
    group: str | None,
    time: str | None,
) -> Summary:
    aside, seed, tested = [] if group is None else [group], recipe.layer.seed, None
    with open_answered(table, target, reading, columns, answers, filling=True, set_aside=aside) as (
        dataset,
        sitting,
    ):
        known, source = checked_target(dataset), dataset.source
        if known.tags is not None:
            raise ValueError(
                "evaluate compares models of classes or amounts. For tags, ulmus label and ulmus "
                "fit say how good the model is, and their --report judges each tag."
            )
        positions = choose_rows(source, np.random.default_rng(seed))
        if len(positions) < source.n_rows:
            note(f"evaluating on a random {len(positions):,} of the {source.n_rows:,} rows.")
        rows = source.take(positions)
        groups = None if group is None else read_groups(dataset, group, positions)
        times = None if time is None else read_times(dataset, time, positions)
        if sitting is not None and sitting.evidence.n_blank:
            is_check = np.isin(positions, Checks.of(sitting.journal.sample, sitting.evidence).rows)
            if (n_checks := int(is_check.sum())) > 1:
                tested = is_check
                note(f"scoring the {counted(n_checks, 'random check')}. Other labels only teach.")
            else:
                warn(NO_CHECKS)

    is_rules = recipe.layer.nodes == "rules"
    usual = Recipe(replace(recipe.layer, nodes=None), recipe.hardware) if is_rules else recipe
    families: dict[str, tuple[Recipe, Family]] = {}
    if not is_labeled(rows.targets).all():
        families["ulmus label"] = usual, "few labels"
    families["ulmus fit"] = usual, "ridge"
    if recipe.is_sparse:
        families["ulmus fit --sparse"] = recipe, "sparse"
    return ulmus.evaluate(
        rows.table,
        rows.y,
        groups=groups,
        times=times,
        tested=tested,
        folds=folds,
        models={
            name: own.make(family, is_numeric=known.is_numeric, encoder=dataset.encoder)
            for name, (own, family) in families.items()
        },
        unlabeled=None,
        encoder=dataset.encoder,
        random_state=seed,
    )
