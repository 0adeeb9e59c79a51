"""Texts as weighted terms. Unlike a model's components, these keep every rare word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ulmus._data.columns.table import Matrix
from ulmus._data.columns.terms import N_HASHES
from ulmus._types import Floats, Ints

_KINDS = 3  # words, pairs and pieces of words


@dataclass(frozen=True, eq=False)
class Words:
    """TF-IDF of the terms that two rows share. Each kind of term has a third of the ``weight``."""

    places: Ints  # for each hash, its column or -1
    rarity: Floats
    weight: float

    @classmethod
    def of(cls, counts: Sequence[Matrix], weight: float) -> "Words":
        """``counts`` are those of `count_terms`, in slices of rows."""
        n_rows, n_with = sum(own.shape[0] for own in counts), np.zeros(_KINDS * N_HASHES, np.int32)
        for own in counts:
            np.add.at(n_with, own.indices, np.int32(1))
        used, places = np.flatnonzero(n_with > 1), np.full(len(n_with), -1, np.int32)
        places[used] = np.arange(len(used))
        rarity = 1 + np.log((1 + n_rows) / (1 + n_with[used]))
        return cls(places, rarity.astype(np.float32), weight)

    def encode(self, counts: Matrix, *, is_scaled: bool = True) -> Matrix:
        columns, n_rows = self.places[counts.indices], counts.shape[0]
        is_used = columns >= 0
        rows = np.repeat(np.arange(n_rows), np.diff(counts.indptr))[is_used]
        columns = columns[is_used]
        values = (1 + np.log(counts.data[is_used])) * self.rarity[columns]
        if is_scaled:
            groups = _KINDS * rows + counts.indices[is_used] // N_HASHES
            values /= np.sqrt(np.bincount(groups, values**2) * _KINDS / self.weight)[groups]
        ends = np.searchsorted(rows, np.arange(n_rows + 1)).astype(np.int32)
        return sparse.csr_array((values, columns, ends), shape=(n_rows, len(self.rarity)))
