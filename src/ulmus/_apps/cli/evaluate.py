"""``ulmus evaluate``"""

from typing import Annotated

from cyclopts import Parameter, validators

from ulmus._apps import options as shared
from ulmus._apps.messages import show, show_json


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
    from ulmus._apps.jobs.dataset import require_target
    from ulmus._apps.jobs.evaluating import cross_validate
    from ulmus._apps.jobs.training import Recipe

    result = cross_validate(
        table,
        require_target(target, reading, table),
        reading,
        columns,
        answers=answers,
        recipe=Recipe(layer, hardware, sparse, max_nodes, max_bytes),
        folds=folds,
        group=group,
        time=time,
    )
    if json:
        show_json(result.to_dict())
    else:
        show(result)
