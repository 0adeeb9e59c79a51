"""Groups of a sitting's blank rows that no class explains."""

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._fits.themes import Theme, find_themes, unexplained_rows
from ulmus._labeling.goals import Moment
from ulmus._types import Ints

_LEAST_ROWS = 5  # beside classes, fewer are strays and no theme


def themes_of(moment: Moment, n: int | None, among: Ints | None = None) -> list[Theme]:
    """``among`` are the rows to group, if not those. An open check is in no theme."""
    evidence, learner = moment.evidence, moment.learner
    blank = learner.pool.positions[~learner.is_unread]
    blank = np.setdiff1d(blank[evidence.codes[blank] == UNLABELED], list(evidence.checks))
    is_explaining = among is None and moment.task.has_classes
    is_explaining = is_explaining and bool(len(evidence.rows) or moment.model)
    with learner.working():
        rows = _unexplained(moment) if is_explaining else blank if among is None else among
        themes = find_themes(learner.pool, n, among=np.intersect1d(blank, rows))
    return [own for own in themes if len(own.rows) >= _LEAST_ROWS or not is_explaining]


def _unexplained(moment: Moment) -> Ints:
    """Rows that the model takes for a new kind, and those of which nothing at all speaks."""
    evidence, pool, model = moment.evidence, moment.learner.pool, moment.model
    rows: list[Ints] = [np.arange(0)]
    if model is not None and model.fitted.kinds is not None:
        rows.append(unexplained_rows(pool, model.fitted.kinds))
    spoken = evidence.rows
    if evidence.guessed is not None:
        is_guessed = (evidence.guessed.codes != UNLABELED).any(axis=1)
        spoken = np.union1d(spoken, np.flatnonzero(is_guessed))
        if is_guessed.mean() > 0.5:  # then the guesser has seen the others, and passed
            rows.append(np.flatnonzero(~is_guessed))
    # A class without a label may be any group's.
    if model is None or len(model.on_pool.classes) <= np.count_nonzero(evidence.class_sizes):
        groups = pool.geometry.kept("themes", lambda: find_themes(pool))
        rows += [own.rows for own in groups if not np.isin(own.rows, spoken).any()]
    return np.concatenate(rows)
