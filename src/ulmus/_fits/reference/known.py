"""What is known of the classes: some rows' labels, and about how large each class is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, softmax

from ulmus._types import Bools, Floats, Ints

# Class sizes are Dirichlet with one of these counts for each class: any sizes, similar ones, or
# equal ones, as in a designed collection. The labels say which.
_EVENNESS, _EVENNESS_PRIOR = np.array([[0.5], [4.0], [100.0]]), np.log([0.3, 0.2, 0.5])
_GIVEN_SHARES_WEIGHT = 50  # in labels a class


@dataclass(frozen=True, eq=False)
class Known:
    rows: Ints  # the labeled ones, among the distinct rows; a row may come more than once
    codes: Ints
    probe: Ints  # a sample of the unlabeled rows
    shares: Floats  # each class's expected share of all rows
    certainty: float  # how many labels those shares are worth
    are_shares_given: bool

    @classmethod
    def of(cls, rows: Ints, codes: Ints, probe: Ints, class_prior: Floats | None) -> "Known":
        if class_prior is not None:
            certainty = len(codes) + _GIVEN_SHARES_WEIGHT * len(class_prior)
            return cls(rows, codes, probe, class_prior, certainty, True)
        return cls(rows, codes, probe, *expected_shares(np.bincount(codes)), False)

    def take(self, labels: Ints | Bools) -> "Known":
        return replace(self, rows=self.rows[labels], codes=self.codes[labels])

    @property
    def targets(self) -> Floats:
        """The labels as indicators, (l, k), less their expected mean."""
        return (self.codes[:, None] == np.arange(len(self.shares))) - self.shares

    @property
    def own_pull(self) -> Floats:
        """How far each label has raised its own class's log share, (l, k)."""
        pulls = np.zeros((len(self.codes), len(self.shares)), np.float32)
        if not self.are_shares_given:
            counts = self.certainty * self.shares[self.codes]
            pulls[np.arange(len(pulls)), self.codes] = 1 / np.maximum(counts - 0.5, 1)
        return pulls


def expected_shares(counts: Ints) -> tuple[Floats, float]:
    """Return the classes' posterior mean shares, and the number of labels that is as certain."""
    k, seen = len(counts), counts + _EVENNESS
    totals = seen.sum(axis=1, keepdims=True)
    evidence = (gammaln(seen) - gammaln(_EVENNESS)).sum(axis=1, keepdims=True)
    evidence += gammaln(k * _EVENNESS) - gammaln(totals)
    beliefs, means = softmax(_EVENNESS_PRIOR + evidence[:, 0]), seen / totals
    shares = beliefs @ means
    variances = beliefs @ (means * (1 - means) / (totals + 1) + (means - shares) ** 2)
    return shares, float(shares @ (1 - shares) / variances.sum() - 1)
