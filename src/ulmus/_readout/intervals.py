"""Prediction intervals from the sizes of left-out residuals, as in split conformal prediction."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from ulmus._types import Floats


@dataclass(frozen=True, eq=False)
class Intervals:
    errors: Floats  # (rows, outputs): absolute left-out residuals, each column sorted

    @classmethod
    def of(cls, left_out: Floats, T: Floats, weights: Floats | None = None) -> "Intervals":
        errors = np.abs(T - left_out)
        if weights is None:
            return cls(np.sort(errors, axis=0))
        levels = (np.arange(len(errors)) + 0.5) / len(errors)
        return cls(np.quantile(errors, levels, axis=0, weights=weights, method="inverted_cdf"))

    def half_widths(self, coverage: float) -> Floats:
        """Return, for each output, the error that a new row stays within at this rate."""
        if not (isinstance(coverage, Real) and 0 < coverage < 1):
            raise ValueError(f"coverage must lie between 0 and 1, such as 0.9, not {coverage!r}.")
        rank = int(np.ceil(coverage * (len(self.errors) + 1)))
        return self.errors[min(rank, len(self.errors)) - 1]
