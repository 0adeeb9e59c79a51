"""The few-label fit for rows that have any number of tags. docs/methods/tags.md has the steps.

Labels are a (rows, tags) matrix of 0 and 1, with NaN where a tag is unknown for a row.
"""

from ulmus._fits.tags.basis import basis_of
from ulmus._fits.tags.fit import fit_tags, glance_at_tags
from ulmus._fits.tags.guesses import guessed_tags
from ulmus._fits.tags.labels import TagLabels

__all__ = ["TagLabels", "basis_of", "fit_tags", "glance_at_tags", "guessed_tags"]
