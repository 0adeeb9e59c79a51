"""Information criteria: how a fit's error is traded against its degrees of freedom."""

import numpy as np

from ulmus._types import Floats

CRITERIA = ("bic", "aic")

_AMPLE_ROWS_A_NODE = 10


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
