"""One sum of trees, grown a few at a time, and its outputs at the rows that are held from it."""

from dataclasses import dataclass

import numpy as np

from ulmus._elm.boosting.binning import Bins, less_trends, level_scores
from ulmus._elm.boosting.losses import Loss
from ulmus._elm.boosting.rows import MOST_INDICATORS, BinnedRows, Binner
from ulmus._elm.boosting.schedule import Pace
from ulmus._elm.boosting.steps import Room, add_trees, grow_trees
from ulmus._types import Floats, Ints, Values

_WINDOW_ROWS = 125_000  # that fill a tree's leaves; with fewer, their noise shows in the error
_MOST_DRAWN_ROWS = 20_000  # that choose its questions
_SCORE_BINS = 32
_ROWS_FOR_SCORE_EDGES = 10_000
_MOST_SCORED_OUTPUTS = 8
_INPUT_SHARE = 0.8
_MOST_OFFERED = 16
_CURIOSITY = 0.15


@dataclass(eq=False)
class Window:
    """Some rows, and the outputs there of the first ``n_trees`` trees."""

    bins: Values  # (inputs, rows)
    T: Floats  # (outputs, rows)
    weights: Floats
    F: Floats
    n_trees: int = 0


class Ensemble:
    """Its inputs are the binned columns, and then each category's scores."""

    def __init__(
        self,
        binner: Binner,
        rows: BinnedRows,
        held: Ints,
        loss: Loss,
        shape: tuple[int, int],
        rng: np.random.Generator,
    ) -> None:
        """``shape`` is the most trees that may be grown, and their depth."""
        self.loss, self.rng, self.n_trees = loss, rng, 0
        (most, depth), k = shape, len(rows.T)
        self.columns, self.cuts = np.zeros(shape, np.int64), np.zeros(shape, np.uint8)
        self.leaves = np.zeros((most, k, 1 << depth), np.float32)

        seen = rows.take(rng.permutation(np.delete(np.arange(len(rows)), held)))
        unseen = rows.take(held)
        self.start = loss.start(seen.T, seen.weights).astype(np.float32)
        scored = seen.T[np.argsort(-seen.T.var(axis=1))[:_MOST_SCORED_OUTPUTS]]
        if any(reader.n_codes > MOST_INDICATORS for reader in binner.readers):
            scored = less_trends(seen.bins[binner.is_trend], scored, seen.weights)
        self.tables, edges = [], [binner.bins.edges]
        seen_bins, unseen_bins = [seen.bins], [unseen.bins]
        for reader, codes, others in zip(binner.readers, seen.codes, unseen.codes, strict=True):
            table, scores = level_scores(codes, reader.n_codes, scored, seen.weights, rng)
            bins = Bins.of(table[codes[:_ROWS_FOR_SCORE_EDGES]].T, _SCORE_BINS)
            self.tables.append(table)
            edges.append(bins.edges)
            seen_bins.append(bins.find(scores))
            unseen_bins.append(bins.find(table[others].T))
        self.bins = Bins(np.vstack(edges))
        self.n_bins = self.bins.counts
        self.worth = np.zeros(len(self.n_bins))

        n_windows = -(-len(seen) // _WINDOW_ROWS)
        size = len(seen) // n_windows
        spans = [slice(i * size, (i + 1) * size) for i in range(n_windows)]
        self.windows = [self._window(seen, seen_bins, span) for span in spans]
        self.held = self._window(unseen, unseen_bins, slice(None))
        self.n_offered = min(_MOST_OFFERED, int(np.ceil(_INPUT_SHARE * len(self.n_bins))))
        self.room = Room.of(size, k, int(np.sort(self.n_bins)[-self.n_offered :].sum()), depth)

    def grow(self, count: int, pace: Pace) -> float:
        """Add trees, on the next window of rows. Return the sum of the held rows' losses."""
        window, new = self.windows.pop(0), slice(self.n_trees, self.n_trees + count)
        self.windows.append(window)
        self._catch_up(window)
        pace = pace._replace(row_share=min(pace.row_share, _MOST_DRAWN_ROWS / len(window.weights)))
        offered = self._offer(count)
        starts = np.zeros((count, self.n_offered + 1), np.int64)
        np.cumsum(self.n_bins[offered], axis=1, out=starts[:, 1:])
        worth = np.empty(self.columns[new].shape)
        draws = offered, starts, self._mixes(count), self.rng.integers(2**31, size=count)
        trees = self.columns[new], self.cuts[new], self.leaves[new], worth
        rows = window.bins, window.T, window.weights, window.F
        grow_trees(*rows, int(self.loss), pace, *draws, *trees, self.room)
        np.add.at(self.worth, self.columns[new], np.maximum(worth, 0))
        window.n_trees = self.n_trees = new.stop
        self._catch_up(self.held)
        return float(self.loss.of_rows(self.held.F, self.held.T) @ self.held.weights)

    def _window(self, rows: BinnedRows, bins: list[Values], span: slice) -> Window:
        T, inputs = rows.T[:, span].copy(), np.vstack([own[:, span] for own in bins])
        return Window(inputs, T, rows.weights[span].copy(), np.full_like(T, self.start[:, None]))

    def _catch_up(self, window: Window) -> None:
        new, window.n_trees = slice(window.n_trees, self.n_trees), self.n_trees
        trees = self.columns[new], self.cuts[new], self.leaves[new]
        add_trees(window.bins, *trees, np.empty(len(window.weights), np.uint8), window.F)

    def _offer(self, count: int) -> Ints:
        """Draw the inputs that each tree may ask about, those that have served well more often."""
        appeal = np.sqrt(self.worth)
        appeal += _CURIOSITY * appeal.mean() + 1e-30
        waits = self.rng.exponential(size=(count, len(appeal))) / appeal
        return np.ascontiguousarray(np.argsort(waits, axis=1)[:, : self.n_offered])

    def _mixes(self, count: int) -> Floats:
        """Draw the one direction among the outputs by which each tree chooses its questions."""
        mixes = self.rng.standard_normal((count, len(self.start)), np.float32)
        if self.loss is Loss.SOFTMAX:
            mixes -= mixes.mean(axis=1, keepdims=True)
        return mixes / np.linalg.norm(mixes, axis=1, keepdims=True)
