"""The one adviser: whether to use a model, and what to do next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ulmus._model.estimate.checked import LEAST_CHECKS
from ulmus._model.estimate.estimate import Estimate, Progress
from ulmus._model.estimate.review import Review
from ulmus._phrases import counted, cures, listed, quoted

_FEW_LABELS = 5  # of a class: with so many, all may be missed by a model that gets half of it right
_ENOUGH_TO_GIVE_UP = 100  # labels; with fewer, a pattern of some strength can still hide
_ENOUGH_OF_EACH = 20
_NONE_LEFT = 0.1  # blank rows for each label: to label so few more would change nothing
_WIDEST_RANGE = 0.3  # of a 90% interval, for a score that can still be relied on
_LEAST_R2 = 0.05
_LEAST_SKILL = 0.2  # of the way from a constant guess to no error
_USEFUL_AUC = 0.7
_MANY_BLANKS = 0.25  # the share of them that, if out of the labels' reach, decides the verdict
_LEAST_GAIN = 0.01  # one point for twice the work
_MOST_NEW = 0.05  # the chance that the next row is of a new class
_SLACK = 1.5  # on those two and the widest range, once the advice has moved past them
_MOSTLY = 0.5
_RARE, _ENOUGH_TO_OFFER = 0.1, 20  # a share of the rows, and labels
_REMOTE = "many rows resemble none that has a label."
CONSTANT_GUESSES = {
    "classification": "the commonest class",
    "regression": "the average",
    "tags": "the commonest answer",
}


@dataclass(frozen=True)
class Advice:
    next: Literal["start", "label", "check", "finish"]
    verdict: Literal["use", "label more", "do not use"]
    sentence: str


@dataclass(frozen=True)
class Adviser:
    """A review, beside the facts of ``summary().to_dict()``."""

    review: Review
    facts: dict[str, Any]

    @property
    def is_numeric(self) -> bool:
        return self.facts["task"] == "regression"

    @property
    def constant_guess(self) -> str:
        """What needs no model."""
        return CONSTANT_GUESSES.get(self.facts["task"], CONSTANT_GUESSES["classification"])

    @property
    def floor(self) -> float:
        """The score of a model that has learned nothing."""
        return _LEAST_R2 if self.is_numeric else self.review.baseline

    @property
    def estimate(self) -> Estimate | None:
        """Rows that a model asked for are no fair sample, so beside them only checks count."""
        if self.review.checked is not None or self.review.progress is not None:
            return self.review.checked
        score, ends = self.facts.get("left_out_score"), self.review.score_range
        if score is None or ends is None or self._sizes.max(initial=2) < 2:
            return None
        if own := self.facts.get("score"):  # the family has an estimate of its own
            return Estimate(**own)
        return Estimate(score, min(ends[0], score), max(ends[1], score))

    def advice(self) -> Advice:
        advice, rare = next(self._objections(), None) or self._approval(), self.rare_class
        if rare is None:
            return advice
        name = quoted(self.facts["classes"][rare])
        offer = f"{name} is rare: to find nearly all of it, {cures().find.format(name)}."
        return replace(advice, sentence=f"{advice.sentence} {offer}")

    @property
    def rare_class(self) -> int | None:
        """The place of a class that is worth a search of its own, since one other swamps it."""
        progress = self.review.progress
        if progress is None or progress.finds is None or self.review.n_labeled < _ENOUGH_TO_OFFER:
            return None
        if self.facts["task"] == "tags":  # a search is for one class among others
            return None
        shares = (sizes := progress.finds.sizes + self._sizes) / sizes.sum()
        rarest = int(np.where(self._is_seen, shares, 1).argmin())
        return rarest if shares[rarest] < _RARE and shares.max() > _MOSTLY else None

    def _objections(self) -> Iterator[Advice]:
        """The weightiest first."""
        review, own, progress = self.review, self.estimate, self.review.progress
        if review.beyond is not None and abs(review.beyond[1]) >= _MANY_BLANKS:
            column, share = review.beyond
            name = quoted(self.facts["columns"][column]["name"])
            end = "high" if share > 0 else "low"
            yield _label(f"ones with a {end} {name}, where none has a label.")
        if own is not None and self._is_hopeless(own):
            missed = f" It {words}." if (words := self._missed_classes()) else ""
            sentence = f"Do not use this model's answers.{missed} {self._rest()}"
            yield Advice("label", "do not use", sentence)
        n_blank = self.facts["n_rows"] - review.n_labeled
        is_remote = self.facts.get("n_remote", 0) >= max(_MANY_BLANKS * n_blank, 1)
        if progress is not None:
            yield from self._wanting_labels(progress, is_remote=is_remote)
            yield from self._wanting_checks(progress, own)
        elif own is None or own.low <= self.floor:
            why = f"so few cannot show that the model beats {self.constant_guess}."
            yield _label(f"{why} {self._where()}")
        elif is_remote:
            yield _label(f"{_REMOTE} {self._where()}")
        elif own.high - own.low > _WIDEST_RANGE:
            yield _label(f"so few measure the model only roughly. {self._where()}")

    def _wanting_labels(self, progress: Progress, *, is_remote: bool) -> Iterator[Advice]:
        slack, sizes = _SLACK if progress.earlier_advice in ("check", "finish") else 1, self._sizes
        if self.review.n_labeled < len(self.facts.get("classes", ())):
            yield _label("so far the model goes mostly by names or guesses.")
        # The share of labels that are alone in their class is the chance of a new one (Good).
        if np.count_nonzero(sizes == 1) > slack * _MOST_NEW * sizes.sum():
            yield _label("some classes have only one label, and there may be more classes.")
        if missed := self._missed_classes():
            yield _label(f"the model {missed}. Look for examples.")
        if is_remote:
            yield _label(_REMOTE)
        if progress.gain >= slack * _LEAST_GAIN:
            points = round(100 * progress.gain)
            what = f"correct about {points} in every 100 predictions"
            what = f"add about {points / 100} to R²" if self.is_numeric else what
            yield _label(f"{self._more(progress)} would likely {what}.")
        if progress.is_unsettled:
            yield _label("the model looks good enough, and a few more answers will confirm that.")

    def _wanting_checks(self, progress: Progress, own: Estimate | None) -> Iterator[Advice]:
        slack = _SLACK if progress.was_finished else 1
        if progress.n_void:
            yield _check("the table has changed, so the earlier ones no longer measure the model.")
        if own is None or progress.n_checks < LEAST_CHECKS:
            yield _check("other answers would change little, and only checks measure the model.")
        elif (own.estimate if progress.was_finished else own.low) <= self.floor:
            yield _check(f"so far they cannot show that the model beats {self.constant_guess}.")
        elif own.high - own.low > slack * _WIDEST_RANGE:
            yield _check("so far they measure the model only roughly.")

    def _approval(self) -> Advice:
        sentence = "Use this model, if its errors are few enough for your purpose."
        if self.review.leaks:
            sentence = "Use this model, unless a column gives the answer away: see the warning."
        if (progress := self.review.progress) is not None:
            sentence += f" You can finish: {self._more(progress)} would gain little."
            if n := progress.checks_for_promise:
                sentence += f" A promise about the error takes at least {counted(n, 'more check')}."
        return Advice("finish", "use", sentence)

    def _missed_classes(self) -> str:
        """To finish, the whole range of each rare class's recall must be over a half."""
        if (progress := self.review.progress) is None or (finds := progress.finds) is None:
            return ""
        recall = finds.recall[0 if progress.was_finished else 1]
        if not len(missed := np.flatnonzero(finds.is_rare & (recall < _MOSTLY) & self._is_seen)):
            return ""
        how = "misses" if (finds.recall[2, missed] < _MOSTLY).all() else "may miss"
        return f"{how} most rows of {self._names(missed[np.argsort(finds.recall[0, missed])])}"

    def _is_hopeless(self, own: Estimate) -> bool:
        """Whether the labels are too many for more of them to be likely to show a pattern."""
        skill = (own.estimate - self.floor) / max(1 - self.floor, 1e-9)
        n_labeled = self.facts.get("n_labeled", 0)  # only a few-label fit could have blank rows
        if self.facts["n_rows"] - n_labeled <= _NONE_LEFT * n_labeled and skill < _MOSTLY:
            return own.low <= self.floor
        if own.low > self.floor or own.high - self.floor > _WIDEST_RANGE:
            return False
        # Few checks cannot prove a good model good, so there the estimate must be poor too.
        if self.review.checked is not None and skill > _LEAST_SKILL:
            return False
        least = np.sort(self._sizes)[-2:].min(initial=_ENOUGH_OF_EACH)
        return self.review.n_labeled >= _ENOUGH_TO_GIVE_UP and bool(least >= _ENOUGH_OF_EACH)

    def _rest(self) -> str:
        auc = self.review.auc
        if auc is not None and auc >= _USEFUL_AUC:
            return f"Its probabilities do rank the rows (AUC {auc:.2f}), so sort by those instead."
        return "These columns say too little about the target: add others."

    def _where(self) -> str:
        sizes, picks = self._sizes, f"Let {cures().suggest} pick the next ones."
        fair = sizes.max(initial=0) / _FEW_LABELS
        scarce = np.flatnonzero(sizes < np.clip(fair, _FEW_LABELS, _ENOUGH_OF_EACH))
        if not 0 < len(scarce) < len(sizes):
            return picks
        return f"{picks} Look for examples of {self._names(scarce[np.argsort(sizes[scarce])])}."

    def _more(self, progress: Progress) -> str:
        return f"another {counted(min(self.review.n_labeled, progress.n_blank), 'answer')}"

    def _names(self, classes: Any) -> str:
        return listed([self.facts["classes"][k] for k in classes])

    @property
    def _is_seen(self) -> Any:
        """A listed class may have no row in this table."""
        return self._sizes > 0 if len(self._sizes) else True

    @property
    def _sizes(self) -> Any:
        sizes = self.review.class_sizes
        return np.zeros(0) if sizes is None else sizes


def _label(why: str) -> Advice:
    return Advice("label", "label more", f"Label more rows first: {why}")


def _check(why: str) -> Advice:
    return Advice("check", "label more", f"Answer checks first: {why}")
