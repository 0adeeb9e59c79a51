"""Free text, as hashed terms weighted by TF-IDF and reduced by SVD."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ulmus._data.columns.table import Matrix, Table
from ulmus._data.columns.terms import N_HASHES, count_terms, count_words
from ulmus._data.columns.wide import leading_directions
from ulmus._types import Floats, Ints, Precision, Values

_MOST_TERMS = 16_384  # with the components, this bounds the projection at 13 MB
_FEWEST_COMPONENTS, _MOST_COMPONENTS = 16, 384
_COMPONENTS_PER_TERM = 12  # of a usual row: names and titles need fewer than sentences
_MINOR_TERM = 0.5  # the weight of a pair or a piece, of which a word has several
_MOST_CELLS = 1_500_000  # of the matrix that is decomposed; more rows add little but time
TEXT_SIZE = 2.2  # a text weighs in distances about as much as four numeric columns


@dataclass(frozen=True, eq=False)
class Text:
    """The column at ``position``. ``words`` are the sorted hashes of the terms that are used."""

    position: int
    words: Ints
    rarity: Floats  # each term's weight: its inverse document frequency
    projection: Floats  # (terms, components)
    offset: Floats
    has_pieces: bool = False  # whether pairs and pieces of words are terms too

    @property
    def origins(self) -> Ints:
        return np.full(len(self.offset), self.position)

    @property
    def units(self) -> Floats:
        return np.ones(len(self.offset))

    def encode(self, table: Table, dtype: Precision) -> Floats:
        scores = self.directions(table.column(self.position).strings())
        return np.ascontiguousarray(_same_length(scores) - self.offset, dtype)

    def directions(self, strings: Values) -> Floats:
        """Return the texts' components. They are short where the projection misses much."""
        return self.components((count_terms if self.has_pieces else count_words)(strings))

    def components(self, counts: Matrix) -> Floats:
        return self.weighted(counts) @ self._widened

    def weighted(self, counts: Matrix) -> Matrix:
        return _weigh(_select(counts, self.words), self.rarity)

    def components_and_known(self, counts: Matrix) -> tuple[Floats, Floats]:
        """Also return how many of each row's terms are used."""
        n_known = (used := _select(counts, self.words)).sum(axis=1)
        return _weigh(used, self.rarity) @ self._widened, n_known

    def actions(self) -> dict[int, str]:
        what = "words, pairs and pieces" if self.has_pieces else "words"
        return {
            self.position: f"{len(self.words):,} {what} reduced to {len(self.offset)} components"
        }

    @cached_property
    def _widened(self) -> Floats:
        return self.projection.astype(np.float32, copy=False)


def learn_terms(position: int, counts: Matrix, most: int) -> Text | None:
    """Choose and weigh the terms, with no components yet.

    Return None if no word is in some rows and not in others.
    """
    n_rows, n_rows_with = counts.shape[0], np.bincount(counts.indices, minlength=1)
    shared = np.flatnonzero((n_rows_with > 1) & (n_rows_with < n_rows))
    if not shared.size or shared[0] >= N_HASHES:
        return None
    used = np.sort(shared[np.argsort(-n_rows_with[shared], kind="stable")[:most]])
    rarity = 1 + np.log(n_rows / n_rows_with[used])
    rarity = (rarity * np.where(used < N_HASHES, 1, _MINOR_TERM)).astype(np.float32)
    return Text(position, used, rarity, np.zeros((len(used), 0)), np.zeros(0), has_pieces=True)


def learn_text(position: int, strings: Values, seed: int) -> Text | None:
    """Fit the encoding, or return None as `learn_terms` does."""
    counts = count_terms(strings)
    if (terms := learn_terms(position, counts, _MOST_TERMS)) is None:
        return None
    weighted = terms.weighted(counts)
    wanted = min(_COMPONENTS_PER_TERM * weighted.nnz // len(strings), len(strings) // 2)
    n_components = int(np.clip(wanted, _FEWEST_COMPONENTS, _MOST_COMPONENTS))
    stride = min(1 + weighted.nnz // _MOST_CELLS, max(1, len(strings) // (8 * n_components)))
    directions = leading_directions(weighted[::stride], n_components, seed)[0]
    projection = np.ascontiguousarray(directions, np.float16)
    offset = _same_length(weighted @ projection.astype(np.float32)).mean(axis=0)
    return replace(terms, projection=projection, offset=offset)


def _same_length(scores: Floats) -> Floats:
    # The directions suit the training texts best, so new texts would otherwise come out shorter.
    return scores * (TEXT_SIZE / np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-3))


def _select(counts: Matrix, terms: Ints) -> Matrix:
    """Return these sorted columns. Indexing would take time by the width, even for one row."""
    places = np.minimum(np.searchsorted(terms, counts.indices), len(terms) - 1)
    is_used = terms[places] == counts.indices
    ends = np.append(0, np.cumsum(is_used))[counts.indptr]
    cells = (counts.data[is_used], places[is_used], ends)
    return sparse.csr_array(cells, shape=(counts.shape[0], len(terms))).sorted_indices()


def _weigh(counts: Matrix, rarity: Floats) -> Matrix:
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts
