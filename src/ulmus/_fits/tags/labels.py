"""What a fit to tags learns from: labels, the tags' descriptions, and guesses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ulmus._data.columns.tag_targets import TagTargets, find_tags, tag_values
from ulmus._data.sources.source import check_lengths
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.guesses import match_guesses
from ulmus._types import Floats


@dataclass(frozen=True, eq=False)
class TagLabels(Labels):
    """``values`` is the matrix of the ``targets``."""

    targets: TagTargets
    descriptions: tuple[str, ...] = ()  # one for each tag, if any has one
    guesses: Floats | None = None  # (the source's rows, tags), with NaN in the rows without any

    @property
    def key(self) -> tuple[object, ...]:
        words, guesses = (self.targets.names, self.descriptions), self.guesses
        own = self.positions.tobytes(), self.values.tobytes()
        return *own, *words, None if guesses is None else hash(guesses.tobytes())


def guessed_tags(guesses: Any, targets: TagTargets, n_rows: int) -> Floats:
    """Read guesses that have any form of labels, and loose spellings of the tags."""
    own = find_tags(guesses, targets.names * (tag_values(guesses).ndim == 1), are_sure=True)
    assert own is not None
    check_lengths(n_rows, len(G := own.matrix(guesses)))
    if own.names == tuple(range(targets.n_outputs)) and own.are_columns:
        return G
    codes = match_guesses(np.array(own.names, object)[:, None], list(targets.names)).codes
    matched = (codes == np.arange(targets.n_outputs)).astype(np.float32)
    return np.where(
        own.is_labeled(guesses)[:, None], (np.nan_to_num(G) @ matched).clip(max=1), np.nan
    )
