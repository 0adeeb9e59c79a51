"""Labeling a table question by question.

A `Sitting` is a function of four things: the table, the `evidence`, one of the `tasks` and one of
the `goals`. They lead to one fit, whose `Outcome` has the estimate, the advice and the `Result`.
`Labeler` is the public face; the page and the commands use the sitting itself.
"""

from ulmus._labeling.evidence import StoreError, store_beside
from ulmus._labeling.labeler import Labeler
from ulmus._labeling.sitting import Sitting

__all__ = ["Labeler", "Sitting", "StoreError", "store_beside"]
