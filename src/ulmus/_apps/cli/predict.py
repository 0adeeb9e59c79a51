"""``ulmus predict``"""

from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs, to_file


def predict(
    model: shared.ModelPath,
    table: shared.TablePath,
    /,
    *,
    output: shared.TableOutput = None,
    min_confidence: shared.MinConfidence = None,
    probabilities: shared.Probabilities = False,
    drop: Annotated[
        tuple[str, ...],
        Parameter(help="Extra columns to skip when matching by position. They stay in the output."),
    ] = (),
    force: shared.Force = False,
    scheduler: shared.Scheduler = None,
    reading: shared.Reading = shared.GUESSED,
    hardware: shared.Hardware = shared.THIS_MACHINE,
) -> None:
    """Add a saved model's predictions to a table."""
    from sklearn.base import is_classifier

    from ulmus._apps.jobs.cells import Answerer, holds_text
    from ulmus._apps.jobs.cluster import connected
    from ulmus._apps.jobs.new_table import load_predictor, open_for, warn_of_new_values
    from ulmus._data.columns import ColumnType
    from ulmus._data.tables import check_format
    from ulmus._estimators.loading import schema_of

    output = to_file(output)
    check_outputs([model, table, reading.labels], table=output, force=force)
    fitted = load_predictor(model).set_params(n_jobs=hardware.n_jobs, device=hardware.device)
    known = schema_of(fitted)
    target = known.target or ColumnType("target", 0, "number")
    with (
        connected(scheduler) as client,
        open_for(known, table, reading, drop, hardware.n_jobs) as dataset,
    ):
        check_format(output, dataset.table.grid, dataset.table.n_rows)
        warn_of_new_values(fitted, dataset)
        style = replace(target.style, decimal=dataset.decimal)
        typed = is_classifier(fitted) and not holds_text(dataset, target.name)
        answerer = Answerer(
            fitted,
            dataset.schema,
            style,
            min_confidence,
            typed_classes=typed,
            probabilities=probabilities,
        )
        answerer.write(dataset, target.name, output, client)
