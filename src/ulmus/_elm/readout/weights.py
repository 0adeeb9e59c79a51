"""The linear readout."""

from dataclasses import dataclass

from ulmus._types import Floats


@dataclass(frozen=True, eq=False)
class Weights:
    coef: Floats  # (L, k)
    intercept: Floats  # (k,)

    @classmethod
    def through(cls, coef: Floats, hidden_mean: Floats, target_mean: Floats) -> "Weights":
        """Add the unpenalized intercept to weights that were fitted to centered rows."""
        return cls(coef, target_mean - hidden_mean @ coef)

    def outputs(self, H: Floats) -> Floats:
        return H @ self.coef + self.intercept
