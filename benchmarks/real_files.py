"""The commands on twelve tables as they were published, with no flag but --target.

    python benchmarks/real_files.py DATA_DIR

Method: each file is fitted and predicted as it is; the score is the model's own leave-one-out one.
Then all but a random tenth of its targets are blanked, in the file's own format, and `label` fills
them in; that score is on the blanked rows. Classes are scored by accuracy, amounts by R². Last
comes the time of `ulmus --help` beside that of importing scikit-learn, the best of five runs.
"""

import contextlib
import csv
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from common import data_folder, print_table, timed
from sklearn.metrics import r2_score

from ulmus._apps.cli import main as run_ulmus
from ulmus._apps.jobs.dataset import open_dataset
from ulmus._apps.options import ALL_COLUMNS, GUESSED
from ulmus._data.columns import is_labeled
from ulmus._data.tables import Answer, NewCells, Output, write_table

TARGETS = {
    "auto_imports.csv": "last",
    "breast-cancer-wisconsin.data": "last",
    "california_housing.csv": "median_house_value",
    "credit_g.arff": "class",
    "ecoli.data": "last",
    "gdp_per_capita.csv": "2015",
    "horse-colic.data": "24",
    "mpg.csv": "mpg",
    "penguins.csv": "species",
    "soybean.arff": "class",
    "taxis.csv": "fare",
    "titanic.csv": "survived",
}


def ulmus(*arguments: object) -> str:
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = run_ulmus([str(argument) for argument in arguments])
    if status:
        raise SystemExit(err.getvalue())
    out.seek(0)
    return out.read()


def targets_of(path: Path, target: str, blanked_copy: Path | None = None):
    """Return the targets, and which of them are blanked in the copy."""
    with open_dataset(str(path), target, GUESSED, ALL_COLUMNS, filling=True) as dataset:
        (rows,) = dataset.table.rows()
        hidden = np.random.default_rng(0).permutation(len(rows)) % 10 > 0
        if blanked_copy is not None:
            blanks = NewCells(pa.array([""] * len(rows), mask=~hidden))
            position = dataset.target.column.position
            output = Output(dataset.table.grid, [Answer(rows, [], blanks)], [], position)
            write_table(output, blanked_copy)
        return dataset.target.values(rows), hidden, dataset.target.column.position


def labels_in(path: Path, position: int):
    """Return a written column as it is: ``open_dataset`` would blank the predicted labels."""
    with patch("ulmus._apps.jobs.dataset.as_before_labeling", lambda grid, *_: grid):
        return targets_of(path, str(position + 1))[0]


def try_file(path: Path, target: str, scratch: Path) -> list[object]:
    model, few, filled = scratch / "m.ulmus", scratch / path.name, scratch / f"all-{path.name}"
    ulmus("fit", path, "--target", target, "-o", model)
    facts = json.loads(ulmus("inspect", model, "--json"))
    lines = list(csv.reader(io.StringIO(ulmus("predict", model, path))))
    # A footnote is written back too, with no answer beside it.
    n_lines = sum(len(line) == len(lines[0]) and bool(line[-1]) for line in lines)
    with contextlib.redirect_stderr(io.StringIO()):
        truth, hidden, position = targets_of(path, target, few)
        ulmus("label", few, "--target", target, "-o", filled)
        labels = labels_in(filled, position)
    if n_lines - len(truth) not in (0, 1) or not is_labeled(labels).all():
        raise SystemExit(f"{path.name}: rows were lost or left blank")
    scored = hidden & is_labeled(truth)
    if facts["task"] == "regression":
        scores = facts["left_out_score"], r2_score(truth[scored], labels[scored])
        shown = [f"R² {score:.2f}" for score in scores]
    else:
        scores = facts["left_out_score"], np.mean(truth[scored] == labels[scored])
        shown = [f"{score:.1%}" for score in scores]
    return [path.name, target, f"{len(truth):,}", *shown]


def best_seconds(*arguments: str) -> float:
    command = [sys.executable, *arguments]
    return min(timed(subprocess.run, command, capture_output=True, check=True)[1] for _ in range(5))


def main() -> None:
    folder = data_folder(Path(sys.argv[1]), "files")
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["file", "--target", "rows", "fit", "label, from a tenth"],
            (try_file(folder / name, target, Path(scratch)) for name, target in TARGETS.items()),
        )
    ours, theirs = best_seconds("-m", "ulmus", "--help"), best_seconds("-c", "import sklearn")
    print(
        f"\nulmus --help: {ours:.2f} s; import sklearn: {theirs:.2f} s ({ours / theirs:.2f} of it)"
    )


if __name__ == "__main__":
    main()
