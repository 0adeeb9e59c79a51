"""A sitting's guesses, where a row takes tags."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ulmus._data.columns.tag_targets import tag_values
from ulmus._data.columns.values import find_blanks
from ulmus._data.sources.opening import in_memory
from ulmus._data.sources.source import check_lengths
from ulmus._fits.tags.guesses import guessed_words
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.guesses import GuessColumns
from ulmus._types import Floats


def _guessers(guesses: Any) -> dict[str, Any]:
    """Each column is one guesser's, unless all hold 0 and 1, and so are one guesser's tags."""
    if isinstance(guesses, Mapping):
        return {str(name): own for name, own in guesses.items()}
    values = tag_values(guesses := in_memory(guesses, "guesses"))
    if values.ndim == 1 or {*values[~find_blanks(values)].tolist()} <= {0, 1}:
        return {str(getattr(guesses, "name", None) or "guesses"): guesses}
    names = getattr(guesses, "column_names", getattr(guesses, "columns", range(values.shape[1])))
    return dict(zip(map(str, names), values.T, strict=True))


def tag_columns(guesses: Any, n_rows: int, names: list[Label]) -> GuessColumns:
    columns = {name: guessed_words(own, names) for name, own in _guessers(guesses).items()}
    for own in columns.values():
        check_lengths(n_rows, len(own))
    return GuessColumns(tuple(columns), np.column_stack(list(columns.values())))


def guess_matrix(evidence: Evidence, tags: list[int]) -> Floats | None:
    """Return (rows, tags): the share of a row's guessers who give it each, or NaN without any."""
    if evidence.guesses is None:
        return None
    G = evidence.guesses.tagged(evidence.spellings, tags)
    n_given = np.count_nonzero(~np.isnan(G), axis=0).astype(np.float32)
    return np.nansum(G, axis=0) / np.where(n_given, n_given, np.nan)
