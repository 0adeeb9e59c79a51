"""What a model is good for, in plain words. The summary, the report and the commands share them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ulmus._elm.readout.intervals import rows_needed
from ulmus._model.estimate.review import Review
from ulmus._phrases import cures, listed, quoted

_FEW_LABELS = 5  # of a class: with so many, all may be missed by a model that gets half of it right
_ENOUGH_TO_GIVE_UP = 100  # labels; with fewer, a pattern of some strength can still hide
_ENOUGH_OF_EACH = 20
_WIDEST_RANGE = 0.3  # of a 90% interval, for a score that can still be relied on
_LEAST_R2 = 0.05
_USEFUL_AUC = 0.7
_MANY_BLANKS = 0.25  # the share of them that, if out of the labels' reach, decides the verdict
_NOTABLE_COPIES = 0.01


@dataclass(frozen=True)
class Judgment:
    """A review, beside the facts of ``summary().to_dict()``."""

    review: Review
    facts: dict[str, Any]

    @property
    def is_numeric(self) -> bool:
        return self.facts["task"] == "regression"

    @property
    def estimate(self) -> tuple[float, float, float] | None:
        """The accuracy or R² that new rows should have, with its 90% interval."""
        if self.review.checked is not None:
            return self.review.checked
        score, ends = self.facts.get("left_out_score"), self.review.score_range
        if score is None or ends is None or self._sizes.max(initial=2) < 2:
            return None
        if accuracy := self.facts.get("accuracy"):
            return accuracy["estimate"], accuracy["low"], accuracy["high"]
        return score, min(ends[0], score), max(ends[1], score)

    def quality(self) -> str:
        """Say how good the model is, beside what needs no model."""
        if self.estimate is None:
            what = "Too few rows have" if self.is_numeric else "No class has two"
            noun = "a value" if self.is_numeric else "labels"
            return (
                f"{what} {noun}, so nothing could be checked and the quality cannot be estimated."
            )
        score, low, high = self.estimate
        if self.is_numeric:
            text = (
                f"Estimated R² {score:.3f} (90% interval {low:.2f} to {high:.2f}), where 1 is "
                "perfect and 0 is as good as the average."
            )
        else:
            text = (
                f"Estimated accuracy {percent(score)} (90% interval {percent(low)} to "
                f"{percent(high)}), where the commonest class alone gets "
                f"{percent(self.review.baseline)}."
            )
        if self.review.checked is not None:
            text += " It was measured on random checks."
        elif self.facts.get("left_out_may_be_high"):
            text += " It may be a little high, as the same rows chose the model."
        return text

    def verdict(self) -> tuple[str, str]:
        """Return "use", "label more" or "do not use", and the same as a sentence or two."""
        beyond, n_remote = self.review.beyond, self.facts.get("n_remote", 0)
        n_blank = self.facts["n_rows"] - self.review.n_labeled
        if beyond is not None and abs(beyond[1]) >= _MANY_BLANKS:
            end = "high" if beyond[1] > 0 else "low"
            return _label_more(f"ones with a {end} {self._name(beyond[0])}, where none has a label")
        if self.estimate is None:
            return _label_more(self._where())
        _, low, high = self.estimate
        if low <= self._floor:
            if self._has_had_its_chance(high):
                return "do not use", f"Do not use this model's answers. {self._what_remains()}"
            return _label_more(self._where())
        if n_remote and n_remote >= _MANY_BLANKS * n_blank:
            return _label_more(_suggested())
        if high - low > _WIDEST_RANGE:
            return _label_more(self._where())
        if self.review.leaks:
            return "use", "Use this model, unless a column gives the answer away: see the warning."
        return "use", "Use this model, if its errors are few enough for your purpose."

    def warnings(self) -> Iterator[str]:
        review, facts = self.review, self.facts
        if self.estimate is not None and self.estimate[1] <= self._floor:
            guess = "the average" if self.is_numeric else "the commonest class"
            how = "does" if self.estimate[0] <= self._floor + 1e-9 else "may do"
            yield f"The model {how} no better than giving every row {guess}."
        if review.beyond is not None:
            column, share = review.beyond
            yield (
                f"{percent(abs(share))} of the blank rows lie beyond the labeled ones: their "
                f"{self._name(column)} is {'above' if share > 0 else 'below'} every labeled "
                "row's. The estimate says nothing about them, and their answers may be far off."
            )
        if n_remote := facts.get("n_remote"):
            rows = f"{n_remote:,} rows resemble" if n_remote > 1 else "1 row resembles"
            yield f"{rows} no labeled row, so a class may be missing. Label {_suggested()}."
        if review.leaks:
            yield leak_warning([facts["columns"][j]["name"] for j in review.leaks])
        if review.n_copies > _NOTABLE_COPIES * review.n_labeled:
            yield (
                f"At least {review.n_copies:,} labeled rows are repeated: each copies an earlier "
                "row. The estimate leaves a row and its copies out together, so it holds for new "
                "rows."
            )
        if self.is_numeric and review.n_labeled < rows_needed(0.9):
            yield f"{review.n_labeled} values are too few for an interval that holds 90% of rows."

    @property
    def _floor(self) -> float:
        return _LEAST_R2 if self.is_numeric else self.review.baseline

    @property
    def _sizes(self) -> Any:
        sizes = self.review.class_sizes
        return np.zeros(0) if sizes is None else sizes

    def _has_had_its_chance(self, high: float) -> bool:
        """Whether the labels are too many for more of them to be likely to show a pattern."""
        if self.review.n_labeled < _ENOUGH_TO_GIVE_UP or high - self._floor > _WIDEST_RANGE:
            return False
        return bool(np.sort(self._sizes)[-2:].min(initial=_ENOUGH_OF_EACH) >= _ENOUGH_OF_EACH)

    def _what_remains(self) -> str:
        auc = self.review.auc
        if auc is not None and auc >= _USEFUL_AUC:
            return f"Its probabilities do rank the rows (AUC {auc:.2f}), so sort by those instead."
        return "These columns say too little about the target: add others."

    def _where(self) -> str:
        sizes = self._sizes
        fair = sizes.max(initial=0) / _FEW_LABELS
        scarce = np.flatnonzero(sizes < np.clip(fair, _FEW_LABELS, _ENOUGH_OF_EACH))
        if not 0 < len(scarce) < len(sizes):
            return _suggested()
        names = listed([self.facts["classes"][k] for k in scarce[np.argsort(sizes[scarce])]])
        return f"examples of {names}, and {_suggested()}"

    def _name(self, column: int) -> str:
        return quoted(self.facts["columns"][column]["name"])


def leak_warning(names: list[str]) -> str:
    return (
        f"{'Each of ' * (len(names) > 1)}{listed(names)} alone predicts the target almost "
        f"perfectly. If it gives the answer away, and new rows will not have it, "
        f"{cures().drop} {quoted(names[0])}."
    )


def _suggested() -> str:
    return f"the rows that {cures().suggest} picks"


def _label_more(which: str) -> tuple[str, str]:
    return "label more", f"Label more rows first: {which}."


def percent(share: float) -> str:
    """Round to a whole percent, but never to "none" or "all" unless that is so."""
    if 0 < share < 0.005:
        return "<1%"
    return f"{min(share, 0.999):.1%}" if 0.99 < share < 1 else f"{share:.0%}"
