"""Handing a fitted model and its rows to the HTML report."""

from pathlib import Path
from typing import Any

from ulmus._cli.dataset import Dataset


def write_report(path: Path, model: Any, dataset: Dataset) -> None:
    raise ValueError("this build has no report.")
