"""Checks: the rows of a sample's order, taken from its start.

Any leading part of that order is a uniform sample, whatever was asked in between.
"""

from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence.evidence import Evidence
from ulmus._labeling.evidence.samples import Sample
from ulmus._model.estimate.checked import Aside
from ulmus._types import Bools, Ints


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

    def aside(self, wrong: Ints) -> Aside:
        """``wrong`` are the labeled rows that the model misses without their labels."""
        return Aside(
            len(self.among),
            int(np.isin(self.among, wrong).sum()),
            len(self.beyond) / max(self.n_outside, 1),
            int(np.isin(self.beyond, wrong).sum()) / max(self.n_outside, 1),
        )


def sample_size(order: Ints, evidence: Evidence) -> int:
    """Return how far along ``order`` the person has come, with no row passed over unasked."""
    is_asked, is_met = asked_rows(evidence), np.zeros(len(evidence.codes), bool)
    # It must not end on an aimed check, which was drawn for being easy.
    is_met[[row for row, step in evidence.checks.items() if step and row not in evidence.aimed]] = 1
    asked = order[: np.append(is_asked[order], False).argmin()]
    return int(np.flatnonzero(is_met[asked]).max(initial=-1)) + 1


def asked_rows(evidence: Evidence) -> Bools:
    """Mark the rows that are labeled, skipped, or drawn as checks."""
    is_asked = evidence.codes != UNLABELED
    is_asked[[*evidence.skipped, *evidence.checks]] = True
    return is_asked
