"""The encoded columns that stand for texts and pictures, and what class names say in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from ulmus._data.columns.encoded import WORDS_SHARE, Encoded
from ulmus._data.columns.encoder import Encoder
from ulmus._data.columns.table import Table
from ulmus._data.columns.terms import word_hashes
from ulmus._data.columns.text import Text
from ulmus._data.encoders import embed
from ulmus._types import Floats

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True, eq=False)
class Block:
    """A pretrained model's vectors, or the components of a text's words."""

    part: Encoded | Text
    columns: slice  # among the encoded ones
    share: float  # its weight until the labels say otherwise; a column's blocks add up to 1

    @property
    def name(self) -> str:
        return "words" if isinstance(self.part, Text) else "vectors"

    def directions(self, names: Sequence[Any], descriptions: Sequence[str] = ()) -> Floats:
        """Return (classes, columns): where each class points. One that says nothing gives zeros."""
        pairs = zip_longest(map(as_phrase, names), descriptions, fillvalue="")
        phrases = [": ".join(filter(None, pair)) for pair in pairs]
        directions = np.zeros((len(names), self.columns.stop - self.columns.start), np.float32)
        is_picture = isinstance(self.part, Encoded) and self.part.model.medium == "image"
        if is_picture or len(set(filter(None, phrases))) < 2:
            return directions
        named = [k for k, phrase in enumerate(phrases) if phrase]
        own = [phrases[k] for k in named]
        if isinstance(self.part, Text):
            vectors = self.part.directions(np.array(own, object))
        else:
            found = embed(self.part.model, own).vectors
            vectors = np.array([found[phrase] for phrase in own])
        directions[named] = vectors
        if (speaks := directions.any(axis=1)).sum() > 1:  # No text may have a name's words.
            directions[speaks] -= directions[speaks].mean(axis=0)
        return directions


def blocks_of(encoder: Encoder) -> list[Block]:
    blocks, start = [], 0
    for part in encoder.parts:
        stop = start + len(part.origins)
        if isinstance(part, Text):
            blocks.append(Block(part, slice(start, stop), 1.0))
        elif isinstance(part, Encoded):
            middle = start + len(part.center)
            blocks.append(Block(part, slice(start, middle), 1 - WORDS_SHARE * bool(part.words)))
            blocks += [Block(part.words, slice(middle, stop), WORDS_SHARE)] if part.words else []
        start = stop
    return blocks


def familiar_shares(encoder: Encoder, table: Table, *, are_own: bool = False) -> Floats:
    """Return each row's share of words that the encoding knows. It drops the others unseen.

    A pretrained model knows all. If these ``are_own`` training rows, the rarest words are known
    only thanks to them, and do not count.
    """
    known, total = np.ones((2, table.n_rows))
    parts = [block.part for block in blocks_of(encoder)]
    texts = [part for part in parts if isinstance(part, Text)]
    if len(texts) < len(parts):
        return known
    for part in texts:
        hashes, rows = word_hashes(encoder.align(table).column(part.position).strings())
        words = part.words[part.rarity < part.rarity.max()] if are_own else part.words
        known += np.bincount(rows, np.isin(hashes, words), table.n_rows)
        total += np.bincount(rows, minlength=table.n_rows)
    return known / total


def as_phrase(name: Any) -> str:
    """ "lostCard_2" gives "lost Card". Numbers and single letters, as in "topic3", say nothing."""
    words = _LETTERS.findall(_WORD_START.sub(" ", name)) if isinstance(name, str) else []
    phrase = " ".join(words)
    return "" if len(phrase) < 2 and phrase.isascii() else phrase
