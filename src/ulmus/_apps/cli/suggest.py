"""``ulmus suggest``"""

from typing import Annotated

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs, to_file


def suggest(
    table: shared.TablePath,
    /,
    *,
    target: Annotated[
        str | None, Parameter(alias="-t", help="The column to label. It need not exist yet.")
    ] = None,
    count: Annotated[int, Parameter(alias="-n", help="How many rows to pick. Default: 10.")] = 10,
    answers: shared.Answers = (),
    checks: Annotated[bool, Parameter(help="Draw only random checks.")] = False,
    max_error: Annotated[
        shared.Share,
        Parameter(help="Draw only checks, where they count for a promise of this error."),
    ] = None,
    person: shared.Person = None,
    conflicts: Annotated[
        bool, Parameter(help="List instead the rows on which --answers differ, to settle them.")
    ] = False,
    output: shared.TableOutput = None,
    seed: shared.Seed = 0,
    start: shared.Start = shared.FROM_LABELS,
    finding: shared.Finding = shared.AS_STORED,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
) -> None:
    """Write a sheet of the rows that are most worth labeling next.

    One row in five is a random check, which measures the accuracy.
    Fill in the sheet, and pass it to suggest or label with --answers.
    """
    from ulmus._apps.jobs.dataset import require_target
    from ulmus._apps.jobs.suggesting import suggest_rows
    from ulmus._data.tables.formats.folders import is_media_folder
    from ulmus._estimators.suggestion import MOST_SUGGESTIONS

    checks = checks or max_error is not None
    if not 1 <= count <= MOST_SUGGESTIONS:
        raise ValueError(f"-n must be from 1 to {MOST_SUGGESTIONS:,}, not {count}.")
    if reading.labels is not None or answers or checks or is_media_folder(table):
        target = require_target(target, reading, table)
    output = to_file(output)
    check_outputs([table, reading.labels, *answers, *start.files], table=output)
    suggest_rows(
        table,
        target,
        reading,
        columns,
        answers=answers,
        output=output,
        count=count,
        checks=checks,
        conflicts=conflicts,
        person=person,
        start=start,
        finding=finding,
        max_error=max_error,
        seed=seed,
    )
