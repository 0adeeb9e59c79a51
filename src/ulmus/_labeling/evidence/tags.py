"""What the evidence says of each tag, for labels that are sets of them."""

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence.evidence import Evidence
from ulmus._types import Bools, Floats, Ints


def tag_matrix(evidence: Evidence, rows: Ints, codes: Ints, tags: list[int]) -> Floats:
    """Return (rows, tags) of 0 and 1, for labeled rows that have these codes.

    A tag that was first named after a row was answered is unknown for it: NaN, and not 0.
    """
    has = members(evidence, codes, tags)
    return np.where(_is_unasked(evidence, rows, tags) & ~has, np.nan, has).astype(np.float32)


def members(evidence: Evidence, codes: Ints, tags: list[int]) -> Bools:
    used, places = np.unique(codes, return_inverse=True)
    column_of, has = {tag: k for k, tag in enumerate(tags)}, np.zeros((len(used), len(tags)), bool)
    for j, code in enumerate(used.tolist()):
        has[j, [column_of[tag] for tag in evidence.members(code) if tag in column_of]] = True
    return has[places]


def sampled_tags(evidence: Evidence, checks: Ints, tags: list[int]) -> Bools:
    """Return (checks, tags): which checks are a random sample for each tag.

    Those from before it was named are not, even if they were answered again, as the likely ones
    are. Nor is the check that then brought it up: a sample must not start at a hit.
    """
    met = np.array([evidence.checks.get(row) or np.inf for row in checks.tolist()])[:, None]
    named = np.array([evidence.named_at.get(tag, 0) for tag in tags])
    is_hit = (met == named) & (met < named).any(axis=0)
    is_labeled = evidence.codes[checks] != UNLABELED
    is_hit[~is_labeled] = False
    is_hit[is_labeled] &= members(evidence, evidence.codes[checks[is_labeled]], tags)
    is_sampled = (met >= named) & ~(is_hit & (is_hit.cumsum(axis=0) == 1))
    is_sampled[is_labeled] &= ~_is_unasked(evidence, checks[is_labeled], tags)
    return is_sampled


def _is_unasked(evidence: Evidence, rows: Ints, tags: list[int]) -> Bools:
    is_unasked = np.empty((len(rows), len(tags)), bool)
    for k, tag in enumerate(tags):
        is_late, omitting = evidence.named_at.get(tag, 0) > 0, evidence.open_cells.get(tag, ())
        is_unasked[:, k] = is_late or np.isin(rows, omitting)
    is_answered = np.isin(rows, list(evidence.answered))
    answers = [evidence.answered[row] for row in rows[is_answered].tolist()]
    is_unasked[is_answered] = evidence.unasked(answers, tags)
    return is_unasked
