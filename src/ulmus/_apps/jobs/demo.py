"""The job of ``demo``: labeling digits whose labels are known, and comparing."""

import csv
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from sklearn.datasets import load_digits

from ulmus._apps import options
from ulmus._apps.jobs.dataset import open_dataset
from ulmus._apps.jobs.results import write_report
from ulmus._apps.jobs.training import Recipe, train
from ulmus._apps.messages import show
from ulmus._data.columns import is_labeled
from ulmus._phrases import percent

_LABELS_A_CLASS = 3


def label_digits(report: Path) -> None:
    digits, rng = load_digits(), np.random.default_rng(0)
    truth = digits.target.astype(str).astype(object)
    shown = np.full(len(truth), "", dtype=object)
    for digit in np.unique(truth):
        shown[rng.choice(np.flatnonzero(truth == digit), _LABELS_A_CLASS, replace=False)] = digit
    columns = options.Columns(task="classification")
    recipe = Recipe(options.AUTOMATIC, options.THIS_MACHINE)

    with tempfile.TemporaryDirectory(prefix="ulmus-") as folder:
        path = Path(folder, "digits.csv")
        with path.open("w", newline="", encoding="utf-8") as file:
            rows = np.column_stack([digits.data.astype(int), shown]).tolist()
            csv.writer(file).writerows([[*digits.feature_names, "digit"], *rows])
        with open_dataset(str(path), "digit", options.GUESSED, columns, filling=True) as dataset:
            batch = dataset.source.take(np.arange(len(truth)))
            is_given = is_labeled(np.asarray(batch.y))
            show(
                f"{len(truth):,} handwritten digits. {is_given.sum()} keep their label, "
                f"and {(~is_given).sum():,} have it hidden."
            )
            start = perf_counter()
            model = train(dataset, recipe, "few labels")
            seconds = perf_counter() - start
            write_report(report, model, dataset)

    given, hidden = batch.take(np.flatnonzero(is_given)), batch.take(np.flatnonzero(~is_given))
    alone = recipe.make("ridge", is_numeric=False).fit(given.table, given.y)
    ours, theirs = (fitted.score(hidden.table, truth[~is_given]) for fitted in (model, alone))
    estimate = model.summary().to_dict()["score"]
    show(
        f"\nTrue accuracy on the hidden labels\n"
        f"  ulmus label, from the labels and the unlabeled rows  {ours:.1%}  ({seconds:.1f} s)\n"
        f"  ulmus fit, from the labels alone                     {theirs:.1%}\n\n"
        f"Without seeing them, Ulmus estimated {percent(estimate['estimate'])} "
        f"(90% interval {percent(estimate['low'])} to {percent(estimate['high'])}).\n"
        f"Report: {report}\n\n"
        "On your own table: ulmus label TABLE --target COLUMN -o labeled.csv"
    )
