"""What a command does with the model that it has fitted: judge it, save it, and fill the blanks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.encoder_flag import naming_faults_later
from ulmus._apps.jobs.prediction_cells import Answerer, Ready, Showing
from ulmus._apps.messages import note, uncapitalized, warn
from ulmus._apps.report.page import make_report
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._estimators.access import fitted_of
from ulmus._labeling.result import Result
from ulmus._model.records.semi_details import SemiDetails
from ulmus._phrases import first_few, percent

_MOST_ISSUES = 5
_HELPED = {
    True: " The unlabeled rows helped.",
    False: " The unlabeled rows did not help measurably.",
    None: "",
}


@dataclass(frozen=True)
class Files:
    """Where a job writes. A table without a name goes to standard output."""

    table: Path | None = None
    model: Path | None = None
    report: Path | None = None
    found: Path | None = None  # of a search: the found rows alone


def judge_and_save(
    model: Any, dataset: Dataset, files: Files, result: Result | None = None, sections: Any = None
) -> None:
    """Say how good the model is likely to be, and write those of its files that have a name."""
    _tell_quality(model.summary().to_dict(), dataset)
    if files.model is not None:
        model.save(files.model)
    if files.report is not None:
        write_report(files.report, model, dataset, result, sections)


def _tell_quality(facts: dict[str, Any], dataset: Dataset) -> None:
    note(uncapitalized(facts["advice"]))
    note(uncapitalized(facts["quality"]) + _HELPED[facts.get("unlabeled_helped")])
    for warning in facts["warnings"]:
        warn(uncapitalized(warning))
    if issues := facts.get("label_issues"):
        numbers = first_few(dataset.row_numbers(issues[:_MOST_ISSUES]), len(issues))
        note(f"given labels that may be wrong: row{'s' * (len(issues) > 1)} {numbers}.")


def tell_own_estimate(model: Any) -> None:
    """With no row picked by a model, the table's own labels can tell something after all."""
    if isinstance(details := fitted_of(model).details, SemiDetails) and (
        own := details.accuracy if fitted_of(model).guesses is None else details.with_guesses
    ):
        note(
            "if the table's labels are a fair sample, the accuracy is about "
            f"{percent(own.estimate)} (90% interval {percent(own.low)} to {percent(own.high)})."
        )


def write_report(
    path: Path, model: Any, dataset: Dataset, result: Result | None = None, sections: Any = None
) -> None:
    with naming_faults_later():
        source, numbers = dataset.source, dataset.row_numbers
        make_report(model, source, None, dataset.title, numbers, result, sections).save(path)


def write_labeled(
    model: Any,
    dataset: Dataset,
    path: Path | None,
    showing: Showing,
    *,
    result: Result | None = None,
    client: Any = None,
) -> None:
    """Write the table with its target's blanks filled: as a ``result`` has it, or by the model."""
    target = dataset.target
    assert target is not None
    style = target.column.style if target.is_numeric else NumberStyle(dataset.decimal)
    ready = Ready(dataset.row_numbers(np.arange(len(result.labels))), result) if result else None
    answerer = Answerer(model, dataset.schema, style, showing, target, ready=ready)
    answerer.write(dataset, target.column.name, path, client)
