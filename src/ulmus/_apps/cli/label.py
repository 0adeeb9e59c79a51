"""``ulmus label``"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, Token

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs, to_file
from ulmus._apps.messages import counted, note, uncapitalized, warn

_FOR_SESSION = ("n_nodes", "nodes", "n_jobs", "device")


def _share(_: type, tokens: Sequence[Token]) -> float:
    with suppress(ValueError):
        if 0 < (share := float(tokens[0].value)) < 1:
            return share
    raise ValueError("give a share between 0 and 1, such as 0.05 for 5%.")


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
        float | None,
        Parameter(
            help="Fill only so many rows that at most this share of them is wrong, such as 0.05.",
            converter=_share,
        ),
    ] = None,
    min_confidence: shared.MinConfidence = None,
    probabilities: shared.Probabilities = False,
    force: shared.Force = False,
    scheduler: shared.Scheduler = None,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
    layer: shared.Layer = shared.AUTOMATIC,
    hardware: shared.Hardware = shared.THIS_MACHINE,
) -> None:
    """Fill in the blanks of a column, from the few rows that have a label.

    Writes the table back, and marks which labels were predicted, and how surely.
    """
    from ulmus._apps.jobs.cells import check_class_options
    from ulmus._apps.jobs.cluster import connected
    from ulmus._apps.jobs.dataset import (
        checked_target,
        open_dataset,
        require_target,
        unlabeled_hint,
    )
    from ulmus._apps.jobs.encoding import naming_faults_later
    from ulmus._apps.jobs.results import judge_and_save, write_labeled
    from ulmus._apps.jobs.training import Recipe, train
    from ulmus._data.tables import check_format

    output, target = to_file(output), require_target(target, reading, table)
    check_outputs([table, reading.labels], table=output, model=model, report=report, force=force)
    check_outputs(answers, table=output, model=model, report=report)
    if max_error is not None and min_confidence is not None:
        raise ValueError("--max-error and --min-confidence both choose the rows to fill. Give one.")
    if max_error is not None and not answers:
        raise ValueError(
            "--max-error rests on random checks. Fill in a sheet from ulmus suggest --checks, "
            "and pass it with --answers."
        )
    showing = {"min_confidence": min_confidence, "probabilities": probabilities}
    if answers:
        from ulmus._apps.jobs.labeling import open_labeling

        if scheduler is not None:
            raise ValueError("label --answers works in memory. Leave out --scheduler.")
        made = Recipe(layer, hardware).make("few labels", is_numeric=True).get_params()
        options = {name: made[name] for name in _FOR_SESSION}
        with (
            naming_faults_later(),
            open_labeling(
                table, target, reading, columns, answers=answers, seed=layer.seed, **options
            ) as labeling,
        ):
            check_class_options(min_confidence, probabilities, is_numeric=labeling.book.is_amounts)
            promise = labeling.write(output, max_error, model, report, **showing)
        if promise is not None:
            cure = f" To draw them, run ulmus suggest with --checks -n {promise.more_checks}."
            (note if promise.n_filled else warn)(
                uncapitalized(promise.sentence) + cure * bool(promise.more_checks)
            )
        return
    with (
        connected(scheduler) as client,
        open_dataset(
            table, target, reading, columns, filling=True, n_jobs=hardware.n_jobs
        ) as dataset,
    ):
        grid, n_rows, known = dataset.table.grid, dataset.table.n_rows, checked_target(dataset)
        check_format(output, grid, n_rows)
        check_class_options(min_confidence, probabilities, is_numeric=known.is_numeric)
        if known.n_labeled == n_rows:
            warn(f"no row is blank, so there is nothing to fill in. {unlabeled_hint(known)}")
        elif known.n_labeled is not None:
            blank = counted(n_rows - known.n_labeled, "row")
            note(f"labeling {blank} from {counted(known.n_labeled, 'label')}.")
        with naming_faults_later():
            fitted = train(dataset, Recipe(layer, hardware), "few labels", client)
        judge_and_save(fitted, dataset, model, report)
        write_labeled(fitted, dataset, output, client, **showing)
