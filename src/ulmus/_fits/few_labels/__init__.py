"""The fits and suggestions that start from many rows and few labels.

A `Pool` holds all that needs no label. Everything else is a function of a pool and some labels:
`classify` and `regress` give the reference on the pool's rows, `classifier.fit_classifier` and
`regressor.fit_regressor` an ELM that carries it to any row, and `pick_next` the rows to ask about.
The classes' names and any guesses are `request.Hints`, which work with no label at all.
"""

from ulmus._fits.few_labels.new_kinds import growth_of_unknown
from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.few_labels.questions import doubt_of_guesses, pick_next
from ulmus._fits.few_labels.references import classify, prepare, regress

__all__ = [
    "Pool",
    "classify",
    "doubt_of_guesses",
    "growth_of_unknown",
    "pick_next",
    "prepare",
    "regress",
]
