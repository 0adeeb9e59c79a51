"""Grow a few sums of trees side by side, each without one fold of the rows, and average them.

The folds say when to stop, and give every row an output from trees that it did not shape.
"""

from dataclasses import dataclass, replace
from operator import methodcaller
from typing import TYPE_CHECKING

import numpy as np

from ulmus._elm.boosting.binning import BEYOND
from ulmus._elm.boosting.losses import Loss
from ulmus._elm.boosting.rows import BinnedRows, Binner
from ulmus._elm.boosting.schedule import TREES_A_STEP, Schedule
from ulmus._elm.hidden import BoxGroup, LevelScores
from ulmus._elm.hidden.boxes import LEAF_UNIT
from ulmus._progress import task
from ulmus._types import Floats, Ints

if TYPE_CHECKING:
    from ulmus._elm.boosting.ensemble import Ensemble
    from ulmus._elm.moments import Engine  # it loads scikit-learn, which would delay first_tree

_ROWS_WORTH_THREADS = 500


@dataclass(frozen=True, eq=False)
class Boxes:
    group: BoxGroup  # a node for each output
    held_out: Floats  # the outputs at each row of the sample, from the trees that did not see it


def grow_boxes(
    binner: Binner,
    rows: BinnedRows,
    n_sampled: int,
    loss: Loss,
    engine: "Engine",
    rng: np.random.Generator,
) -> Boxes:
    """Learn from the rows. Only the first ``n_sampled`` are dealt into folds and held out."""
    from ulmus._elm.boosting.ensemble import Ensemble

    schedule = Schedule.of(len(rows), n_sampled, len(rows.T), loss)
    engine = engine if len(rows) >= _ROWS_WORTH_THREADS else replace(engine, n_threads=1)
    held = _deal(rows.T[:, :n_sampled], schedule.n_folds, rng)
    generators = map(np.random.default_rng, rng.integers(2**62, size=len(held)))
    shape = schedule.most_trees, schedule.depth
    with task("Growing the boxes", schedule.most_trees) as advance:
        ensembles = engine.map(
            lambda pair: Ensemble(binner, rows, pair[0], loss, shape, pair[1]),
            zip(held, generators, strict=True),
        )
        losses: list[float] = []
        for pace in schedule.paces(losses):
            losses.append(sum(engine.map(methodcaller("grow", TREES_A_STEP, pace), ensembles)))
            advance(TREES_A_STEP)
    held_out = np.empty((n_sampled, len(rows.T)))
    for own, ensemble in zip(held, ensembles, strict=True):
        held_out[own] = ensemble.held.F.T
    return Boxes(_average(ensembles, binner), held_out)


def _deal(T: Floats, n_folds: int, rng: np.random.Generator) -> list[Ints]:
    """Deal the rows out in the order of their targets, so that all folds are alike."""
    order = np.lexsort([rng.random(T.shape[1]), *T])
    return [order[fold::n_folds] for fold in range(n_folds)]


def _average(ensembles: list["Ensemble"], binner: Binner) -> BoxGroup:
    """Return one group, in which each category has the scores of every ensemble, side by side."""
    n_trees, n_sums = ensembles[0].n_trees, len(ensembles)
    tables = [np.hstack(own) for own in zip(*(e.tables for e in ensembles), strict=True)]
    width = ensembles[0].tables[0].shape[1] if tables else 0
    places = binner.n_inputs + np.arange(len(tables) * n_sums * width)
    score_places = places.reshape(len(tables), n_sums, width)
    columns, thresholds, leaves = [], [], []
    for place, ensemble in enumerate(ensembles):
        asked, cuts = ensemble.columns[:n_trees], ensemble.cuts[:n_trees]
        columns.append(np.concatenate([binner.columns, score_places[:, place].ravel()])[asked])
        edges = np.pad(ensemble.bins.edges, [(0, 0), (0, 1)], constant_values=BEYOND)
        thresholds.append(edges[asked, cuts])
        leaves.append(ensemble.leaves[:n_trees] / n_sums)
        leaves[-1][0] += ensemble.start[:, None] / n_sums
    rounded = np.round(np.vstack(leaves).swapaxes(0, 1) / LEAF_UNIT) * LEAF_UNIT
    return BoxGroup(
        binner.n_inputs,
        np.vstack(columns)[None].astype(np.int32),
        np.vstack(thresholds)[None],
        np.ascontiguousarray(rounded, np.float32),
        tuple(map(LevelScores, binner.readers, tables)),
    )
