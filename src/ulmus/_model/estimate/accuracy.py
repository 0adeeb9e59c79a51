"""A score with its interval."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Accuracy:
    """An estimate of the accuracy on unlabeled rows, with a 90% interval."""

    estimate: float
    low: float
    high: float

    def allowing(self, loss: float) -> "Accuracy":
        """Widen the interval by a ``loss`` on sampled rows, which may be double on the others."""
        return replace(self, low=max(self.low - 2 * loss, 0.0))
