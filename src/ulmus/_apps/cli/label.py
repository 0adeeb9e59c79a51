"""``ulmus label``"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs, to_file


def label(
    table: shared.TablePath,
    /,
    *,
    target: shared.TargetName = None,
    output: shared.TableOutput = None,
    model: Annotated[Path | None, Parameter(help="Also save the model to this file.")] = None,
    report: shared.Report = None,
    answers: shared.Answers = (),
    max_error: Annotated[
        shared.Share,
        Parameter(
            help="Fill only so many rows that at most this share of them is wrong, such as 0.05.",
        ),
    ] = None,
    min_confidence: shared.MinConfidence = None,
    probabilities: shared.Probabilities = False,
    force: shared.Force = False,
    scheduler: shared.Scheduler = None,
    start: shared.Start = shared.FROM_LABELS,
    finding: shared.Finding = shared.AS_STORED,
    found_only: Annotated[bool, Parameter(help="With --find, write only the found rows.")] = False,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
    layer: shared.Layer = shared.AUTOMATIC,
    hardware: shared.Hardware = shared.THIS_MACHINE,
) -> None:
    """Fill in the blanks of a column, from a few labels, a list of classes, or guesses.

    Writes the table back, and marks which labels were predicted, and how surely.
    """
    from ulmus._apps.jobs.dataset import require_target
    from ulmus._apps.jobs.filling import FillJob
    from ulmus._apps.jobs.prediction_cells import Showing
    from ulmus._apps.jobs.results import Files
    from ulmus._apps.jobs.training import Recipe

    output, target = to_file(output), require_target(target, reading, table)
    inputs = [table, reading.labels, *answers, *start.files]
    check_outputs(inputs, table=output, model=model, report=report, force=force)
    if max_error is not None and min_confidence is not None:
        raise ValueError("--max-error and --min-confidence both choose the rows to fill. Give one.")
    if max_error is not None and not answers:
        raise ValueError(
            "--max-error rests on random checks. Fill in a sheet from ulmus suggest --checks, "
            "and pass it with --answers."
        )
    is_started = start != shared.FROM_LABELS
    if (answers or is_started) and scheduler is not None:
        raise ValueError(
            "with answers, classes or guesses, label works in memory. Leave out --scheduler."
        )
    files, showing = Files(output, model, report), Showing(min_confidence, probabilities)
    job = FillJob(table, target, reading, columns, Recipe(layer, hardware), files, showing)
    if answers or is_started or found_only or finding != shared.AS_STORED:
        job.from_answers(answers, max_error, start, finding, found_only=found_only)
    else:
        job.from_labels(scheduler)
