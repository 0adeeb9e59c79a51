"""Fitting a long table's `Shortcut` to the classifier's own answers on the pool."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from ulmus._data.columns.encoded import Encoded
from ulmus._data.columns.table import Matrix
from ulmus._data.columns.terms import count_terms
from ulmus._data.columns.text import Text, learn_terms
from ulmus._elm.readout.calibration import Calibration, per_class
from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.reference.assessment import matching_sharpness
from ulmus._model.records.network import Fitted
from ulmus._model.records.shortcut import Shortcut, other_parts
from ulmus._threads import limit_blas
from ulmus._types import Bools, Floats, Ints

LONG_TABLE = 50_000  # rows. In a shorter one, too few lie outside the pool to save much.
_HELD_OUT = 0.2  # of the pool, to find where the shortcut is sure
_LEAST_ENCODED, _MOST_ENCODED = 0.15, 0.6  # of the rows. Past the latter it is not worth its loss.
# Of accuracy, over all rows and over all classes, as the classifier's own probabilities have it.
# They flatter its choices: against true labels the loss is under half (benchmarks/waits.py).
_MOST_LOSS = 0.02
_SMALLEST_CLASS = 10  # held-out rows. One that has fewer weighs no more than if it had so many.
_UNFAMILIAR = 0.02  # of the rows, those with the most unknown terms, which a new topic would have
_MOST_WEIGHTS, _FEWEST_TERMS = 1_500_000, 8_192
_PENALTY, _STEPS = 0.02, 25
_OTHERS_SIZE = 0.5  # against a text's terms, which have unit length


@dataclass(frozen=True, eq=False)
class _Lesson:
    """What needs no label: the rows to learn from, as features, and those that are held out."""

    rows: Ints
    held: Ints
    texts: list[Text]
    scale: float  # of the other columns
    X: Matrix


def with_shortcut(fitted: Fitted, pool: Pool) -> Fitted:
    """Add one to a classifier of a long table, if its rows are mostly distinct texts."""
    parts = [part for part in pool.encoder.parts if isinstance(part, Encoded)]
    if pool.source.n_rows < LONG_TABLE or not parts or not all(part.words for part in parts):
        return fitted
    table = pool.encoder.align(pool.table)
    if 2 * max(len(set(table.column(part.position).strings())) for part in parts) < table.n_rows:
        return fitted  # each distinct text is encoded only once anyway
    if (shortcut := fit_shortcut(fitted, pool)) is None:
        return fitted
    details = fitted.details
    estimates = {name: getattr(details, name) for name in ("accuracy", "with_guesses")}
    lowered = {name: own.lowered(shortcut.loss) for name, own in estimates.items() if own}
    network = replace(fitted.network, shortcut=shortcut)
    return replace(fitted, network=network, details=replace(details, **lowered))


def fit_shortcut(fitted: Fitted, pool: Pool) -> Shortcut | None:
    """Return None if words alone tell too little of the classifier's answers."""
    P, calibration = fitted.probabilities(pool.table, pool.engine), fitted.uncertainty
    assert isinstance(calibration, Calibration)
    most_terms = max(_MOST_WEIGHTS // P.shape[1], _FEWEST_TERMS)
    lesson = pool.geometry.latest("shortcut", most_terms, lambda: _lesson(pool, most_terms))
    shortcut = _copy(lesson, P[lesson.rows].astype(np.float32))
    held = pool.encoder.align(pool.table.take(lesson.held))
    scores, margins, familiar = shortcut.read(pool.encoder, held)
    P, scores = P[lesson.held], per_class(scores)
    chances = P[np.arange(len(P)), scores.argmax(axis=1)]
    least_familiar = float(np.quantile(familiar, _UNFAMILIAR))
    is_sure = _surest(np.where(familiar >= least_familiar, margins, -1), P, chances)
    if is_sure.mean() < 1 - _MOST_ENCODED:
        return None
    # Its confidence is the classifier's in the same class, on average.
    sharpness = matching_sharpness(scores[is_sure], float(chances[is_sure].mean()))
    return replace(
        shortcut,
        gain=sharpness / float(calibration.sharpness[0]),
        least_margin=float(margins[is_sure].min()),
        least_familiar=least_familiar,
        share=float(is_sure.mean()),
        loss=float(np.mean((P.max(axis=1) - chances) * is_sure)),
    )


def _surest(margins: Floats, P: Floats, chances: Floats) -> Bools:
    """Mark as many of the surest rows as cost little, also where each class weighs the same."""
    order, best = np.argsort(-margins, kind="stable"), P.argmax(axis=1)
    losses = (P.max(axis=1) - chances)[order]
    weights = 1 / np.maximum(np.bincount(best), _SMALLEST_CLASS)[best[order]]
    worst = np.maximum(np.cumsum(losses) / len(P), np.cumsum(losses * weights) / weights.sum())
    count = min(int(np.sum(worst <= _MOST_LOSS)), int((1 - _LEAST_ENCODED) * len(P)))
    return np.asarray(margins > margins[order[count]])


def _lesson(pool: Pool, most_terms: int) -> _Lesson:
    order = pool.geometry.rng("shortcut").permutation(len(pool.Z))
    held, rows = np.split(order, [int(_HELD_OUT * len(order))])
    table = pool.encoder.align(pool.table.take(rows))
    others = other_parts(pool.encoder).encode(table, np.float32)
    scale = _OTHERS_SIZE / (float(np.linalg.norm(others)) / len(rows) ** 0.5 or 1.0)
    texts, blocks = [], [sparse.csr_array(scale * others)]
    positions = [part.position for part in pool.encoder.parts if isinstance(part, Encoded)]
    for position in positions:
        counts = count_terms(table.column(position).strings())
        if text := learn_terms(position, counts, most_terms // len(positions)):
            texts.append(text)
            blocks.append(text.weighted(counts))
    return _Lesson(rows, held, texts, scale, sparse.hstack(blocks, "csr", np.float32))


@limit_blas(1)
def _copy(lesson: _Lesson, P: Floats) -> Shortcut:
    """Fit a softmax regression to the probabilities. Least squares does worse with many classes."""
    X, Xt, level = lesson.X, lesson.X.T.tocsr(), np.log(P.mean(axis=0) + 1e-12)

    def cost(flat: Floats) -> tuple[float, Floats]:
        logs = log_softmax(X @ flat.reshape(-1, len(level)).astype(np.float32) + level, axis=1)
        slopes = (Xt @ (np.exp(logs) - P)).ravel() + _PENALTY * flat
        return _PENALTY / 2 * (flat @ flat) - (P * logs).sum(dtype=np.float64), slopes

    start, options = np.zeros(X.shape[1] * len(level)), {"maxiter": _STEPS, "maxcor": 4}
    flat = minimize(cost, start, jac=True, method="L-BFGS-B", options=options).x
    W = np.vstack([level - level.mean(), flat.reshape(-1, len(level))])
    W = np.diff(W) if len(level) == 2 else W  # as the network has it
    sizes = [len(text.words) for text in lesson.texts]
    intercept, slopes, *blocks = np.split(W, np.cumsum([1, X.shape[1] - sum(sizes), *sizes]))[:-1]
    texts = (
        replace(text, projection=block.astype(np.float16), offset=np.zeros(W.shape[1]))
        for text, block in zip(lesson.texts, blocks, strict=True)
    )
    return Shortcut(tuple(texts), lesson.scale * slopes, intercept[0])
