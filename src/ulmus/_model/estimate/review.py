"""What a fit finds out about its labeled rows, for the verdict and the warnings."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_auc_score

from ulmus._data.columns import Encoder
from ulmus._data.columns.encoder import KINDS
from ulmus._data.columns.repeats import first_copy
from ulmus._data.columns.targets import ClassTargets, NumberTargets, Targets, row_weights
from ulmus._data.sources import Batch
from ulmus._data.sources.sampling import thin
from ulmus._model.estimate.estimate import LEVEL, Estimate, Progress
from ulmus._model.estimate.leaks import leaking_columns
from ulmus._model.estimate.left_out import LeftOut
from ulmus._types import Floats, Ints

_LEAK_ROWS = 2_000
_LEAK_CELLS = 10_000  # a millisecond's work; a column that leaks is among the most important
_ORDERED = [KINDS.index(kind) for kind in ("number", "duration", "date")]
_LEAST_BEYOND = 0.1  # of the blank rows
_FALSE_ALARMS = 0.001  # of tables whose labeled rows are a random few


@dataclass(frozen=True, eq=False)
class Review:
    n_labeled: int
    baseline: float  # the accuracy of the commonest class; for numbers 0, the R² of their mean
    score_range: tuple[float, float] | None  # a 90% interval round the left-out accuracy or R²
    class_sizes: Ints | None = None  # if every label was counted
    auc: float | None = None  # of two classes' left-out probabilities
    n_copies: int = 0  # labeled rows that copy an earlier one, among those looked at
    leaks: tuple[int, ...] = ()  # columns that predict the target on their own
    # A column, and the share of the blank rows that lie above (+) or below (-) all labeled ones.
    beyond: tuple[int, float] | None = None
    checked: Estimate | None = None  # by random checks. It overrules the left-out score.
    progress: Progress | None = None  # of the labeling that it comes from, if rows are still blank


def review(
    encoder: Encoder,
    targets: Targets,
    importances: Floats,
    left_out: LeftOut,
    n_labeled: int,
    labeled: Batch | None,
    blank: Batch | None = None,
) -> Review:
    """Look over samples of the labeled and the blank rows. A stream has kept neither."""
    y = left_out.given if labeled is None else labeled.targets
    is_numeric, sizes, baseline = isinstance(targets, NumberTargets), None, 0.0
    if not is_numeric and len(y):
        weights = None if labeled is None else row_weights(targets, y, labeled.weights)
        if isinstance(targets, ClassTargets):
            y = targets.classes.codes(y)
            sizes = np.bincount(y, minlength=len(targets.classes)) if len(y) == n_labeled else None
        else:
            y = np.unique(targets.encode(y), axis=0, return_inverse=True)[1].ravel()
        totals = np.bincount(y, weights)
        baseline = float(totals.max() / totals.sum())
    found = n_labeled, baseline, _score_range(left_out, is_numeric), sizes, _auc(left_out, targets)
    if labeled is None:
        return Review(*found)

    table, used = encoder.align(labeled.table), np.unique(encoder.origins)
    y = targets.encode(y) if is_numeric else y[:, None]
    distinct = np.unique(first_copy(table, used))
    leaks: tuple[int, ...] = ()
    if y.shape[1] == 1 and encoder.parts:
        some = thin(Batch(table, y[:, 0]).take(distinct), _LEAK_ROWS, np.random.default_rng(0))
        suspects = used[np.argsort(-importances[used], kind="stable")]
        suspects = np.sort(suspects[: _LEAK_CELLS // some.table.n_rows])
        leaks = tuple(leaking_columns(some.table, some.targets, suspects, is_numeric=is_numeric))
    beyond = None if blank is None else _beyond(encoder, Batch(table).take(distinct), blank)
    return Review(*found, table.n_rows - len(distinct), leaks, beyond)


def _score_range(left_out: LeftOut, is_numeric: bool) -> tuple[float, float] | None:
    if (n := len(left_out.given)) < 2:
        return None
    given, predicted = left_out.given.reshape(n, -1), left_out.predicted.reshape(n, -1)
    if not is_numeric:
        right = int(((given == predicted) | (given != given)).all(axis=1).sum())
        low, high = binomtest(right, n).proportion_ci(LEVEL, "wilson")
        return float(low), float(high)
    spreads = given.std(axis=0)
    spreads[spreads == 0] = np.inf
    errors = np.square((given - predicted) / spreads).mean(axis=1)
    sizes = np.square((given - given.mean(axis=0)) / spreads).mean(axis=1)
    # R² is 1 - mean(errors) / mean(sizes), and the divisor is 1: this is the delta method.
    margin = norm.ppf((1 + LEVEL) / 2) * np.std(errors - errors.mean() * sizes) / np.sqrt(n - 1)
    return float(1 - errors.mean() - margin), float(min(1 - errors.mean() + margin, 1))


def _auc(left_out: LeftOut, targets: Targets) -> float | None:
    if left_out.probabilities is None or not isinstance(targets, ClassTargets):
        return None
    is_second = left_out.given == targets.classes.values[-1]
    if len(targets.classes) != 2 or is_second.all() or not is_second.any():
        return None
    return float(roc_auc_score(is_second, left_out.probabilities[:, 1]))


def _beyond(encoder: Encoder, labeled: Batch, blank: Batch) -> tuple[int, float] | None:
    """Find the column in which most blank rows lie past the labeled ones, if chance would not."""
    ordered, others = np.flatnonzero(np.isin(encoder.kinds, _ORDERED)), encoder.align(blank.table)
    found, most = None, _LEAST_BEYOND
    for j in ordered.tolist():
        known, unknown = labeled.table.column(j).values, others.column(j).values
        if known.dtype == object or unknown.dtype == object:
            continue
        if not len(known := known[~np.isnan(known)]):
            continue
        n_above, n_below = np.sum(unknown > known.max()), np.sum(unknown < known.min())
        for side, n_past in ((1, n_above), (-1, n_below)):
            # The chance that labels put on random rows all miss the rows at this end.
            chance = (1 - n_past / (len(known) + len(unknown))) ** len(known)
            share = float(n_past / max(len(unknown), 1))
            if share > most and 2 * len(ordered) * chance < _FALSE_ALARMS:
                found, most = (j, side * share), share
    return found
