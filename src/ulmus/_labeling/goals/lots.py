"""Which rows a person with a name is asked, so that people who cannot see each other differ.

One question in five is common: the next check in the sample's order, which everybody answers. Other
checks come from the person's own order, and picks from their lot, a random tenth of the rows.
Names alone cannot part the rows exactly, so two lots meet in a tenth of theirs, unless one person's
answers or sheet were at hand when the other's rows were picked.
"""

from itertools import islice

import numpy as np

from ulmus._fits.few_labels import Pool
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.goals.checks import next_checks
from ulmus._types import Ints

ONE_IN = 5
_LOT = 0.1
_APART = 2**32  # from the seed of a person's checks, which picks must not follow


def own_order(sample: Sample, evidence: Evidence) -> Ints:
    person = evidence.person
    return sample.order if person is None else sample.order_by(sample.seed_of(person))


def common_checks(sample: Sample, evidence: Evidence, count: int, taken: set[int]) -> list[int]:
    if evidence.person is None:
        return next_checks(sample.order, evidence, count, taken)
    rows = (row for row in map(int, sample.order) if row not in taken and evidence.awaits(row))
    return list(islice(rows, count))


def run_of_checks(sample: Sample, evidence: Evidence, count: int) -> list[int]:
    common = common_checks(sample, evidence, count, set())
    if evidence.person is None:
        return common
    n_met = sum((evidence.person, row) in evidence.voices.met for row in evidence.checks)
    turns = [k % ONE_IN == 0 for k in range(n_met, n_met + count)]
    own = next_checks(own_order(sample, evidence), evidence, count, set(common[: sum(turns)]))
    sources = iter(own), iter(common)
    rows = (next(sources[is_common], -1) for is_common in turns)
    return [row for row in dict.fromkeys([*rows, *common]) if row >= 0][:count]


def outside_lot(pool: Pool, sample: Sample, name: str, closed: Ints, count: int) -> Ints:
    """Return the pool's rows that are not for this person, so that ``count`` are left at least."""
    distinct = pool.geometry.distinct  # equal rows are barred together
    firsts, own = pool.positions[distinct.first], sample.seed_of(name)

    def places(seed: int) -> Ints:
        return np.argsort(sample.rows.shuffled(seed + _APART))[firsts]

    n_rows, ranks = len(sample.is_drawn_from), places(own)
    for seed in set(sample.other_seeds) - {own}:
        ranks = ranks + n_rows * (places(seed) < _LOT * n_rows)
    is_free = np.bincount(distinct.place, np.isin(pool.positions, closed)) == 0
    free = np.flatnonzero(is_free)
    free = free[np.argsort(ranks[free], kind="stable")]
    return firsts[free[max(count, np.count_nonzero(ranks[free] < _LOT * n_rows)) :]]
