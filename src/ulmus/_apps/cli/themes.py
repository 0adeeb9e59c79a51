"""``ulmus themes``"""

from typing import Annotated

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs, to_file


def themes(
    table: shared.TablePath,
    /,
    *,
    count: Annotated[
        int | None, Parameter(alias="-n", help="How many. Default: as the rows suggest.")
    ] = None,
    each_row: Annotated[
        bool, Parameter(help="Write the table, with a column for each row's theme.")
    ] = False,
    output: shared.TableOutput = None,
    target: Annotated[
        str | None, Parameter(alias="-t", help="Group only the rows that its classes leave out.")
    ] = None,
    answers: shared.Answers = (),
    seed: shared.Seed = 0,
    start: shared.Start = shared.FROM_LABELS,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
) -> None:
    """List groups of similar rows, each with a name, its size and examples."""
    from ulmus._apps.jobs.dataset import require_target
    from ulmus._apps.jobs.starts import join_started, open_beside_guesses
    from ulmus._apps.jobs.themes import write_themes
    from ulmus._data.tables.grid import distinct_names
    from ulmus._data.tables.writers.figures import check_own_format
    from ulmus._fits.themes.themes import MOST_THEMES

    if count is not None and not 1 <= count <= MOST_THEMES:
        raise ValueError(f"-n must be from 1 to {MOST_THEMES}, not {count}.")
    if answers or start.earlier:
        target = require_target(target, reading, table)
    output = to_file(output)
    check_outputs([table, reading.labels, *answers, *start.files], table=output)
    if not each_row:
        check_own_format(output)
    with open_beside_guesses(table, target, reading, columns, start, answers) as dataset:
        target = target or distinct_names([*dataset.table.grid.names, "theme"])[-1]
        options = {"answers": answers, "seed": seed}
        with join_started(dataset, target, reading, columns, start, **options) as labeling:
            write_themes(labeling, count, output, each_row=each_row)
