"""``ulmus predict``"""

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
    from ulmus._apps.jobs.predicting import predict_table
    from ulmus._apps.jobs.prediction_cells import Showing

    output = to_file(output)
    check_outputs([table, model, reading.labels], table=output, force=force)
    predict_table(
        model,
        table,
        reading,
        drop=drop,
        showing=Showing(min_confidence, probabilities),
        hardware=hardware,
        scheduler=scheduler,
        output=output,
    )
