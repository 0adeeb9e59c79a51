"""Which rows a promise fills, and what further checks would add."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence, Journal
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.goals.checks import next_checks, one_order
from ulmus._labeling.goals.forecast import Forecast, Outlook
from ulmus._labeling.goals.lots import own_order
from ulmus._labeling.goals.promise import LOOKS, Ranked, Ranking, Tally
from ulmus._labeling.goals.terms import Promise
from ulmus._types import Ints

_WORTH_CHECKING = 0.03  # of the blank rows: a smaller gain is within the forecast's noise
_USUAL_LOOK = max(LOOKS, key=LOOKS.__getitem__)
_NEARLY = 0.8  # fewer checks are offered if they would fill this share of what those would
_MOST_OFFERED = 500
_FOR_ACCURACY = 20
_NO_ROWS = np.arange(0)


class Plan(NamedTuple):
    """Where the next checks are drawn, until there are ``look`` of them."""

    order: Ints  # the sample's, with the surest rows first
    look: int
    until: int | None  # the step at which the model was frozen, unless all rows are alike to it
    n_lessons: int


class Filling:
    """The promises that this evidence allows.

    ``predict`` fits a model to each row's code. ``factor`` is how many times its mean doubt the
    present model's error is thought to be. The ``unread`` rows get no prediction, and so their
    checks, however easy, must not vouch for the others.
    """

    def __init__(
        self,
        sample: Sample,
        evidence: Evidence,
        predict: Callable[[Ints], Ranked],
        factor: float,
        unread: Ints = _NO_ROWS,
    ) -> None:
        self._sample, self._evidence, self._predict = sample, evidence, predict
        self._factor, self._unread = factor, unread
        self._blank = np.flatnonzero(evidence.codes == UNLABELED)
        self._blank = self._blank[~np.isin(self._blank, unread)]
        self._order = one_order(sample, evidence)
        self._met = met_checks(self._order, evidence)
        n_unaimed = next((k for k, row in enumerate(self._met) if row in evidence.aimed), None)
        # Checks that come before the first aimed one and the first look teach, and do not judge.
        is_early = (len(self._met) if n_unaimed is None else n_unaimed) < min(LOOKS)
        self._early = self._met[:n_unaimed] if is_early else []

    def rows(self, max_error: float) -> Ints:
        """Return the blank rows that can take the present model's prediction."""
        return self._best(max_error)[0]

    def promise(self, max_error: float) -> Promise:
        (rows, look), n_blank = self._best(max_error), self._evidence.n_blank
        lessons = self._evidence.lessons()
        is_taught = np.count_nonzero(np.bincount(lessons + 1)[1:]) > 1
        is_taught = is_taught or np.ptp(self._predict(lessons).codes) > 0  # by names or guesses
        has_more = is_taught and len(rows) < len(self._blank)
        offer = self._offer(max_error, len(rows)) if has_more else None
        more, likely, low, high = 0, len(rows), len(rows), len(rows)
        if offer:
            more, likely, high = offer.more_checks, offer.likely, offer.high
            low = max(offer.low, low)
        return Promise(
            max_error, len(rows), n_blank, look, more, likely, low, high, bool(is_taught)
        )

    def plan(self, max_error: float, count: int) -> Plan:
        """Aim the next checks, ``count`` or more, at the rows that a promise could fill."""
        done, evidence = len(self._met), self._evidence
        order = own_order(self._sample, evidence)
        offer = self._offer(max_error, len(self.rows(max_error)))
        wanted = done + offer.more_checks if offer else max(_USUAL_LOOK, done + 1)
        reached = max((look for look in LOOKS if look <= done + count), default=0)
        look = next((own for own in LOOKS if own >= max(wanted, reached)), max(LOOKS))
        outlook = self._forecast.best(max_error, look) if look > done else None
        ranking = self._forecast.ranking
        if outlook is None or outlook.n_rows == len(ranking.rows):
            return Plan(order, look, None, evidence.n_lessons)
        is_sure = np.isin(order, ranking.rows[: outlook.n_rows])
        return Plan(
            np.r_[order[is_sure], order[~is_sure]], look, evidence.revision, evidence.n_lessons
        )

    def _best(self, max_error: float) -> tuple[Ints, int]:
        """Return the rows, and the look that vouches for them. All looks hold at once."""
        best: Ints = np.arange(0)
        best_look = 0
        for look, tally in self._tallies.items():
            rows, room = tally.vouch(max_error, LOOKS[look], self._sample.n_left)
            if room:
                others = np.setdiff1d(self._blank, rows)
                surest = np.argsort(-self._present.confidence[others], kind="stable")[:room]
                rows = np.append(rows, others[surest])
            if len(rows) > len(best) or not best_look:
                best, best_look = rows, look
        return best, best_look

    def _offer(self, max_error: float, n_filled: int) -> Outlook | None:
        """Return the fewest further checks that are likely to fill clearly more rows."""
        done, n_blank = len(self._met), len(self._blank)
        offers: list[Outlook] = []
        for look in (look for look in LOOKS if 0 < look - done <= _MOST_OFFERED):
            if look > _USUAL_LOOK and offers:
                break
            own = self._forecast.best(max_error, look)
            enough = min(n_filled + _WORTH_CHECKING * n_blank, n_blank - (look - done))
            if own is not None and own.likely >= enough and own.probable > n_filled:
                offers.append(own)
        most = max((own.probable + own.more_checks for own in offers), default=0)
        return next(
            (own for own in offers if own.probable + own.more_checks >= _NEARLY * most), None
        )

    @cached_property
    def _tallies(self) -> dict[int, Tally]:
        """Judge the last two looks, and the earlier ones that need no further model."""
        tallies: dict[int, Tally] = {}
        ranking = None
        frozen: Ints = np.arange(0)
        for look in (look for look in reversed(LOOKS) if look <= len(self._met)):
            checks, evidence = self._met[:look], self._evidence
            steps = [evidence.aimed[row] for row in checks if row in evidence.aimed]
            early, until = self._early if steps else [], evidence.checks[checks[-1]]
            if 2 * len(steps) > look - len(early):
                until = steps[-1]
            lessons = self._evidence.lessons(until or 0, with_checks=early)
            if ranking is None or not np.array_equal(lessons, frozen):
                if len(tallies) >= 2:
                    break
                ranking, frozen = self._rank(lessons), lessons
            tallies[look] = ranking.tally(checks, self._sample.n_lost)
        return tallies

    @cached_property
    def _forecast(self) -> Forecast:
        ranking = self._rank(self._evidence.lessons(with_checks=self._early))
        tally, done = ranking.tally(self._met, self._sample.n_lost), len(self._met)
        if len(self._early) < done:
            return Forecast(ranking, tally.n, tally.misses, 1.0, done)
        return Forecast(ranking, tally.n, tally.misses, self._factor, done, done)

    @cached_property
    def _present(self) -> Ranked:
        return self._predict(self._evidence.codes)

    def _rank(self, lessons: Ints) -> Ranking:
        order = self._order[
            (lessons[self._order] == UNLABELED) & ~np.isin(self._order, self._unread)
        ]
        codes = self._evidence.first_codes.copy()
        codes[list(self._evidence.disputes)] = len(self._evidence.values)  # missed, until settled
        return Ranking.of(order, self._predict(lessons), codes, self._present.codes)


def draw_aimed(journal: Journal, plan: Plan, count: int) -> list[int]:
    """Draw by the plan, once enough checks from all rows are there to measure the accuracy."""
    evidence = journal.evidence
    missing = _FOR_ACCURACY - len(evidence.checks.keys() - evidence.aimed.keys())
    if missing > 0:
        order = own_order(journal.sample, evidence)
        journal.draw(next_checks(order, evidence, min(missing, count), set()))
    journal.draw(rows := next_checks(plan.order, journal.evidence, count, set()), aimed=plan.until)
    return rows


def met_checks(order: Ints, evidence: Evidence) -> list[int]:
    """Return the checks that were answered or skipped, in that order. A sheet's are one step."""
    met = [row for row, step in evidence.checks.items() if step]
    in_order = order[np.isin(order, met)].tolist()
    return sorted(in_order, key=lambda row: evidence.checks[row] or 0)
