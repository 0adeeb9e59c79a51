"""What the trees minimize. Targets are standardized numbers, or 0/1 columns for classes."""

from enum import IntEnum

import numpy as np
from scipy.special import logit

from ulmus._types import Floats

SQUARED, LOGISTIC, SOFTMAX = range(3)


class Loss(IntEnum):
    """Outputs are numbers, each label's log odds, or the classes' log probabilities and a shift."""

    SQUARED = SQUARED
    LOGISTIC = LOGISTIC
    SOFTMAX = SOFTMAX

    def start(self, T: Floats, weights: Floats) -> Floats:
        """Return the best constant outputs for T, (k, rows); finite even for an absent class."""
        if self is Loss.SQUARED:
            return T @ weights / weights.sum()
        shares = (T @ weights + 0.1) / (weights.sum() + 0.2)
        return logit(shares) if self is Loss.LOGISTIC else np.log(shares)

    def of_rows(self, F: Floats, T: Floats) -> Floats:
        """Return each row's loss. Both are (outputs, rows)."""
        if self is Loss.SQUARED:
            return np.square(F - T).sum(axis=0)
        if self is Loss.LOGISTIC:
            return (np.log1p(np.exp(-np.abs(F))) + np.maximum(F, 0) - F * T).sum(axis=0)
        F = F - F.max(axis=0)
        return np.log(np.exp(F).sum(axis=0)) - (F * T).sum(axis=0)
