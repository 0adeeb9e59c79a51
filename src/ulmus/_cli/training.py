"""Fitting an estimator to a dataset, and telling the user what came of it."""

import math
from typing import Any

import numpy as np

import ulmus
from ulmus._cli.cluster import cluster_source
from ulmus._cli.dataset import Dataset, checked_target
from ulmus._cli.leaks import leaking_columns
from ulmus._cli.messages import counted, note, warn
from ulmus._cli.options import Hardware, Layer
from ulmus._cli.remembered import remember
from ulmus._estimators.sampling import draw_positions
from ulmus._moments import Batch, join_batches
from ulmus._tables.options import listed, quoted
from ulmus._tables.target import is_labeled

_LEAK_ROWS = 2000
_UNUSED = {
    "identifier": "(a different value in every row). To keep a column, use --keep NAME.",
    "constant": "(the same value in every row).",
}
_MOST_ISSUES = 5


def make_estimator(family: str, is_numeric: bool, layer: Layer, hardware: Hardware) -> Any:
    """``family`` is "", "Sparse" or "SemiSupervised"."""
    kinds = [kind.strip() for kind in (layer.nodes or "auto").split(",")]
    model = getattr(ulmus, f"{family}ELM{'Regressor' if is_numeric else 'Classifier'}")(
        n_nodes="auto" if layer.n_nodes is None else layer.n_nodes,
        nodes=kinds[0] if len(kinds) == 1 else kinds,
        random_state=layer.seed,
        n_jobs=hardware.n_jobs,
        device=hardware.device,
    )
    # The target comes with true blanks, so -1 is a class like any other.
    return model.set_params(unlabeled=None) if "unlabeled" in model.get_params() else model


def train(dataset: Dataset, family: str, layer: Layer, hardware: Hardware, client: Any) -> Any:
    """Fit here, or on the workers of a Dask ``client``."""
    target = checked_target(dataset)
    model = make_estimator(family, target.is_numeric, layer, hardware)
    model.fit(dataset.source if client is None else cluster_source(dataset.runs))
    remember(model, dataset)
    columns = model.summary().to_dict()["columns"]
    for kind, reason in _UNUSED.items():
        if names := [column["name"] for column in columns if column["kind"] == kind]:
            note(f"left out {listed(names)} {reason}")
    warn_of_leaks(_labeled_sample(dataset), model, target.column.name)
    return model


def _labeled_sample(dataset: Dataset) -> Batch:
    target, rng = checked_target(dataset), np.random.default_rng(0)
    share = _LEAK_ROWS / (target.n_labeled or dataset.table.n_rows)
    batches = []
    for run in dataset.runs:
        rows = run.rows()
        labeled = np.flatnonzero(is_labeled(target.values(rows)))
        if len(labeled):
            chosen = draw_positions(len(labeled), math.ceil(share * len(labeled)), rng)
            batches.append(run.typed(rows.only(labeled[chosen])))
    return join_batches(batches)


def warn_of_leaks(sample: Batch, model: Any, target: str) -> None:
    columns = model.summary().to_dict()["columns"]
    used = [j for j, column in enumerate(columns) if column["kind"] not in _UNUSED]
    if leaks := list(leaking_columns(sample.table, np.asarray(sample.y), used)):
        names = [columns[j]["name"] for j in leaks]
        warn(
            f"{listed(names)} alone predicts {quoted(target)} almost perfectly. If it gives the "
            f"answer away, and new rows will not have it, use --drop {quoted(names[0])}."
        )


def tell_quality(model: Any, dataset: Dataset) -> None:
    """Say how good the model is likely to be, and which given labels look wrong."""
    facts = model.summary().to_dict()
    if accuracy := facts.get("accuracy"):
        helped = {
            True: " The unlabeled rows helped.",
            False: " The unlabeled rows did not help measurably.",
            None: "",
        }[facts["unlabeled_helped"]]
        note(
            f"estimated accuracy {accuracy['estimate']:.0%} (90% interval {accuracy['low']:.0%} "
            f"to {accuracy['high']:.0%}).{helped}"
        )
    elif (score := facts.get("left_out_score")) is not None:
        is_numeric = facts["task"] == "regression"
        note(f"leave-one-out {f'R² {score:.3f}' if is_numeric else f'accuracy {score:.1%}'}.")
    if facts.get("n_remote"):
        warn(f"no label reaches {counted(facts['n_remote'], 'row')}. See ulmus suggest.")
    if issues := facts.get("label_issues"):
        numbers = ", ".join(map(str, dataset.row_numbers(issues[:_MOST_ISSUES])))
        more = f" and {len(issues) - _MOST_ISSUES:,} more" if len(issues) > _MOST_ISSUES else ""
        note(f"given labels that may be wrong: row {numbers}{more}.")
