"""Texts → counts of hashed terms: words and marks, pairs of them, and pieces of words.

Pieces join the forms of a word, its misspellings and its compounds. The hashes are part of the
model file's format.
"""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain, count

import numpy as np
from scipy import sparse
from sklearn.utils import murmurhash3_32

from ulmus._data.columns.table import Matrix
from ulmus._types import Ints, Values

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"
_TOKEN = re.compile(rf"{WORD}|\S")
N_HASHES = 2**20  # for each of the three kinds of term, words first
_PIECE = 4  # characters
_LONGEST_WORD = 40  # a longer one is a code, and only its start is cut into pieces
_MIXER = 1_000_003


def count_terms(strings: Values) -> Matrix:
    """Return a (rows, 3 · N_HASHES) matrix."""
    places: dict[str, int] = defaultdict(count().__next__)
    rows = [list(map(places.__getitem__, _TOKEN.findall((text or "").lower()))) for text in strings]
    ends = np.cumsum([0, *map(len, rows)])
    tokens = np.fromiter(chain(*rows), np.int64, ends[-1])

    hashes = [_hashes(token) for token in places]
    words = np.array([word for word, _ in hashes], np.int64)[tokens]
    before = np.roll(words, 1)
    before[ends[:-1][np.diff(ends) > 0]] = 1  # a text's first word pairs with its start
    pairs = (before * _MIXER + words) % N_HASHES

    pieces = [some for _, some in hashes]
    piece_ends = np.cumsum([0, *map(len, pieces)])
    by_token = _counts(np.fromiter(chain(*pieces), np.int64), piece_ends, N_HASHES)
    kinds = [_counts(words, ends, N_HASHES), _counts(pairs, ends, N_HASHES)]
    return sparse.hstack([*kinds, _counts(tokens, ends, len(places)) @ by_token], format="csr")


def word_hashes(strings: Values) -> tuple[Ints, Ints]:
    """Return the hash that ``count_terms`` gives each word and mark, and the row that it is in."""
    rows = [_TOKEN.findall((text or "").lower()) for text in strings]
    hashes = np.fromiter((_hashes(token)[0] for token in chain(*rows)), np.int64)
    return hashes, np.repeat(np.arange(len(rows)), list(map(len, rows)))


def count_words(strings: Values) -> Matrix:
    """Return a (rows, N_HASHES) matrix of words alone, as models of format 1 count them."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        token_pattern=WORD, n_features=N_HASHES, alternate_sign=False, norm=None, dtype=np.float32
    )
    return sparse.csr_array(hasher.transform([text or "" for text in strings]))


@lru_cache(maxsize=50_000)
def _hashes(token: str) -> tuple[int, list[int]]:
    """Return the hash of a word, and those of its pieces."""
    framed = f" {token[:_LONGEST_WORD]} "
    pieces = [framed[k : k + _PIECE] for k in range(max(1, len(framed) - _PIECE + 1))]
    return _hash(token), list(map(_hash, pieces))


def _hash(term: str) -> int:
    return int(murmurhash3_32(term.encode(errors="replace"), positive=True)) % N_HASHES


def _counts(columns: Ints, ends: Ints, width: int) -> Matrix:
    cells = (np.ones(len(columns), np.float32), columns, ends)
    counts = sparse.csr_array(cells, shape=(len(ends) - 1, width), copy=True)
    counts.sum_duplicates()
    return counts
