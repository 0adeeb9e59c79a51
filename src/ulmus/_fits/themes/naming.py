"""A name for each group of rows: the words and values that it has, and the others lack."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from ulmus._data.columns.column import Column
from ulmus._data.columns.terms import WORD
from ulmus._fits.few_labels.pool import Pool
from ulmus._phrases import amount
from ulmus._types import Floats, Ints

_TRAITS = 3
_CONTRACTED = re.compile(r"\b\w+n['\u2019]t\b|['\u2019](ve|ll|re)\b", re.IGNORECASE)
_STEM = 4  # words that share so many first letters count as one
_MINOR = 0.15  # of the best trait's merit
_MOST_COLUMNS = 300
_CORE = 0.1, 0.9  # the quantiles of a group's range
_RANGED = ("number", "duration", "date", "time")


class _Trait(NamedTuple):
    merit: float
    text: str
    key: object  # a name has one trait with each


def name_groups(pool: Pool, groups: Sequence[Ints], among: Ints) -> list[str]:
    """Return distinct names that tell groups of the pool's rows from the rest of ``among``."""
    table, notes = pool.encoder.align(pool.table), pool.encoder.notes()
    used = np.flatnonzero(pool.encoder.is_used)[:_MOST_COLUMNS].tolist()
    texts = [table.column(j).strings() for j in used if notes[j].kind == "text"]

    def value(j: int, rows: Ints) -> _Trait:
        column = table.column(j)
        find = _range if notes[j].kind in _RANGED and not column.holds_strings else _level
        merit, text = find(column, rows, among)
        return _Trait(merit, f"{notes[j].name} {text}", j)

    if texts:
        whole = [" ".join(filter(None, own)) for own in zip(*texts, strict=True)]
        traits = _words(whole, groups, among)
    else:
        traits = ([value(j, rows) for j in used if notes[j].kind != "image"] for rows in groups)
    names: list[str] = []
    for number, own in enumerate(traits, 1):
        name = _name(own) or f"group {number}"
        names.append(f"{name} ({number})" if name in names else name)
    return names


def _name(traits: list[_Trait]) -> str:
    ranked, chosen = sorted(traits, key=lambda trait: -trait.merit), dict[object, str]()
    for trait in ranked:
        if trait.merit > max(_MINOR * ranked[0].merit, 0) and len(chosen) < _TRAITS:
            chosen.setdefault(trait.key, trait.text)
    return ", ".join(chosen.values())


def _merit(inside: Floats, overall: Floats) -> Floats:
    """Of a trait that these shares of the group and of all rows have."""
    return inside * np.log((inside + 1e-9) / (overall + 1e-9))


def _words(texts: list[str], groups: Sequence[Ints], among: Ints) -> Iterator[list[_Trait]]:
    vectorizer = CountVectorizer(token_pattern=WORD, binary=True)
    texts = [_CONTRACTED.sub(" ", text) for text in texts]  # or "didn" would pass for a word
    has_word = vectorizer.fit_transform([*texts, "_"])  # so that the vocabulary is never empty
    words, overall = vectorizer.get_feature_names_out(), has_word[among].mean(axis=0).A1
    is_telling = [
        word not in ENGLISH_STOP_WORDS
        and not word.isdigit()
        and (len(word) > 1 or not word.isascii())
        for word in words
    ]
    for rows in groups:
        merits = _merit(has_word[rows].mean(axis=0).A1, overall) * is_telling
        yield [
            _Trait(merits[j], words[j], words[j][:_STEM])
            for j in np.argsort(-merits, kind="stable")[: 4 * _TRAITS]
        ]


def _level(column: Column, rows: Ints, among: Ints) -> tuple[float, str]:
    strings = column.strings()
    levels, codes = np.unique([own or "" for own in strings], return_inverse=True)
    inside, overall = (
        np.bincount(codes[own], minlength=len(levels)) / len(own) for own in (rows, among)
    )
    best = (merits := _merit(inside, overall)).argmax()
    return merits[best], f"is {levels[best] or 'blank'}"


def _range(column: Column, rows: Ints, among: Ints) -> tuple[float, str]:
    values = column.values.astype(np.float64)
    if np.isnan(values[rows]).all():
        return _level(Column("boolean", np.where(np.isnan(values), np.nan, 1)), rows, among)
    ends = np.nanquantile(values[rows], _CORE, method="nearest")
    is_within = (values >= ends[0]) & (values <= ends[1])
    low, high = Column(column.kind, ends).strings()
    if column.kind == "number":
        low, high = (amount(end, grouping="") for end in ends)
    merit = float(_merit(is_within[rows].mean(), is_within[among].mean()))
    return merit, f"is {low}" if low == high else f"{low} to {high}"
