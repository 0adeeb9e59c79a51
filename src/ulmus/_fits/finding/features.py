"""Every row of a table, as the ranker sees it.

A block's weight is the squared length that it gives a row. `benchmarks/finding.py` judges them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.kernel_approximation import Nystroem
from sklearn.preprocessing import normalize

from ulmus._data.columns import Encoder, Table, learn_encoder
from ulmus._data.columns.encoded import Encoded
from ulmus._data.columns.table import Matrix
from ulmus._data.columns.terms import count_terms
from ulmus._data.columns.text import Text
from ulmus._data.encoders import embed
from ulmus._data.sources.sampling import draw_positions
from ulmus._fits.finding.words import Words
from ulmus._progress import task
from ulmus._types import Floats, Ints

_WORDS, _HEADINGS = 1.0, 0.1
_TOPICS = {10: 0.2, 100: 0.2}  # by the number of components: broad subjects, and narrow ones
# Vectors weigh as much as so many terms of a row, within these bounds: short texts need them most.
_TERMS_FOR_VECTORS, _VECTORS = 100, (0.1, 2.0)
_NODES_BESIDE, _NODES_ALONE = 0.3, 8.0
_LINEAR = 0.25  # of the nodes' weight. It tells rows apart that lie far from every node.
_HEADING = 0.25  # a column with less than this share of the words is a title, or keywords
_MOST_NODES, _FEWEST_NODES = 512, 64
_MOST_NODE_CELLS = 100_000_000
_SAMPLE_ROWS, _ROWS_AT_ONCE = 4_000, 2_000


@dataclass(frozen=True, eq=False)
class Features:
    terms: Matrix  # sparse, (rows, terms)
    dense: Floats

    @classmethod
    def stacked(cls, parts: Sequence["Features"]) -> "Features":
        terms = sparse.vstack([own.terms for own in parts], format="csr")
        return cls(terms, np.vstack([own.dense for own in parts]))

    def take(self, rows: Ints) -> "Features":
        return Features(self.terms[rows], self.dense[rows])


@dataclass(frozen=True, eq=False)
class Texts:
    """All columns of text as one, and once more the short ones alone."""

    positions: list[int]
    words: Words
    headings: Words
    are_headings: list[bool]
    topics: Text  # the leading components of its words join a word with those that it comes with
    center: Floats
    n_terms: float  # of a usual row

    @classmethod
    def of(cls, parts: Sequence[Text], counts: Sequence[Sequence[Matrix]]) -> "Texts":
        """``counts`` has each column's, for each slice of rows."""
        sizes = np.sum([[own.nnz for own in columns] for columns in counts], axis=0)
        are_headings = (sizes < _HEADING * sizes.sum()).tolist()
        whole = [reduce(add, columns) for columns in counts]
        short = [_joined(columns, are_headings) for columns in counts]
        topics = parts[int(sizes.argmax())]
        topics = replace(topics, projection=topics.projection[:, : max(_TOPICS)])
        some = np.vstack([topics.components(own) for own in whole[:: len(whole) // 3 + 1]])
        words, headings = Words.of(whole, _WORDS), Words.of(short, _HEADINGS)
        positions = [part.position for part in parts]
        n_terms = sizes.sum() / sum(own.shape[0] for own in whole)
        return cls(positions, words, headings, are_headings, topics, some.mean(axis=0), n_terms)

    def encode(self, columns: Sequence[Matrix]) -> Features:
        whole, short = reduce(add, columns), _joined(columns, self.are_headings)
        terms = sparse.hstack([self.words.encode(whole), self.headings.encode(short)], format="csr")
        topics = self.topics.components(whole)
        topics -= self.center * topics.any(axis=1, keepdims=True)
        blocks = [weight**0.5 * normalize(topics[:, :count]) for count, weight in _TOPICS.items()]
        return Features(terms, np.hstack(blocks))


@dataclass(frozen=True, eq=False)
class Nodes:
    """Radial nodes on the columns that hold neither text nor pictures."""

    encoder: Encoder
    scale: float
    layer: Nystroem

    @classmethod
    def of(cls, encoder: Encoder, sample: Table, n_rows: int, seed: int) -> "Nodes":
        Z = encoder.encode(sample, np.float32)
        scale = float(Z.var(axis=0).sum() or 1.0) ** -0.5
        count = min(max(_MOST_NODE_CELLS // n_rows, _FEWEST_NODES), _MOST_NODES, len(Z))
        layer = Nystroem(gamma=0.5, n_components=count, random_state=seed)
        return cls(encoder, scale, layer.fit(scale * Z.astype(np.float64)))

    def encode(self, table: Table) -> Floats:
        Z = self.scale * self.encoder.encode(table, np.float64)
        return np.hstack([self.layer.transform(Z), _LINEAR**0.5 * Z], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Reader:
    """Turns rows, and a description of those that are wanted, into features."""

    encoder: Encoder
    texts: Texts | None
    models: list[list[Encoded]]  # the columns of each pretrained model, whose vectors are added
    nodes: Nodes | None

    def encode(self, table: Table, counts: Sequence[Matrix]) -> Features:
        vectors = [sum(own.encode(table, np.float32) for own in some) for some in self.models]
        nodes = [self.nodes.encode(table)] if self.nodes else []
        return self._assemble(table.n_rows, counts, vectors, nodes)

    def describe(self, description: str) -> Features | None:
        """Return it as one more row, unless it has nothing in common with the table's."""
        if self.texts is None:
            return None
        counts = [count_terms(np.array([description], object))] * len(self.texts.positions)
        vectors = [
            embed(first.model, [description]).vectors[description][None] - first.center
            if first.model.medium == "text"
            else np.zeros((1, len(first.center)))
            for first, *_ in self.models
        ]
        width = self.nodes.encoder.width + self.nodes.layer.n_components if self.nodes else 0
        own = self._assemble(1, counts, vectors, [np.zeros((1, width))])
        return own if own.terms.nnz or own.dense.any() else None

    def _assemble(
        self, n_rows: int, counts: Sequence[Matrix], vectors: list[Any], nodes: list[Floats]
    ) -> Features:
        nothing = Features(sparse.csr_array((n_rows, 1), dtype=np.float32), np.zeros((n_rows, 0)))
        own = self.texts.encode(counts) if self.texts else nothing
        weight = np.clip(_TERMS_FOR_VECTORS / (self.texts.n_terms if self.texts else 1), *_VECTORS)
        blocks = [weight**0.5 * normalize(block) for block in vectors]
        weight = _NODES_BESIDE if self.texts or self.models else _NODES_ALONE
        blocks += [weight**0.5 * block for block in nodes]
        return Features(own.terms, np.hstack([own.dense, *blocks], dtype=np.float32))


def read_all(table: Table, *, seed: int, **options: Any) -> tuple[Reader, Features]:
    """``options`` are the parameters ``columns`` and ``encoder``."""
    sample = table.take(draw_positions(table.n_rows, _SAMPLE_ROWS, np.random.default_rng(seed)))
    encoder = learn_encoder(sample, seed=seed, **options)
    sample, table = encoder.align(sample), encoder.align(table)
    encoder.prepare(table)
    written, models, others = list[Text](), dict[Any, list[Encoded]](), []
    for part in encoder.parts:
        if isinstance(part, Encoded):
            models.setdefault(part.model, []).append(replace(part, words=None))
            written += [part.words] if part.words else []
        elif isinstance(part, Text):
            written.append(part)
        else:
            others.append(part)
    slices = [table.slice(at, at + _ROWS_AT_ONCE) for at in range(0, table.n_rows, _ROWS_AT_ONCE)]
    counts, parts = [], []
    with task(f"Reading {table.n_rows:,} rows", 2 * len(slices)) as advance:
        for rows in slices:
            counts.append([count_terms(rows.column(own.position).strings()) for own in written])
            advance(1)
        rest = replace(encoder, parts=tuple(others))
        reader = Reader(
            encoder,
            Texts.of(written, counts) if written else None,
            list(models.values()),
            Nodes.of(rest, sample, table.n_rows, seed) if others else None,
        )
        for rows in slices:
            parts.append(reader.encode(rows, counts.pop(0)))
            advance(1)
    return reader, Features.stacked(parts)


def _joined(columns: Sequence[Matrix], are_used: Sequence[bool]) -> Matrix:
    used = (own for own, is_used in zip(columns, are_used, strict=True) if is_used)
    return reduce(add, used, sparse.csr_array(columns[0].shape, dtype=np.float32))
