"""Choosing, on held-out rows, the penalty and how a net and trees share the bytes."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ulmus._fits.budget import trees
from ulmus._fits.budget.mix import Mix
from ulmus._fits.budget.net import BATCH_ROWS, Net
from ulmus._fits.budget.rows import Rows
from ulmus._progress import task
from ulmus._types import Floats, Ints

FOLDS, _ENOUGH_HELD_ROWS = 5, 400
_PENALTIES = 0.4 * 2.5 ** np.arange(7)
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 50, 300, 2_000
_SHORT = 5  # a net that has only been pruned, or given another penalty, takes this part of them
_KEPT_A_ROUND = 0.75  # of the bytes
_TREE_RATES = (0.08, 0.3)
_MOST_TREE_OUTPUTS = 8  # each leaf holds a number for each
_TREE_SHARES = np.linspace(0.1, 0.9, 9)


class Found(NamedTuple):
    mix: Mix
    penalty: float
    n_drawn: int
    held: Ints  # some of the rows
    held_out: Floats  # their outputs, from mixes of the same make that did not see them


class _Trial(NamedTuple):
    """A mix as the first fold has it, and how all folds' did on their held rows."""

    loss: float
    held_out: Floats
    mix: Mix
    tree_rate: float = 0.0


@dataclass(eq=False)
class Search:
    rows: Rows  # in random order
    budget: int
    size: Callable[[Mix], int]
    rng: np.random.Generator

    def __post_init__(self) -> None:
        n = len(self.rows)
        n_folds = min(FOLDS, -(-_ENOUGH_HELD_ROWS * FOLDS // n))
        self.folds = np.array_split(np.arange(n), FOLDS)[:n_folds]
        self.seen = [self.rows[np.delete(np.arange(n), fold)] for fold in self.folds]
        self.held = self.rows[np.concatenate(self.folds)]
        self.n_steps = int(np.clip(_EPOCHS * n / BATCH_ROWS, _FEWEST_STEPS, _MOST_STEPS))

    def run(self) -> Found:
        n_drawn = min(96 + 16 * self.rows.T.shape[1], 512, len(self.rows) // 2)
        with task("Fitting the budget", 3) as advance:
            nets, penalty = self._best_penalty(n_drawn)
            advance(1)
            best = min(self._trials(nets, penalty), key=lambda trial: trial.loss)
            advance(1)
            mix = self._on_all_rows(best, penalty)
        return Found(mix, penalty, n_drawn, np.concatenate(self.folds), best.held_out)

    def _held_out(self, models: Sequence[Net | trees.Trees]) -> Floats:
        pairs = zip(models, self.folds, strict=True)
        return np.vstack([model.outputs(self.rows.Z[fold]) for model, fold in pairs])

    def _best_penalty(self, n_nodes: int) -> tuple[list[Net], float]:
        """Raise the penalty for as long as the held rows gain. Each net starts from the last."""
        nets = [Net.drawn(rows, n_nodes, self.rng) for rows in self.seen]
        best, least, n_steps = (nets, 0.0), np.inf, self.n_steps
        for penalty in _PENALTIES.tolist():
            pairs = zip(nets, self.seen, strict=True)
            nets = [net.tuned(rows, penalty, n_steps, self.rng) for net, rows in pairs]
            if (loss := self.held.mean_loss(self._held_out(nets))) >= least:
                break
            best, least, n_steps = (nets, penalty), loss, self.n_steps // 3
        return best

    def _trials(self, nets: list[Net], penalty: float) -> Iterator[_Trial]:
        """Yield a constant, trees alone, and nets in all or half of the bytes, with trees too."""
        flat = np.tile(self.rows.constant, (len(self.held), 1))
        bases = [_Trial(self.held.mean_loss(flat), flat, Mix())]
        takes_trees = self.rows.T.shape[1] <= _MOST_TREE_OUTPUTS
        for room in (self.budget, self.budget // 2)[: 1 + takes_trees]:
            pairs = zip(nets, self.seen, strict=True)
            smaller = [self._shrunk(*pair, room, penalty) for pair in pairs]
            if len(fitting := [net for net in smaller if net is not None]) < len(nets):
                break
            if len(bases) > 1 and fitting == nets:
                break
            nets, outputs = fitting, self._held_out(fitting)
            mix = Mix(nets[0])
            bases.append(_Trial(self.held.mean_loss(outputs), outputs, mix))
        yield from bases
        for base, rate in product(bases, _TREE_RATES) if takes_trees else ():
            yield from self._with_trees(base, rate)

    def _with_trees(self, base: _Trial, rate: float) -> Iterator[_Trial]:
        shape = trees.shape_for(self.rows, self.budget - self.size(base.mix))
        grown = [trees.grow(rows, *shape, rate, self.rng) for rows in self.seen]
        if len(sums := [own for own in grown if own is not None]) < len(grown):
            return
        count = self._most_trees(replace(base.mix, trees=sums[0], share=0.5))
        while count:
            outputs = self._held_out([own.first(count) for own in sums])
            for share in [1.0] if base.mix.net is None else _TREE_SHARES.tolist():
                blend = base.held_out + share * (outputs - base.held_out)
                mix = replace(base.mix, trees=sums[0].first(count), share=share)
                yield _Trial(self.held.mean_loss(blend), blend, mix, rate)
            count = count // 2 if count > 8 else 0

    def _most_trees(self, mix: Mix) -> int:
        """Count the first trees that fit, with the columns that they ask about."""
        grown = mix.trees
        assert grown is not None

        def is_over(count: int) -> bool:
            return self.size(replace(mix, trees=grown.first(count))) > self.budget

        return bisect_left(range(1, len(grown) + 1), True, key=is_over)

    def _on_all_rows(self, trial: _Trial, penalty: float) -> Mix:
        mix = Mix(trial.mix.net)
        if mix.net is not None:
            net = mix.net.tuned(self.rows, penalty, self.n_steps, self.rng)
            mix = replace(mix, net=self._shrunk(net, self.rows, self.budget, penalty))
        if (before := trial.mix.trees) is None:
            return mix
        _, count, depth = before.group.columns.shape
        if (grown := trees.grow(self.rows, count, depth, trial.tree_rate, self.rng)) is None:
            return mix
        share = 1.0 if mix.net is None else trial.mix.share
        count = self._most_trees(replace(mix, trees=grown, share=share))
        return replace(mix, trees=grown.first(count), share=share) if count else mix

    def _shrunk(self, net: Net, rows: Rows, room: int, penalty: float) -> Net | None:
        """Prune and tune by turns until the net fits; None if one node on one column does not."""
        while (size := self.size(Mix(net))) > room:
            if net.arrays.metric.size == net.arrays.weights.size == 1:
                return None
            net = self._pruned(net, rows, size, max(room, int(_KEPT_A_ROUND * size)))
            net = net.tuned(rows, penalty, self.n_steps // _SHORT, self.rng)
        return net

    def _pruned(self, net: Net, rows: Rows, size: int, room: int) -> Net:
        """Drop the columns, directions and nodes that are worth least for their bytes."""
        net = net.on_principal_axes(rows)
        (rank, n_columns), (k, n_nodes) = net.arrays.metric.shape, net.arrays.coef.shape
        scaling = max(size - rank * (n_columns + n_nodes) - k * n_nodes, 0) / n_columns
        costs = rank + scaling, n_columns + n_nodes, rank + k + 1
        values = [own / cost for own, cost in zip(net.worth(rows), costs, strict=True)]
        for own in values:
            own[own.argmax()] = np.inf
        order = np.concatenate(values).argsort(kind="stable").argsort()
        places, means = np.split(order, [n_columns, n_columns + rank]), net.node_means(rows)

        def without(count: int) -> Net:
            return net.take(places[0] >= count, places[1] >= count, places[2] >= count, means)

        def fits(count: int) -> bool:
            return self.size(Mix(without(count))) <= room

        most = len(order) - len(values)
        return without(bisect_left(range(most), True, min(1, most), key=fits))
