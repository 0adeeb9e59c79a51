"""What the evidence comes to in a search for one class. None of it needs the whole fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._data.tables.label_sources import ANSWERED, CONFLICT, DUPLICATE, GIVEN, SKIPPED, UNREAD
from ulmus._labeling.goals import Fill, Find, Search
from ulmus._labeling.goals.reading import Reading
from ulmus._labeling.result import Outcome, Result
from ulmus._labeling.status import Figures
from ulmus._types import Ints, Values


@dataclass(frozen=True, eq=False)
class Findings(Outcome):
    goal: Find

    @cached_property
    def reading(self) -> Reading:
        return self.goal.stand(self.moment.sample, self.moment.evidence)[0]

    @cached_property
    def search(self) -> Search:
        return self.goal.stand(self.moment.sample, self.moment.evidence)[1]

    @cached_property
    def figures(self) -> Figures:
        search = self.search
        return Figures(self.moment.evidence.revision, search.next, search.advice, search=search)

    @property
    def guesses(self) -> None:
        return None

    @property
    def doubtful_checks(self) -> list[int]:
        return []

    @property
    def point(self) -> None:
        return None

    @property
    def curve(self) -> Ints:
        """The number of records that had been answered at each find. Given ones are at 0."""
        reading = self.reading
        places = np.flatnonzero(reading.is_found[reading.answered]) + 1
        return np.append(np.zeros(self.search.n_found - len(places), np.intp), places)

    def read(self) -> Result:
        """Return the labels that a person gave. Duplicates share one, and no row is predicted."""
        evidence, reading = self.moment.evidence, self.reading
        leaders, is_labeled = reading.records.leaders, evidence.codes != UNLABELED
        shared = np.full_like(evidence.codes, UNLABELED)
        shared[leaders[is_labeled]] = evidence.codes[is_labeled]
        shared[reading.is_found] = reading.code or 0
        source = np.select(
            [is_labeled, reading.is_read[leaders], reading.is_skipped[leaders]],
            [GIVEN, DUPLICATE, SKIPPED],
            UNREAD,
        ).astype(object)
        source[list(evidence.answered)] = ANSWERED
        labels = evidence.decode(np.where(is_labeled, evidence.codes, shared[leaders]))
        labels[list(evidence.disputes)], source[list(evidence.disputes)] = None, CONFLICT
        return Result(labels, source, None, None)

    @property
    def others(self) -> list[int]:
        """The codes of the other answers that rows have."""
        used = np.flatnonzero(self.moment.evidence.sizes).tolist()
        return [code for code in used if code != self.reading.code]

    def guessed(self) -> Values:
        """Return every row's label, with a guess for the unread ones.

        The ranking says which are of the class. A fit would take the finds for a fair sample of
        the rows, and see the class everywhere.
        """
        labels, reading, evidence = self.read().labels, self.reading, self.moment.evidence
        leaders, ranking = reading.records.leaders, self.goal.ranking(self.moment)
        rest = self.result(Fill()).labels if len(self.others) > 1 else labels
        is_taken = np.equal(rest, np.array(None)) | (rest == self.search.label)
        usual = max(self.others, key=evidence.sizes.__getitem__, default=UNLABELED)
        rest = np.where(is_taken, evidence.decode(np.array([usual])), rest)
        if ranking is not None:
            rows = np.flatnonzero(reading.records.is_leader & ~reading.is_read)
            likely = rows[np.argsort(-ranking.scores[rows])[: reading.pace.n_likely]]
            rest[np.isin(leaders, likely)] = self.search.label
        rest[reading.is_found[leaders]] = self.search.label  # also where people differ
        return np.where(np.equal(labels, np.array(None)), rest, labels)

    def found(self) -> Ints:
        """Return one row of each found record: the first that has the label."""
        evidence, reading = self.moment.evidence, self.reading
        disputed = [
            row for row in evidence.disputes if reading.is_found[reading.records.leaders[row]]
        ]
        rows = np.append(np.flatnonzero(evidence.codes == reading.code), disputed).astype(np.intp)
        return np.sort(rows[np.unique(self.goal.first[rows], return_index=True)[1]])

    def words(self, count: int) -> list[str]:
        """Return the words that speak most for the class, among those of its rows."""
        self.goal.ranking(self.moment)
        return self.moment.learner.ranker.words(self.found(), count)
