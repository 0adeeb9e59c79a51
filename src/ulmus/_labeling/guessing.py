"""A caller's guesses: reading them, the classes that they name, and how good they are."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ulmus._data.columns.values import find_blanks
from ulmus._data.columns.words import fold
from ulmus._estimators.starts import guessed_classes, read_guesses
from ulmus._fits.guesses import judge_guesses
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.checks import Checks
from ulmus._labeling.evidence.guesses import GuessColumns
from ulmus._labeling.evidence.labels import as_label, objects, spelling
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.tasks import TAGS, Task
from ulmus._labeling.tasks.tag_guesses import tag_columns
from ulmus._labeling.tasks.tags import Tags
from ulmus._model.estimate.checked import LEAST_CHECKS
from ulmus._model.estimate.tags import Tagged
from ulmus._phrases import counted, percent, quoted
from ulmus._types import Floats

_MOST_CONFUSIONS = 3  # in a sentence


def guess_columns(
    guesses: Any, task: Task | None, given: Evidence, classes: list[Label]
) -> GuessColumns | None:
    """Each column keeps its name, if it has one."""
    if guesses is None:
        return None
    if isinstance(task, Tags) and not isinstance(guesses, str):
        return tag_columns(guesses, len(given.codes), classes or task.columns(given))
    values = read_guesses(guesses, len(given.codes))
    names = getattr(guesses, "column_names", getattr(guesses, "columns", ()))
    names = list(guesses if isinstance(guesses, Mapping) else names)
    if len(names) != (count := values.shape[1]):
        own = getattr(guesses, "name", None) or "guesses"
        names = [own] if count == 1 else [f"guesses {k + 1}" for k in range(count)]
    return GuessColumns(tuple(map(str, names)), values)


def classes_guessed(task: Task, evidence: Evidence) -> list[Label]:
    """Return the labels' classes, and those that the guesses often name."""
    assert evidence.guesses is not None
    labels = [evidence.values[code] for code in evidence.class_codes]
    values = evidence.guesses.values
    if isinstance(task, Tags):
        values = objects(word for own in values.flat for word in own or ())
    names = [own for own in map(as_label, guessed_classes(values, labels, ())) if own is not None]
    if len(labels) + len(names) < 2 or 2 * len(names) > np.count_nonzero(~find_blanks(values)):
        raise ValueError(
            "the guesses do not tell what the classes are: they name only one, or nearly all "
            "differ. List the classes, or check that this is the column of guesses."
        )
    return [*labels, *names]


def respellings(evidence: Evidence) -> list[list[Label]]:
    """Pair each named class that has no row with a label that differs only in case or spacing."""

    def key(code: int) -> str:
        return re.sub(r"(?<=\w)[\s_-]+", "", fold(spelling(evidence.values[code])))

    if not (unused := [code for code in evidence.classes if not evidence.class_sizes[code]]):
        return []
    used = {key(code): code for code in evidence.class_codes if code not in evidence.classes}
    pairs = ((code, used[key(code)]) for code in unused if key(code) in used)
    return [[evidence.values[code] for code in pair] for pair in pairs]


class Confusion(NamedTuple):
    guess: Label
    answer: Label
    n_checks: int


@dataclass(frozen=True)
class GuessAgreement:
    """One column of guesses against the checks. The figures are of the rows that have a guess."""

    name: str
    n_guessed: int  # rows whose guess names a class
    n_checks: int = 0
    accuracy: float | None = None  # None until a check has a guess
    low: float | None = None  # of the 90% interval
    high: float | None = None
    confusions: tuple[Confusion, ...] = ()  # the commonest first
    precision: float | None = None  # of tags, for which ``accuracy`` is by whole rows
    recall: float | None = None

    @property
    def sentence(self) -> str:
        whose = "The guesses" + f" in {quoted(self.name)}" * (self.name != "guesses")
        if self.accuracy is None or self.low is None or self.high is None:
            return f"{whose} are not measured yet: only random checks do that."
        if (n := self.n_checks) < LEAST_CHECKS:
            right = f"{round(self.accuracy * n)} of {counted(n, 'check')}"
            return f"{whose} are right in {right}, too few for a figure."
        said = (
            f"{whose} are right in {percent(self.accuracy)} of {n:,} blind checks "
            f"(90% interval {percent(self.low)} to {percent(self.high)})."
        )
        if self.precision is not None and self.recall is not None:
            return (
                f"{said} {Tags.unit} Of their tags {percent(self.precision)} are right, and they "
                f"find {percent(self.recall)} of the true ones."
            )
        mistakes = ", ".join(
            f"{quoted(spelling(guess))} for {quoted(spelling(answer))} ({count})"
            for guess, answer, count in self.confusions[:_MOST_CONFUSIONS]
            if count > 1
        )
        return said + f" Their commonest mistakes: {mistakes}." * bool(mistakes)


def against_checks(task: Task, evidence: Evidence, sample: Sample) -> tuple[GuessAgreement, ...]:
    """Picks go where guesses are wrong, so those that fell within the checks' sample count too."""
    if evidence.guesses is None:
        return ()
    checks = Checks.of(sample, evidence)
    rows = np.setdiff1d(np.append(checks.rows, checks.among), list(evidence.disputes))

    def judged(name: str, codes: Any) -> GuessAgreement:
        n_guessed, values = int(np.count_nonzero(codes >= 0)), evidence.values
        if (own := judge_guesses(codes[rows], evidence.first_codes[rows])) is None:
            return GuessAgreement(name, n_guessed)
        confusions = tuple(Confusion(values[a], values[b], n) for a, b, n in own.confusions)
        figures = own.accuracy.estimate, own.accuracy.low, own.accuracy.high
        return GuessAgreement(name, n_guessed, own.n_checks, *figures, confusions)

    def judged_tags(name: str, G: Floats) -> GuessAgreement:
        is_guessed = ~np.isnan(G.sum(axis=1))
        own = rows[is_guessed[rows]]
        checks = Tagged(G[own] == 1, G[own], np.ones(len(own)), TAGS.matrix(evidence, own, tags))
        if (quality := judge_guesses(np.zeros(len(own), np.intp), 1 - checks.is_right)) is None:
            return GuessAgreement(name, int(is_guessed.sum()))
        hits, true, given = np.sum(checks.outcomes(), axis=1).tolist()
        figures = quality.accuracy.estimate, quality.accuracy.low, quality.accuracy.high
        shares = (hits / total if total else None for total in (given, true))
        return GuessAgreement(name, int(is_guessed.sum()), len(own), *figures, (), *shares)

    names, tags = evidence.guesses.names, task.columns(evidence)
    if isinstance(task, Tags):
        each = evidence.guesses.tagged(evidence.spellings, evidence.class_codes)
        return tuple(map(judged_tags, names, each))
    assert evidence.guessed is not None
    return tuple(map(judged, names, evidence.guessed.codes.T))
