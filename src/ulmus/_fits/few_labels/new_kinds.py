"""Rows of no known class: finding them in a pool, and telling when a later table has more."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from ulmus._data.columns import Table
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels.cells import lay_out
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.reference.coverage import chances_of_new
from ulmus._fits.reference.evidence import can_judge
from ulmus._fits.reference.landmarks import pick_landmarks
from ulmus._model.records.kinds import LIKELY, Kinds
from ulmus._model.records.network import Fitted
from ulmus._threads import limit_blas
from ulmus._types import Bools, Floats, Ints

_MOST_ANCHORS, _STAND_INS = 600, 5
_LEAST_BLANK = 10
_EXAMPLES = 5
_FALSE_ALARMS = 0.1  # at most, where the share of strange rows has grown by the allowance
# The training rows shaped the cells, so a few more of the later ones are strange: by angle, fewer.
_ALLOWANCE = {False: 0.05, True: 0.035}
_ORDINARY = 0.75  # of the training rows. Many new kinds lie only a little farther out than these.


@limit_blas(1)
def find_kinds(
    rows: LabeledPool, codes: Ints, P: Floats, remote: Bools
) -> tuple[Kinds | None, float]:
    """Also return the blank rows' share that is of no known class.

    P holds all rows' probabilities. Those that are ``remote`` are known to be out of reach.
    """
    if (layout := rows.pool.geometry.kept("cells", lambda: lay_out(rows.pool))) is None:
        return None, 0.0
    cells, is_blank = layout.cells, np.isin(layout.rows, rows.unlabeled)
    blank, share = layout.memberships[is_blank], 0.0
    chances: Floats = np.zeros(len(cells.centers))
    if len(blank) >= _LEAST_BLANK:
        anchors, classes, is_judge = _anchors(rows, codes, P)
        Z, on_blank = rows.Z[anchors], layout.rows[is_blank]
        centers, points = cells.centers - layout.center, cells.points(Z) - layout.center
        in_cells = cells.memberships(cells.squared_distances(Z, np.ones(len(Z))))
        chances = chances_of_new(centers, points, in_cells, classes, is_judge, blank, P[on_blank])
        chances = np.maximum(chances, remote[on_blank] @ blank / (blank.sum(axis=0) + 1e-3))
        share = float(blank.mean(axis=0) @ chances)
    usual_reach = float(np.quantile(layout.log_distances, _ORDINARY))
    usual_familiar = float(np.quantile(layout.familiar, 1 - _ORDINARY))
    are_strange = (layout.log_distances > usual_reach) | (layout.memberships @ chances > LIKELY)
    shares = np.mean([are_strange, layout.familiar < usual_familiar], axis=1)
    usual = usual_reach, usual_familiar, shares, len(are_strange)
    return Kinds(cells, chances.astype(np.float32), layout.reach, *usual), share


def _anchors(rows: LabeledPool, codes: Ints, P: Floats) -> tuple[Ints, Ints, Bools]:
    """Return rows, their classes, and which can judge. A class without labels gets stand-ins."""
    seen = pick_landmarks(rows.labeled, codes, _MOST_ANCHORS)
    anchors, classes, best = [rows.labeled[seen]], [codes[seen]], P.argmax(axis=1)
    for code in np.setdiff1d(best, codes)[:_MOST_ANCHORS]:
        own = np.flatnonzero(best == code)
        surer = own[np.argsort(-P[own, code], kind="stable")[: len(own) // 2 + 1]]
        anchors.append(surer[:: -(-len(surer) // _STAND_INS)])
        classes.append(np.full(len(anchors[-1]), code))
    is_judge = np.zeros(sum(map(len, anchors)), bool)
    is_judge[: len(seen)] = can_judge(codes[seen])
    return np.concatenate(anchors), np.concatenate(classes), is_judge


@dataclass(frozen=True, eq=False)
class Growth:
    share: float  # at least so many more of the rows are of new kinds
    examples: Ints  # places among the new rows, the likeliest to be of a new kind first


def growth_of_unknown(fitted: Fitted, table: Table, engine: Engine) -> Growth | None:
    """Test whether more of these rows are of no known class than of the training rows.

    Return None unless that is clear. A sample of a few thousand rows tells as much as all would.
    """
    if (kinds := fitted.kinds) is None or not table.n_rows:
        return None

    def judge(Z: Floats, familiar: Floats) -> Floats:
        return np.column_stack([1.0 * kinds.are_strange(Z, familiar), kinds.unknown(Z, familiar)])

    judged = fitted.network.scan(table, engine, judge)
    shares, usual = judged[:, :-1].mean(axis=0), kinds.usual_shares
    most = np.minimum(usual + _ALLOWANCE[kinds.cells.by_angle], 0.99)
    deviations = np.sqrt(most * (1 - most) * (1 / table.n_rows + 1 / kinds.n_rows))
    # Half a row less, or a lone row that is merely far out would pass for a change.
    way = int(np.argmax(excess := (shares - 0.5 / table.n_rows - most) / deviations))
    if excess[way] <= norm.isf(_FALSE_ALARMS):
        return None
    strange = np.flatnonzero(judged[:, way])
    examples = strange[np.argsort(-judged[strange, -1], kind="stable")[:_EXAMPLES]]
    return Growth(float((shares[way] - usual[way]) / (1 - usual[way])), examples)
