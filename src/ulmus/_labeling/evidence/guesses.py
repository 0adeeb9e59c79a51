"""Columns of guesses, as a source of evidence. They come with the table, not from a store."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._fits.guesses import Matched, match_guesses
from ulmus._fits.tags import guessed_tags
from ulmus._types import Floats, Values


@dataclass(frozen=True, eq=False)
class GuessColumns:
    names: tuple[str, ...]
    values: Values  # (rows, columns), as they were written
    _last: list[tuple[dict[str, int], Matched]] = field(default_factory=list)
    _last_tags: list[tuple[object, Floats]] = field(default_factory=list)

    def matched(self, code_of: Mapping[str, int]) -> Matched:
        """Read them as these names' codes. The last result is kept, since every fit asks."""
        for known, matched in self._last:
            if known == code_of:
                return matched
        matched = match_guesses(self.values, list(code_of))
        codes = np.array([*code_of.values(), UNLABELED], np.int32)[matched.codes]
        self._last[:] = [(dict(code_of), matched := replace(matched, codes=codes))]
        return matched

    def tagged(self, code_of: Mapping[str, int], tags: list[int]) -> Floats:
        """Return (columns, rows, tags) of 0 and 1, with NaN in the rows that have no guess."""
        for known, G in self._last_tags:
            if known == (code_of, tags):
                return G
        names, is_tag = list(code_of), np.equal.outer(list(code_of.values()), tags)
        G = np.array([guessed_tags(own, names, len(own)) for own in self.values.T])
        G = (G @ is_tag.astype(np.float32)).clip(max=1)  # names that were merged are one tag
        self._last_tags[:] = [((dict(code_of), tags), G)]
        return G
