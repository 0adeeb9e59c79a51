"""Reading guesses of tags, in any form that labels have, and loosely spelled."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ulmus._data.columns.tag_cells import TagCells
from ulmus._data.columns.tag_targets import find_tags, tag_sets, tag_values
from ulmus._data.columns.values import find_blanks
from ulmus._data.sources.source import check_lengths
from ulmus._fits.guesses import match_guesses
from ulmus._types import Floats, Values


def guessed_tags(guesses: Any, names: Sequence[Any], n_rows: int) -> Floats:
    """Return (rows, tags) of 0 and 1. A blank, a refusal or unknown names alone give NaN."""
    check_lengths(n_rows, len(rows := guessed_words(guesses, names).tolist()))
    place_of = {own: j for j, own in enumerate(dict.fromkeys(rows))}
    words = list({word for own in place_of for word in own or ()})
    codes = match_guesses(np.fromiter(words, object), names).codes.tolist()
    code_of, G = dict(zip(words, codes, strict=True)), np.zeros((len(place_of), len(names)))
    for own, j in place_of.items():
        found = [code_of[word] for word in own or () if code_of[word] >= 0]
        G[j, found] = 1
        if own != () and not found:
            G[j] = np.nan
    return G.astype(np.float32)[[place_of[own] for own in rows]]


def guessed_words(guesses: Any, names: Sequence[Any]) -> Values:
    """Return each row's tags as a tuple, in their own spellings, or None for a blank."""
    values = tag_values(guesses)
    if values.ndim == 2 and values.shape[1] > 1:
        own = find_tags(guesses, () if hasattr(guesses, "columns") else names, are_sure=True)
        assert own is not None
        sets, places = tag_sets(own.matrix(guesses) == 1, own.names)
        return np.where(own.is_labeled(guesses), np.fromiter(sets, object)[places], np.array(None))
    cells = np.where(find_blanks(values), np.array(None), values).ravel().tolist()
    texts = Counter(cell for cell in cells if isinstance(cell, str))
    form = TagCells.of(texts, list(map(str, names)))
    read = {text: tuple(form.split(text)) for text in texts}
    whole = (read.get(own, own if isinstance(own, tuple | None) else (own,)) for own in cells)
    return np.fromiter(whole, object, len(cells))
