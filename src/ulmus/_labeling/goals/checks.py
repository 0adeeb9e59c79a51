"""Checks: the rows of a sample's order, taken from its start.

Any leading part of that order is a uniform sample, whatever was asked in between.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.samples import Sample
from ulmus._types import Ints

_BY_CHANCE = 0.001


def next_checks(order: Ints, evidence: Evidence, count: int, taken: set[int]) -> list[int]:
    """Return the next open rows in ``order``, after the checks that are still to be answered."""
    rows = [row for row in evidence.checks if evidence.is_open(row) and row not in taken][:count]
    for row in map(int, order):
        if len(rows) == count:
            break
        if row not in evidence.checks and row not in taken and evidence.is_open(row):
            rows.append(row)
    return rows


def sample_size(order: Ints, evidence: Evidence) -> int:
    """Return how far along ``order`` the person has come, with no row passed over unasked."""
    is_met = evidence.codes != UNLABELED
    is_met[[*evidence.skipped, *(row for row, step in evidence.checks.items() if step)]] = True
    is_asked = is_met.copy()
    is_asked[list(evidence.checks)] = True
    asked = order[: np.append(is_asked[order], False).argmin()]
    return int(np.flatnonzero(is_met[asked]).max(initial=-1)) + 1


@dataclass(frozen=True, eq=False)
class Checks:
    """The checks that measure accuracy."""

    rows: Ints  # those that have an answer
    n_unknown: int  # skipped, passed over, taken back or lost
    worth: float  # the share of the rows that they stand for which is still blank, if far from 1

    @classmethod
    def of(cls, drawn: Sample, evidence: Evidence) -> "Checks":
        """Only those within the sample count: after rows were added, the others miss those."""
        order = drawn.order
        sample = order[: sample_size(order, evidence)]
        is_labeled = evidence.codes[sample] != UNLABELED
        met = [row for row, step in evidence.checks.items() if step]
        rows, n_unknown = (
            np.intersect1d(sample[is_labeled], met).astype(np.intp),
            int((~is_labeled).sum()) + drawn.n_lost,
        )
        return cls(rows, n_unknown, _worth(order, sample, evidence.lessons()))


def _worth(order: Ints, sample: Ints, lessons: Ints) -> float:
    """Confirming the surest rows in bulk leaves harder ones than the earlier checks stood for.

    It shows as too few such answers within the sample, since they go round its checks. All the
    wrong rows are then taken to be among those that are left.
    """
    in_all, in_sample = (np.count_nonzero(lessons[rows] != UNLABELED) for rows in (order, sample))
    if (
        not len(sample)
        or stats.hypergeom.cdf(in_sample, len(order), in_all, len(sample)) > _BY_CHANCE
    ):
        return 1.0
    return float((1 - in_all / len(order)) / (1 - in_sample / len(sample)))
