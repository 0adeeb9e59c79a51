"""Weighing rival models: by named features, and by how well each predicts left-out labels.

With a handful of labels the features decide more than the labels do. What each feature counts
for is in `fitted_weights`, which benchmarks/fit_weights.py writes.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ulmus._types import Bools, Floats, Ints

Features = Mapping[str, Floats | float]


def weighted_sum(features: Features, weights: Mapping[str, float]) -> Floats:
    """A feature without a weight, such as that of a new kind of model, counts for nothing."""
    return np.asarray(sum(weights.get(name, 0.0) * value for name, value in features.items()))


@dataclass(frozen=True, eq=False)
class Rivals:
    """c models. A label that helped to choose among them would flatter the choice."""

    features: Features  # each (c,)
    evidence: Floats  # (temperatures, c, l): the labels' left-out log-likelihoods

    def features_without(self, held: Ints | None = None) -> Features:
        """Return the features, the evidence among them, as if some labels were not given."""
        evidence = self.evidence if held is None else np.delete(self.evidence, held, axis=2)
        return {**self.features, **self._as_features(evidence.sum(axis=2).max(axis=0))}

    def log_weights(self, weights: Mapping[str, float], held: Ints | None = None) -> Floats:
        return weighted_sum(self.features_without(held), weights)

    def log_weights_by_label(self, weights: Mapping[str, float]) -> Floats:
        """Return (c, l): the log weights without each label in turn."""
        rest = (self.evidence.sum(axis=2, keepdims=True) - self.evidence).max(axis=0)
        prior = weighted_sum(self.features, weights)[:, None]
        return prior + weighted_sum(self._as_features(rest), weights)

    def _as_features(self, total: Floats) -> Features:
        root = np.sqrt(max(self.evidence.shape[2], 1))
        return {"likelihood": total, "likelihood / root of labels": total / root}


def weights_among(allowed: Bools | bool, log_weights: Floats) -> Floats:
    """Return weights that add up to one over the first axis, and are zero where not allowed."""
    return softmax(np.where(allowed, log_weights, -np.inf), axis=0)
