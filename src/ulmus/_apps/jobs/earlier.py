"""``--earlier``: what another table has taught, as guesses for this one.

Its answers are no checks here. This table's own checks say how well they still hold.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from ulmus._apps.jobs.dataset import Dataset, find_columns, read_options
from ulmus._apps.jobs.new_table import load_predictor
from ulmus._apps.jobs.table_and_answers import open_labeling
from ulmus._apps.messages import ignore, note
from ulmus._apps.options import Columns, Reading
from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.tag_targets import tag_sets
from ulmus._data.columns.words import find_name
from ulmus._data.tables import open_grid
from ulmus._labeling.evidence.store import is_store, store_beside
from ulmus._model.records.kinds import LIKELY
from ulmus._phrases import counted
from ulmus._types import Values


def guesses_of_earlier(
    path: Path, dataset: Dataset, target: str, reading: Reading, columns: Columns
) -> tuple[dict[str, str], Values]:
    """Return its classes with their descriptions, and each row's guess, or None for a new kind."""
    if is_store(path):
        raise ValueError(
            f'"{path}" holds answers, but not their rows. Give --earlier the table beside it.'
        )
    if path.suffix.lower() == ".ulmus":
        model, described = load_predictor(path), dict[str, str]()
    else:
        model, described = _learn(
            path, target, reading, _shared(path, target, reading, columns, dataset)
        )
    if (task := model.summary().to_dict()["task"]) not in ("classification", "tags"):
        raise ValueError(f'--earlier is for classes or tags, and "{path}" has other labels.')
    names = list(map(cell_text, model.classes_.tolist()))
    described = {name: described.get(name, "") for name in names}
    if task == "tags":
        sets, places = tag_sets(
            model.decision_function(dataset.source).reshape(-1, len(names)) > 0, names
        )
        return described, np.fromiter(sets, object)[places]
    guesses = np.array(names, object)[model.predict_proba(dataset.source).argmax(axis=1)]
    if hasattr(model, "predict_unknown"):
        guesses[model.predict_unknown(dataset.source) >= LIKELY] = None
    return described, guesses


def _shared(
    path: Path, target: str, reading: Reading, columns: Columns, dataset: Dataset
) -> Columns:
    """Return the flags for the earlier table. Only columns that this one uses too can teach."""
    with open_grid(str(path), read_options(reading, [target]), ignore) as grid:
        names = grid.names
    used = [target, *dataset.schema.names]

    def among(flagged: tuple[str, ...]) -> tuple[str, ...]:
        own = (dataset.table.grid.names[j] for j in find_columns(dataset.table.grid, flagged))
        return tuple(name for name in own if name in names and name in used)

    flags = {flag: among(getattr(columns, flag)) for flag in ("keep", "categorical", "numeric")}
    drop = tuple(name for name in names if find_name(name, used) is None)
    return replace(columns, drop=drop, **cast(Any, flags))


def _learn(
    path: Path, target: str, reading: Reading, columns: Columns
) -> tuple[Any, dict[str, str]]:
    """Fit to a table's own labels, and to the answers that annotate has kept beside it."""
    store, reading = store_beside(str(path), target), replace(reading, labels=None)
    answers = [store] * store.is_file()
    with open_labeling(str(path), target, reading, columns, answers=answers) as labeling:
        sitting = labeling.sitting
        if not sitting.task.can_learn((evidence := sitting.evidence).codes[evidence.rows]):
            raise ValueError(
                f'"{path}" has too few labels to learn from, in its column or in "{store}". '
                "Give --earlier the labeled table, or its model."
            )
        note(f'learning from {counted(len(evidence.rows), "label")} of "{path}".')
        described = {
            cell_text(evidence.values[code]): description
            for code, description in evidence.classes.items()
        }
        return sitting.model(), described
