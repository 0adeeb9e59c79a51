"""Scores for all rows, from the rows that were read."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from ulmus._data.columns import Table
from ulmus._data.columns.terms import WORD, count_terms
from ulmus._fits.finding.features import Features, read_all
from ulmus._types import Floats, Ints

_COST = 0.3
_RATIO = 50.0  # the wanted rows together weigh so many times the others
_FEWEST_OTHERS = 10  # rows at random stand in for the missing ones, since most are unwanted
_MOST_CELLS = 2_000_000  # of each class in one fit, which keeps it under a second
_WORD = re.compile(WORD)


@dataclass(frozen=True, eq=False)
class Ranking:
    scores: Floats  # the likeliest row has the highest
    weights: Floats  # of the terms


class Ranker:
    """A table's features, and the last ranking. ``options`` are those of `read_all`.

    Any thread may call any method.
    """

    def __init__(self, table: Table, **options: Any) -> None:
        self._table, (self._reader, self._rows) = table, read_all(table, **options)
        self.encoder, self.reads_texts = self._reader.encoder, self._reader.texts is not None
        self._last: tuple[Any, Ranking | None] = None, None

    def rank(self, wanted: Ints, others: Ints, description: str) -> Ranking | None:
        key, last = (wanted.tobytes(), others.tobytes(), description), self._last
        if key != last[0]:
            described = self._reader.describe(description) if description else None
            self._last = last = key, rank(self._rows, wanted, others, described)
        return last[1]

    def words(self, rows: Ints, count: int) -> list[str]:
        """Return the words of these rows that last spoke most for the class, in lower case."""
        ranking, texts = self._last[1], self._reader.texts
        if ranking is None or texts is None:
            return []
        table = self.encoder.align(self._table.take(rows))
        cells = (cell or "" for j in texts.positions for cell in table.column(j).strings())
        n_with = Counter(word for cell in cells for word in set(_WORD.findall(cell.lower())))
        words = np.array(sorted(n_with), object)
        terms = texts.words.encode(count_terms(words), is_scaled=False)
        weights = terms @ ranking.weights[: terms.shape[1]] * np.sqrt([n_with[w] for w in words])
        best = np.argsort(-weights, kind="stable")[:count]
        return words[best[weights[best] > 0]].tolist()


def rank(
    rows: Features, wanted: Ints, others: Ints, described: Features | None = None
) -> Ranking | None:
    """Minimize ½‖w‖² + Σ cost · max(0, 1 − y w·x)², where a description is one more wanted row.

    Return None if there is no wanted row to go by.
    """
    n_rows, rng = len(rows.dense), np.random.default_rng(0)
    if not len(wanted) and described is None:
        return None
    if len(others) < _FEWEST_OTHERS:
        rest = np.setdiff1d(np.arange(n_rows), wanted)
        others = np.union1d(others, rng.permutation(rest)[: _FEWEST_OTHERS - len(others)])
    if not len(others):
        return None
    most = _MOST_CELLS // (rows.terms.nnz // n_rows + rows.dense.shape[1] + 1) + 1
    wanted, others = (rng.permutation(np.sort(own))[:most] for own in (wanted, others))
    known = rows.take(np.append(others, wanted).astype(np.intp))
    known = Features.stacked([known, described]) if described else known
    y = np.arange(len(known.dense)) >= len(others)
    costs = np.where(y, _RATIO / y.sum(), 1 / len(others)) * _COST * len(y) / (1 + _RATIO)
    X = sparse.hstack([known.terms, sparse.csr_array(known.dense)], "csr", np.float64)
    machine = LinearSVC(dual=True, tol=0.03, max_iter=60, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        w = machine.fit(X, y, sample_weight=costs).coef_[0].astype(np.float32)
    n_terms = rows.terms.shape[1]
    scores = rows.terms @ w[:n_terms] + rows.dense @ w[n_terms:]
    if not len(wanted):  # a description is short, and so resembles the rows that have only a title
        lengths = 1 + np.diff(rows.terms.indptr)
        scores = (scores - np.median(scores)) * np.sqrt(np.minimum(lengths / np.median(lengths), 1))
    return Ranking(scores, w[:n_terms])
