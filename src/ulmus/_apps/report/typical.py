"""What is typical of each class: its words, and its surest pictures."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from ulmus._apps.report.contents import picture_of
from ulmus._data.columns import Encoder, Table
from ulmus._data.columns.terms import WORD
from ulmus._types import Bools, Floats, Ints, Values

_MOST_WORDS = 8
_MOST_PICTURES = 6
_MOST_CHARACTERS = 2_000  # of each text
_LEAST_ROWS = 2  # with a word, in its class
_CLEAR = 2.0  # standard errors


def describe_typical(
    encoder: Encoder, table: Table, codes: Ints, P: Floats, names: Values, shown: Ints
) -> list[dict[str, Any]]:
    """``codes`` are the rows' given classes, or else their predicted ones."""
    kinds = np.array([note.kind for note in encoder.notes()])
    if not np.isin(kinds, ["text", "image"]).any():
        return []
    words = typical_words(texts_of(encoder, table), [codes == k for k in range(len(names))])
    table = encoder.align(table)
    paths = [table.column(j).strings() for j in np.flatnonzero(kinds == "image")[:1]]
    classes = []
    for code in shown.tolist():
        own = np.flatnonzero(codes == code)
        surest = own[np.argsort(-P[own, code], kind="stable")[:_MOST_PICTURES]]
        pictures = [picture_of(path) for column in paths for path in column[surest] if path]
        if words[code] or any(pictures):
            classes.append(
                {
                    "name": names[code],
                    "words": words[code],
                    "pictures": list(filter(None, pictures)),
                }
            )
    return classes


def texts_of(encoder: Encoder, table: Table) -> list[str]:
    """Return each row's texts as one, or none if the table has no texts."""
    table, notes = encoder.align(table), enumerate(encoder.notes())
    texts = [table.column(j).strings() for j, note in notes if note.kind == "text"]
    return [" ".join((t or "")[:_MOST_CHARACTERS] for t in row) for row in zip(*texts, strict=True)]


def typical_words(texts: list[str], groups: Iterable[Bools]) -> list[list[str]]:
    """Return the words that are clearly commoner in each group, by the log of their odds ratio."""
    if not any(re.search(WORD, text) for text in texts):
        return [[] for _ in groups]
    counter = CountVectorizer(token_pattern=WORD, binary=True)
    has_word, words = counter.fit_transform(texts).tocsr(), counter.get_feature_names_out()
    totals, lists = np.asarray(has_word.sum(axis=0)).ravel(), []
    for is_in in groups:
        inside = np.asarray(has_word[is_in].sum(axis=0)).ravel()
        size = np.count_nonzero(is_in)
        outside = totals - inside
        cells = np.array([inside, size - inside, outside, len(texts) - size - outside]) + 0.5
        ratios = np.log(cells[0] * cells[3] / (cells[1] * cells[2]))
        # The ratio alone would favor the rarest words.
        is_clear = (ratios > _CLEAR * np.sqrt((1 / cells).sum(axis=0))) & (inside >= _LEAST_ROWS)
        merits = np.where(is_clear, ratios * np.sqrt(inside), 0)
        best = np.argsort(-merits, kind="stable")[:_MOST_WORDS]
        lists.append(words[best[is_clear[best]]].tolist())
    return lists
