"""Handing a fitted model and its rows to the HTML report."""

from pathlib import Path
from typing import Any

from ulmus import _report
from ulmus._cli.dataset import Dataset, checked_target


def write_report(path: Path, model: Any, dataset: Dataset) -> None:
    _report.write_report(
        path,
        model,
        dataset.source,
        file=Path(dataset.table.grid.name).name,
        target=checked_target(dataset).column.name,
        row_numbers=dataset.row_numbers,
    )
