"""The metrics to choose from, and the rows to judge them on."""

from dataclasses import dataclass

import numpy as np

from ulmus._elm.hidden import NodeGroup
from ulmus._elm.search.metric import Metric, learn_metric
from ulmus._elm.search.recipe import View
from ulmus._elm.search.sample import Sample
from ulmus._elm.search.steps import first_steps
from ulmus._types import Floats

VIEWS = {
    "scaled": "the scaled columns",
    "raw": "the columns in their own units",
    "weighted": "columns with learned weights",
    "mixed": "a learned mix of the columns",
}
LEARNED_VIEWS = ("weighted", "mixed")
_LEAST_ROWS_FOR_METRIC = 40
_TRIAL_ROWS = 1000
_TRIAL_HINGES = 48


@dataclass(frozen=True, eq=False)
class Fold:
    """The ingredients of recipes, and rows for trials, of which the last ``n_scored`` count."""

    rows: Sample
    n_scored: int
    views: dict[str, View]
    hinges: dict[str, NodeGroup]  # for each view
    steps: NodeGroup


def make_folds(sample: Sample, units: Floats, rng: np.random.Generator) -> list[Fold]:
    """Score on rows that nothing was learned from: a part of many, or each half of few in turn."""
    n = len(sample)
    if n < _LEAST_ROWS_FOR_METRIC:
        splits = [(sample, n)]
    elif sample.is_small:
        splits = [(sample, n // 2), (sample[::-1], n - n // 2)]
    else:
        splits = [(sample, sample.n_held)]
    return [learn_fold(rows, n - n_scored, n_scored, units, rng) for rows, n_scored in splits]


def learn_fold(
    sample: Sample, n_seen: int, n_scored: int, units: Floats, rng: np.random.Generator
) -> Fold:
    """Learn the metrics and the steps from the first ``n_seen`` rows."""
    metrics = {"scaled": Metric(np.zeros(len(units), np.float32))}
    if units.max() > 1.5 * units.min():
        metrics["raw"] = Metric(np.log(np.maximum(units / units.max(), 1e-6), dtype=np.float32))
    if n_seen and len(units) > 1:
        learned = learn_metric(sample[:n_seen], rng)
        metrics["weighted"] = Metric(learned.log_weights)
        if learned.mixing is not None:
            metrics["mixed"] = learned
    views = {name: View.of(metric, sample.Z) for name, metric in metrics.items()}
    hinges = {name: view.hinges(sample.Z, _TRIAL_HINGES, rng) for name, view in views.items()}
    steps = first_steps(sample[:n_seen], views.get("weighted", views["scaled"]))
    return Fold(sample[-(n_scored + _TRIAL_ROWS) :], n_scored, views, hinges, steps)
