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
    def of(
        cls,
        rows: Ints,
        codes: Ints,
        probe: Ints,
        class_prior: Floats | None,
        hinted: Floats | None = None,
    ) -> "Known":
        """``hinted`` holds a share for each class, which stands where the class has no label.

        People label some classes first, so a class without a label need not be a small one.
        """
        if class_prior is not None:
            certainty = len(codes) + _GIVEN_SHARES_WEIGHT * len(class_prior)
            return cls(rows, codes, probe, class_prior, certainty, True)
        counts = np.bincount(codes, minlength=0 if hinted is None else len(hinted))
        if hinted is None or counts.all():
            return cls(rows, codes, probe, *expected_shares(counts), False)
        shares, has_label = hinted / hinted.sum(), counts > 0
        if has_label.sum() > 1:
            shares[has_label] = expected_shares(counts[has_label])[0] * shares[has_label].sum()
        return cls(rows, codes, probe, shares, len(shares), False)

    @property
    def has_label(self) -> Bools:
        """Mark the classes that have one."""
        return np.bincount(self.codes, minlength=len(self.shares)) > 0

    def among(self, classes: Bools) -> "Known":
        """Return what is known if there were only these classes. They include the labeled ones."""
        codes, shares = (np.cumsum(classes) - 1)[self.codes], self.shares[classes]
        shares = shares / shares.sum()
        return Known.of(
            self.rows, codes, self.probe, shares if self.are_shares_given else None, shares
        )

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
            counts = max(self.certainty, len(self.codes)) * self.shares[self.codes]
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
