"""br-ELM for numbers: a reference from all rows, then the biased step on those with a target."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.metrics import r2_score

from ulmus._checks import is_auto
from ulmus._data.columns.markers import warn_of_minus_one
from ulmus._data.columns.targets import NumberTargets
from ulmus._data.columns.values import as_numbers
from ulmus._elm.readout.intervals import Intervals
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.biased_step import fit_biased_step
from ulmus._fits.few_labels.carrier import surplus_moments
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.labels_alone import fit_labels_alone
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.references import location_and_scale, number_reference
from ulmus._fits.few_labels.request import OldModel, Request
from ulmus._fits.few_labels.starts import Start, blend, carry, rival_shares, supervised_start
from ulmus._fits.reference.regression import MOST_LABELS
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted, Network
from ulmus._model.records.semi_details import RegressorDetails
from ulmus._types import Floats

_PLENTY_OF_TARGETS = 2 * MOST_LABELS  # a process that sees so few of them no longer adds anything
_LEAST_TO_BLEND = 4  # of fewer targets, left-out errors say nothing
# The process averages over its settings, and the supervised default has to choose its own. Among
# few targets that is a gamble: with so many, its share is squared.
_GAMBLING_TARGETS = 15
_INTERVAL_ROWS = 2000


def fit_regressor(pool: Pool, labels: Labels, request: Request) -> tuple[Fitted, LeftOut]:
    """Return the model, and the left-out predictions that it was judged by."""
    if len(labels) < 2:
        count = "only one sample has" if len(labels) else "no row has"
        raise ValueError(f"{count} a target. Give targets for at least a few rows.")
    targets, all_Y = NumberTargets.like(labels.values), as_numbers(labels.values)
    rows, rng = pool.with_labels(labels.positions, all_Y), pool.geometry.rng("regressor")
    Y = all_Y[rows.kept]
    if len(labels) == pool.source.n_rows:
        warn_of_minus_one(Y)
    mean, spread = location_and_scale(Y)
    # Rounded, or the last bits of another unit would lead the search to other centers.
    all_T = ((all_Y - mean) / spread).astype(np.float32).astype(np.float64)
    T, alpha, trust = all_T[rows.kept], request.alpha, request.trust
    if isinstance(old := request.structure, OldModel):
        request = replace(request, structure=OldModel(lambda r: (old.answers(r) - mean) / spread))

    start, sources, alone = _start(rows, Labels(labels.positions, all_T), request, rng)
    if request.is_open:
        alpha, trust = np.inf, 1.0  # w₀ already holds the supervised fit to the targets
    H = partial(rows.labeled_outputs, start.part.layer)
    step = fit_biased_step(
        H, T, start.part.weights, start.left_out, alpha=alpha, trust=trust, rng=rng, classify=False
    )

    weights = Weights(step.weights.coef * spread, step.weights.intercept * spread + mean)
    some = slice(None, None, len(T) // _INTERVAL_ROWS + 1)
    left_out = step.left_out * spread + mean
    score, scores = None, None
    if np.ptp(Y, axis=0).any():  # Equal targets would make any constant look perfect.
        score = float(r2_score(Y, left_out))
        scores = None if alone is None else (r2_score(T, start.left_out), r2_score(T, alone))
    fitted = Fitted(
        Network.of(pool.encoder, start.part.layer, weights, rows.Z, has_units=True),
        targets,
        start.widen(Intervals.of(left_out[some], Y[some]), step.trust * spread),
        pool.source.n_rows,
        "",
        RegressorDetails(step.alpha, step.trust, len(labels), sources, scores),
        score,
        left_out_may_be_high="model" not in sources,
    )
    return fitted, LeftOut(
        targets.decode(Y), targets.decode(left_out), rows=rows.positions[rows.labeled]
    )


def _start(
    rows: LabeledPool, labels: Labels, request: Request, rng: np.random.Generator
) -> tuple[Start, dict[str, float], Floats | None]:
    """Return the start, each source's share in it, and left-out outputs without the structure."""
    T, is_own_size = labels.values[rows.kept], not is_auto(request.layer.n_nodes)

    def supervised() -> Start:
        surplus = partial(surplus_moments, rows, labels, targets_of=lambda own: own)
        targets, layer = NumberTargets(T.shape[1], False), request.layer
        fits = fit_labels_alone(rows, targets, T, layer, surplus, with_boxes=request.is_open)
        return supervised_start(fits, T)

    is_free = request.structure in ("auto", "none") and rows.pool.graph is None
    # A layer of a given size holds only one of the two, and a copy gains nothing without blanks.
    most = MOST_LABELS * bool(len(rows.unlabeled)) if is_own_size else _PLENTY_OF_TARGETS
    if is_free and len(labels) > most:
        return supervised(), {"plain": 1.0}, None
    reference = number_reference(rows, T, request)
    start, alone = carry(reference, rows, request.layer, rng), None
    if reference.labels_alone is not None:
        alone = start.left_out.copy()
        alone[reference.seen] = reference.labels_alone
    if is_own_size or len(T) < _LEAST_TO_BLEND:
        return start, reference.sources, alone
    rival = supervised()
    # An old model stays the reference. The new nodes are then for the biased step to use.
    power = 1 + _GAMBLING_TARGETS / len(T)
    shares = rival_shares(start, rival, T) ** power * (not isinstance(request.structure, OldModel))
    if alone is not None:
        plain = replace(start, left_out=alone)
        alone = blend(plain, rival, rival_shares(plain, rival, T) ** power).left_out
    return blend(start, rival, shares), reference.diluted(float(shares.mean())).sources, alone
