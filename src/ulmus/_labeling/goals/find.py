"""The goal of finding nearly all rows of one class, with a promise about the recall."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, cycle, islice, repeat
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from ulmus._data.columns.blocks import as_phrase
from ulmus._data.columns.words import fold
from ulmus._fits.finding.pace import FIRST_PICKS
from ulmus._fits.finding.ranker import Ranking
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.goals.fill import Fill
from ulmus._labeling.goals.moment import Moment
from ulmus._labeling.goals.reading import Reading, Records
from ulmus._labeling.goals.search import Search
from ulmus._labeling.learner import Learner, Model
from ulmus._labeling.tasks import CLASSES, Task
from ulmus._model.estimate.review import Review
from ulmus._types import Bools, Ints

MIN_RECALL = 0.95
# Names that say nothing of the rows, each with its usual opposite.
VERDICTS = {"include": "exclude", "included": "excluded", "relevant": "irrelevant"}
VERDICTS |= {"keep": "drop", "yes": "no", "1": "0", "true": "false"}
# The shares of finds that are expected with a guess of the class and without, and in how many rows.
# They give guesses a head start that a few misses undo.
_IF_GUESSED, _IF_NOT, _PRIOR_ROWS = 0.5, 0.1, 2
_MOST_SKIPS = 4  # of one row. Then it is left undecided, so that a program's loop ends.


def check_min_recall(min_recall: Any) -> float:
    if isinstance(min_recall, bool) or not (
        isinstance(min_recall, Real) and 0 < float(min_recall) <= 1
    ):
        raise ValueError(
            f"the recall must be a share above 0 and up to 1, such as 0.95, not {min_recall!r}."
        )
    return float(min_recall)


@dataclass(frozen=True, eq=False)
class Find:
    """It asks for the likeliest rows while that pays, and then for rows at random."""

    label: Label
    min_recall: float
    first: Ints  # for each row, the first one that it is a duplicate of, or itself
    _last: list[tuple[Reading, Search]] = field(default_factory=list)

    most_stale_answers: ClassVar[int] = 1

    @property
    def max_error(self) -> None:
        return None

    def suits(self, task: Task) -> None:
        if task is not CLASSES:
            raise ValueError(
                f"find is for one class among others, and these labels are {task.noun}."
            )

    def prepare(self, learner: Learner, task: Task) -> None:
        _ = learner.ranker

    def code(self, evidence: Evidence) -> int | None:
        """Follow the class through a renaming, and into a sheet that spells it in capitals."""
        code, key = evidence.find_former(self.label), fold(spelling(self.label))
        if code is not None and evidence.sizes[code]:
            return code
        used = np.flatnonzero(evidence.sizes).tolist()
        return next((own for own in used if fold(spelling(evidence.values[own])) == key), code)

    def stand(self, sample: Sample, evidence: Evidence) -> tuple[Reading, Search]:
        """The last result is kept, since each question asks for it several times."""
        records = None
        for reading, search in self._last:
            if reading.records.sample is sample:
                records = reading.records
                if reading.evidence is evidence:
                    return reading, search
        code = self.code(evidence)
        reading = Reading(records or Records.of(sample, self.first), evidence, code)
        label = self.label if code is None else evidence.values[code]
        self._last[:] = [own := (reading, Search.of(reading, label, self.min_recall))]
        return own

    def turns(self, sample: Sample, evidence: Evidence, asked: Sequence[int]) -> Iterator[bool]:
        reading, search = self.stand(sample, evidence)
        n_asked = sum(row not in evidence.checks for row in asked)
        if search.holds:
            return repeat(False)
        if search.n_found:
            return chain(repeat(False, search.n_picks_left - n_asked), repeat(True))
        # A name may say nothing, and other hints may mislead. Chance finds a first row anyway.
        turn = [False, True] if reading.description or reading.is_guessed.any() else [True]
        later = islice(cycle(turn), (search.n_read + len(asked)) % len(turn), None)
        return chain(repeat(False, FIRST_PICKS - reading.pace.n_picks - n_asked), later)

    def pick(self, moment: Moment, pending: Sequence[int], count: int) -> list[int]:
        turns = self.turns(moment.sample, moment.evidence, pending)
        if all(islice(turns, count + 1)) or (ranking := self.ranking(moment)) is None:
            return []
        reading = self.stand(moment.sample, moment.evidence)[0]
        rows = np.flatnonzero(
            reading.is_open & ~reading.records.any([*pending, *moment.evidence.checks])
        )
        return rows[np.argsort(-ranking.scores[rows], kind="stable")[:count]].tolist()

    def checks(self, sample: Sample, evidence: Evidence, count: int, taken: set[int]) -> list[int]:
        reading = self.stand(sample, evidence)[0]
        is_free, order = reading.is_open & ~reading.records.any([*taken]), reading.records.order
        return order[is_free[order]][:count].tolist()

    def run(self, sample: Sample, evidence: Evidence, count: int) -> list[int]:
        return self.checks(sample, evidence, count, set())

    def again(self, sample: Sample, evidence: Evidence) -> list[int]:
        rows = self.stand(sample, evidence)[1].undecided
        return [row for row in rows if evidence.n_skips.get(row, 0) < _MOST_SKIPS]

    def glance(self, moment: Moment) -> None:
        """A guess would sway the reader. The ranking is kept fresh, for its words."""
        self.ranking(moment)

    def review(self, moment: Moment, model: Model) -> Review:
        return Fill().review(moment, model)

    def ranking(self, moment: Moment) -> Ranking | None:
        reading, search = self.stand(moment.sample, moment.evidence)
        found, others = map(np.flatnonzero, (reading.is_found, reading.is_read & ~reading.is_found))
        name = "" if len(found) or fold(spelling(search.label)) in VERDICTS else search.label
        query = reading.description or as_phrase(name)
        wanted = (
            found
            if len(found) or reading.description
            else np.flatnonzero(reading.is_guessed & ~reading.is_read)
        )
        with moment.learner.working():
            ranking = moment.learner.ranker.rank(wanted, others, query)
        if ranking is None or not reading.is_guessed.any():
            return ranking
        lift = ranking.scores.std() * _worth_of_guesses(reading)
        return replace(ranking, scores=ranking.scores + lift * reading.is_guessed)


def _worth_of_guesses(reading: Reading) -> float:
    """Return the log odds ratio of a find, between the read records with such a guess and without.

    Guessed records rise until they are finds no more often than the other picks.
    """

    def odds(rows: Bools, expected: float) -> float:
        n_found, n_read = (
            np.count_nonzero(rows & own) for own in (reading.is_found, reading.is_read)
        )
        return (n_found + _PRIOR_ROWS * expected) / (
            n_read - n_found + _PRIOR_ROWS * (1 - expected)
        )

    ratio = odds(reading.is_guessed, _IF_GUESSED) / odds(~reading.is_guessed, _IF_NOT)
    return max(math.log(ratio), 0.0)
