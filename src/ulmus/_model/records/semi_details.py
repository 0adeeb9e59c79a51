"""What the few-label fits remember of how they were chosen, and say in ``summary()``."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ulmus._elm.readout.intervals import Intervals
from ulmus._model.estimate.estimate import Estimate
from ulmus._phrases import amount, first_few, percent
from ulmus._types import Ints

_SOURCES = {
    "graph": "graphs",
    "clusters": "clusters",
    "components": "principal components",
    "plain": "the labels alone",
    "clusterer": "the given clusterer",
    "model": "the given model",
    "guesses": "the guesses",
}
_REFINEMENTS = {"graph": "along the graph", "discriminant": "by a linear discriminant"}
_LEAST_SHOWN = 0.005  # a smaller share rounds to 0%
_MEASURABLE = 0.9  # the share of the squared error that may remain
_MOST_LISTED = 6
_NOTABLE = 0.02


@dataclass(frozen=True, eq=False)
class SemiDetails:
    alpha: float
    trust: float
    n_labeled: int
    sources: dict[str, float]
    view: str
    refinement: str | None
    accuracy: Estimate | None  # None where names or guesses were all there was to go by
    left_out_accuracy: float | None  # None where no class has two labels
    labels_alone_accuracy: float | None
    helped: bool | None  # None where no unlabeled rows were used, or the labels cannot tell
    n_remote: int
    label_issues: Ints
    likelier_codes: Ints  # the class that each of those rows looks like
    unknown_share: float = 0.0  # of the blank rows, that seem to be of none of the classes
    with_guesses: Estimate | None = None  # the accuracy on blank rows, given their guesses
    guess_counts: tuple[int, int, int] | None = None  # that name a class, refuse, name another


@dataclass(frozen=True, eq=False)
class RegressorDetails:
    alpha: float
    trust: float
    n_labeled: int
    sources: dict[str, float]
    # The reference's leave-one-out R² with the structure and without; None if there was none.
    scores: tuple[float, float] | None


def describe_classifier(details: SemiDetails) -> tuple[list[str], dict[str, Any]]:
    refined = f"; refined {_REFINEMENTS[details.refinement]}" if details.refinement else ""
    trusted = f"Structure trusted: {_shares(details.sources)}, on {details.view} columns{refined}."
    lines, facts = _describe_step(details)
    if details.unknown_share >= _NOTABLE:
        lines.append(
            f"About {percent(details.unknown_share)} of the blank rows seem to be of no known "
            "class, and the estimate counts them as wrong. predict_unknown finds them."
        )
    if details.guess_counts is not None:
        used, refused, unknown = details.guess_counts
        facts["guesses"] = {"n_used": used, "n_refused": refused, "n_unknown": unknown}
        lines.append(f"Guesses: {used:,} used, {refused:,} refusals, {unknown:,} unknown names.")
    if (own := details.with_guesses) is not None:
        facts["score_with_guesses"] = own.to_dict()
        lines.append(
            f"Given their guesses, the blank rows have an estimated accuracy of "
            f"{percent(own.estimate)} (90% interval {percent(own.low)} to {percent(own.high)})."
        )
    return [trusted, *lines], facts | {
        "score": details.accuracy and details.accuracy.to_dict(),
        "unknown_share": details.unknown_share,
        "left_out_score": details.left_out_accuracy,
        "labels_alone_score": details.labels_alone_accuracy,
        "unlabeled_helped": details.helped,
        "n_remote": details.n_remote,
        "label_issues": details.label_issues.tolist(),
    }


def describe_regressor(
    details: RegressorDetails, intervals: Intervals
) -> tuple[list[str], dict[str, Any]]:
    half_widths = intervals.half_widths(0.9).tolist()
    widths = first_few(
        (f"±{amount(width, grouping='')}" for width in half_widths[:_MOST_LISTED]), len(half_widths)
    )
    helped, alone = None, None
    if details.scores is not None:
        joint, alone = details.scores
        helped = 1 - joint < _MEASURABLE * (1 - alone)
    lines, facts = _describe_step(details)
    facts |= {"half_widths": half_widths, "labels_alone_score": alone, "unlabeled_helped": helped}
    trusted = f"Structure trusted: {_shares(details.sources)}."
    return [trusted, f"90% interval: {widths}.", *lines], facts


def _shares(sources: dict[str, float]) -> str:
    shown = {name: share for name, share in sources.items() if share >= _LEAST_SHOWN}
    return ", ".join(f"{_SOURCES[name]} {share:.0%}" for name, share in shown.items())


def _describe_step(details: SemiDetails | RegressorDetails) -> tuple[list[str], dict[str, Any]]:
    alpha, trust = details.alpha if np.isfinite(details.alpha) else None, details.trust
    has_moved = alpha is not None or trust != 1
    lines = [f"Biased step: alpha {details.alpha:.3g}, trust {trust:.3g}."] * has_moved
    facts = {"n_labeled": details.n_labeled, "structure": dict(details.sources)}
    return lines, facts | {"alpha": alpha, "trust": trust}
