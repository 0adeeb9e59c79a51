"""``ulmus shares``"""

from typing import Annotated

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs, to_file


def shares(
    table: shared.TablePath,
    /,
    *,
    target: Annotated[str | None, Parameter(alias="-t", help="The column to count.")] = None,
    answers: shared.Answers = (),
    by: Annotated[str | None, Parameter(help="A column of segments, to count each apart.")] = None,
    weight: Annotated[str | None, Parameter(help="A column of survey weights.")] = None,
    output: shared.TableOutput = None,
    report: shared.Report = None,
    seed: shared.Seed = 0,
    start: shared.Start = shared.FROM_LABELS,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
) -> None:
    """Estimate each class's share of all rows, or the mean amount, with a 90% interval.

    Random checks among the answers correct the model, so the intervals hold however poor it is.
    """
    from ulmus._apps.jobs.dataset import require_target
    from ulmus._apps.jobs.encoder_flag import offer_encoder
    from ulmus._apps.jobs.shares import Split, tell_shares, write_shares
    from ulmus._apps.jobs.starts import open_started
    from ulmus._apps.report.shares import report_shares
    from ulmus._data.tables.writers.figures import check_own_format

    output, target = to_file(output), require_target(target, reading, table)
    check_outputs([table, reading.labels, *answers, *start.files], table=output, report=report)
    check_own_format(output)
    source = table, target, reading, columns, start
    with open_started(*source, answers=answers, seed=seed) as labeling:
        dataset, sitting = labeling.dataset, labeling.sitting
        counted = labeling.shares(Split(by, weight))
        write_shares(counted, dataset, output)
        tell_shares(counted)
        if counted.margin and dataset.offers_encoder:
            offer_encoder(sitting.encoder())
        if report is not None:
            sections = labeling.sections(counted)
            report_shares(sections, dataset.title, labeling.name, sitting.n_rows).save(report)
