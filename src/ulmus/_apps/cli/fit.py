"""``ulmus fit``"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs
from ulmus._apps.messages import counted, note, uncapitalized


def fit(
    table: shared.TablePath,
    /,
    *,
    target: shared.TargetName = None,
    output: Annotated[
        Path, Parameter(alias="-o", help="The model file to write, such as model.ulmus.")
    ],
    answers: shared.Answers = (),
    sparse: shared.Sparse = False,
    max_nodes: shared.MaxNodes = None,
    max_bytes: shared.MaxBytes = None,
    report: shared.Report = None,
    scheduler: shared.Scheduler = None,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
    layer: shared.Layer = shared.AUTOMATIC,
    hardware: shared.Hardware = shared.THIS_MACHINE,
) -> None:
    """Fit a model to the labeled rows of a table, and save it."""
    from ulmus._apps.jobs.cluster import connected
    from ulmus._apps.jobs.dataset import require_target
    from ulmus._apps.jobs.labeling import open_answered
    from ulmus._apps.jobs.results import judge_and_save
    from ulmus._apps.jobs.training import Recipe, train
    from ulmus._estimators.access import fitted_of
    from ulmus._model.formulas.size import describe_size

    target = require_target(target, reading, table)
    check_outputs([table, reading.labels, *answers], model=output, report=report)
    with (
        connected(scheduler) as client,
        open_answered(
            table, target, reading, columns, answers, filling=False, n_jobs=hardware.n_jobs
        ) as dataset,
    ):
        recipe = Recipe(layer, hardware, max_nodes, max_bytes)
        model = train(dataset, recipe, "sparse" if sparse or recipe.is_sparse else "ridge", client)
        n_rows = sum(run.n_rows for run in dataset.runs)
        if n_blank := dataset.table.n_rows - n_rows:
            note(
                f"left out {counted(n_blank, 'row')} with no label. "
                "To learn from those too, use ulmus label --model."
            )
        judge_and_save(model, dataset, output, report)
    if max_bytes:
        for line in describe_size(fitted_of(model))[0]:
            note(uncapitalized(line))
    note(
        f'saved "{output}": {counted(model.n_nodes_, "node")}, fitted to {counted(n_rows, "row")}.'
    )
