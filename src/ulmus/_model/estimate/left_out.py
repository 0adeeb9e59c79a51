"""What a fit has seen of its own mistakes. The report shows them; the model file omits them."""

from dataclasses import dataclass

from ulmus._types import Floats, Ints, Values


@dataclass(frozen=True, eq=False)
class LeftOut:
    """Some labeled rows' targets, and their predictions had each not been fitted to.

    Both are in the form that ``predict`` returns. Tags are 0/1 columns, with NaN where unknown.
    """

    given: Values
    predicted: Values
    probabilities: Floats | None = None  # as ``predict_proba`` returns them
    rows: Ints | None = None  # their positions in the source, if the fit knows them
    with_guesses: Floats | None = None  # the probabilities given those rows' guesses, if any
