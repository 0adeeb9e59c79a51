"""What a semi-supervised regressor remembers of its fit, and says in ``summary()``."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import r2_score

from ulmus._estimators.biased_step import BiasedStep
from ulmus._estimators.semi_summary import SOURCES
from ulmus._readout.intervals import Intervals
from ulmus._structure.regression import NumberReference
from ulmus._types import Floats

_MEASURABLE = 0.9  # the share of the squared error that may remain
_MOST_LISTED = 6


@dataclass(frozen=True, eq=False)
class RegressorDetails:
    alpha: float
    trust: float
    n_labeled: int
    sources: dict[str, float]
    # The reference's leave-one-out R² with the structure and without; None if there was none.
    scores: tuple[float, float] | None

    @classmethod
    def of(
        cls, step: BiasedStep, reference: NumberReference | None, T: Floats, n_labeled: int
    ) -> "RegressorDetails":
        if reference is None:
            return cls(step.alpha, step.trust, n_labeled, {"plain": 1.0}, None)
        scores, seen = None, T[reference.seen]
        if reference.labels_alone is not None:
            scores = r2_score(seen, reference.left_out), r2_score(seen, reference.labels_alone)
        return cls(step.alpha, step.trust, n_labeled, reference.sources, scores)


def describe(
    details: RegressorDetails, intervals: Intervals, n_rows: int
) -> tuple[list[str], dict[str, Any]]:
    shares = [
        f"{SOURCES[name]} {share:.0%}" for name, share in details.sources.items() if share >= 0.005
    ]
    half_widths = intervals.half_widths(0.9).tolist()
    widths = [f"±{width:.3g}" for width in half_widths[:_MOST_LISTED]]
    lines = [
        f"Targets: {details.n_labeled:,} given, {n_rows - details.n_labeled:,} rows without one.",
        f"Structure trusted: {', '.join(shares)}.",
        f"90% interval: {', '.join(widths)}{' and more' * (len(half_widths) > len(widths))}.",
    ]
    helped, alone = None, None
    if details.scores is not None:
        joint, alone = details.scores
        helped = 1 - joint < _MEASURABLE * (1 - alone)
        lines.append(
            f"The unlabeled rows {'helped' if helped else 'did not help measurably'}: the "
            f"reference's left-out R² is {joint:.3f}, against {alone:.3f} from the labels alone."
        )
    if np.isfinite(details.alpha) or details.trust != 1:
        lines.append(f"Biased step: alpha {details.alpha:.3g}, trust {details.trust:.3g}.")
    return lines, {
        "n_labeled": details.n_labeled,
        "structure": dict(details.sources),
        "half_widths": half_widths,
        "labels_alone_score": alone,
        "unlabeled_helped": helped,
        "alpha": details.alpha if np.isfinite(details.alpha) else None,
        "trust": details.trust,
    }
