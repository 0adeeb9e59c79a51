"""The biased step of br-ELM: fit the labeled rows while staying near a reference solution.

Each output minimizes loss(t, Aw) + (alpha / 2) ‖w − trust · w₀‖², where A = [H 1]. The squared
loss is ½ ‖t − Aw‖²; the hinge and logistic losses take targets of −1 and +1.
"""

import numpy as np

from ulmus._elm.readout.design import Design
from ulmus._elm.readout.hinge import solve_hinge
from ulmus._elm.readout.logistic import solve_logistic
from ulmus._elm.readout.weights import Weights
from ulmus._types import Floats

_MARGIN_SOLVERS = {"hinge": solve_hinge, "logistic": solve_logistic}
LOSSES = ("squared", *_MARGIN_SOLVERS)


def pull_toward(
    reference: Weights,
    design: Design,
    T: Floats,
    *,
    alpha: float,
    trust: float,
    loss: str = "squared",
) -> Weights:
    """Minimize loss(T, AW) + (alpha / 2) ‖W − trust · reference‖².

    With ``trust=0`` this is ridge regression, a linear SVM or logistic regression; as ``alpha``
    grows, W tends to ``trust · reference``.
    """
    W = trust * np.vstack([reference.coef, reference.intercept], dtype=np.float64)
    if np.isfinite(alpha):
        offsets = design.rows @ W
        if loss == "squared":
            W += design.factor(alpha).shift(T - offsets)
        else:
            solve = _MARGIN_SOLVERS[loss]
            duals = [solve(design, *pair, alpha) for pair in zip(T.T, offsets.T, strict=True)]
            W += design.rows.T @ np.transpose([dual.coefficients for dual in duals])
    return Weights(W[:-1], W[-1])


def leave_one_out(
    design: Design, T: Floats, offsets: Floats, *, alpha: float, loss: str = "squared"
) -> Floats:
    """Return each row's output from a fit to the other rows, starting from ``offsets``.

    This is exact for the squared loss. For the others it is one Newton step from the full fit.
    """
    if not np.isfinite(alpha):
        return offsets
    if loss == "squared":
        factor = design.factor(alpha)
        return T - factor.solve(T - offsets) / factor.inverse_diagonal()[:, None]
    # A larger diagonal changes nothing, and would cancel every digit of the variance.
    ceiling = 1e4 * np.trace(design.gram)
    outputs = np.empty(T.shape)
    for j, (signs, offset) in enumerate(zip(T.T, offsets.T, strict=True)):
        coefficients, diagonal = _MARGIN_SOLVERS[loss](design, signs, offset, alpha)
        factor = design.factor(np.minimum(diagonal, ceiling))
        variance = 1 / factor.inverse_diagonal() - factor.diagonal
        outputs[:, j] = offset + design.outputs(coefficients) - coefficients * variance
    return outputs
