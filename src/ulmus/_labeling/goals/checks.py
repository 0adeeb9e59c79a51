"""The order in which checks are drawn, and in which they were met."""

import numpy as np

from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.checks import asked_rows
from ulmus._labeling.evidence.samples import Sample
from ulmus._types import Ints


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


def one_order(sample: Sample, evidence: Evidence) -> Ints:
    """Return one random order that all checks lie at the start of, as they were met.

    Each brings along the rows before it in its own order: the one where it passes over fewest.
    """
    if len(orders := sample.orders) == 1:
        return sample.order
    met = [row for row, step in evidence.checks.items() if step and sample.is_drawn_from[row]]
    places = np.zeros((len(orders), len(evidence.codes)), np.intp)
    np.put_along_axis(places, np.array(orders), np.arange(len(sample.order)), axis=1)
    n_passed = np.pad(np.cumsum(~asked_rows(evidence)[np.array(orders)], axis=1), ((0, 0), (1, 0)))
    parts, each, reached = [], np.arange(len(orders)), np.zeros(len(orders), np.intp)
    for row in sorted(met, key=lambda row: (evidence.checks[row], places[:, row].min())):
        ends = np.maximum(places[:, row] + 1, reached)
        k = np.lexsort((ends - reached, n_passed[each, ends] - n_passed[each, reached]))[0]
        parts.append(orders[k][reached[k] : ends[k]])
        reached[k] = ends[k]
    rows = np.concatenate([*parts, sample.order])
    return rows[np.sort(np.unique(rows, return_index=True)[1])]
