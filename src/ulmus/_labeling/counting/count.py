"""Adding up: labeled rows as they are, and the others as predicted and corrected by the checks."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.counting.folds import Predicted
from ulmus._labeling.evidence.checks import Checks
from ulmus._labeling.goals import Moment
from ulmus._model.estimate.checked import LEAST_CHECKS
from ulmus._model.estimate.shares import Blank, Residuals
from ulmus._types import Floats, Ints

# A row that is labeled after some checks were drawn may have been chosen for being no check, and is
# then counted twice: as itself, and through the checks like it. This share of the blank rows may be
# so. A pick weighs less, as it is chosen without regard to its label.
_BEARABLE, _PICK_WEIGHT = 0.01, 0.2
_ROWS_AT_ONCE = 20_000


class TooFewLabels(ValueError):
    pass


class Counted(NamedTuple):
    """Of one segment, by column."""

    likely: Floats
    limits: Floats  # (2, tails, columns)
    slack: Floats  # the width that labeled rows leave open, and that no check would narrow


@dataclass(frozen=True, eq=False)
class Count:
    """All that is slow is done by `of`, and serves any segments and weights."""

    moment: Moment
    checks: Checks
    late: Ints  # labeled rows that the checks must stand for, as if they were blank
    partial: Ints  # labeled rows that were not asked about some tag
    predicted: Predicted

    @classmethod
    def of(cls, moment: Moment) -> "Count":
        evidence, order = moment.evidence, moment.sample.order
        if not (len(evidence.rows) and moment.task.columns(evidence)):
            raise TooFewLabels("there is nothing to count yet. Label some rows first.")
        checks = Checks.of(moment.sample, evidence)
        is_spread = len(checks.rows) >= LEAST_CHECKS and np.count_nonzero(evidence.sizes) > 1
        if evidence.n_blank and not (moment.task.has_classes or is_spread):
            raise TooFewLabels(
                f"a mean needs {LEAST_CHECKS} random checks at least, and amounts that differ, or "
                "nothing bounds it. Answer more checks."
            )
        late = _late(moment, checks)
        partial = evidence.rows[moment.task.omitted(evidence, evidence.rows).any(axis=1)]
        held_out = order[np.isin(order, np.r_[checks.rows, late])]
        wanted = np.r_[checks.rows, checks.among, checks.unknown, partial]
        predicted = Predicted.of(moment, checks.rows, held_out, wanted)
        return cls(moment, checks, late, partial, predicted)

    @cached_property
    def unspoken(self) -> Ints:
        """Partial rows that no check stands for: the table's, and those that a person chose."""
        answered, checks = self.moment.evidence.answered, self.moment.evidence.checks
        asked = [row for row, own in answered.items() if own.entry.chosen == "pick"]
        return np.setdiff1d(self.partial, [*asked, *checks])

    def estimate(self, weights: Floats, tails: Floats) -> Counted:
        """Return each column's weighted mean."""
        rows, has_classes = self.moment.evidence.rows, self.moment.task.has_classes
        counted = np.setdiff1d(rows, np.intersect1d(self.late, self.checks.beyond))
        (known, blank), residuals = self._parts(weights, counted), self._residuals(weights)
        likely = residuals.likely(blank)
        if has_classes:  # no share is negative, and together they stay as many
            kept = likely.clip(0, 1)
            likely = (kept * max(likely.sum(), 0) / (kept.sum() or 1)).clip(0, 1)
        surprises = blank.surprises() if has_classes else self._extremes
        ends = residuals.limits(blank, surprises, tails).clip(*self._range)
        all_known, rest = self._parts(weights, rows) if len(self.late) else (known, blank)
        least, most = all_known[::2] + rest.total * self._range
        likely = (known[1] + blank.total * likely).clip(least, most)
        low, high = (known[::2, None] + blank.total * ends).clip(least, most)
        limits = np.array([np.minimum(low, likely), np.maximum(high, likely)])
        return Counted(*(own / weights.sum() for own in (likely, limits, known[2] - known[0])))

    def _parts(self, weights: Floats, counted: Ints) -> tuple[Floats, Blank]:
        """Return the totals of the ``counted`` rows, as (3, columns), and the other rows."""
        task, evidence = self.moment.task, self.moment.evidence
        others, counted = weights.copy(), counted[weights[counted] > 0]
        others[counted] = 0
        known = np.zeros((3, self.predicted.values.shape[1]))
        asked = np.setdiff1d(np.intersect1d(self.partial, counted), self.unspoken)
        whole = np.setdiff1d(counted, asked)
        for rows in np.array_split(whole, len(whole) // _ROWS_AT_ONCE + 1):
            known += weights[rows] @ self._labels(rows)
        # A row that Ulmus asked is blank for the tags that came later.
        open_cells = weights[asked, None] * task.omitted(evidence, asked)
        known += ((weights[asked, None] - open_cells) * self._labels(asked)).sum(axis=1)
        pool = self.moment.learner.pool.positions
        pool = pool[others[pool] > 0]
        shown = open_cells * len(self.moment.learner.pool.positions) / len(weights)
        own = np.vstack([others[pool, None].repeat(known.shape[1], 1), shown])
        total = others.sum() + open_cells.sum(axis=0)
        return known, Blank(self.predicted.on(np.r_[pool, asked]), own, total)

    def _residuals(self, weights: Floats) -> Residuals:
        checks, moment = self.checks, self.moment
        rows = np.r_[checks.rows, np.intersect1d(self.late, checks.among), checks.unknown]
        own = weights[rows, None] * moment.task.speak_for(moment.evidence, rows)
        rows, own = rows[weights[rows] > 0], own[weights[rows] > 0]
        n_lost = moment.sample.n_lost * float(np.mean(weights > 0))
        return Residuals(self._labels(rows) - self.predicted.on(rows), own, n_lost)

    def _labels(self, rows: Ints) -> Floats:
        """Return (3, rows, columns): the least that each can be, the likely, and the most."""
        task, evidence = self.moment.task, self.moment.evidence
        labels = np.array([task.numbers(evidence, evidence.codes[rows])] * 3)
        for k in np.flatnonzero(np.isin(rows, list(evidence.disputes))):
            said = task.numbers(evidence, np.array([v.code for v in evidence.disputes[rows[k]]]))
            labels[:, k] = said.min(axis=0), said.mean(axis=0), said.max(axis=0)
        is_open = np.zeros(labels.shape[1:], bool) | (evidence.codes[rows, None] == UNLABELED)
        is_partial = np.isin(rows, self.partial)
        is_open[is_partial] = task.omitted(evidence, rows[is_partial])
        places, columns = np.nonzero(is_open)
        labels[::2, places, columns] = self._range
        labels[1, places, columns] = self.predicted.on(rows[places], columns)
        return labels

    @cached_property
    def _range(self) -> Floats:
        """What a label may be, as (2, 1). Of amounts, only those that were seen are known."""
        task, evidence = self.moment.task, self.moment.evidence
        if task.has_classes:
            return np.array([[0.0], [1.0]])
        amounts = task.numbers(evidence, np.flatnonzero(evidence.sizes))
        return np.array([amounts.min(axis=0), amounts.max(axis=0)])

    @cached_property
    def _extremes(self) -> Floats:
        residuals = self._labels(self.checks.rows)[1] - self.predicted.on(self.checks.rows)
        return np.array([residuals.min(axis=0, initial=0), residuals.max(axis=0, initial=0)])


def _late(moment: Moment, checks: Checks) -> Ints:
    """Return the rows that were labeled after too many of the checks were drawn.

    So is each aimed check beyond the sample: its like within the sample are checks too.
    """
    evidence = moment.evidence
    aimed = np.intersect1d(checks.beyond, list(evidence.aimed))
    others = np.setdiff1d(np.r_[checks.among, checks.beyond], aimed)
    said = [own for row in others.tolist() if (own := evidence.answered.get(row))]
    said.sort(key=lambda own: own.entry.step)
    drawn = np.sort([evidence.drawn_at[row] for row in checks.rows.tolist()])
    n_before = np.searchsorted(drawn, [own.entry.step for own in said])
    worth = np.where([own.entry.chosen == "pick" for own in said], _PICK_WEIGHT, 1)
    is_late = np.cumsum(n_before * worth) > _BEARABLE * len(drawn) * evidence.n_blank
    return np.r_[aimed, np.array([own.row for own in said], np.intp)[is_late]].astype(np.intp)
