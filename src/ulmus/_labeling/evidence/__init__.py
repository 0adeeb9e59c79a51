"""Who said what of which row, when, and how the row was chosen.

A `Store` keeps that as a log on disk. A `Journal` joins the log to the rows of today's table, and
adds to it. `Evidence` is what the log comes to at one moment: a value that no later answer changes.
"""

from ulmus._labeling.evidence.evidence import Evidence
from ulmus._labeling.evidence.journal import Journal
from ulmus._labeling.evidence.labels import Label
from ulmus._labeling.evidence.lines import Chosen, Line
from ulmus._labeling.evidence.steps import Step
from ulmus._labeling.evidence.store import Point, Store, StoreError, store_beside

__all__ = [
    "Chosen",
    "Evidence",
    "Journal",
    "Label",
    "Line",
    "Point",
    "Step",
    "Store",
    "StoreError",
    "store_beside",
]
