"""``ulmus fit``"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs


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
    from ulmus._apps.jobs.dataset import require_target
    from ulmus._apps.jobs.fitting import fit_model
    from ulmus._apps.jobs.results import Files
    from ulmus._apps.jobs.training import Recipe

    target = require_target(target, reading, table)
    check_outputs([table, reading.labels, *answers], model=output, report=report)
    fit_model(
        table,
        target,
        reading,
        columns,
        answers=answers,
        recipe=Recipe(layer, hardware, sparse, max_nodes, max_bytes),
        files=Files(model=output, report=report),
        scheduler=scheduler,
    )
