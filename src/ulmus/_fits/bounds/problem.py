"""What the bounds share: their result, their checked input and their sample term."""

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_consistent_length

from ulmus._checks import check_positive
from ulmus._data.columns.labels import Tally, learn_classes
from ulmus._data.columns.targets import ClassTargets
from ulmus._data.columns.values import as_values
from ulmus._elm.readout.design import Design
from ulmus._types import Floats


@dataclass(frozen=True, kw_only=True)
class Bound:
    """An upper bound on the true error rate, as the sum of three terms.

    Attributes
    ----------
    training_error : float
        The loss on the labeled rows.
    complexity : float
        How well the same family of models could fit noise.
    sample_term : float
        The price of seeing only a sample. It depends on the number of labels and on delta.
    is_guarantee : bool
        True if ``total`` provably holds with probability 1 − delta; False if it is an estimate.
    """

    training_error: float
    complexity: float
    sample_term: float
    is_guarantee: bool

    @property
    def total(self) -> float:
        """The sum of the three terms. It says nothing once it reaches the error of guessing."""
        return self.training_error + self.complexity + self.sample_term

    def __str__(self) -> str:
        return (
            f"error ≤ {self.total:.3f} ({'guarantee' if self.is_guarantee else 'estimate'}): "
            f"training {self.training_error:.3f} + complexity {self.complexity:.3f} "
            f"+ sample {self.sample_term:.3f}"
        )


class Problem(NamedTuple):
    """Two-class problems on the same rows, one a column."""

    design: Design
    signs: Floats
    offsets: Floats  # trust × the reference's outputs


def pose(
    H: ArrayLike,
    y: ArrayLike,
    reference: ArrayLike | None,
    *,
    alpha: float,
    trust: float,
    delta: float,
) -> Problem:
    """Check a bound's arguments, and turn the classes into signs."""
    if not (isinstance(alpha, Real) and alpha > 0):
        raise ValueError(f"alpha must be a number above 0, or infinity, not {alpha!r}.")
    check_positive("trust", trust, or_zero=True)
    if not (isinstance(delta, Real) and 0 < delta < 1):
        raise ValueError(f"delta must lie between 0 and 1, such as 0.05, not {delta!r}.")
    hidden = check_array(H, input_name="H")
    labels = as_values(y)
    check_consistent_length(hidden, labels)
    tally = Tally.of(labels)
    if tally.n_blank:
        raise ValueError(f"y has {tally.n_blank} blanks. Give a bound the labeled rows only.")
    classes = learn_classes(tally)
    signs = ClassTargets(classes).encode(labels)
    if reference is None:
        return Problem(Design(hidden), signs, np.zeros(signs.shape))
    outputs = check_array(reference, ensure_2d=False, dtype=np.float64, input_name="reference")
    outputs = outputs.reshape(len(outputs), -1)
    if outputs.shape not in (signs.shape, (len(signs), len(classes))):
        raise ValueError(
            f"reference has the shape {np.shape(reference)}, but y has {len(signs)} rows and "
            f"{len(classes)} classes. Give one column a class, in sorted order."
        )
    return Problem(Design(hidden), signs, trust * outputs[:, -signs.shape[1] :])


def sample_term(signs: Floats, delta: float) -> float:
    """Return 3 √(ln(1/δ) / 2l) summed over the columns, which share ``delta``."""
    n_rows, n_columns = signs.shape
    return float(n_columns * 3 * np.sqrt(np.log(n_columns / delta) / (2 * n_rows)))
