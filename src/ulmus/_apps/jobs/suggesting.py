"""The job of ``suggest``: a sheet of the rows to label next."""

from collections.abc import Sequence
from pathlib import Path

import ulmus
from ulmus._apps.jobs.dataset import Dataset, unlabeled_hint
from ulmus._apps.jobs.new_sheet import row_numbers, write_sheet
from ulmus._apps.jobs.search_results import tell_search
from ulmus._apps.jobs.sheets import holds_new_answers
from ulmus._apps.jobs.starts import join_started, open_beside_guesses
from ulmus._apps.jobs.table_and_answers import Labeling
from ulmus._apps.messages import note
from ulmus._apps.options import Columns, Finding, Reading, Start
from ulmus._data.tables import Answer, Output, check_format, write_table
from ulmus._data.tables.grid import distinct_names
from ulmus._labeling.questions import Question
from ulmus._phrases import counted, quoted

_MOST_SHEET_CELLS = 100_000_000  # keys need the whole table in memory, and picks alone do not


def suggest_rows(
    table: str,
    target: str | None,
    reading: Reading,
    columns: Columns,
    *,
    answers: Sequence[Path],
    count: int,
    checks: bool,
    conflicts: bool,
    person: str | None,
    start: Start,
    finding: Finding,
    max_error: float | None,
    seed: int,
    output: Path | None,
) -> None:
    with open_beside_guesses(table, target, reading, columns, start, answers) as dataset:
        check_format(output, dataset.table.grid, count)
        n_cells = dataset.table.n_rows * len(dataset.schema.names)
        if n_cells > _MOST_SHEET_CELLS and not (answers or checks or person or finding.find):
            note("this table is too large for a sheet. Enter the labels in the table itself.")
            _write_picks(dataset, count, seed, output)
            return
        if target is None:
            target = distinct_names([*dataset.table.grid.names, "label"])[-1]
            note(f"the answers go in a new column {quoted(target)}. For another, use --target.")
        options = vars(finding) | {"answers": answers, "seed": seed, "person": person}
        with join_started(dataset, target, reading, columns, start, **options) as labeling:
            labeling.sitting.aim(max_error)
            _spare_answers(labeling, output)
            if conflicts:
                _write_conflicts(labeling, output)
            else:
                _write_questions(labeling, count, output, checks=checks)


def _spare_answers(labeling: Labeling, output: Path | None) -> None:
    dataset, sitting = labeling.dataset, labeling.sitting
    if output and output.is_file() and holds_new_answers(output, dataset, labeling.name, sitting):
        raise ValueError(
            f'"{output}" is a sheet with answers, which would be lost. Choose another name, and '
            "pass this sheet with --answers."
        )


def _write_conflicts(labeling: Labeling, output: Path | None) -> None:
    if not (rows := sorted(labeling.sitting.evidence.disputes)):
        raise ValueError("no answers differ. Pass everybody's files with --answers.")
    questions = [Question(row, False) for row in rows]
    write_sheet(labeling.dataset, labeling.name, labeling.sitting, questions, output, settles=True)
    if output is not None:
        note(
            f'enter the final labels in the column {quoted(labeling.name)} of "{output}". Then '
            "pass it with --answers, beside the other files."
        )


def _write_questions(labeling: Labeling, count: int, output: Path | None, *, checks: bool) -> None:
    dataset, sitting = labeling.dataset, labeling.sitting
    if sitting.is_search:
        tell_search(findings := sitting.findings())
        if findings.search.holds:
            note("no further sheet is needed. Write the result with ulmus label.")
            return
    questions = sitting.questions(count, checks)
    if not (checks or sitting.is_search):
        picks = [k for k, question in enumerate(questions) if not question.is_check]
        if len(questions) < count or len(picks) < count * 4 // 5:
            questions = questions[: max(picks, default=-1) + 1]  # the rest only repeat other rows
    _tell_of_few(labeling.dataset, len(questions), count)
    write_sheet(dataset, labeling.name, sitting, questions, output)
    if output is not None:
        note(
            f'{_how_to_fill(labeling, output)} Skip no row that is marked "check". Then pass each '
            "of your sheets to suggest or label with --answers."
        )


def _how_to_fill(labeling: Labeling, output: Path) -> str:
    if (target := labeling.dataset.target) is not None and len(target.positions) > 1:
        return f'in "{output}", put 1 under each tag that a row has, or one 0 if it has none.'
    tags = ' Separate tags with ";", and write "none" for a row that has none.'
    is_tags = labeling.sitting.task.name == "tags"
    return f'fill in the column {quoted(labeling.name)} of "{output}".' + tags * is_tags


def _write_picks(dataset: Dataset, count: int, seed: int, output: Path | None) -> None:
    is_numeric = dataset.target is not None and dataset.target.is_numeric
    positions = ulmus.suggest(
        dataset.source,
        n=count,
        task="regression" if is_numeric else "classification",
        unlabeled=None,
        encoder=dataset.encoder,
        random_state=seed,
    )
    _tell_of_few(dataset, len(positions), count)
    rows = (Answer(own, [row_numbers(own)]) for own in dataset.table.take(positions))
    write_table(
        Output(dataset.table.grid, rows, ["row"], whole=False, decimal=dataset.decimal), output
    )


def _tell_of_few(dataset: Dataset, n_found: int, count: int) -> None:
    if not n_found:
        hint = unlabeled_hint(dataset.target)
        raise ValueError(f"every row has a label, or repeats one that has. {hint}")
    if n_found < count:
        note(f"only {counted(n_found, 'row')} left: the others are labeled or repeats.")
