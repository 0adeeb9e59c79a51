"""Choose λ₁ and λ₂, then take br-ELM's biased step from the reference.

The reference has seen the labels, so its outputs on the labeled rows flatter it. Every choice is
therefore judged with the reference's leave-one-out outputs in their place.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from ulmus._checks import check_choice, check_number
from ulmus._elm.readout.biased import LOSSES, leave_one_out, pull_toward
from ulmus._elm.readout.design import Design
from ulmus._elm.readout.weights import Weights
from ulmus._fits.bounds.noise import maximal_discrepancy, rademacher
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

_BOUNDS = {"discrepancy": maximal_discrepancy, "rademacher": rademacher}
_SELECTIONS = ("loo", *_BOUNDS)

# Both grids start at the reference itself, which wins ties. Alphas are relative to H's variance.
_ALPHAS = np.array([np.inf, 1e2, 1e1, 1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5])
_TRUSTS = (1.0, 0.5, 0.0)
_JUDGING_ROWS = 300
_CLEAR_GAIN = 1.5  # in standard errors
_LEAST_CHANCE = 0.01  # bounds a row's loss
_SHARPNESS = np.array([0.5, 1.0, 2.0, 4.0, 8.0])


@dataclass(frozen=True, eq=False)
class BiasedStep:
    """The final weights, the λ₁ and λ₂ that gave them, and their leave-one-out outputs.

    ``alpha`` is infinite when the labels gave no reason to leave the reference.
    """

    weights: Weights
    alpha: float
    trust: float
    left_out: Floats


def check_step_options(
    *, alpha: float | str, trust: float | str, loss: str = "squared", selection: str = "loo"
) -> None:
    """Refuse options that ``fit_biased_step`` cannot use. Call it before any slow work."""
    check_number("trust", trust)
    if not (isinstance(alpha, float) and alpha == np.inf):
        check_number("alpha", alpha, positive=True)
    elif trust == 0:
        raise ValueError(
            "alpha=inf ignores the labels and trust=0 the reference, which leaves nothing to "
            "learn from. Change one of them."
        )
    check_choice("loss", loss, LOSSES)
    check_choice("selection", selection, _SELECTIONS)


def fit_biased_step(
    hidden_outputs: Callable[[], Floats],
    T: Floats,
    reference: Weights,
    left_out: Floats,
    *,
    alpha: float | str,
    trust: float | str,
    rng: np.random.Generator,
    loss: str = "squared",
    selection: str = "loo",
    classify: bool = True,
) -> BiasedStep:
    """Fit the labeled rows' hidden outputs to T, pulled toward ``reference``.

    They are not asked for if ``alpha`` is infinite and ``trust`` is given.

    T is one-hot − 1/k for classes. ``left_out`` holds the reference's leave-one-out outputs on
    the same scale. The hinge and logistic losses return outputs on their own scale, where the
    targets are −1 and +1: of each column or, for two classes, of the columns' difference.
    """
    check_step_options(alpha=alpha, trust=trust, loss=loss, selection=selection)
    H, signed = cache(hidden_outputs), _signed(left_out)
    if loss != "squared":
        reference = Weights(2 * reference.coef, _signed(reference.intercept))
        T, left_out = np.sign(T), signed

    if "auto" in (alpha, trust):
        rows = _judging_rows(T, rng, classify)
        judged = np.asarray(H()[rows], dtype=np.float64)
        alphas = _ALPHAS * (judged.var(axis=0).sum() or 1.0) if alpha == "auto" else [alpha]
        trusts = _TRUSTS if trust == "auto" else [trust]
        grid = [(float(a), float(t)) for a in alphas for t in trusts]
        # No reference and no fit is a model that says nothing.
        grid = [(a, t) for a, t in grid if t > 0 or a < np.inf]
        with limit_blas(1):  # These matrices are too small for BLAS's threads to pay.
            if selection == "loo":
                best = _by_leave_one_out(judged, T[rows], left_out[rows], grid, loss, classify)
            else:
                best = _by_bound(judged, T[rows], signed[rows], grid, selection, rng)
        alpha, trust = grid[best]
    alpha, trust = float(alpha), float(trust)

    if alpha == np.inf:
        weights = Weights(trust * reference.coef, trust * reference.intercept)
        left_out = trust * left_out
    else:
        design = Design(H())
        weights = pull_toward(reference, design, T, alpha=alpha, trust=trust, loss=loss)
        left_out = leave_one_out(design, T, trust * left_out, alpha=alpha, loss=loss)
    if loss != "squared" and T.shape[1] == 2:
        weights, left_out = Weights(weights.coef / 2, weights.intercept / 2), left_out / 2
    return BiasedStep(weights, alpha, trust, left_out)


def _signed(outputs: Floats) -> Floats:
    """Move outputs from the scale of one-hot − 1/k to that of −1 and +1."""
    return 2 * (outputs + 1 / outputs.shape[-1]) - 1


def _judging_rows(T: Floats, rng: np.random.Generator, classify: bool) -> Ints:
    """Return a bounded sample. With very many classes it takes fewer, so that each has company."""
    if len(T) <= _JUDGING_ROWS:
        return np.arange(len(T))
    rows = rng.permutation(len(T))
    if classify:
        codes = T.argmax(axis=1)[rows]
        _, first_seen = np.unique(codes, return_index=True)
        rows = rows[np.isin(codes, codes[np.sort(first_seen)[: _JUDGING_ROWS // 10]])]
    return rows[:_JUDGING_ROWS]


def _by_leave_one_out(
    H: Floats,
    T: Floats,
    left_out: Floats,
    grid: list[tuple[float, float]],
    loss: str,
    classify: bool,
) -> int:
    """Return the best place in the grid, or the first if no other is clearly better."""
    design = Design(H)
    row_losses = _class_losses if classify else _squared_errors
    by_choice = []
    for alpha in dict.fromkeys(a for a, _ in grid):
        offsets = [t * left_out for a, t in grid if a == alpha]
        targets = np.tile(T, len(offsets))
        outputs = leave_one_out(design, targets, np.hstack(offsets), alpha=alpha, loss=loss)
        by_choice += [row_losses(T, part) for part in np.hsplit(outputs, len(offsets))]
    losses = np.array(by_choice)  # (choices, rows)
    has_reference = grid[0][1] > 0
    if losses.shape[1] < 3:
        return 0 if has_reference else len(grid) // 2
    gains = losses[0] - losses
    if not has_reference:
        return int(gains.mean(axis=1).argmax())
    # One more row that goes the other way, so that a handful of rows cannot look certain.
    doubt = np.sqrt(gains.var(axis=1) * gains.shape[1] + losses[0].mean() ** 2)
    # A choice can gain on the judged rows by giving up a class whose only row cannot be judged.
    totals = gains.sum(axis=1) + np.log(_LEAST_CHANCE) * (len(T) - losses.shape[1])
    return int(np.argmax(np.where(totals > _CLEAR_GAIN * doubt, totals, 0)))


def _squared_errors(T: Floats, outputs: Floats) -> Floats:
    return ((T - outputs) ** 2).sum(axis=1)


def _class_losses(T: Floats, outputs: Floats) -> Floats:
    """Return a bounded log loss of each row's margin, whatever the outputs' scale.

    A class's only row is skipped: no model can get it right once it is left out.
    """
    own = T > 0
    margins = outputs[own] - np.where(own, -np.inf, outputs).max(axis=1)
    margins = margins[own.sum(axis=0)[own.argmax(axis=1)] > 1]
    if not margins.any():
        return np.full(len(margins), np.log(2))
    margins = margins / np.sqrt(np.mean(margins**2))
    chances = expit(_SHARPNESS[:, None] * margins)
    losses = -np.log((1 - 2 * _LEAST_CHANCE) * chances + _LEAST_CHANCE)
    return losses[losses.sum(axis=1).argmin()]


def _by_bound(
    H: Floats,
    T: Floats,
    signed: Floats,
    grid: list[tuple[float, float]],
    selection: str,
    rng: np.random.Generator,
) -> int:
    """Return the place in the grid with the least bound. All choices face the same noise."""
    present, codes = np.unique(T.argmax(axis=1), return_inverse=True)
    if len(present) < 2:  # The sample missed every row of the rare classes.
        return 0
    seed = int(rng.integers(2**32))
    bound = _BOUNDS[selection]
    totals = [
        bound(H, codes, alpha=a, trust=t, reference=signed[:, present], random_state=seed).total
        for a, t in grid
    ]
    return int(np.argmin(np.round(totals, 12)))
