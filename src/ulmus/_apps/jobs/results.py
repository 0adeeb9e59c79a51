"""What a command does with the model that it has fitted: judge it, save it, and fill the blanks."""

from pathlib import Path
from typing import Any

import ulmus
from ulmus._apps.jobs.cells import Answerer
from ulmus._apps.jobs.dataset import Dataset, checked_target
from ulmus._apps.jobs.encoding import naming_faults_later
from ulmus._apps.messages import note, uncapitalized, warn
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._phrases import first_few

_MOST_ISSUES = 5
_HELPED = {
    True: " The unlabeled rows helped.",
    False: " The unlabeled rows did not help measurably.",
    None: "",
}


def judge_and_save(model: Any, dataset: Dataset, path: Path | None, report: Path | None) -> None:
    """Say how good the model is likely to be, and write those of its files that have a name."""
    _tell_quality(model.summary().to_dict(), dataset)
    if path is not None:
        model.save(path)
    if report is not None:
        write_report(report, model, dataset)


def _tell_quality(facts: dict[str, Any], dataset: Dataset) -> None:
    note(uncapitalized(facts["advice"]))
    note(uncapitalized(facts["quality"]) + _HELPED[facts.get("unlabeled_helped")])
    for warning in facts["warnings"]:
        warn(uncapitalized(warning))
    if issues := facts.get("label_issues"):
        numbers = first_few(dataset.row_numbers(issues[:_MOST_ISSUES]), len(issues))
        note(f"given labels that may be wrong: row{'s' * (len(issues) > 1)} {numbers}.")


def write_report(path: Path, model: Any, dataset: Dataset) -> None:
    title = Path(dataset.table.grid.name).name
    with naming_faults_later():
        ulmus.report(model, dataset.source, title=title, row_numbers=dataset.row_numbers).save(path)


def write_labeled(
    model: Any, dataset: Dataset, path: Path | None, client: Any = None, **showing: Any
) -> None:
    """Write the table with its target's blanks filled. ``showing`` is for the `Answerer`."""
    target = checked_target(dataset)
    style = target.column.style if target.is_numeric else NumberStyle(dataset.decimal)
    answerer = Answerer(model, dataset.schema, style, target=target, **showing)
    answerer.write(dataset, target.column.name, path, client)
