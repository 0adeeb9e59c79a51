"""Information criteria: how a fit's error is traded against its degrees of freedom."""

import numpy as np

from ulmus._types import Floats

CRITERIA = ("bic", "aic")

_AMPLE_ROWS_A_NODE = 10
# In degrees of freedom. It spares a third of the nodes, for about 2% more error.
_PRICE_OF_A_NODE = 0.25


def information(criterion: str, *, rss: Floats, df: Floats, n_rows: int, n_nodes: int) -> Floats:
    """Return n ln(RSS / n) + c · df, where c is ln n for BIC and 2 for AIC. Lower is better.

    That runs to -∞ as a fit nears interpolation. So with under ten rows for each of the ``n_nodes``
    on offer, the penalty is multiplied by n / (n - df - 2), which runs to +∞ faster.
    """
    penalty = df * (np.log(n_rows) if criterion == "bic" else 2.0)
    if n_rows < _AMPLE_ROWS_A_NODE * n_nodes:
        spare = n_rows - df - 2
        no_room = np.where(df > 0, np.inf, 0.0)
        penalty = np.divide(penalty * n_rows, spare, out=no_room, where=spare > 0)
    return n_rows * np.log(np.maximum(rss / n_rows, np.finfo(float).tiny)) + penalty


def relaxed_information(
    *, rss: Floats, df: Floats, shrinkage: Floats, n_kept: int, n_rows: int
) -> Floats:
    """Return the corrected AIC of weights that keep only this share of the lasso's shrinkage.

    That shrinkage is what pays for the lasso's search among the nodes, so weights without it count
    twice. The first node costs ln n more, as the best of hundreds always seems to fit some noise.
    """
    spent = df * (2 - shrinkage) + _PRICE_OF_A_NODE * n_kept
    score = information("aic", rss=rss, df=spent, n_rows=n_rows, n_nodes=n_rows)
    return score + np.log(n_rows) * bool(n_kept)
