"""Checks: the rows of a sample's order, taken from its start.

Any leading part of that order is a uniform sample, whatever was asked in between.
"""

from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.samples import Sample
from ulmus._types import Bools, Ints


def next_checks(order: Ints, evidence: Evidence, count: int, taken: set[int]) -> list[int]:
    """Return the next open rows in ``order``, after the checks that are still to be answered."""
    person = evidence.person
    waiting = (row for row, own in evidence.drawn_for.items() if person in (None, own))
    rows = [row for row in waiting if evidence.is_open(row) and row not in taken][:count]
    for row in map(int, order):
        if len(rows) == count:
            break
        if row not in evidence.checks and row not in taken and evidence.is_open(row):
            rows.append(row)
    return rows


def sample_size(order: Ints, evidence: Evidence) -> int:
    """Return how far along ``order`` the person has come, with no row passed over unasked."""
    is_asked, is_met = _is_asked(evidence), np.zeros(len(evidence.codes), bool)
    # It must not end on an aimed check, which was drawn for being easy.
    is_met[[row for row, step in evidence.checks.items() if step and row not in evidence.aimed]] = 1
    asked = order[: np.append(is_asked[order], False).argmin()]
    return int(np.flatnonzero(is_met[asked]).max(initial=-1)) + 1


def _is_asked(evidence: Evidence) -> Bools:
    is_asked = evidence.codes != UNLABELED
    is_asked[[*evidence.skipped, *evidence.checks]] = True
    return is_asked


def one_order(sample: Sample, evidence: Evidence) -> Ints:
    """Return one random order that all checks lie at the start of, as they were met.

    Each brings along the rows before it in its own order: the one where it passes over fewest.
    """
    if len(orders := sample.orders) == 1:
        return sample.order
    met = [row for row, step in evidence.checks.items() if step and sample.is_drawn_from[row]]
    places = np.zeros((len(orders), len(evidence.codes)), np.intp)
    np.put_along_axis(places, np.array(orders), np.arange(len(sample.order)), axis=1)
    n_passed = np.pad(np.cumsum(~_is_asked(evidence)[np.array(orders)], axis=1), ((0, 0), (1, 0)))
    parts, each, reached = [], np.arange(len(orders)), np.zeros(len(orders), np.intp)
    for row in sorted(met, key=lambda row: (evidence.checks[row], places[:, row].min())):
        ends = np.maximum(places[:, row] + 1, reached)
        k = np.lexsort((ends - reached, n_passed[each, ends] - n_passed[each, reached]))[0]
        parts.append(orders[k][reached[k] : ends[k]])
        reached[k] = ends[k]
    rows = np.concatenate([*parts, sample.order])
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


@dataclass(frozen=True, eq=False)
class Checks:
    """The checks that measure accuracy: those that were drawn from all rows."""

    rows: Ints  # those that have an answer
    n_unknown: int  # skipped, passed over, taken back or lost
    among: Ints  # other labeled rows within the sample
    beyond: Ints  # and outside it
    n_outside: int  # all rows outside it
    unknown: Ints  # the rows within it that have no label

    @classmethod
    def of(cls, drawn: Sample, evidence: Evidence) -> "Checks":
        """Only those within the sample count: after rows were added, the others miss those."""
        starts = np.concatenate([own[: sample_size(own, evidence)] for own in drawn.orders])
        is_in = np.isin(drawn.order, starts)
        sample, rest = drawn.order[is_in], drawn.order[~is_in]
        labeled, beyond = (own[evidence.codes[own] != UNLABELED] for own in (sample, rest))
        is_check = np.isin(labeled, [row for row, step in evidence.checks.items() if step])
        rows, unknown = np.sort(labeled[is_check]), np.setdiff1d(sample, labeled)
        return cls(
            rows, len(unknown) + drawn.n_lost, labeled[~is_check], beyond, len(rest), unknown
        )
