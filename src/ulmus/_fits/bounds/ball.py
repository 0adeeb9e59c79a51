"""The closed-form bound for a ball of weights around the reference."""

import numpy as np
from numpy.typing import ArrayLike

from ulmus._checks import check_count, check_positive
from ulmus._fits.bounds.problem import Bound, pose, sample_term

# The theorem needs its radius before it sees the rows. So it is applied to each of these, with
# delta shared among them, and the smallest that holds the fitted weights is reported.
_RADII = np.concatenate([[0.0], np.geomspace(1e-4, 1e2, 63)])


def ball(
    H: ArrayLike,
    y: ArrayLike,
    *,
    alpha: float,
    trust: float = 1.0,
    reference: ArrayLike | None = None,
    delta: float = 0.05,
    margin: float = 1.0,
    held_out: bool = False,
    n_choices: int = 1,
) -> Bound:
    """Bound the error of every model within a ball ‖w − trust · w₀‖ ≤ ρ that holds the fit.

    The training error is the ramp loss of margin γ, and the complexity 2ρ √trace(AAᵀ) / (γl),
    where A is H with a constant column.

    Parameters
    ----------
    H, y, alpha, trust, reference, delta
        As in ``maximal_discrepancy``.
    margin : float, default=1.0
        γ. A row counts as partly wrong until its output passes this on the right side.
    held_out : bool, default=False
        Set this if the rows are an independent random sample, and neither the hidden layer nor
        the reference was made with them. Only then is the result a guarantee.
    n_choices : int, default=1
        How many settings of ``trust``, ``margin``, layer and reference you compare on these rows.
        They share ``delta``. Trying several values of ``alpha`` costs nothing.

    Returns
    -------
    Bound
    """
    design, signs, outputs = pose(H, y, reference, alpha=alpha, trust=trust, delta=delta)
    check_positive("margin", margin)
    check_count("n_choices", n_choices)
    if not isinstance(held_out, bool | np.bool_):
        raise ValueError(f"held_out must be True or False, not {held_out!r}.")
    shift = np.zeros((design.rows.shape[1], signs.shape[1]))
    if np.isfinite(alpha):
        shift = design.factor(alpha).shift(signs - outputs)
    ramp = np.clip(1 - signs * (outputs + design.rows @ shift) / margin, 0, 1)
    radii = np.append(_RADII, np.inf)[np.searchsorted(_RADII, np.linalg.norm(shift, axis=0))]
    return Bound(
        training_error=float(ramp.mean(axis=0).sum()),
        complexity=float(2 * radii.sum() * np.linalg.norm(design.rows) / (margin * len(signs))),
        sample_term=sample_term(signs, delta / (2 * len(_RADII) * n_choices)),
        is_guarantee=bool(held_out),
    )
