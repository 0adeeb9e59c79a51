"""What a fit to tags remembers, and says in ``summary()``."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit

from ulmus._data.columns.tag_targets import TagTargets
from ulmus._elm.readout.calibration import Calibration
from ulmus._model.estimate.estimate import Estimate, Finds
from ulmus._model.estimate.tags import Tagged
from ulmus._model.records.network import Fitted
from ulmus._phrases import percent
from ulmus._types import Floats, Ints

_MOST_LISTED = 60


@dataclass(frozen=True, eq=False)
class GuessedTags:
    """A guessed row's log odds are ``weights`` times: one, the model's own, and its guess."""

    weights: Floats  # (3, tags)
    calibration: Calibration  # with the cuts for such rows

    def inform(self, logits: Floats, guesses: Floats) -> Floats:
        return self.weights[0] + self.weights[1] * logits + self.weights[2] * guesses


@dataclass(frozen=True, eq=False)
class TagDetails:
    n_labeled: int
    sizes: Ints  # each tag's labeled rows
    accuracy: Estimate | None  # like ``finds``, from left-out labels that are taken to be random
    finds: Finds
    label_issues: Ints
    guessed: GuessedTags | None = None

    alpha: ClassVar[float] = math.inf  # the biased step is not taken
    trust: ClassVar[float] = 1.0


def tagged(
    logits: Floats,
    calibration: Calibration,
    guessed: GuessedTags | None = None,
    guesses: Floats | None = None,
) -> Tagged:
    """Cut log odds. ``guesses`` are those of the same rows, with NaN where there are none."""
    assert calibration.offsets is not None
    P, has = expit(logits), logits > calibration.offsets
    own = Tagged(has, P, calibration.confidence(P, has))
    if guessed is not None and guesses is not None:
        rows = np.flatnonzero(~np.isnan(guesses).any(axis=1))
        own.put(rows, tagged(guessed.inform(logits[rows], guesses[rows]), guessed.calibration))
    return own


def tagged_by(fitted: Fitted, outputs: Floats, guesses: Floats | None = None) -> Tagged:
    calibration = fitted.uncertainty
    assert isinstance(calibration, Calibration)
    assert calibration.offsets is not None
    logits = (outputs + calibration.offsets).astype(np.float32)
    return tagged(logits, calibration, fitted.details.guessed, guesses)


def describe_tags(fitted: Fitted) -> tuple[list[str], dict[str, Any]]:
    """Checks overrule the left-out labels, if the model comes from a sitting."""
    assert isinstance(fitted.targets, TagTargets)
    details, names = fitted.details, fitted.targets.names
    progress = fitted.review and fitted.review.progress
    finds, own = (progress and progress.finds) or details.finds, details.accuracy
    assert finds.precision is not None
    tags = [
        {"name": name, "n_labeled": int(details.sizes[k])}
        | _ranged("precision", finds.precision[:, k].tolist())
        | _ranged("recall", finds.recall[:, k].tolist())
        for k, name in enumerate(names)
    ]
    lines = [
        f"{tag['name']}: precision {percent(tag['precision'])}, recall {percent(tag['recall'])}, "
        f"from {tag['n_labeled']:,} labeled."
        for tag in sorted(tags, key=lambda tag: -tag["n_labeled"])[:_MOST_LISTED]
    ]
    return lines, {
        "n_labeled": details.n_labeled,
        "score": own and own.to_dict(),
        "left_out_score": own and own.estimate,
        "tags": tags,
        "label_issues": details.label_issues.tolist(),
    }


def _ranged(name: str, values: list[float]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))
