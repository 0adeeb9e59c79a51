"""``ulmus evaluate``"""

from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter, validators

from ulmus._apps import options as shared
from ulmus._apps.messages import note, show, show_json


def evaluate(
    table: shared.TablePath,
    /,
    *,
    target: shared.TargetName = None,
    answers: shared.Answers = (),
    group: Annotated[
        str | None, Parameter(help="Rows with the same value here are never split by a fold.")
    ] = None,
    time: Annotated[
        str | None, Parameter(help="Learn from earlier rows, and test on later ones.")
    ] = None,
    folds: Annotated[
        int, Parameter(help="The number of folds. Default: 5.", validator=validators.Number(gte=2))
    ] = 5,
    sparse: shared.Sparse = False,
    max_nodes: shared.MaxNodes = None,
    max_bytes: shared.MaxBytes = None,
    json: shared.Json = False,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
    layer: shared.Layer = shared.AUTOMATIC,
    hardware: shared.Hardware = shared.THIS_MACHINE,
) -> None:
    """Cross-validate on a table, beside simple baselines."""
    import numpy as np

    import ulmus
    from ulmus._apps.jobs.dataset import checked_target, require_target
    from ulmus._apps.jobs.labeling import open_answered
    from ulmus._apps.jobs.split_columns import read_groups, read_times
    from ulmus._apps.jobs.training import Family, Recipe
    from ulmus._data.columns import is_labeled
    from ulmus.model_selection._evaluation import choose_rows

    target = require_target(target, reading, table)
    aside = [] if group is None else [group]
    with open_answered(
        table, target, reading, columns, answers, filling=True, set_aside=aside
    ) as dataset:
        is_numeric, source = checked_target(dataset).is_numeric, dataset.source
        positions = choose_rows(source, np.random.default_rng(layer.seed))
        if len(positions) < source.n_rows:
            note(f"evaluating on a random {len(positions):,} of the {source.n_rows:,} rows.")
        rows = source.take(positions)
        groups = None if group is None else read_groups(dataset, group, positions)
        times = None if time is None else read_times(dataset, time, positions)

    recipe = Recipe(layer, hardware, max_nodes, max_bytes)
    usual = Recipe(replace(layer, nodes=None), hardware) if layer.nodes == "rules" else recipe
    families: dict[str, tuple[Recipe, Family]] = {}
    if not is_labeled(rows.targets).all():
        families["ulmus label"] = usual, "few labels"
    families["ulmus fit"] = usual, "ridge"
    if sparse or recipe.is_sparse:
        families["ulmus fit --sparse"] = recipe, "sparse"
    result = ulmus.evaluate(
        rows.table,
        rows.y,
        groups=groups,
        times=times,
        folds=folds,
        models={
            name: own.make(family, is_numeric=is_numeric, encoder=dataset.encoder)
            for name, (own, family) in families.items()
        },
        unlabeled=None,
        encoder=dataset.encoder,
        random_state=layer.seed,
    )
    if json:
        show_json(result.to_dict())
    else:
        show(result)
