"""The shares as they are shown: a table, which segments differ, and what more checks would do."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.counting.count import Count
from ulmus._labeling.counting.segments import Segments
from ulmus._labeling.evidence import Label
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.goals.lots import own_order
from ulmus._model.estimate.checked import LEAST_CHECKS
from ulmus._model.estimate.estimate import TAILS
from ulmus._phrases import counted, listed, quoted
from ulmus._types import Floats, Ints

USUAL_CHECKS = 200
_ROUND_MARGINS, _OFFERS = (1, 2, 3, 5), 3
_MOST_SAID = 20  # differences


class Difference(NamedTuple):
    """Places among the columns and the segments."""

    column: int
    higher: int
    lower: int


class Offer(NamedTuple):
    margin: float
    n_checks: int  # further ones, about


@dataclass(frozen=True, eq=False)
class Shares:
    names: list[Label]  # of the columns: the classes, the commonest first, or the mean
    segments: Segments
    values: Floats  # (3, segments, columns): the estimate, and its 90% interval
    differences: list[Difference]
    least_margin: float  # that checks could bring
    count: Count

    @classmethod
    def of(cls, count: Count, segments: Segments) -> "Shares":
        names, n = count.moment.task.columns(count.moment.evidence), len(segments)
        # The risk is split over all comparisons (Bonferroni).
        tails = TAILS[0] / np.array([1, max(len(names) * n * (n - 1) / 2, 1)])
        each = [segments.weights * (segments.codes == k) for k in range(n)]
        counts = (count.estimate(weights, tails) for weights in each)
        likely, limits, slack = map(np.array, zip(*counts, strict=True))
        order = np.argsort(-(np.sum(each, axis=1) @ likely), kind="stable")
        likely, (low, high) = likely[:, order], limits[..., order].transpose(1, 2, 0, 3)
        # Newcombe's limit for a difference, from those of its parts.
        reach = np.hypot((likely - low[1])[:, None], high[1] - likely) + 1e-9 * np.abs(likely)
        found = np.argwhere((likely[:, None] - likely > reach).transpose(2, 0, 1))
        values, names = np.array([likely, low[0], high[0]]), [names[k] for k in order]
        differences = list(map(Difference._make, found.tolist()))
        return cls(names, segments, values, differences, float(slack.max()) / 2, count)

    @property
    def are_amounts(self) -> bool:
        return not self.count.moment.task.has_classes

    @property
    def segment_names(self) -> list[str]:
        if (names := self.segments.names) is None:
            return ["All rows"]
        return ["(blank)" if own is None else spelling(own) for own in names.to_pylist()]

    @property
    def margin(self) -> float:
        """Half of the widest interval."""
        return float((self.values[2] - self.values[1]).max(initial=0)) / 2

    @property
    def needs_checks(self) -> bool:
        return len(self.count.checks.rows) < LEAST_CHECKS and self.margin > 0

    def table(self) -> pa.Table:
        n_segments, n_columns = self.values.shape[1:]
        is_mixed = len(set(map(type, self.names))) > 1
        columns = {"class": [*(map(spelling, self.names) if is_mixed else self.names)] * n_segments}
        columns |= dict(zip(("share", "low", "high"), self.values.reshape(3, -1), strict=True))
        if (names := self.segments.names) is not None:
            columns = {"segment": names.take(np.arange(n_segments).repeat(n_columns))} | columns
        return pa.table(columns)

    def offers(self) -> list[Offer]:
        """Return the next round margins, and the checks that would bring every interval to them."""
        moment, least = self.count.moment, self.least_margin
        n, n_blank = len(self.count.checks.rows), moment.evidence.n_blank
        if self.needs_checks or not (self.margin and n_blank):
            return []
        power = math.floor(math.log10(self.margin))
        ladder = (own * 10.0**k for k in (power, power - 1) for own in reversed(_ROUND_MARGINS))
        order = own_order(moment.sample, moment.evidence)
        is_open = moment.evidence.codes[order[np.isin(order, self._unsampled)]] == UNLABELED

        def offer(margin: float) -> Offer:
            """Rows that have their label already, as aimed checks do, cost no answer."""
            all_, factor = 1 / (n + len(is_open)), (margin - least) / (self.margin - least)
            more = is_open[: math.ceil(1 / (all_ + (1 / n - all_) * factor**2) - n)].sum()
            return Offer(margin, min(10 * math.ceil(more / 10) or 10, n_blank))

        return [offer(margin) for margin in ladder if least < margin < self.margin][:_OFFERS]

    @property
    def _unsampled(self) -> Ints:
        """The rows that further checks would add to the sample."""
        evidence, checks = self.count.moment.evidence, self.count.checks
        rows = np.r_[np.flatnonzero(evidence.codes == UNLABELED), list(evidence.checks)]
        return np.setdiff1d(rows, np.r_[checks.rows, checks.unknown]).astype(np.intp)

    @property
    def decimals(self) -> int:
        """Shares are shown to a tenth of a point, and amounts to a tenth of the margin."""
        scale = self.margin or np.abs(self.values).max() / 1000 or 1
        return max(1 - math.floor(math.log10(scale)), 0) if self.are_amounts else 3

    def spell(self, value: float) -> str:
        if self.are_amounts:
            return f"{value:,.{self.decimals}f}"
        return "<0.1%" if 0 < value < 0.0005 else f"{value:.1%}"

    def spell_margin(self, margin: float) -> str:
        if self.are_amounts:
            return f"±{float(f'{margin:.2g}'):,.12g}"
        return f"±{(points := f'{100 * margin:.2g}')} point{'s' * (points != '1')}"

    def spell_offers(self, offers: list[Offer]) -> str:
        each = [f"{own.n_checks:,} for {self.spell_margin(own.margin)}" for own in offers]
        return f"Narrower margins take further checks: about {', '.join(each)}." if each else ""

    @property
    def basis(self) -> str:
        evidence, n = self.count.moment.evidence, len(self.count.checks.rows)
        what = "weighted " * self.segments.is_weighted + ("mean" if self.are_amounts else "share")
        if not self.margin:
            return f"All rows that count have a label, so each {what} is exact for this table."
        if self.needs_checks:
            return (
                f"With {counted(n, 'random check')}, these are little more than the model's "
                f"guesses. Answer about {min(USUAL_CHECKS, evidence.n_blank):,} checks."
            )
        return (
            f"From {counted(len(evidence.rows), 'label')}, {n:,} of them random checks. Each "
            f"interval holds the {what} in this table with 90% confidence. The widest margin is "
            f"{self.spell_margin(self.margin)}."
        )

    @property
    def cautions(self) -> list[str]:
        evidence, n_skipped = self.count.moment.evidence, len(self.count.checks.unknown)
        skipped = (
            f"The intervals allow for any answer to {counted(n_skipped, 'skipped check')}. To "
            'narrow them, give each a label, if only one such as "unclear".'
        )
        disputed = (
            "The intervals allow for either answer in "
            f"{counted(len(evidence.disputes), 'conflict')}. To narrow them, settle each."
        )
        unasked = (
            f"The intervals allow for any answer in {counted(len(self.count.unspoken), 'row')} "
            "labeled before a tag was named. To narrow them, label those again."
        )
        needs = {skipped: n_skipped, disputed: evidence.disputes, unasked: len(self.count.unspoken)}
        return [sentence for sentence, is_needed in needs.items() if is_needed]

    def comparisons(self) -> list[str]:
        """Say where segments differ. All of it holds together, with 90% confidence."""
        if len(names := self.segment_names) < 2:
            return []
        lower: dict[tuple[int, int], list[str]] = {}
        for own in self.differences:
            lower.setdefault(own[:2], []).append(names[own.lower])
        found = [
            f"{'The mean' if self.are_amounts else quoted(spelling(self.names[column]))} is higher "
            f"in {quoted(names[higher])} than in {listed(others)}."
            for (column, higher), others in lower.items()
        ]
        rest = [f"There are {len(found) - _MOST_SAID:,} more such differences."]
        none = "No two segments are shown to differ."
        return found[:_MOST_SAID] + rest * (len(found) > _MOST_SAID) or [none]
