"""The fits and suggestions that start from many rows and few labels.

A `Pool` holds all that needs no label. Everything else is a function of a pool and some labels:
`classify` and `regress` give the reference on the pool's rows, `classifier.fit_classifier` and
`regressor.fit_regressor` an ELM that carries it to any row, and `pick_next` the rows to ask about.
"""

from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.few_labels.questions import pick_next
from ulmus._fits.few_labels.references import classify, prepare, regress

__all__ = ["Pool", "classify", "pick_next", "prepare", "regress"]
