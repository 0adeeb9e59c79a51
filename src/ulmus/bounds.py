"""Bounds on the true error of the biased step, from the labeled rows alone.

Each has the form training error + complexity + sample term, and holds with probability
1 − delta. ``maximal_discrepancy`` and ``rademacher`` estimate the complexity by fitting noise;
``ball`` bounds it in closed form, and can be a guarantee. With few labels the sample term alone
exceeds 0.5, so a bound then ranks models and certifies none.

All three take the hidden outputs H of labeled rows, and fit the squared loss to targets of −1
and +1. With more than two classes each goes against the rest, and the bounds are added up.
"""

from ulmus._fits.bounds.ball import ball
from ulmus._fits.bounds.noise import maximal_discrepancy, rademacher
from ulmus._fits.bounds.problem import Bound

__all__ = ["Bound", "ball", "maximal_discrepancy", "rademacher"]
