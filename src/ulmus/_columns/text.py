"""Free text, as hashed words weighted by TF-IDF and reduced by SVD."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ulmus._columns.table import Matrix, Table
from ulmus._columns.wide import leading_directions
from ulmus._types import Floats, Ints, Precision, Values

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"
_MOST_WORDS = 16_384
_FEWEST_COMPONENTS, _MOST_COMPONENTS = 16, 192
_COMPONENTS_PER_WORD = 8
_SIZE = 2.2  # a text weighs in distances about as much as four numeric columns


@dataclass(frozen=True, eq=False)
class Text:
    """The column at ``position``. ``words`` are the hashes of the words that are used."""

    position: int
    words: Ints
    rarity: Floats  # each word's inverse document frequency
    projection: Floats  # (words, components)
    offset: Floats

    @property
    def origins(self) -> Ints:
        return np.full(len(self.offset), self.position)

    @property
    def units(self) -> Floats:
        return np.ones(len(self.offset))

    def encode(self, table: Table, dtype: Precision) -> Floats:
        counts = _count_words(table.column(self.position).strings())
        scores = _weigh(counts[:, self.words], self.rarity) @ self.projection
        return np.ascontiguousarray(_same_length(scores) - self.offset, dtype)

    def actions(self) -> dict[int, str]:
        return {
            self.position: f"{len(self.words):,} words reduced to {len(self.offset)} components"
        }


def learn_text(position: int, strings: Values, seed: int) -> Text | None:
    """Fit the encoding, or return None if no word is in some rows and not in others."""
    counts = _count_words(strings)
    words, n_rows_with = np.unique(counts.indices, return_counts=True)
    shared = np.flatnonzero((n_rows_with > 1) & (n_rows_with < len(strings)))
    if not shared.size:
        return None
    used = np.sort(shared[np.argsort(-n_rows_with[shared], kind="stable")[:_MOST_WORDS]])
    rarity = (1 + np.log(len(strings) / n_rows_with[used])).astype(np.float32)
    weighted = _weigh(counts[:, words[used]], rarity)
    wanted = min(_COMPONENTS_PER_WORD * weighted.nnz // len(strings), len(strings) // 2)
    n_components = int(np.clip(wanted, _FEWEST_COMPONENTS, _MOST_COMPONENTS))
    directions, scores = leading_directions(weighted, n_components, seed)
    projection = np.ascontiguousarray(directions)
    return Text(position, words[used], rarity, projection, _same_length(scores).mean(axis=0))


def _same_length(scores: Floats) -> Floats:
    # The directions suit the training texts best, so new texts would otherwise come out shorter.
    return scores * (_SIZE / np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-3))


def _count_words(strings: Values) -> Matrix:
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        token_pattern=WORD, n_features=2**20, alternate_sign=False, norm=None, dtype=np.float32
    )
    return sparse.csr_array(hasher.transform([text or "" for text in strings]))


def _weigh(counts: Matrix, rarity: Floats) -> Matrix:
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts
