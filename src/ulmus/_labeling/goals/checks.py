"""Checks: the rows of a sample's order, taken from its start.

Any leading part of that order is a uniform sample, whatever was asked in between.
"""

from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.samples import Sample
from ulmus._types import Ints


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
    is_asked, is_met = evidence.codes != UNLABELED, np.zeros(len(evidence.codes), bool)
    is_asked[[*evidence.skipped, *evidence.checks]] = True
    # It must not end on an aimed check, which was drawn for being easy.
    is_met[[row for row, step in evidence.checks.items() if step and row not in evidence.aimed]] = 1
    asked = order[: np.append(is_asked[order], False).argmin()]
    return int(np.flatnonzero(is_met[asked]).max(initial=-1)) + 1


@dataclass(frozen=True, eq=False)
class Checks:
    """The checks that measure accuracy: those that were drawn from all rows."""

    rows: Ints  # those that have an answer
    n_unknown: int  # skipped, passed over, taken back or lost
    among: Ints  # other labeled rows within the sample
    beyond: Ints  # and outside it
    n_outside: int  # all rows outside it

    @classmethod
    def of(cls, drawn: Sample, evidence: Evidence) -> "Checks":
        """Only those within the sample count: after rows were added, the others miss those."""
        sample, rest = np.split(drawn.order, [sample_size(drawn.order, evidence)])
        labeled, beyond = (own[evidence.codes[own] != UNLABELED] for own in (sample, rest))
        is_check = np.isin(labeled, [row for row, step in evidence.checks.items() if step])
        n_unknown = len(sample) - len(labeled) + drawn.n_lost
        return cls(np.sort(labeled[is_check]), n_unknown, labeled[~is_check], beyond, len(rest))
