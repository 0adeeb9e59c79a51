"""``ulmus suggest``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs, to_file
from ulmus._apps.messages import counted, note

if TYPE_CHECKING:
    from ulmus._apps.jobs.dataset import Dataset
    from ulmus._apps.jobs.labeling import Labeling

_MOST_SHEET_CELLS = 100_000_000  # keys need the whole table in memory, and picks alone do not


def suggest(
    table: shared.TablePath,
    /,
    *,
    target: Annotated[
        str | None, Parameter(alias="-t", help="The column to label. It need not exist yet.")
    ] = None,
    count: Annotated[int, Parameter(alias="-n", help="How many rows to pick. Default: 10.")] = 10,
    answers: shared.Answers = (),
    checks: Annotated[
        bool, Parameter(help="Draw only random checks, as label --max-error needs them.")
    ] = False,
    output: shared.TableOutput = None,
    seed: shared.Seed = 0,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
) -> None:
    """Write a sheet of the rows that are most worth labeling next.

    One row in five is a random check, which measures the accuracy.
    Fill in the sheet, and pass it to suggest or label with --answers.
    """
    from ulmus._apps.jobs.dataset import open_dataset, require_target
    from ulmus._apps.jobs.labeling import join_answers
    from ulmus._data.tables import check_format
    from ulmus._data.tables.folders import is_media_folder
    from ulmus._estimators.suggestion import MOST_SUGGESTIONS

    if not 1 <= count <= MOST_SUGGESTIONS:
        raise ValueError(f"-n must be from 1 to {MOST_SUGGESTIONS:,}, not {count}.")
    if reading.labels is not None or answers or checks or is_media_folder(table):
        target = require_target(target, reading, table)
    output = to_file(output)
    check_outputs([table, reading.labels, *answers], table=output)
    with open_dataset(table, target, reading, columns, filling=True, may_be_new=True) as dataset:
        check_format(output, dataset.table.grid, count)
        is_huge = dataset.table.n_rows * len(dataset.schema.names) > _MOST_SHEET_CELLS
        if target is None:
            note("no row counts as labeled. To label a column, name it with --target.")
            _write_picks(dataset, count, seed, output)
        elif is_huge and not (answers or checks):
            note("this table is too large for a sheet. Enter the labels in the table itself.")
            _write_picks(dataset, count, seed, output)
        else:
            with join_answers(dataset, target, columns, answers=answers, seed=seed) as labeling:
                _write_questions(labeling, count, output, checks=checks)


def _write_questions(
    labeling: "Labeling", count: int, output: Path | None, *, checks: bool
) -> None:
    from ulmus._apps.jobs.sheets import holds_new_answers, write_sheet
    from ulmus._phrases import quoted

    dataset, given = labeling.dataset, labeling.book.answers.given_sums
    if output and output.is_file() and holds_new_answers(output, dataset, labeling.name, given):
        raise ValueError(
            f'"{output}" is a sheet with answers, which would be lost. Choose another name, and '
            "pass this sheet with --answers."
        )
    if checks:
        questions = labeling.book.checks(count)
    else:
        questions = labeling.session.questions(count)
        picks = [k for k, question in enumerate(questions) if not question.is_check]
        if len(questions) < count or len(picks) < count * 4 // 5:
            questions = questions[: max(picks, default=-1) + 1]  # the rest only repeat other rows
    _tell_of_few(labeling.dataset, len(questions), count)
    write_sheet(labeling.dataset, labeling.name, labeling.book, questions, output)
    if output is not None:
        note(
            f'fill in the column {quoted(labeling.name)} of "{output}". Skip no row that is '
            'marked "check". Then pass each of your sheets to suggest or label with --answers.'
        )


def _write_picks(dataset: "Dataset", count: int, seed: int, output: Path | None) -> None:
    import ulmus
    from ulmus._apps.jobs.sheets import row_numbers
    from ulmus._data.tables import Answer, Output, write_table

    known, grid = dataset.target, dataset.table.grid
    task = "regression" if known is not None and known.is_numeric else "classification"
    positions = ulmus.suggest(
        dataset.source,
        n=count,
        task=task,
        unlabeled=None,
        encoder=dataset.encoder,
        random_state=seed,
    )
    _tell_of_few(dataset, len(positions), count)
    rows = (Answer(own, [row_numbers(own)]) for own in dataset.table.take(positions))
    write_table(Output(grid, rows, ["row"], whole=False, decimal=dataset.decimal), output)


def _tell_of_few(dataset: "Dataset", n_found: int, count: int) -> None:
    from ulmus._apps.jobs.dataset import unlabeled_hint

    if not n_found:
        hint = unlabeled_hint(dataset.target)
        raise ValueError(f"every row has a label, or repeats one that has. {hint}")
    if n_found < count:
        note(f"only {counted(n_found, 'row')} left: the others are labeled or repeats.")
