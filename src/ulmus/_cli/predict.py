"""``ulmus predict``"""

from typing import Annotated

from cyclopts import Parameter

from ulmus._cli import options as shared
from ulmus._cli.paths import check_outputs, to_file


def predict(
    model: shared.ModelPath,
    table: shared.TablePath,
    /,
    *,
    output: shared.TableOutput = None,
    min_confidence: shared.MinConfidence = None,
    drop: Annotated[
        tuple[str, ...], Parameter(help="Columns to skip, where they are matched by position.")
    ] = (),
    force: shared.Force = False,
    scheduler: shared.Scheduler = None,
    reading: shared.Reading = shared.GUESSED,
    hardware: shared.Hardware = shared.THIS_MACHINE,
) -> None:
    """Add a saved model's predictions to a table."""
    import ulmus
    from ulmus._cli.answers import Answerer, written_style
    from ulmus._cli.cluster import connected
    from ulmus._cli.remembered import open_for, recall
    from ulmus._tables import Output, check_format, write_table
    from ulmus._tables.column import Column

    output = to_file(output)
    check_outputs([output], [model, table, reading.labels], force=force)
    fitted = ulmus.load(model).set_params(n_jobs=hardware.n_jobs, device=hardware.device)
    if not hasattr(fitted, "predict"):
        raise ValueError(f'"{model}" holds a hidden layer only, which predicts nothing.')
    known = recall(fitted)
    target = known.target or Column("target", 0, "number")
    with connected(scheduler) as client, open_for(known, table, reading, drop) as dataset:
        grid = dataset.table.grid
        check_format(output, grid, dataset.table.n_rows)
        style = written_style(target.style, dataset)
        answerer = Answerer(fitted, dataset.schema, style, min_confidence)
        answers, added = answerer.answers(dataset, client), answerer.names(target.name)
        write_table(Output(grid, answers, added, decimal=dataset.decimal), output)
