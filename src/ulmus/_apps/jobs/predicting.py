"""The job of ``predict``: a saved model's answers for a new table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sklearn.base import is_classifier

from ulmus._apps.jobs.cluster import connected
from ulmus._apps.jobs.new_kinds import warn_of_new_kinds
from ulmus._apps.jobs.new_table import load_predictor, open_for, warn_of_new_values
from ulmus._apps.jobs.prediction_cells import Answerer, Showing, holds_text
from ulmus._apps.options import Hardware, Reading
from ulmus._data.columns import ColumnType
from ulmus._data.tables import check_format
from ulmus._estimators.access import schema_of


def predict_table(
    model: Path,
    table: str,
    reading: Reading,
    *,
    drop: Sequence[str],
    showing: Showing,
    hardware: Hardware,
    scheduler: str | None,
    output: Path | None,
) -> None:
    fitted = load_predictor(model).set_params(n_jobs=hardware.n_jobs, device=hardware.device)
    known = schema_of(fitted)
    target = known.target or ColumnType("target", 0, "number")
    with (
        connected(scheduler) as client,
        open_for(known, table, reading, drop, hardware.n_jobs) as dataset,
    ):
        check_format(output, dataset.table.grid, dataset.table.n_rows)
        warn_of_new_values(fitted, dataset)
        style = replace(target.style, decimal=dataset.decimal)
        typed = is_classifier(fitted) and not holds_text(dataset, target.name)
        answerer = Answerer(fitted, dataset.schema, style, showing, typed_classes=typed)
        answerer.write(dataset, target.name, output, client)
        warn_of_new_kinds(fitted, dataset)
